#pragma once

#include <vtb/can/dbc.hpp>

namespace vtb::can {

/// Empty if there is none.
std::string_view attributeOf(const std::map<std::string, std::string>& attributes, const std::string& name);

/// Ties multiplexed signals to their multiplexers, and warns of what real files get wrong.
void completeAndCheck(Dbc& dbc, const std::string& file);

}  // namespace vtb::can
