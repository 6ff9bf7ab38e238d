#pragma once

#include "orbit.hpp"
#include "power_bus.hpp"
#include "thermal.hpp"

namespace vtb::spacecraft {

/// A part that hangs on a power bus.
template <class Base>
class OnBus : public Base {
public:
    void validate() override {
        Base::validate();
        if (bus() == nullptr) this->refuse("its power bus is missing or deleted");
        this->checkSameWorld(bus());
    }
    PowerBus* bus() const { return bus_.target(); }

protected:
    template <class T>
    static void describeBus(Class<T>& c) {
        c.reference("bus", &OnBus::bus_, "Its power bus").required().fixed();
    }

private:
    Reference<PowerBus> bus_;
};

class SolarPanel final : public OnBus<Attachment> {
public:
    static void describe(Class<SolarPanel>& c);
    void validate() override;
    void observe(Physics& physics) override;

    double power() const { return *power_; }

private:
    Parameter<double> area_{1.0};
    Parameter<double> efficiency_{0.3};
    Parameter<bool> tracking_;
    Output<double> power_;
    Outlook outlook_;
};

class Battery final : public OnBus<Part> {
public:
    static void describe(Class<Battery>& c);
    void validate() override;
    void initialize() override;
    void observe(Physics& physics) override;

    /// The most power that it can give, or take, for a whole step.
    double canGive() const;
    double canTake() const;
    /// For this step. Positive power charges it.
    void charge(double power) { charging_ = power; }
    /// A load has gone without. If that is for want of energy, it stays off the bus until it has recovered.
    void noteShortage();

private:
    double stepLength() const { return seconds(worldPeriod()); }

    Parameter<double> capacity_;
    Parameter<double> startCharge_{1.0};
    Parameter<double> maxChargePower_{noLimit};
    Parameter<double> maxDischargePower_{noLimit};
    Parameter<double> efficiency_{1.0};
    Parameter<double> restart_{0.05};
    Output<double> energy_;
    Output<double> charge_;
    Output<double> power_;
    State<bool> empty_;
    State<double> charging_;
};

class PowerLoad final : public OnBus<Part> {
public:
    static void describe(Class<PowerLoad>& c);
    void validate() override;
    void act(Physics& physics) override;
    void observe(Physics& physics) override;

    bool isOn() const { return *on_; }
    double demand() const { return *demand_ + *extra_; }
    int priority() const { return *priority_; }
    /// Gives it its demand for this step.
    void serve();
    /// Before the first step.
    void showPowered() { powered_ = true; }

private:
    Input<double> demand_;
    Input<double> extra_;
    Input<bool> on_{true};
    Parameter<int> priority_;
    Reference<ThermalMass> heats_;
    Output<bool> powered_;
    Output<double> power_;
    State<bool> served_;
    State<double> drawing_;
};

}  // namespace vtb::spacecraft
