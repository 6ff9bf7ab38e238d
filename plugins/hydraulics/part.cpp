#include "network.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::hydraulics {

PortKind pointKind() {
    return {.name = "hydraulics.Point",
            .help = "A junction, tank or reservoir, where the ends of any number of links meet",
            .mates = {"hydraulics.End"},
            .multiplicity = PortKind::anyNumber};
}

PortKind endKind() {
    return {.name = "hydraulics.End", .help = "One end of a pipe, pump or valve", .mates = {"hydraulics.Point"}};
}

void Part::describe(Class<Part>& c) {
    c.help("A node that a hydraulics.Network solves.");
    c.abstract();
}

void Part::validate() {
    for (const Node* above = parent(); !network_ && above != nullptr; above = above->parent()) {
        if (Network* const found = Network::under(*above)) network_ = found->id();
    }
    network();
}

Network& Part::network() const {
    Node* const found = database().find(network_);
    if (found == nullptr) throw Error(fmt::format("'{}' needs a hydraulics.Network beside it, or further up", path()));
    return static_cast<Network&>(*found);
}

void Part::initialize() {
    network().noticeStructure();
}

void Part::finish() {
    if (!isAlive() && database().find(network_) != nullptr) network().noticeStructure();
}

void Part::noticeChange() {
    if (database().find(network_) != nullptr) network().notice(*this);
}

void Part::demand(Property& /*property*/) {
    if (!std::exchange(isWatched_, true) && database().find(network_) != nullptr) network().watch(*this);
}

double Part::bounded(const Input<double>& input, double lowest, double highest) const {
    if (!std::isfinite(*input))
        throw Error(fmt::format("{} is not a finite number. If that comes from the pressure of a junction that is cut "
                                "off, read its 'gauge' instead",
                                input.path()),
                    ErrorCode::RunFailed);
    return std::clamp(*input, lowest, highest);
}

Curve Part::curveOf(const Parameter<Array>& x, const Parameter<Array>& y) {
    if (x->size() != y->size()) {
        throw Error(fmt::format("'{}' has {} numbers, but '{}' has {}", x.member().name, x->size(), y.member().name,
                                y->size()));
    }
    if (std::ranges::adjacent_find(*x, std::greater_equal()) != x->end())
        throw Error(fmt::format("the numbers of '{}' must rise", x.member().name));
    return {*x, *y};
}

void Pattern::describe(Class<Pattern>& c) {
    c.help("Factors that take turns, each for the network's 'patternStep', and then start again.");
    c.parameter("factors", &Pattern::factors_, "For demands, a reservoir's head or a pump's speed").required();
    hearInputs(c, {});
}

void Pattern::validate() {
    Part::validate();
    if (factors_->empty()) throw Error("a pattern needs at least one factor");
}

}  // namespace vtb::hydraulics
