// Small classes with which the core is tested, so that its tests need no plugin.
#include "simulate.hpp"

#include <vtb/class.hpp>
#include <vtb/text.hpp>

#include <random>

namespace vtb::test {
namespace {

/// out = k (a + b) + offset, at once.
class Affine final : public Component {
public:
    static void describe(Class<Affine>& c) {
        c.parameter("k", &Affine::k_, "").atLeast(-100).atMost(100);
        c.parameter("offset", &Affine::offset_, "").unitFrom("unit");
        c.parameter("unit", &Affine::unit_, "");
        c.input("a", &Affine::a_, "").unitFrom("unit");
        c.input("b", &Affine::b_, "").unitFrom("unit");
        c.output("out", &Affine::out_, "").unitFrom("unit");
        c.state("evaluations", &Affine::evaluations_, "");
        c.feedThrough({"a", "b"}, {"out"}, &Affine::update);
    }
    void validate() override {
        if (*k_ == 13 && *offset_ != 13) throw Error("k is unlucky");
    }

private:
    void update() {
        out_ = (*k_ * (*a_ + *b_)) + *offset_;
        evaluations_ = *evaluations_ + 1;
    }

    Parameter<double> k_{1.0};
    Parameter<double> offset_;
    Parameter<std::string> unit_;
    Input<double> a_;
    Input<double> b_;
    Output<double> out_;
    State<int> evaluations_;
};

/// out(t + h) = k in(t) + offset + sigma noise.
class Task final : public TaskStep {
public:
    static void describe(Class<Task>& c) {
        c.parameter("k", &Task::k_, "");
        c.parameter("offset", &Task::offset_, "");
        c.parameter("sigma", &Task::sigma_, "");
        c.parameter("failsAt", &Task::failsAt_, "");
        c.input("in", &Task::in_, "");
        c.output("out", &Task::out_, "");
        c.random("draws", &Task::random_);
    }
    void calculate(Duration /*step*/) override {
        if (now() >= *failsAt_) throw Error("it breaks");
        out_ = (*k_ * *in_) + *offset_ + (*sigma_ * random_.gaussian());
    }

private:
    Parameter<double> k_{1.0};
    Parameter<double> offset_;
    Parameter<double> sigma_;
    Parameter<Time> failsAt_{Time::never()};
    Input<double> in_;
    Output<double> out_;
    RandomStream random_;
};

/// Counts events of its own.
class Counter final : public Component {
public:
    static void describe(Class<Counter>& c) {
        c.parameter("every", &Counter::every_, "");
        c.output("out", &Counter::out_, "");
        c.method("tick", &Counter::tick, "");
        c.method("add", &Counter::add, "").atMost(10);
    }
    void initialize() override { after(*every_, &Counter::tick); }

private:
    void tick() {
        add(1);
        after(*every_, &Counter::tick);
    }
    double add(double amount) {
        out_ = *out_ + amount;
        return *out_;
    }

    Parameter<Duration> every_{250_ms};
    Output<double> out_;
};

/// One of each kind of member.
class Device final : public Component {
public:
    static void describe(Class<Device>& c) {
        c.parameter("label", &Device::label_, "").formerly("caption");
        c.parameter("data", &Device::data_, "").inputFile();
        c.reference("partner", &Device::partner_, "");
        c.output("position", &Device::position_, "").unit("m");
        c.output("on", &Device::on_, "");
        c.state("note", &Device::note_, "");
        c.port("plug", &Device::plug_, {.name = "test.Plug"}, "");
        c.formerly("test.Gadget");
        c.version(2, [](int /*from*/, std::vector<Attribute>& attributes) {
            for (Attribute& attribute : attributes) {
                if (attribute.name == "title") attribute = {"label", "migrated " + attribute.text};
            }
        });
    }

private:
    Parameter<std::string> label_;
    Parameter<std::string> data_;
    Reference<> partner_;
    Output<Vector3> position_{{1, 2, 3}};
    Output<bool> on_{true};
    State<std::string> note_;
    MessagePort plug_;
};

/// Counts its steps in a plain field, which a snapshot holds only if `saves` is true.
template <Persistence Kind>
class Hoarder final : public TaskStep {
public:
    static void describe(Class<Hoarder>& c) {
        c.parameter("saves", &Hoarder::saves_, "").fixed();
        c.parameter("busyFrom", &Hoarder::busyFrom_, "It cannot save from then on").fixed();
        c.input("in", &Hoarder::in_, "");
        c.output("out", &Hoarder::out_, "");
        if (Kind == Persistence::Repeats) c.repeats();
    }
    void calculate(Duration /*step*/) override { out_ = sum_ += 1 + *in_; }
    bool saveState(PrivateState& state) override {
        if (*saves_) state.bytes = formatNumber(sum_);
        return now() < *busyFrom_;
    }
    void restoreState(const PrivateState& state) override { sum_ = parseNumber(state.bytes).value_or(sum_); }

private:
    Parameter<bool> saves_;
    Parameter<Time> busyFrom_{Time::never()};
    Input<double> in_;
    Output<double> out_;
    double sum_ = 0;
};

/// Stands for hardware: only a live one "reads" its device, at each tick, and posts what it gets.
class Bench final : public Component {
public:
    static void describe(Class<Bench>& c) {
        c.external();
        c.output("out", &Bench::out_, "");
        c.method("poll", &Bench::poll, "").hidden();
        c.method("receive", &Bench::receive, "");
    }
    void initialize() override { after(100_ms, &Bench::poll); }

private:
    void poll() {
        Simulation& simulation = Simulation::of(*this);
        if (simulation.mode() == RunMode::Live)
            simulation.post(Command::call(path() + ":receive", static_cast<double>(std::random_device()())));
        after(100_ms, &Bench::poll);
    }
    void receive(double value) { out_ = value; }

    Output<double> out_;
};

}  // namespace

void addTestClasses(Catalog& catalog) {
    catalog.add<Affine>("test.Affine");
    catalog.add<Task>("test.Task");
    catalog.add<Counter>("test.Counter");
    catalog.add<Device>("test.Device");
    catalog.add<Hoarder<Persistence::Saves>>("test.Hoarder");
    catalog.add<Hoarder<Persistence::Repeats>>("test.Repeater");
    catalog.add<Bench>("test.Bench");
}

}  // namespace vtb::test
