#pragma once

#include <vtb/entities/entities.hpp>

namespace vtb::entities {

void addDeclaredSystem(Plugin& plugin);
void addExport(Plugin& plugin);
void addLook(Plugin& plugin);
void addGenerate(Plugin& plugin);

/// The key under which a plugin provides the system's code.
std::string codeKeyOf(const System& system);
/// It is declared in the model file, without formulas.
bool needsCode(System& system);

}  // namespace vtb::entities
