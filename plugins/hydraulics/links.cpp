#include "network.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::hydraulics {

void Link::describe(Class<Link>& c) {
    c.help("Carries water between two points.");
    c.abstract();
    c.port("inlet", &Link::inlet_, endKind(), "To the 'port' of a junction, tank or reservoir");
    c.port("outlet", &Link::outlet_, endKind(), "Likewise");
    c.parameter("vertices", &Link::vertices_, "Its bends on the map: x, y, x, y and so on");
    c.input("closed", &Link::closed_, "Nothing passes");
    c.output("flow", &Link::flow_, "From its inlet to its outlet").unit("m3/s").onDemand().unhashed();
    c.output("headLoss", &Link::headLoss_, "The head at its inlet less that at its outlet")
        .unit("m")
        .onDemand()
        .unhashed();
    c.output("open", &Link::open_, "It is neither closed, nor shut by the heads around it").onDemand().unhashed();
}

const Point* Link::pointAt(const MessagePort& end) {
    return end.isConnected() ? dynamic_cast<const Point*>(&end.wires().front()->receiver().owner()) : nullptr;
}

bool Link::tell(Solver& solver) {
    LinkData data{.isClosed = *closed_};
    fill(data);
    return solver.setLink(place(), data);
}

void Link::show(const Solver& solver) {
    const auto [from, to] = solver.ends(place());
    const bool hasHeads = from != to && !solver.isCutOff(from) && !solver.isCutOff(to);
    flow_ = solver.flow(place());
    headLoss_ = hasHeads ? solver.head(from) - solver.head(to) : undefined;
    open_ = solver.state(place()) >= LinkState::Open;
    showMore(solver);
}

Link::Inputs Link::inputsFor(Order order) {
    if (order.verb == Order::Verb::Set) throw Error(fmt::format("'{}' has no setting; open or close it", path()));
    return closing(order.verb == Order::Verb::Close);
}

bool Link::wouldChange(Order order) {
    return order.verb != Order::Verb::Nothing && std::ranges::any_of(inputsFor(order), [](const auto& each) {
               return each.first != nullptr && each.first->get() != each.second;
           });
}

void Link::obey(Order order) {
    if (!wouldChange(order)) return;
    for (const auto& [input, value] : inputsFor(order)) {
        if (input != nullptr) input->set(value);
    }
    network().tellNow(*this);
}

void Conduit::describe(Class<Conduit>& c) {
    c.help("A link with a round bore.");
    c.abstract();
    c.parameter("diameter", &Conduit::diameter_, "Inside").unit("m").above(0);
    c.parameter("minorLoss", &Conduit::minorLoss_, "Velocity heads that it loses when fully open").atLeast(0);
    c.input("blockage", &Conduit::blockage_, "The share of its bore that is blocked in one place").atLeast(0).atMost(1);
    c.output("velocity", &Conduit::velocity_, "The flow over the bore's area").unit("m/s").onDemand().unhashed();
}

void Conduit::fill(LinkData& data) {
    data.isClosed = isShutOff();
    data.area = areaOf(*diameter_);
    data.minor = minorCoefficient(minorLoss(), *diameter_);
}

void Conduit::showMore(const Solver& solver) {
    velocity_ = solver.flow(place()) / areaOf(*diameter_);
}

void Pipe::describe(Class<Pipe>& c) {
    c.help("Loses head by the network's law of friction.");
    c.parameter("length", &Pipe::length_, "Along its bends").unit("m").above(0);
    c.parameter("roughness", &Pipe::roughness_,
                "Hazen-Williams' C, Manning's n, or for Darcy-Weisbach a height in m; 0 for a smooth pipe")
        .atLeast(0);
    c.parameter("checkValve", &Pipe::checkValve_, "Nothing flows back");
    c.input("leakArea", &Pipe::leakArea_, "A hole, or for a burst its whole bore. The junctions at its ends share it")
        .unit("m2")
        .atLeast(0);
    hearInputs(c, {"closed", "blockage", "leakArea"});
}

double Pipe::roughness() const {
    return *roughness_ != 0 ? *roughness_ : smoothRoughness(network().options().friction);
}

double Pipe::smoothRoughness(Friction law) {
    return law == Friction::DarcyWeisbach ? 1.5e-6 : law == Friction::HazenWilliams ? 150 : 0.009;
}

void Pipe::validate() {
    Part::validate();
    if (network().options().friction == Friction::DarcyWeisbach && roughness() >= diameter()) {
        throw Error(fmt::format(
            "its roughness of {:g} m is no less than its diameter; Darcy-Weisbach takes a height in m", roughness()));
    }
}

Link::Inputs Pipe::inputsFor(Order order) {
    return closing(order.verb == Order::Verb::Close || (order.verb == Order::Verb::Set && order.setting == 0));
}

void Pipe::fill(LinkData& data) {
    Conduit::fill(data);
    const Network::Options options = network().options();
    data.isOneWay = *checkValve_;
    data.friction = frictionCoefficient(options.friction, *length_, diameter(), roughness());
    data.relativeRoughness = roughness() / diameter();
    data.reynoldsPerFlow = diameter() / (data.area * options.viscosity);
}

}  // namespace vtb::hydraulics
