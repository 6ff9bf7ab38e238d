#pragma once

#include <vtb/unit.hpp>

namespace vtb {

/// Asks UDUNITS-2 for a unit. Safe on any thread and in any locale; answers are remembered.
std::optional<UnitDefinition> lookUpUnit(std::string_view symbol);

/// The unit in `rest`, which follows the number in `text`. Throws where it is rather the rest of a mistyped number.
std::string_view unitAfterNumber(std::string_view text, std::string_view rest);

}  // namespace vtb
