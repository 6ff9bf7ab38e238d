#pragma once

#include <vtb/model.hpp>

namespace vtb {

/// Far above real use; a model past one is refused before it takes time or memory.
struct ModelLimits {
    static constexpr std::size_t mostNodes = 5'000'000;  ///< With every include expanded.
    static constexpr std::size_t deepestIncludes = 100;
    static constexpr std::size_t mostErrors = 1000;
};

/// Adds the class Include.
void addModelClasses(Catalog& catalog);

/// Names the version of its class that an element is written for. Without it, that is 1.
inline constexpr std::string_view versionAttribute = "classVersion";

struct AttributeEdit {
    std::string name;
    std::optional<std::string> text;  ///< Nothing to remove it.
};

/// What makes an element one of its class's present version, as it must be before an editor writes a value into it.
std::vector<AttributeEdit> upgradeOf(const Element& element, const ClassInfo& type);

}  // namespace vtb
