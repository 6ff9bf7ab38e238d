#include <vtb/plugin.hpp>

/// First-order lag: tau * d(out)/dt = in - out.
class Lag : public vtb::TaskStep {
public:
    static void describe(vtb::Class<Lag>& c) {
        c.parameter("tau", &Lag::tau_, "Time constant").unit("s").above(0);
        c.input("in", &Lag::in_, "Signal to follow");
        c.output("out", &Lag::out_, "Lagged signal");
    }
    void calculate(vtb::Duration step) override {
        out_ = *in_ + (*out_ - *in_) * std::exp(-vtb::seconds(step) / *tau_);
    }

private:
    vtb::Parameter<double> tau_{1.0};  // latched at load
    vtb::Input<double> in_;            // latched at load
    vtb::Output<double> out_;          // published at save
};

VTB_PLUGIN(demo, "1.0", plugin) {
    plugin.add<Lag>("Lag");
}
