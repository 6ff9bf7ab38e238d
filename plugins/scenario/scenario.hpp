#pragma once

#include <vtb/plugin.hpp>

namespace vtb::scenario {

void addAction(Plugin& plugin);
void addFault(Plugin& plugin);
void addCheck(Plugin& plugin);
void addForecaster(Plugin& plugin);

/// Whether a condition holds. An undefined one does not.
inline bool holds(double value) {
    return value != 0 && !std::isnan(value);
}

/// Its value; for a free input, as it would be without the faults on it.
Value trueValueOf(const Property& property);

/// The name of the one among these text parameters that is given. Throws if there are none, or several.
std::string oneOf(Node& node, std::initializer_list<std::string_view> names);

/// A member of a node that may be deleted during the run.
struct Target {
    NodeId node;
    const Member* member = nullptr;
};

/// The members that a path from the node's parent stands for. Throws if there are none.
std::vector<Target> targetsOf(const Node& node, const std::string& path);

}  // namespace vtb::scenario
