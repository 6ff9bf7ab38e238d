#pragma once

#include <vtb/connector.hpp>

namespace vtb {

/// Ports that share an unset unit parameter take numbers as they are. Logs a warning wherever differing units meet in
/// such a block, or in a row of them.
void warnOfMixedUnits(const std::vector<Connector*>& connectors);

}  // namespace vtb
