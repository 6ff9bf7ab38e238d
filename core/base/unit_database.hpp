#pragma once

#include <vtb/unit.hpp>

namespace vtb {

/// Asks UDUNITS-2 for a unit. Safe on any thread and in any locale; answers are remembered.
std::optional<UnitDefinition> lookUpUnit(std::string_view symbol);

}  // namespace vtb
