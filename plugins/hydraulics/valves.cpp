#include "network.hpp"

#include <algorithm>

namespace vtb::hydraulics {
namespace {

class PressureValve : public ControlValve {
protected:
    void holdPressure(LinkData& data, LinkKind kind, double setting) const {
        data.kind = kind;
        data.isOneWay = true;
        data.setting = (heldPoint() != nullptr ? heldPoint()->elevation() : 0) + (setting / network().weight());
    }
};

class Prv final : public PressureValve {
public:
    static void describe(Class<Prv>& c) {
        c.help("A pressure-reducing valve. Nothing flows back through it.");
        describeSetting(c, "The most pressure that it lets its outlet have", "Pa");
    }
    std::string_view type() const override { return "PRV"; }
    const Point* heldPoint() const override { return to(); }
    void regulate(LinkData& data, double setting) const override { holdPressure(data, LinkKind::Prv, setting); }
};

class Psv final : public PressureValve {
public:
    static void describe(Class<Psv>& c) {
        c.help("A pressure-sustaining valve. Nothing flows back through it.");
        describeSetting(c, "The least pressure that it lets its inlet have", "Pa");
    }
    std::string_view type() const override { return "PSV"; }
    const Point* heldPoint() const override { return from(); }
    void regulate(LinkData& data, double setting) const override { holdPressure(data, LinkKind::Psv, setting); }
};

class Pbv final : public ControlValve {
public:
    static void describe(Class<Pbv>& c) {
        c.help("A pressure-breaking valve.");
        describeSetting(c, "How far its outlet's pressure lies below its inlet's", "Pa");
    }
    std::string_view type() const override { return "PBV"; }
    void regulate(LinkData& data, double setting) const override {
        if (setting > 0) data.kind = LinkKind::Pbv;
        data.setting = setting / network().weight();
    }
};

class Fcv final : public ControlValve {
public:
    static void describe(Class<Fcv>& c) {
        c.help("A flow-control valve.");
        describeSetting(c, "The most that it lets pass", "m3/s");
    }
    std::string_view type() const override { return "FCV"; }
    void regulate(LinkData& data, double setting) const override {
        data.kind = LinkKind::Fcv;
        data.setting = std::max(setting, 0.0);
    }
};

class Tcv final : public ControlValve {
public:
    static void describe(Class<Tcv>& c) {
        c.help("A throttle-control valve.");
        describeSetting(c, "Velocity heads that it loses, instead of 'minorLoss'", "");
    }
    std::string_view type() const override { return "TCV"; }
    void regulate(LinkData& data, double setting) const override {
        data.minor = minorCoefficient(std::max(setting, 0.0) + blockageLoss(), diameter());
    }
};

}  // namespace

void ControlValve::describe(Class<ControlValve>& c) {
    c.help("A valve that works by a setting.");
    c.abstract();
    c.input("bypassed", &ControlValve::bypassed_, "It is fully open, whatever its setting");
    c.input("stuck", &ControlValve::stuck_, "It stays as far open as in the last solution, or else the first");
    c.state("throttling", &ControlValve::throttling_,
            "Its loss over the square of its flow; negative until it is known")
        .hidden();
    c.output("active", &ControlValve::active_, "It throttles to hold a pressure or a flow").onDemand().unhashed();
}

Link::Inputs ControlValve::inputsFor(Order order) {
    Inputs inputs = closing(order.verb == Order::Verb::Close);
    if (order.verb != Order::Verb::Close) inputs[1] = {&bypassed_, order.verb == Order::Verb::Open};
    if (order.verb == Order::Verb::Set) inputs[2] = {&setting_, order.setting};
    return inputs;
}

void ControlValve::fill(LinkData& data) {
    Conduit::fill(data);
    const double ofBlockage = minorCoefficient(blockageLoss(), diameter());
    if (*stuck_ && *throttling_ >= 0) {
        data.isClosed = std::isinf(*throttling_) || openShare() == 0;
        data.minor = data.isClosed ? 0 : *throttling_ + ofBlockage;
        return;
    }
    if (!*bypassed_) regulate(data, bounded(setting_, std::numeric_limits<double>::lowest()));
    leastThrottling_ = std::max(data.minor - ofBlockage, 0.0);
}

bool ControlValve::observe(Solver& solver) {
    if (*stuck_ && *throttling_ >= 0) return false;
    const LinkState state = solver.state(place());
    const auto [from, to] = solver.ends(place());
    const double flow = solver.flow(place());
    const bool flows = std::abs(flow) > 1e-9;
    if (state < LinkState::Open || (state == LinkState::Active && !flows && !solver.isCutOff(from))) {
        throttling_ = std::numeric_limits<double>::infinity();
    } else if (flows && (state == LinkState::Active || type() == "PBV")) {
        const double whole = (solver.head(from) - solver.head(to)) / (flow * std::abs(flow));
        throttling_ = std::max(whole - minorCoefficient(blockageLoss(), diameter()), leastThrottling_);
    } else {
        throttling_ = leastThrottling_;
    }
    return *stuck_ && tell(solver);
}

void ControlValve::showMore(const Solver& solver) {
    Conduit::showMore(solver);
    active_ = solver.state(place()) == LinkState::Active;
}

void HandValve::describe(Class<HandValve>& c) {
    c.help(
        "A valve that is turned by hand or by a motor. At the position x, it loses a further 1.9 (1/x - 1)^2 velocity "
        "heads.");
    c.input("opening", &HandValve::opening_, "From 0, which is shut, to 1").atLeast(0).atMost(1);
    c.input("stuck", &HandValve::stuck_, "It stays where it is");
    c.output("position", &HandValve::position_, "The opening that it really has");
    hearInputs(c, {"closed", "blockage", "opening", "stuck"});
}

void HandValve::initialize() {
    Part::initialize();
    position_ = bounded(opening_, 0, 1);
}

Link::Inputs HandValve::inputsFor(Order order) {
    return {{{&opening_, order.verb == Order::Verb::Set    ? order.setting
                         : order.verb == Order::Verb::Open ? 1.0
                                                           : 0.0}}};
}

void HandValve::fill(LinkData& data) {
    position_ = position();
    Conduit::fill(data);
}

void CurveValve::describe(Class<CurveValve>& c) {
    c.help("A general-purpose valve, whose loss follows a curve either way.");
    c.parameter("curveFlow", &CurveValve::curveFlow_, "Flows,").unit("m3/s").required();
    c.parameter("curveLoss", &CurveValve::curveLoss_, "and the heads that it loses at them").unit("m").required();
    hearInputs(c, {"closed", "blockage"});
}

void CurveValve::validate() {
    Part::validate();
    if (curve().x.size() < 2) throw Error("its curve needs at least two points");
}

void CurveValve::fill(LinkData& data) {
    Conduit::fill(data);
    data.kind = LinkKind::Gpv;
    data.curve = curve();
    data.minor = minorCoefficient(blockageLoss(), diameter());
}

void addControlValves(Plugin& plugin) {
    plugin.add<ControlValve>("ControlValve");
    plugin.add<Prv>("Prv");
    plugin.add<Psv>("Psv");
    plugin.add<Pbv>("Pbv");
    plugin.add<Fcv>("Fcv");
    plugin.add<Tcv>("Tcv");
    plugin.add<CurveValve>("Gpv");
}

}  // namespace vtb::hydraulics
