#include "thermal.hpp"

#include "orbit.hpp"

#include <fmt/core.h>

namespace vtb::spacecraft {
namespace {

constexpr double stefanBoltzmann = 5.670374419e-8;

/// Of a black square metre.
double glow(double kelvin) {
    return stefanBoltzmann * kelvin * kelvin * kelvin * kelvin;
}
double glowSlope(double kelvin) {
    return 4 * stefanBoltzmann * kelvin * kelvin * kelvin;
}

class HeatPath final : public Part {
public:
    static void describe(Class<HeatPath>& c) {
        c.help("Conduction and radiation between two thermal masses.");
        c.reference("first", &HeatPath::first_, "One mass").required().fixed();
        c.reference("second", &HeatPath::second_, "The other").required().fixed();
        c.parameter("conductance", &HeatPath::conductance_, "For conduction").unit("W/K").atLeast(0);
        c.parameter("radiatingArea", &HeatPath::area_, "Area times view factor times effective emissivity")
            .unit("m2")
            .atLeast(0);
        c.output("flow", &HeatPath::flow_, "From the first to the second, in the last step").unit("W");
        c.state("flowing", &HeatPath::flowing_, "The same in this step").unit("W").hidden();
    }
    void validate() override {
        if (!isWhole()) refuse("one of its thermal masses is missing or deleted");
        if (first_.target() == second_.target()) refuse("it joins a thermal mass to itself");
        checkSameWorld(first_.target());
        checkSameWorld(second_.target());
    }
    void act(Physics& /*physics*/) override {
        flowing_ = isWhole() ? exchangeHeat(*first_.target(), *second_.target(), *conductance_, *area_) : 0;
    }
    void observe(Physics& /*physics*/) override { flow_ = *flowing_; }

private:
    bool isWhole() const { return first_.target() != nullptr && second_.target() != nullptr; }

    Reference<ThermalMass> first_;
    Reference<ThermalMass> second_;
    Parameter<double> conductance_;
    Parameter<double> area_;
    Output<double> flow_;
    State<double> flowing_;
};

class Surface final : public Attachment {
public:
    static void describe(Class<Surface>& c) {
        c.help("A flat face towards its z axis. It radiates to space, and takes in sunlight if there is an orbit.");
        c.reference("heats", &Surface::heats_, "The thermal mass behind it").required().fixed();
        c.parameter("area", &Surface::area_, "Of its one side").unit("m2").atLeast(0);
        c.parameter("emissivity", &Surface::emissivity_, "In the infrared").atLeast(0).atMost(1);
        c.parameter("absorptivity", &Surface::absorptivity_, "For sunlight").atLeast(0).atMost(1);
        c.parameter("background", &Surface::background_, "The temperature of what it faces").unit("K").atLeast(0);
        c.output("absorbed", &Surface::absorbed_, "Sunlight that it takes in").unit("W");
        c.output("radiated", &Surface::radiated_, "What it lost in the last step").unit("W");
        c.state("radiating", &Surface::radiating_, "The same in this step").unit("W").hidden();
    }
    void validate() override {
        Attachment::validate();
        if (heats_.target() == nullptr) refuse("its thermal mass is missing or deleted");
        checkSameWorld(heats_.target());
    }
    void act(Physics& /*physics*/) override {
        radiating_ = 0;
        ThermalMass* const mass = heats_.target();
        if (mass == nullptr) return;
        const double black = *emissivity_ * *area_;
        radiating_ = black * (glow(mass->temperature()) - glow(*background_));
        mass->warm(finite(*absorbed_ - *radiating_, "heat flow"), black * glowSlope(mass->temperature()));
    }
    void observe(Physics& physics) override {
        absorbed_ = *absorptivity_ * *area_ * outlook_.sky(*this).lightOn(axisInWorld(*this, physics));
        radiated_ = *radiating_;
    }

private:
    Reference<ThermalMass> heats_;
    Parameter<double> area_{1.0};
    Parameter<double> emissivity_{1.0};
    Parameter<double> absorptivity_{1.0};
    Parameter<double> background_{2.725};
    Output<double> absorbed_;
    Output<double> radiated_;
    State<double> radiating_;
    Outlook outlook_;
};

}  // namespace

void ThermalMass::describe(Class<ThermalMass>& c) {
    c.help("A node of the thermal network, at one temperature throughout.");
    c.input("heat", &ThermalMass::heat_, "Put in from elsewhere").unit("W");
    c.parameter("capacity", &ThermalMass::capacity_, "Must be given; with inf it keeps its temperature").unit("J/K");
    c.output("temperature", &ThermalMass::temperature_, "Give it to set the first one").unit("K").takesStartValue();
    c.state("flow", &ThermalMass::flow_, "All that flows in, in this step").unit("W").hidden();
    c.state("slope", &ThermalMass::slope_, "How that falls with its temperature").unit("W/K").hidden();
}

void ThermalMass::validate() {
    if (!(*capacity_ > 0)) refuse("its heat capacity must be given, and above 0");
    if (!(*temperature_ >= 0) || std::isinf(*temperature_)) refuse("its temperature must be finite, and at least 0 K");
}

void ThermalMass::warm(double flow, double slope) {
    flow_ = *flow_ + flow;
    slope_ = *slope_ + slope;
}

void ThermalMass::act(Physics& /*physics*/) {
    warm(finite(*heat_, "heat"));
}

void ThermalMass::observe(Physics& /*physics*/) {
    const double step = seconds(worldPeriod());
    if (step * *slope_ > *capacity_) {
        throw Error(
            fmt::format("its time constant, {:g} s, is shorter than the world's period, so its temperature would "
                        "swing or diverge; shorten the period, or raise its capacity",
                        *capacity_ / *slope_));
    }
    const double next = finite(*temperature_ + (step * *flow_ / *capacity_), "temperature");
    if (next < 0) throw Error("its temperature has fallen below 0 K");
    temperature_ = next;
    flow_ = 0;
    slope_ = 0;
}

double exchangeHeat(ThermalMass& first, ThermalMass& second, double conductance, double radiatingArea) {
    const double a = first.temperature();
    const double b = second.temperature();
    const double flow = finite((conductance * (a - b)) + (radiatingArea * (glow(a) - glow(b))), "heat flow");
    first.warm(-flow, conductance + (radiatingArea * glowSlope(a)));
    second.warm(flow, conductance + (radiatingArea * glowSlope(b)));
    return flow;
}

void addThermal(Plugin& plugin) {
    plugin.add<ThermalMass>("ThermalMass");
    plugin.add<HeatPath>("HeatPath");
    plugin.add<Surface>("Surface");
}

}  // namespace vtb::spacecraft
