#include "network.hpp"

namespace vtb::hydraulics {

void Point::describe(Class<Point>& c) {
    c.help("Where links meet.");
    c.abstract();
    c.port("port", &Point::port_, pointKind(), "For the ends of pipes, pumps and valves");
    c.parameter("mapAt", &Point::mapAt_, "Its x and y on the map");
    c.output("head", &Point::head_, "Undefined while it is cut off from all sources").unit("m").onDemand().unhashed();
}

std::optional<std::array<double, 2>> Point::coordinates() const {
    if (mapAt_->size() < 2) return std::nullopt;
    return std::array{(*mapAt_)[0], (*mapAt_)[1]};
}

void Point::show(const Solver& solver) {
    head_ = solver.isCutOff(place()) ? undefined : solver.head(place());
}

void Point::showPressure(const Solver& solver) {
    Point::show(solver);
    pressure_ = (*head_ - *elevation_) * network().weight();
    gauge_ = std::isnan(*pressure_) ? 0 : *pressure_;
    leakFlow_ = solver.drawn(place(), Outlet::Leak);
}

void Point::addOutlets(std::vector<Outlet>& outlets) const {
    if (leakArea() == 0) return;
    outlets.push_back(
        {.node = place(), .use = Outlet::Leak, .coefficient = leakCoefficient(leakArea()), .base = *elevation_});
}

void Junction::describe(Class<Junction>& c) {
    c.help("A point of the network, where water may be drawn. hydraulics.Demand nodes inside it add to its demand.");
    describeElevation(c, "Its height");
    describeDemand(c);
    c.input("emitter", &Junction::emitter_, "Of a nozzle or tap: its flow under 1 m of water").unit("m3/s").atLeast(0);
    describeLeak(c);
    c.parameter("runsDry", &Junction::runsDry_,
                "It is often cut off, like a spout, so that is reported only with a demand");
    c.output("flow", &Junction::flow_, "What its demands and its emitter get").unit("m3/s").onDemand().unhashed();
    c.output("cutOff", &Junction::cutOff_, "No tank or reservoir reaches it").onDemand().unhashed();
    hearInputs(c, {"demand", "emitter", "leakArea"});
}

double Junction::drawn(const Solver& solver) const {
    if (solver.isCutOff(place())) return 0;
    return solver.demands[place()] + solver.drawn(place(), Outlet::Demand) + solver.drawn(place(), Outlet::Emitter);
}

void Junction::show(const Solver& solver) {
    showPressure(solver);
    flow_ = drawn(solver);
    cutOff_ = solver.isCutOff(place());
}

void Junction::addOutlets(std::vector<Outlet>& outlets) const {
    Point::addOutlets(outlets);
    if (*emitter_ == 0 || emitter() == 0) return;
    const Network::Options options = network().options();
    outlets.push_back(
        {place(), Outlet::Emitter, options.emitterBackflow, emitter(), options.emitterExponent, elevation()});
}

void Demand::describe(Class<Demand>& c) {
    c.help("A further demand of the junction that it is in, with a pattern of its own.");
    describeDemand(c);
    hearInputs(c, {"demand"});
}

void Demand::validate() {
    Part::validate();
    if (dynamic_cast<const Junction*>(parent()) == nullptr)
        throw Error("a demand must be inside a hydraulics.Junction");
}

void Reservoir::describe(Class<Reservoir>& c) {
    c.help("A lake, well or main, which gives and takes any amount at its level.");
    c.input("level", &Reservoir::level_, "Its head, times the pattern").unit("m");
    c.reference("pattern", &Reservoir::pattern_, "Without one, the level is steady");
    c.output("inflow", &Reservoir::inflow_, "Negative while it supplies").unit("m3/s").onDemand().unhashed();
    hearInputs(c, {"level"});
}

void Reservoir::show(const Solver& solver) {
    Point::show(solver);
    inflow_ = solver.boundaries[boundary].inflow;
}

}  // namespace vtb::hydraulics
