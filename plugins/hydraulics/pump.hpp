#pragma once

#include "links.hpp"

namespace vtb::hydraulics {

class Pump final : public Link {
public:
    static void describe(Class<Pump>& c);
    void validate() override;
    const Input<double>* setting() const override { return &speed_; }
    Inputs inputsFor(Order order) override;

    bool canObey() const override { return *powered_ && !*damaged_; }

    const Pattern* pattern() const { return pattern_.target(); }
    Curve curve() const { return curveOf(curveFlow_, curveHead_); }
    Curve efficiencyCurve() const { return curveOf(efficiencyFlow_, efficiency_); }
    /// 0 while it does not turn.
    double runningSpeed() const { return isClosed() || !*powered_ || *damaged_ ? 0 : bounded(speed_, 0); }
    double headShare() const { return 1 - bounded(wear_, 0, 0.999); }

    /// Takes its power from a new solution, and whether it runs dry.
    void observe(const Solver& solver);
    /// True if that damages it.
    bool advance(Duration time);
    Time damageTime() const;

private:
    void fill(LinkData& data) override;
    void repair();

    Parameter<Array> curveFlow_;
    Parameter<Array> curveHead_;
    Parameter<double> waterPower_;
    Parameter<Array> efficiencyFlow_;
    Parameter<Array> efficiency_;
    Parameter<Time> dryLimit_{Time::never()};
    Reference<Pattern> pattern_;
    Input<double> speed_{1.0};
    Input<bool> powered_{true};
    Input<double> wear_;
    Output<double> power_;
    Output<double> energy_;
    Output<bool> dry_;
    Output<bool> damaged_;
    State<Duration> dryTime_;
};

}  // namespace vtb::hydraulics
