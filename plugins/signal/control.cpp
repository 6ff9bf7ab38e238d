#include "blocks.hpp"

#include <algorithm>

namespace vtb::signal {
namespace {

class Integrator final : public TaskStep {
public:
    static void describe(Class<Integrator>& c) {
        c.help("out(t + h) = out(t) + h in(t), with h in seconds.");
        c.parameter("initial", &Integrator::initial_, "Output at the start").unitFrom("outUnit").fixed();
        c.parameter("inUnit", &Integrator::inUnit_, "Unit of the input");
        c.parameter("outUnit", &Integrator::outUnit_,
                    "Unit of the output; given both, the integral is converted, as kW to kWh");
        c.input("in", &Integrator::in_, "The rate").unitFrom("inUnit");
        c.output("out", &Integrator::out_, "The integral").unitFrom("outUnit");
    }
    void prepare() override {
        if (!inUnit_->empty() && !outUnit_->empty())
            scale_ = Unit("(" + *inUnit_ + ").s").conversionTo(Unit(*outUnit_), true).scale;
    }
    void initialize() override { out_ = *initial_; }
    void calculate(Duration step) override { out_ = *out_ + (seconds(step) * *in_ * scale_); }

private:
    double scale_ = 1;
    Input<double> in_;
    Output<double> out_;
    Parameter<double> initial_;
    Parameter<std::string> inUnit_;
    Parameter<std::string> outUnit_;
};

class RateLimiter final : public TaskStep {
public:
    static void describe(Class<RateLimiter>& c) {
        c.help("out moves towards in, no faster than the limits.");
        c.parameter("rise", &RateLimiter::rise_, "Largest increase in a second").atLeast(0);
        c.parameter("fall", &RateLimiter::fall_, "Largest decrease in a second").atLeast(0);
        c.parameter("initial", &RateLimiter::initial_, "Output at the start").unitFrom("unit").fixed();
        c.parameter("unit", &RateLimiter::unit_, "Unit of both ports");
        c.input("in", &RateLimiter::in_, "The target").unitFrom("unit");
        c.output("out", &RateLimiter::out_, "The limited signal").unitFrom("unit");
        c.shape([](Shape& shape) { makeRates(shape, {"rise", "fall"}); });
    }
    void initialize() override { out_ = *initial_; }
    void calculate(Duration step) override {
        out_ = std::clamp(*in_, *out_ - (*fall_ * seconds(step)), *out_ + (*rise_ * seconds(step)));
    }

private:
    Parameter<double> rise_{unlimited};
    Parameter<double> fall_{unlimited};
    Parameter<double> initial_;
    Parameter<std::string> unit_;
    Input<double> in_;
    Output<double> out_;
};

class Pid final : public TaskStep {
public:
    static void describe(Class<Pid>& c) {
        c.help(
            "out = kp e + ki integral(e) + kd de/dt, with e = setpoint - measured, kept between min and max. "
            "Against windup, the integral grows only as far as the output can follow.");
        c.parameter("kp", &Pid::kp_, "Proportional gain");
        c.parameter("ki", &Pid::ki_, "Integral gain, a second");
        c.parameter("kd", &Pid::kd_, "Derivative gain, in seconds");
        c.parameter("filter", &Pid::filter_, "Time constant that smooths the derivative").unit("s").atLeast(0);
        c.parameter("min", &Pid::min_, "Lowest output").unitFrom("outUnit");
        c.parameter("max", &Pid::max_, "Highest output").unitFrom("outUnit");
        c.parameter("initial", &Pid::initial_, "The integral term at the start").unitFrom("outUnit").fixed();
        c.parameter("inUnit", &Pid::inUnit_, "Unit of both inputs");
        c.parameter("outUnit", &Pid::outUnit_, "Unit of the output");
        c.input("setpoint", &Pid::setpoint_, "What is wanted").unitFrom("inUnit");
        c.input("measured", &Pid::measured_, "What is").unitFrom("inUnit");
        c.output("out", &Pid::out_, "The command").unitFrom("outUnit");
        c.state("integral", &Pid::integral_, "The integral term").unitFrom("outUnit");
        c.state("slope", &Pid::slope_, "The smoothed de/dt");
        c.state("error", &Pid::error_, "e in the last step; undefined before the first")
            .unitFrom("inUnit")
            .difference();
    }
    void validate() override {
        TaskStep::validate();
        checkLimits(*min_, *max_);
    }
    void initialize() override {
        integral_ = *initial_;
        out_ = std::clamp(*initial_, *min_, *max_);
    }
    void calculate(Duration step) override {
        const double h = seconds(step);
        const double error = *setpoint_ - *measured_;
        if (!std::isnan(*error_)) slope_ = ((*filter_ * *slope_) + error - *error_) / (*filter_ + h);
        error_ = error;
        const double direct = (*kp_ * error) + (*kd_ * *slope_);
        integral_ = std::clamp(*integral_ + (*ki_ * error * h), std::min(*integral_, *min_ - direct),
                               std::max(*integral_, *max_ - direct));
        out_ = std::clamp(direct + *integral_, *min_, *max_);
    }

private:
    Parameter<double> kp_{1.0};
    Parameter<double> ki_;
    Parameter<double> kd_;
    Parameter<double> filter_;
    Parameter<double> min_{-unlimited};
    Parameter<double> max_{unlimited};
    Parameter<double> initial_;
    Parameter<std::string> inUnit_;
    Parameter<std::string> outUnit_;
    Input<double> setpoint_;
    Input<double> measured_;
    Output<double> out_;
    State<double> integral_;
    State<double> slope_;
    State<double> error_{std::numeric_limits<double>::quiet_NaN()};
};

}  // namespace

void addControl(Plugin& plugin) {
    plugin.add<Integrator>("Integrator");
    plugin.add<RateLimiter>("RateLimiter");
    plugin.add<Pid>("Pid");
}

}  // namespace vtb::signal
