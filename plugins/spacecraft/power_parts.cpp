#include "power_parts.hpp"

namespace vtb::spacecraft {

void SolarPanel::describe(Class<SolarPanel>& c) {
    c.help("Solar cells on one side, towards its z axis.");
    describeBus(c);
    c.parameter("area", &SolarPanel::area_, "Of the cells").unit("m2").atLeast(0);
    c.parameter("efficiency", &SolarPanel::efficiency_, "From sunlight to the bus").atLeast(0).atMost(1);
    c.parameter("tracking", &SolarPanel::tracking_, "It faces the sun, however its body turns");
    c.output("power", &SolarPanel::power_, "What it offers the bus").unit("W");
}

void SolarPanel::validate() {
    OnBus::validate();
    outlook_.require(*this);
}

void SolarPanel::observe(Physics& physics) {
    const Sky sky = outlook_.sky(*this);
    const double light = *tracking_ ? sky.irradiance : sky.lightOn(axisInWorld(*this, physics));
    power_ = finite(*efficiency_ * *area_ * light, "power");
}

void Battery::describe(Class<Battery>& c) {
    c.help("Stores what its bus has to spare, and makes up what it lacks.");
    describeBus(c);
    c.parameter("capacity", &Battery::capacity_, "The energy that it gives from full").unit("J").fixed();
    c.parameter("startCharge", &Battery::startCharge_, "As a share of the capacity").atLeast(0).atMost(1).fixed();
    c.parameter("maxChargePower", &Battery::maxChargePower_, "The most that it takes").unit("W").atLeast(0);
    c.parameter("maxDischargePower", &Battery::maxDischargePower_, "The most that it gives").unit("W").atLeast(0);
    c.parameter("efficiency", &Battery::efficiency_, "The share that it stores of what it takes").above(0).atMost(1);
    c.parameter("restart", &Battery::restart_, "Once empty, it gives nothing below this charge").atLeast(0).atMost(1);
    c.output("energy", &Battery::energy_, "What it holds").unit("J");
    c.output("charge", &Battery::charge_, "As a share of the capacity");
    c.output("power", &Battery::power_, "What it took in the last step; negative if it gave").unit("W");
    c.state("empty", &Battery::empty_, "It has run out, and waits for the 'restart' charge");
    c.state("charging", &Battery::charging_, "What it takes in this step").unit("W").hidden();
}

void Battery::validate() {
    OnBus::validate();
    if (!(*capacity_ > 0) || std::isinf(*capacity_)) refuse("its capacity must be given, above 0 and finite");
}

void Battery::initialize() {
    energy_ = *startCharge_ * *capacity_;
    OnBus::initialize();
}

double Battery::canGive() const {
    return *empty_ ? 0 : std::min(*maxDischargePower_, *energy_ / stepLength());
}

double Battery::canTake() const {
    return std::min(*maxChargePower_, (*capacity_ - *energy_) / (*efficiency_ * stepLength()));
}

void Battery::noteShortage() {
    if (*energy_ / stepLength() < *maxDischargePower_) empty_ = true;
}

void Battery::observe(Physics& /*physics*/) {
    const double stored = *charging_ > 0 ? *efficiency_ * *charging_ : *charging_;
    energy_ = std::clamp(finite(*energy_ + (stored * stepLength()), "energy"), 0.0, *capacity_);
    charge_ = *energy_ / *capacity_;
    power_ = *charging_;
    charging_ = 0;
    if (*charge_ >= *restart_) empty_ = false;
}

void PowerLoad::describe(Class<PowerLoad>& c) {
    c.help("Draws power from a bus: all that it asks, or nothing. Wire 'powered' to what it stands for.");
    describeBus(c);
    c.input("demand", &PowerLoad::demand_, "What it asks for").unit("W");
    c.input("extra", &PowerLoad::extra_, "Adds to the demand, as a wheel's 'power' does").unit("W");
    c.input("on", &PowerLoad::on_, "Its switch");
    c.parameter("priority", &PowerLoad::priority_, "In a shortage the highest are served first, then in model order");
    c.reference("heats", &PowerLoad::heats_, "The thermal mass that gets what it draws").fixed();
    c.output("powered", &PowerLoad::powered_, "It was on, and served, in the last step");
    c.output("power", &PowerLoad::power_, "What it drew in the last step").unit("W");
    c.state("served", &PowerLoad::served_, "It has power in this step").hidden();
    c.state("drawing", &PowerLoad::drawing_, "What it draws in this step").unit("W").hidden();
}

void PowerLoad::validate() {
    OnBus::validate();
    checkSameWorld(heats_.target());
}

void PowerLoad::act(Physics& /*physics*/) {
    if (finite(demand(), "demand") < 0) throw Error("its demand cannot be negative");
}

void PowerLoad::serve() {
    served_ = true;
    drawing_ = demand();
    if (ThermalMass* const mass = heats_.target()) mass->warm(demand());
}

void PowerLoad::observe(Physics& /*physics*/) {
    powered_ = *served_;
    power_ = *drawing_;
    served_ = false;
    drawing_ = 0;
}

}  // namespace vtb::spacecraft
