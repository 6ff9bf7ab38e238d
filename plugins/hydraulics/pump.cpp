#include "network.hpp"

#include <algorithm>

namespace vtb::hydraulics {

void Pump::describe(Class<Pump>& c) {
    c.help("Lifts water from its inlet to its outlet, and lets none flow back.");
    c.parameter(
         "curveFlow", &Pump::curveFlow_,
         "Flows at full speed. One, or three that start at 0, stand for a curve a - b q^c; others are joined by lines")
        .unit("m3/s");
    c.parameter("curveHead", &Pump::curveHead_, "The heads that it gives at them").unit("m");
    c.parameter("waterPower", &Pump::waterPower_, "Instead of a curve: what it gives the water at any flow")
        .unit("W")
        .atLeast(0);
    c.parameter("efficiencyFlow", &Pump::efficiencyFlow_, "Flows at full speed,").unit("m3/s");
    c.parameter("efficiency", &Pump::efficiency_, "and its efficiency at them, from 0 to 1; by default the network's");
    c.parameter("dryLimit", &Pump::dryLimit_, "Running dry for this long, in all, damages it").above(0);
    c.reference("pattern", &Pump::pattern_, "Sets its speed at each step");
    c.input("speed", &Pump::speed_, "As a share of full speed").atLeast(0);
    c.input("powered", &Pump::powered_, "Without power it stands still");
    c.input("wear", &Pump::wear_, "The share of its head and efficiency that it has lost").atLeast(0).atMost(1);
    c.output("power", &Pump::power_, "Electrical").unit("W");
    c.output("energy", &Pump::energy_, "Electrical, so far").unit("J");
    c.output("dry", &Pump::dry_, "It turns, but no water can come to its inlet");
    c.output("damaged", &Pump::damaged_, "It has run dry for too long, and stands still");
    c.state("dryTime", &Pump::dryTime_, "How long it has run dry");
    c.method("repair", &Pump::repair, "Undoes the damage of running dry");
    hearInputs(c, {"closed", "speed", "powered", "wear"});
}

void Pump::validate() {
    Part::validate();
    if (curve().empty() == (*waterPower_ == 0))
        throw Error("a pump needs either 'curveFlow' and 'curveHead', or 'waterPower'");
    if (!curve().empty()) (void)PumpLaw(curve());
    if (efficiency_->size() != 1 || !efficiencyFlow_->empty()) efficiencyCurve();
    if (std::ranges::any_of(*efficiency_, [](double share) { return share < 0 || share > 1; }))
        throw Error("an efficiency lies between 0 and 1; write 0.75 for 75 %");
}

Link::Inputs Pump::inputsFor(Order order) {
    const bool stops = order.verb == Order::Verb::Close || (order.verb == Order::Verb::Set && order.setting == 0);
    Inputs inputs = closing(stops);
    if (!stops) inputs[1] = {&speed_, order.verb == Order::Verb::Set ? order.setting : 1.0};
    return inputs;
}

void Pump::fill(LinkData& data) {
    data.kind = LinkKind::Pump;
    data.isOneWay = true;
    data.setting = runningSpeed();
    data.isClosed = data.setting < 1e-6;
    data.headShare = headShare();
    data.pump = *waterPower_ > 0 ? PumpLaw(*waterPower_ / network().weight()) : PumpLaw(curve());
}

void Pump::observe(const Solver& solver) {
    const double flow = solver.flow(place());
    const bool turns = solver.state(place()) != LinkState::Closed;
    dry_ = turns && flow < 1e-10 && !solver.isFed(place());
    if (flow <= 0) {
        power_ = 0;
        return;
    }
    double efficiency = efficiency_->size() == 1 ? efficiency_->front() : network().pumpEfficiency();
    if (efficiency_->size() > 1) {
        // A slower pump is a little less efficient at the corresponding flow.
        efficiency = 1 - ((1 - efficiencyCurve().clampedAt(flow / *speed_)) * std::pow(*speed_, -0.1));
    }
    const auto [from, to] = solver.ends(place());
    power_ = network().weight() * flow * std::abs(solver.head(to) - solver.head(from)) /
             (std::clamp(efficiency, 0.01, 1.0) * headShare());
}

bool Pump::advance(Duration time) {
    energy_ = *energy_ + (*power_ * seconds(time));
    if (!*dry_) return false;
    dryTime_ = *dryTime_ + time;
    damaged_ = Time() + *dryTime_ >= *dryLimit_;
    return *damaged_;
}

Time Pump::damageTime() const {
    if (!*dry_ || *dryLimit_ == Time::never()) return Time::never();
    return now() + std::max(*dryLimit_ - (Time() + *dryTime_), Duration{1});
}

void Pump::repair() {
    damaged_ = false;
    dryTime_ = Duration();
    noticeChange();
}

}  // namespace vtb::hydraulics
