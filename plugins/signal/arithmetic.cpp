#include "blocks.hpp"

#include <algorithm>

namespace vtb::signal {
namespace {

class Gain final : public Component {
public:
    static void describe(Class<Gain>& c) {
        c.help("out = k in");
        c.parameter("k", &Gain::k_, "The factor");
        c.parameter("unit", &Gain::unit_, "Unit of both ports");
        c.input("in", &Gain::in_, "The signal").unitFrom("unit");
        c.output("out", &Gain::out_, "The product").unitFrom("unit");
        c.feedThrough({"in"}, {"out"}, &Gain::update);
    }

private:
    void update() { out_ = *k_ * *in_; }

    Parameter<double> k_{1.0};
    Input<double> in_;
    Output<double> out_;
    Parameter<std::string> unit_;
};

class Sum final : public Component {
public:
    static void describe(Class<Sum>& c) {
        c.help("out = a + b");
        c.parameter("unit", &Sum::unit_, "Unit of all three ports");
        c.input("a", &Sum::a_, "One term").unitFrom("unit");
        c.input("b", &Sum::b_, "The other").unitFrom("unit");
        c.output("out", &Sum::out_, "The sum").unitFrom("unit");
        c.feedThrough({"a", "b"}, {"out"}, &Sum::update);
    }

private:
    void update() { out_ = *a_ + *b_; }

    Input<double> a_;
    Input<double> b_;
    Output<double> out_;
    Parameter<std::string> unit_;
};

class Limiter final : public Component {
public:
    static void describe(Class<Limiter>& c) {
        c.help("out = in, kept between min and max.");
        c.parameter("min", &Limiter::min_, "Lowest output").unitFrom("unit");
        c.parameter("max", &Limiter::max_, "Highest output").unitFrom("unit");
        c.parameter("unit", &Limiter::unit_, "Unit of both ports");
        c.input("in", &Limiter::in_, "The signal").unitFrom("unit");
        c.output("out", &Limiter::out_, "The limited signal").unitFrom("unit");
        c.feedThrough({"in"}, {"out"}, &Limiter::update);
    }
    void validate() override { checkLimits(*min_, *max_); }

private:
    void update() { out_ = std::min(std::max(*in_, *min_), *max_); }

    Parameter<double> min_{-unlimited};
    Parameter<double> max_{unlimited};
    Parameter<std::string> unit_;
    Input<double> in_;
    Output<double> out_;
};

class Switch final : public Component {
public:
    static void describe(Class<Switch>& c) {
        c.help("out = a while condition is true, otherwise b.");
        c.parameter("unit", &Switch::unit_, "Unit of a, b and out");
        c.input("condition", &Switch::condition_, "True unless it is 0");
        c.input("a", &Switch::a_, "Chosen while the condition is true").unitFrom("unit");
        c.input("b", &Switch::b_, "Chosen otherwise").unitFrom("unit");
        c.output("out", &Switch::out_, "The chosen signal").unitFrom("unit");
        c.feedThrough({"condition", "a", "b"}, {"out"}, &Switch::update);
    }

private:
    void update() { out_ = *condition_ != 0 ? *a_ : *b_; }

    Parameter<std::string> unit_;
    Input<double> condition_;
    Input<double> a_;
    Input<double> b_;
    Output<double> out_;
};

class Comparator final : public Component {
public:
    enum class Test : std::uint8_t { Above, AtLeast, Below, AtMost, Equal, Unequal };

    static void describe(Class<Comparator>& c) {
        c.help("out = whether a passes the test against b.");
        c.parameter("test", &Comparator::test_, "How a must compare to b")
            .choices({"above", "atLeast", "below", "atMost", "equal", "unequal"});
        c.parameter("hysteresis", &Comparator::hysteresis_,
                    "How far a must come back before a passed test fails; for equality, the tolerance")
            .unitFrom("unit")
            .difference()
            .atLeast(0);
        c.parameter("unit", &Comparator::unit_, "Unit of a and b");
        c.input("a", &Comparator::a_, "The signal").unitFrom("unit");
        c.input("b", &Comparator::b_, "The threshold").unitFrom("unit");
        c.output("out", &Comparator::out_, "The verdict");
        c.state("updated", &Comparator::updated_, "When it last compared").hidden().unhashed();
        c.state("passedBefore", &Comparator::passedBefore_, "The verdict before that instant").hidden().unhashed();
        c.feedThrough({"a", "b"}, {"out"}, &Comparator::update);
    }

private:
    void update() {
        // The slack follows the verdict before this instant, so that a glitch within it does not stick.
        if (*updated_ != now()) passedBefore_ = *out_;
        updated_ = now();
        const double slack = *passedBefore_ ? *hysteresis_ : 0;
        switch (*test_) {
            case Test::Above: out_ = *a_ > *b_ - slack; break;
            case Test::AtLeast: out_ = *a_ >= *b_ - slack; break;
            case Test::Below: out_ = *a_ < *b_ + slack; break;
            case Test::AtMost: out_ = *a_ <= *b_ + slack; break;
            case Test::Equal: out_ = std::abs(*a_ - *b_) <= *hysteresis_; break;
            case Test::Unequal: out_ = std::abs(*a_ - *b_) > *hysteresis_; break;
        }
    }

    Parameter<Test> test_;
    Parameter<double> hysteresis_;
    Parameter<std::string> unit_;
    Input<double> a_;
    Input<double> b_;
    Output<bool> out_;
    State<Time> updated_;
    State<bool> passedBefore_;
};

}  // namespace

void addArithmetic(Plugin& plugin) {
    plugin.add<Gain>("Gain");
    plugin.add<Sum>("Sum");
    plugin.add<Limiter>("Limiter");
    plugin.add<Switch>("Switch");
    plugin.add<Comparator>("Comparator");
}

}  // namespace vtb::signal
