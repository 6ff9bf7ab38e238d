#pragma once

#include <vtb/node.hpp>

namespace vtb {

/// Internal. A node's part of the run's hash: its state, and the events that it has received. 0 if it has neither, or
/// only looks on. The hash is a Digest of those that are not 0, in model order.
std::uint64_t digestOf(Node& node);

}  // namespace vtb
