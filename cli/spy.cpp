#include "spy.hpp"

#include "commands.hpp"

#include <vtb/escape.hpp>
#include <vtb/path.hpp>
#include <vtb/presentation.hpp>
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

std::string valueText(const Wire& wire, const Value& value) {
    const ValueFormat& format = wire.to().member->format;
    const bool hasUnit = !wire.carriesMessages() && !format.unit.empty() && value.kind() != Kind::Time;
    return format.format(value) + (hasUnit ? " " + format.unit.symbol() : "");
}

std::string decodedText(const DecodedMessage& message) {
    std::string text = message.name + (message.meaning.empty() ? "" : ": " + message.meaning);
    if (!message.data.empty()) text += " [" + ValueFormat{&typeOf<Bytes>()}.format(message.data) + "]";
    return text;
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
            if (taps_.contains(&wire) && !wire.carriesMessages())
                show(wire, valueText(wire, wire.to().property().get()));
        }
    }
}

void Spy::watch(Connector& connector) {
    for (Wire& wire : connector.wires()) {
        if (taps_.erase(&wire) != 0 || !connector.isAlive()) continue;
        if (std::ranges::none_of(patterns_, [&](const std::string& each) { return matchesWire(each, wire); })) continue;
        if (wire.carriesMessages()) {
            const auto* const provided =
                simulation_.runtime().extension<MessageDecoder>(wire.from().member->portKind.name);
            const WireDecoder decoder = provided != nullptr ? provided->open(wire) : WireDecoder();
            taps_[&wire] = wire.tap([this, &wire, decoder](const Value& message) {
                const bool isKnown = decoder.decode && decoder.isTraffic(message);
                show(wire, isKnown ? decodedText(decoder.decode(message)) : valueText(wire, message));
            });
        } else {
            // At the input, so that faults and the conversion of units show.
            taps_[&wire] = wire.to().property().subscribe([this, &wire](Property& input) {
                if (started_) show(wire, valueText(wire, input.get()));
            });
        }
    }
}

void Spy::show(const Wire& wire, const std::string& text) const {
    const std::string line =
        fmt::format("{}  {} -> {}  {}", toString(simulation_.now()), wire.from().path(), wire.to().path(), text);
    std::puts(printable(line).c_str());
}

}  // namespace vtb::cli
