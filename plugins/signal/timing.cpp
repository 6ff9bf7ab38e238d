#include "blocks.hpp"

namespace vtb::signal {
namespace {

class Delay final : public Component {
public:
    static void describe(Class<Delay>& c) {
        c.help("out(t) = in(t - delay), exactly: each change travels as an event.");
        c.parameter("delay", &Delay::delay_, "How long a change takes").above(0).fixed().required();
        c.parameter("initial", &Delay::initial_, "Output until the first value arrives").unitFrom("unit").fixed();
        c.parameter("unit", &Delay::unit_, "Unit of both ports");
        c.input("in", &Delay::in_, "The signal").unitFrom("unit");
        c.output("out", &Delay::out_, "The delayed signal").unitFrom("unit");
        c.method("deliver", &Delay::deliver, "A value has come through").hidden();
        c.feedThrough({"in"}, {}, &Delay::accept);
    }
    void initialize() override { out_ = *initial_; }

private:
    void accept() { after(*delay_, &Delay::deliver, *in_); }
    void deliver(double value) { out_ = value; }

    Parameter<Duration> delay_;
    Parameter<double> initial_;
    Parameter<std::string> unit_;
    Input<double> in_;
    Output<double> out_;
};

class SampleHold final : public Component {
public:
    static void describe(Class<SampleHold>& c) {
        c.help(
            "out = in at each tick of the period, and held in between. At a tick it feeds through, so it adds no "
            "delay.");
        c.parameter("period", &SampleHold::period_, "Time between samples, or their frequency").fixed().required();
        c.parameter("unit", &SampleHold::unit_, "Unit of both ports");
        c.input("in", &SampleHold::in_, "The signal").unitFrom("unit");
        c.output("out", &SampleHold::out_, "The last sample").unitFrom("unit");
        c.state("sampled", &SampleHold::sampled_, "When the last sample was taken").hidden();
        c.method("tick", &SampleHold::tick, "Opens it for this instant").hidden();
        c.feedThrough({"in", "sampled"}, {"out"}, &SampleHold::update);
    }
    void initialize() override { tick(); }

private:
    void tick() {
        sampled_ = now();
        at(period_->tickAfter(now()), &SampleHold::tick);
    }
    // Open for the whole instant, so that the order of that instant's events cannot matter.
    void update() {
        if (*sampled_ == now()) out_ = *in_;
    }

    Parameter<Period> period_;
    Parameter<std::string> unit_;
    Input<double> in_;
    Output<double> out_;
    State<Time> sampled_;
};

}  // namespace

void addTiming(Plugin& plugin) {
    plugin.add<Delay>("Delay");
    plugin.add<SampleHold>("SampleHold");
}

}  // namespace vtb::signal
