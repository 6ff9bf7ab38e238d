#include "classes.hpp"
#include "structure.hpp"

#include <vtb/mechanics/sensor.hpp>

#include <algorithm>
#include <numbers>

namespace vtb::mechanics {
namespace {

constexpr double fullTurn = 2 * std::numbers::pi;

class Imu final : public Gyroscopic<Sensor<Attachment>> {
public:
    static void describe(Class<Imu>& c) {
        c.help("A gyro and an accelerometer, in its own axes. Noise is the standard deviation of one reading.");
        describeSampling(c);
        describeGyro(c, {"gyroNoise", "gyroBias", "gyroDrift", "gyroRange"});
        c.parameter("accelerometerNoise", &Imu::accelerometerNoise_, "White noise").unit("m/s2").atLeast(0);
        c.parameter("accelerometerBias", &Imu::accelerometerBias_, "Constant error").unit("m/s2");
        c.parameter("accelerometerRange", &Imu::accelerometerRange_, "Where each axis saturates").unit("m/s2").above(0);
        c.output("angularVelocity", &Imu::angularVelocity_, "The gyro's reading").unit("rad/s");
        c.output("acceleration", &Imu::acceleration_, "Specific force: at rest it points up").unit("m/s2");
    }

private:
    void measure(Physics& physics) override {
        const Pose mount = poseInBody();
        const Motion motion = physics.motion(body());
        const Quaternion toOwn = inverse(motion.pose.orientation * mount.orientation);
        angularVelocity_ = readGyro(rotate(toOwn, motion.angularVelocity));
        acceleration_ = saturated(rotate(toOwn, physics.specificForce(body(), mount.position)) + *accelerometerBias_ +
                                      noise3(*accelerometerNoise_),
                                  *accelerometerRange_);
    }

    Parameter<double> accelerometerNoise_;
    Parameter<Vector3> accelerometerBias_;
    Parameter<double> accelerometerRange_{unlimited};
    Output<Vector3> angularVelocity_;
    Output<Vector3> acceleration_;
};

class Encoder final : public Sensor<Part> {
public:
    static void describe(Class<Encoder>& c) {
        c.help("Counts the turning of a hinge, without wrapping.");
        describeSampling(c);
        c.reference("joint", &Encoder::joint_, "The hinge").required().fixed();
        c.parameter("counts", &Encoder::counts_, "Counts in one turn").atLeast(1).fixed();
        c.parameter("noise", &Encoder::noise_, "Standard deviation, before counting").unit("rad").atLeast(0);
        c.output("count", &Encoder::count_, "The nearest count");
        c.output("angle", &Encoder::angle_, "The count as an angle").unit("rad");
        c.output("speed", &Encoder::speed_, "From the last two readings").unit("rad/s");
        c.state("hasRead", &Encoder::hasRead_, "There is an earlier reading").hidden();
    }
    void validate() override {
        Sensor::validate();
        if (joint_.target() == nullptr) refuse("its joint is missing or deleted");
        checkSameWorld(joint_.target());
    }

private:
    void measure(Physics& physics) override {
        const double step = fullTurn / *counts_;
        const std::int64_t count = std::llround((physics.travel(*joint_.target()).position + noise(*noise_)) / step);
        if (*hasRead_) speed_ = static_cast<double>(count - *count_) * step / interval();
        hasRead_ = true;
        count_ = count;
        angle_ = static_cast<double>(count) * step;
    }

    Reference<Hinge> joint_;
    Parameter<int> counts_{4096};
    Parameter<double> noise_;
    Output<std::int64_t> count_;
    Output<double> angle_;
    Output<double> speed_;
    State<bool> hasRead_;
};

class Lidar final : public Sensor<Attachment> {
public:
    static void describe(Class<Lidar>& c) {
        c.help("Casts a fan of rays about its z axis, all at one instant. It sees through its own mechanism.");
        describeSampling(c);
        c.parameter("rays", &Lidar::rays_, "Rays in one row").atLeast(1).atMost(100'000).fixed();
        c.parameter("firstAngle", &Lidar::firstAngle_, "Of the first ray, from x towards y").unit("rad");
        c.parameter("sweep", &Lidar::sweep_, "The rays are sweep / rays apart").unit("rad");
        c.parameter("elevations", &Lidar::elevations_, "Of each row, towards z").unit("rad").fixed();
        c.parameter("range", &Lidar::range_, "What a ray reads that meets nothing nearer").unit("m").above(0);
        c.parameter("noise", &Lidar::noise_, "Standard deviation of a hit").unit("m").atLeast(0);
        c.output("ranges", &Lidar::ranges_, "Row by row").unit("m");
        c.output("nearest", &Lidar::nearest_, "The least of them").unit("m");
    }

private:
    void measure(Physics& physics) override {
        const Body* const carrier = body();
        const Pose pose = physics.motion(carrier).pose * poseInBody();
        Array ranges;
        ranges.reserve(elevations_->size() * static_cast<std::size_t>(*rays_));
        double nearest = *range_;
        for (const double elevation : *elevations_) {
            for (int ray = 0; ray < *rays_; ++ray) {
                const double angle = *firstAngle_ + (*sweep_ * ray / *rays_);
                const Vector3 along{std::cos(elevation) * std::cos(angle), std::cos(elevation) * std::sin(angle),
                                    std::sin(elevation)};
                const double hit = physics.castRay(pose.position, rotate(pose.orientation, along), carrier);
                ranges.push_back(hit < *range_ ? std::clamp(hit + noise(*noise_), 0.0, *range_) : *range_);
                nearest = std::min(nearest, ranges.back());
            }
        }
        ranges_ = ranges;
        nearest_ = nearest;
    }

    Parameter<int> rays_{360};
    Parameter<double> firstAngle_;
    Parameter<double> sweep_{fullTurn};
    Parameter<Array> elevations_{Array{0.0}};
    Parameter<double> range_{100.0};
    Parameter<double> noise_;
    Output<Array> ranges_;
    Output<double> nearest_;
};

class Contact final : public Sensor<Attachment> {
public:
    static void describe(Class<Contact>& c) {
        c.help("Tells how hard other shapes press on its body.");
        describeSampling(c);
        c.parameter("noise", &Contact::noise_, "Standard deviation of the force").unit("N").atLeast(0);
        c.output("force", &Contact::force_, "Sum of the normal forces").unit("N");
        c.output("touching", &Contact::touching_, "Whether there is any");
    }

private:
    void measure(Physics& physics) override {
        const double force = physics.contactForce(body());
        force_ = force + noise(*noise_);
        touching_ = force > 0;
    }

    Parameter<double> noise_;
    Output<double> force_;
    Output<bool> touching_;
};

}  // namespace

void addSensors(Plugin& plugin) {
    plugin.add<Imu>("Imu");
    plugin.add<Encoder>("Encoder");
    plugin.add<Lidar>("Lidar");
    plugin.add<Contact>("Contact");
}

}  // namespace vtb::mechanics
