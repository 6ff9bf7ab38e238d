#include "scenario.hpp"

#include <vtb/presentation.hpp>

#include <vtb/text.hpp>

#include <fmt/core.h>

namespace vtb::scenario {

std::string oneOf(Node& node, std::initializer_list<std::string_view> names) {
    std::vector<std::string> given;
    for (const std::string_view name : names) {
        if (!node.get(name).as<std::string>().empty()) given.emplace_back(name);
    }
    if (given.size() == 1) return given.front();
    if (given.empty())
        throw Error(
            fmt::format("{} needs one of '{}'", node.classInfo().name(), join({names.begin(), names.end()}, "', '")));
    throw Error(
        fmt::format("'{}' exclude each other; use a {} for each", join(given, "' and '"), node.classInfo().name()));
}

std::vector<Target> targetsOf(const Node& node, const std::string& path) {
    std::vector<Target> targets;
    for (const MemberRef& each : node.database().resolveEndpoint(trim(path), *node.parent()).members()) {
        targets.push_back({each.node->id(), each.member});
    }
    if (targets.empty()) throw Error(fmt::format("{} is a bundle, which has no value", path));
    return targets;
}

}  // namespace vtb::scenario

VTB_PLUGIN(scenario, VTB_VERSION, plugin) {
    vtb::scenario::addAction(plugin);
    vtb::scenario::addFault(plugin);
    vtb::scenario::addCheck(plugin);
    vtb::scenario::addForecaster(plugin);
    plugin.provide("scenario.Action", vtb::ClassIcon{"A clock", "M12 3A9 9 0 1 0 12 21A9 9 0 1 0 12 3M12 7V12L16 14"});
    plugin.provide("scenario.Fault", vtb::ClassIcon{"A flash", "M14 2L5 14H11L10 22 19 10H13Z"});
    plugin.provide("scenario.Check", vtb::ClassIcon{"A tick", "M4 13L10 19 21 5"});
}
