#pragma once

#include <vtb/document.hpp>
#include <vtb/runtime.hpp>

#include <map>

namespace vtb::fuzz {

using Texts = std::vector<std::string>;

/// One parser, with whatever uses its result.
struct Target {
    /// May throw an Error. Any other exception, a crash, a hang or a huge allocation is a finding.
    void (*take)(std::string_view input) = nullptr;
    /// Inputs that it must accept, from which the fuzzer sets off.
    Texts (*samples)() = nullptr;
};

using Targets = std::map<std::string, Target>;

/// Those whose plugins are built, by name.
Targets allTargets();

// Each adds the targets of the source file of that name.
void addTextTargets(Targets& targets);
void addRunTargets(Targets& targets);
void addCanTargets(Targets& targets);
void addBridgeTargets(Targets& targets);
void addImportTargets(Targets& targets);
void addLiveTargets(Targets& targets);
void addReaderTargets(Targets& targets);
void addStatementTargets(Targets& targets);

/// It knows no other plugins, so no input can ask for a class that reaches outside. Those not built are left out.
Runtime& runtimeWith(const Texts& plugins);
/// Builds it, with the plugins that touch nothing until a run starts. Throws if it has errors.
void buildWithoutRunning(const Document& model);

/// Its path, in a private folder.
std::string scratchFile(const std::string& name, std::string_view bytes);
/// The path of one of the project's files.
std::string sourceFile(const std::string& name);

/// Takes the text before the next `end`, or all of it.
std::string_view takePiece(std::string_view& rest, char end);
/// Whether it ends without an Error.
bool accepts(const std::function<void()>& action);
/// Makes a broken promise a finding.
void require(bool holds, const std::string& promise);

}  // namespace vtb::fuzz
