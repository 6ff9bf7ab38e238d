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

inline Vector3 saturated(Vector3 v, double range) {
    return {std::clamp(v.x, -range, range), std::clamp(v.y, -range, range), std::clamp(v.z, -range, range)};
}

}  // namespace vtb::mechanics
