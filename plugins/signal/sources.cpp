#include "blocks.hpp"

#include <algorithm>
#include <numbers>

namespace vtb::signal {
namespace {

/// What the sources share: one output, with a unit.
template <class Base>
class Source : public Base {
protected:
    template <class T>
    static void describeOutput(Class<T>& c) {
        c.parameter("unit", &Source::unit_, "Unit of the output");
        c.output("out", &Source::out_, "The signal").unitFrom("unit");
    }
    void emit(double value) { out_ = value; }

private:
    Parameter<std::string> unit_;
    Output<double> out_;
};

class Constant final : public Source<Component> {
public:
    static void describe(Class<Constant>& c) {
        c.help("out = value");
        c.parameter("value", &Constant::value_, "The value").unitFrom("unit");
        describeOutput(c);
        c.feedThrough({}, {"out"}, &Constant::update);
    }

private:
    void update() { emit(*value_); }

    Parameter<double> value_;
};

class Step final : public Source<Component> {
public:
    static void describe(Class<Step>& c) {
        c.help("out = before, and after from the time at on. Initial values see before, even if at is 0.");
        c.parameter("at", &Step::at_, "When it steps").atLeast(0);
        c.parameter("before", &Step::before_, "Output until then").unitFrom("unit");
        c.parameter("after", &Step::after_, "Output from then on").unitFrom("unit");
        describeOutput(c);
        c.state("stepped", &Step::stepped_, "The step has happened").hidden();
        c.state("timer", &Step::timer_, "The step to come").hidden().unhashed();
        c.method("fire", &Step::fire, "Makes the step").hidden();
        c.feedThrough({}, {"out"}, &Step::update);
    }

private:
    void update() {
        cancel(*timer_);
        if (*at_ > now()) stepped_ = false;
        if (!*stepped_) timer_ = at(std::max(*at_, now()), &Step::fire);
        emit(*stepped_ ? *after_ : *before_);
    }
    void fire() {
        stepped_ = true;
        emit(*after_);
    }

    Parameter<Time> at_;
    Parameter<double> before_;
    Parameter<double> after_{1.0};
    State<bool> stepped_;
    State<EventHandle> timer_;
};

class Noise final : public Source<TaskStep> {
public:
    static void describe(Class<Noise>& c) {
        c.help("Gaussian noise, drawn anew each period. It depends only on the model's seed and the node's path.");
        c.parameter("sigma", &Noise::sigma_, "Standard deviation").unitFrom("unit").difference().atLeast(0);
        c.parameter("mean", &Noise::mean_, "Mean").unitFrom("unit");
        describeOutput(c);
        c.random("draws", &Noise::random_);
    }
    void initialize() override { calculate({}); }
    void calculate(Duration /*step*/) override { emit(*mean_ + (*sigma_ * random_.gaussian())); }

private:
    Parameter<double> sigma_{1.0};
    Parameter<double> mean_;
    RandomStream random_;
};

class Sine final : public Source<TaskStep> {
public:
    static void describe(Class<Sine>& c) {
        c.help("out = offset + amplitude sin(2 pi frequency t + phase), sampled each period.");
        c.parameter("amplitude", &Sine::amplitude_, "Half the swing").unitFrom("unit").difference();
        c.parameter("frequency", &Sine::frequency_, "Cycles a second").unit("Hz").atLeast(0);
        c.parameter("phase", &Sine::phase_, "Angle at time 0").unit("rad");
        c.parameter("offset", &Sine::offset_, "Mean").unitFrom("unit");
        describeOutput(c);
    }
    void initialize() override { calculate({}); }
    void calculate(Duration /*step*/) override {
        emit(*offset_ + (*amplitude_ * std::sin((2 * std::numbers::pi * *frequency_ * seconds(now())) + *phase_)));
    }

private:
    Parameter<double> amplitude_{1.0};
    Parameter<double> frequency_{1.0};
    Parameter<double> phase_;
    Parameter<double> offset_;
};

class Ramp final : public Source<TaskStep> {
public:
    static void describe(Class<Ramp>& c) {
        c.help("out = initial + slope (t - start) from start until end, and holds outside; sampled each period.");
        c.parameter("start", &Ramp::start_, "When it sets off").atLeast(0);
        c.parameter("end", &Ramp::end_, "When it levels off").atLeast(0);
        c.parameter("initial", &Ramp::initial_, "Output until the start").unitFrom("unit");
        c.parameter("slope", &Ramp::slope_, "Change of the output in a second");
        describeOutput(c);
        c.shape([](Shape& shape) { makeRates(shape, {"slope"}); });
    }
    void validate() override {
        TaskStep::validate();
        if (*end_ < *start_) throw Error("the ramp's end is before its start");
    }
    void initialize() override { calculate({}); }
    void calculate(Duration /*step*/) override {
        emit(*initial_ + (*slope_ * seconds(std::clamp(now(), *start_, *end_) - *start_)));
    }

private:
    Parameter<Time> start_;
    Parameter<Time> end_{Time::never()};
    Parameter<double> initial_;
    Parameter<double> slope_{1.0};
};

}  // namespace

void addSources(Plugin& plugin) {
    plugin.add<Constant>("Constant");
    plugin.add<Step>("Step");
    plugin.add<Noise>("Noise");
    plugin.add<Sine>("Sine");
    plugin.add<Ramp>("Ramp");
}

}  // namespace vtb::signal
