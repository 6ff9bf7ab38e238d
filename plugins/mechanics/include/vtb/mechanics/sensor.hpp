#pragma once

#include <vtb/mechanics/part.hpp>

#include <algorithm>

namespace vtb::mechanics {

/// Takes a reading at each tick of its period, and holds it in between.
template <class Base>
class Sensor : public Base {
public:
    void validate() override {
        Base::validate();
        if (!*period_ || !this->worldPeriod()) return;
        const double steps = seconds(*period_) / seconds(this->worldPeriod());
        if (std::abs(steps - std::round(steps)) > 1e-12 * steps)
            this->refuse("its period must be a multiple of the world's, " + toString(this->worldPeriod()));
    }
    void observe(Physics& physics) final {
        if (!*period_ || period_->ticksAt(this->now())) measure(physics);
    }

protected:
    template <class T>
    static void describeSampling(Class<T>& c) {
        c.parameter("period", &Sensor::period_, "Time between readings; by default each step of the world").fixed();
        c.random("random", &Sensor::random_);
    }
    double interval() const { return seconds(*period_ ? *period_ : this->worldPeriod()); }
    double noise(double deviation) { return deviation > 0 ? deviation * random_.gaussian() : 0; }
    Vector3 noise3(double deviation) { return {noise(deviation), noise(deviation), noise(deviation)}; }

private:
    virtual void measure(Physics& physics) = 0;

    Parameter<Period> period_;
    RandomStream random_;
};

/// Internal.
inline Vector3 saturated(Vector3 v, double range) {
    return {std::clamp(v.x, -range, range), std::clamp(v.y, -range, range), std::clamp(v.z, -range, range)};
}

/// Internal. Gives a Sensor the errors of a gyro.
template <class Base>
class Gyroscopic : public Base {
protected:
    /// `names` are those of its noise, bias, drift and range.
    template <class T>
    static void describeGyro(Class<T>& c, const std::array<std::string_view, 4>& names) {
        c.parameter(names[0], &Gyroscopic::noise_, "Standard deviation of one reading").unit("rad/s").atLeast(0);
        c.parameter(names[1], &Gyroscopic::bias_, "Constant error").unit("rad/s");
        c.parameter(names[2], &Gyroscopic::drift_, "Random walk of the bias: its deviation after 1 s")
            .unit("rad/s")
            .atLeast(0);
        c.parameter(names[3], &Gyroscopic::range_, "Where each axis saturates").unit("rad/s").above(0);
        c.state("drifted", &Gyroscopic::drifted_, "How far the gyro's bias has walked").unit("rad/s");
    }
    /// Once for each reading, with the true rate in its own axes.
    Vector3 readGyro(Vector3 rate) {
        const Vector3 reading = saturated(rate + *bias_ + *drifted_ + this->noise3(*noise_), *range_);
        drifted_ = *drifted_ + this->noise3(*drift_ * std::sqrt(this->interval()));
        return reading;
    }

private:
    Parameter<double> noise_;
    Parameter<Vector3> bias_;
    Parameter<double> drift_;
    Parameter<double> range_{std::numeric_limits<double>::infinity()};
    State<Vector3> drifted_;
};

}  // namespace vtb::mechanics
