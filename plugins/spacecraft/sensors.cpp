#include "orbit.hpp"

#include <vtb/mechanics/sensor.hpp>

namespace vtb::spacecraft {
namespace {

/// A sensor that needs power, and says whether its last reading is good. If not, the one before it stays.
class Instrument : public Sensor<Attachment> {
public:
    void initialize() override {
        on_ = *powered_;
        Sensor::initialize();
    }
    void act(Physics& /*physics*/) override { on_ = *powered_; }

protected:
    template <class T>
    static void describeInstrument(Class<T>& c) {
        describeSampling(c);
        c.input("powered", &Instrument::powered_, "Without power it takes no readings");
        c.output("valid", &Instrument::valid_, "The last reading succeeded; if not, the one before it stays");
        c.state("on", &Instrument::on_, "It has power in this step").hidden();
    }

private:
    /// `toWorld` is its orientation, and `rate` its angular velocity in the world's axes. False if it is blind.
    virtual bool read(Quaternion toWorld, Vector3 rate) = 0;
    void measure(Physics& physics) final {
        valid_ = *on_ && read(poseInWorld(*this, physics).orientation, physics.motion(body()).angularVelocity);
    }

    Input<bool> powered_{true};
    Output<bool> valid_;
    State<bool> on_;
};

class Gyro final : public Gyroscopic<Instrument> {
public:
    static void describe(Class<Gyro>& c) {
        c.help("Reads the angular velocity in its own axes.");
        describeInstrument(c);
        describeGyro(c, {"noise", "bias", "drift", "range"});
        c.output("angularVelocity", &Gyro::angularVelocity_, "The reading").unit("rad/s");
    }

private:
    bool read(Quaternion toWorld, Vector3 rate) override {
        angularVelocity_ = readGyro(rotate(inverse(toWorld), rate));
        return true;
    }

    Output<Vector3> angularVelocity_;
};

class StarTracker final : public Instrument {
public:
    static void describe(Class<StarTracker>& c) {
        c.help("Reads its own orientation. It looks along its z axis; the sun, the Earth and fast turns blind it.");
        describeInstrument(c);
        c.parameter("noise", &StarTracker::noise_, "Standard deviation about x and y").unit("rad").atLeast(0);
        c.parameter("rollNoise", &StarTracker::rollNoise_, "Standard deviation about z").unit("rad").atLeast(0);
        c.parameter("maxRate", &StarTracker::maxRate_, "It is blind when it turns faster").unit("rad/s").atLeast(0);
        c.parameter("sunExclusion", &StarTracker::sunExclusion_, "It is blind with the sun nearer to its axis")
            .unit("rad")
            .atLeast(0);
        c.parameter("earthExclusion", &StarTracker::earthExclusion_, "The same for the Earth's limb").unit("rad");
        c.output("orientation", &StarTracker::orientation_, "Takes its axes to the world's");
    }

private:
    bool read(Quaternion toWorld, Vector3 rate) override {
        if (norm(rate) > *maxRate_ || isDazzled(rotate(toWorld, ownAxis))) return false;
        orientation_ = toWorld * turnBy({noise(*noise_), noise(*noise_), noise(*rollNoise_)});
        return true;
    }
    bool isDazzled(Vector3 sight) {
        if (outlook_.orbit(*this) == nullptr) return false;
        const Sky sky = outlook_.sky(*this);
        return (sky.sunlight > 0 && angleBetween(sight, sky.sun) < *sunExclusion_) ||
               angleBetween(sight, sky.nadir) < sky.earthAngle + *earthExclusion_;
    }

    Parameter<double> noise_;
    Parameter<double> rollNoise_;
    Parameter<double> maxRate_{noLimit};
    Parameter<double> sunExclusion_{30 * degree};
    Parameter<double> earthExclusion_;
    Output<Quaternion> orientation_;
    Outlook outlook_;
};

class SunSensor final : public Instrument {
public:
    static void describe(Class<SunSensor>& c) {
        c.help("Reads the direction of the sun in its own axes. It looks along its z axis.");
        describeInstrument(c);
        c.parameter("noise", &SunSensor::noise_, "Standard deviation about each axis").unit("rad").atLeast(0);
        c.parameter("halfAngle", &SunSensor::halfAngle_, "How far from its axis it sees").unit("rad").above(0);
        c.output("direction", &SunSensor::direction_, "Of length 1");
    }
    void validate() override {
        Instrument::validate();
        outlook_.require(*this);
    }

private:
    bool read(Quaternion toWorld, Vector3 /*rate*/) override {
        const Sky sky = outlook_.sky(*this);
        const Vector3 sun = rotate(inverse(toWorld), sky.sun);
        if (sky.eclipse || sky.sunlight == 0 || angleBetween(sun, ownAxis) > *halfAngle_) return false;
        direction_ = rotate(turnBy(noise3(*noise_)), sun);
        return true;
    }

    Parameter<double> noise_;
    Parameter<double> halfAngle_{60 * degree};
    Output<Vector3> direction_;
    Outlook outlook_;
};

}  // namespace

void addSensors(Plugin& plugin) {
    plugin.add<Gyro>("Gyro");
    plugin.add<StarTracker>("StarTracker");
    plugin.add<SunSensor>("SunSensor");
}

}  // namespace vtb::spacecraft
