#include "spy.hpp"

#include "commands.hpp"

#include <vtb/escape.hpp>
#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::cli {
namespace {

using NameList = std::vector<std::string_view>;

bool stepsMatch(std::span<const std::string_view> steps, std::span<const std::string_view> names) {
    if (steps.empty() || names.empty()) return steps.empty() && names.empty();
    if (steps.front() == "**") {
        return stepsMatch(steps.subspan(1), names) || stepsMatch(steps.subspan(1), names.subspan(1)) ||
               stepsMatch(steps, names.subspan(1));
    }
    return matchesName(steps.front(), names.front()) && stepsMatch(steps.subspan(1), names.subspan(1));
}

/// A pattern without a colon takes any member of its nodes.
bool matchesMember(std::string_view pattern, const Node& node, std::string_view member) {
    Path path(pattern);
    if (path.member() && *path.member() != member && !matchesName(*path.member(), member)) return false;
    NameList steps;
    while (const auto step = path.takeStep()) steps.push_back(*step);
    NameList names;
    for (const Node* at = &node; at->parent() != nullptr; at = at->parent()) names.insert(names.begin(), at->name());
    return stepsMatch(steps, names);
}

bool matchesWire(std::string_view pattern, const Wire& wire) {
    Connector& connector = wire.connector();
    if (!Path(pattern).member() && matchesMember(pattern, connector, "")) return true;
    for (const MemberRef& end : {wire.from(), wire.to()}) {
        if (matchesMember(pattern, *end.node, end.member->name)) return true;
    }
    return std::ranges::any_of(std::array{"from", "to"}, [&](const char* side) {
        const Value written = connector.get(side);
        const Port* port = connector.database().resolveEndpoint(written.as<std::string>(), *connector.parent()).port;
        return port != nullptr && matchesMember(pattern, *port->parent(), port->name());
    });
}

std::vector<Connector*> connectorsUnder(Node& root) {
    std::vector<Connector*> found;
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        if (auto* connector = dynamic_cast<Connector*>(node)) found.push_back(connector);
    }
    return found;
}

void complainOfUnmatched(const std::string& pattern, Node& root) {
    NearestName nearest(pattern);
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        for (const Member& member : node->classInfo().members()) {
            if (!member.isPort()) continue;
            nearest.consider(Path(pattern).member() ? MemberRef{node, &member}.path() : node->path());
            if (!matchesMember(pattern, *node, member.name)) continue;
            report({{Severity::Warning, {"--spy"}, fmt::format("nothing is connected to '{}' so far", pattern)}});
            return;
        }
    }
    throw Error({"--spy"}, fmt::format("'{}' matches no connector and no port{}", pattern, nearest.hint()));
}

const Type::Field* fieldNamed(const Type& record, std::string_view name) {
    const auto found = std::ranges::find(record.fields, name, &Type::Field::name);
    return found != record.fields.end() ? &*found : nullptr;
}

template <class T>
const T& fieldOf(const Type& record, const void* object, std::string_view name) {
    return *reinterpret_cast<const T*>(static_cast<const std::byte*>(object) + fieldNamed(record, name)->offset);
}

/// A mediation::Row. It is read by reflection, since the program links no plugin.
std::string rowText(const Value& row, Time now) {
    const Type& list = *fieldNamed(row.type(), "cells")->type;
    const void* const cells = &fieldOf<std::byte>(row.type(), row.data(), "cells");
    const Type& type = *list.element;
    std::vector<std::string> words;
    for (std::size_t i = 0; i < list.length(cells); ++i) {
        const void* const cell = list.at(cells, i);
        words.push_back(fieldOf<std::string>(type, cell, "name") + "=" +
                        (fieldOf<bool>(type, cell, "isText") ? "'" + fieldOf<std::string>(type, cell, "text") + "'"
                                                             : formatNumber(fieldOf<double>(type, cell, "number"))));
    }
    const Time time = fieldOf<Time>(row.type(), row.data(), "time");
    if (time != now) words.push_back(fmt::format("(for {})", toString(time)));
    return join(words, " ");
}

bool isRow(const Value& value) {
    return value.kind() == Kind::Record && value.type().name == "mediation.Row";
}

}  // namespace

Spy::Spy(Simulation& simulation, const std::vector<std::string>& patternLists) : simulation_(simulation) {
    Node& root = simulation.database().root();
    const std::vector<Connector*> connectors = connectorsUnder(root);
    for (const std::string& list : patternLists) {
        if (splitPaths(list).empty()) throw Error({"--spy"}, "the pattern is empty");
        for (const std::string_view pattern : splitPaths(list)) {
            const bool matched = std::ranges::any_of(connectors, [&](Connector* connector) {
                return std::ranges::any_of(connector->wires(), [&](Wire& wire) { return matchesWire(pattern, wire); });
            });
            patterns_.emplace_back(pattern);
            if (!matched) complainOfUnmatched(patterns_.back(), root);
        }
    }
    for (Connector* connector : connectors) watch(*connector);
    connections_ = simulation.database().onConnection([this](Node& node) { watch(static_cast<Connector&>(node)); });
}

Spy::~Spy() {
    std::fflush(stdout);
}

void Spy::start() {
    simulation_.start();
    started_ = true;
    for (Connector* connector : connectorsUnder(simulation_.database().root())) {
        for (const Wire& wire : connector->wires()) {
            if (taps_.contains(&wire) && !wire.carriesMessages()) show(wire, wire.to().property().get());
        }
    }
}

void Spy::watch(Connector& connector) {
    for (Wire& wire : connector.wires()) {
        if (taps_.erase(&wire) != 0 || !connector.isAlive()) continue;
        if (std::ranges::none_of(patterns_, [&](const std::string& each) { return matchesWire(each, wire); })) continue;
        if (wire.carriesMessages()) {
            taps_[&wire] = wire.tap([this, &wire](const Value& message) { show(wire, message); });
        } else {
            // At the input, so that faults and the conversion of units show.
            taps_[&wire] = wire.to().property().subscribe([this, &wire](Property& input) {
                if (started_) show(wire, input.get());
            });
        }
    }
}

void Spy::show(const Wire& wire, const Value& value) const {
    const ValueFormat& format = wire.to().member->format;
    const bool hasUnit = !wire.carriesMessages() && !format.unit.empty() && value.kind() != Kind::Time;
    const std::string line =
        fmt::format("{}  {} -> {}  {}{}", toString(simulation_.now()), wire.from().path(), wire.to().path(),
                    isRow(value) ? rowText(value, simulation_.now()) : format.format(value),
                    hasUnit ? " " + format.unit.symbol() : "");
    std::puts(printable(line).c_str());
}

}  // namespace vtb::cli
