#pragma once

#include <vtb/time.hpp>

#include <string>
#include <vector>

namespace vtb::sumo {

/// A sentence for each setting of a .sumocfg that the model overrides, or that shifts SUMO's clock against it.
std::vector<std::string> surprisesIn(const std::string& configuration, Duration period);

}  // namespace vtb::sumo
