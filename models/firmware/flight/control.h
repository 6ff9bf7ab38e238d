// Estimates the attitude, and works out the torque that brings it to a target. Everything is in SI, in the attitude
// module's axes.
#pragma once

#include <stdbool.h>

enum Mode { Idle, Detumble, Point };

struct Vector {
    float at[3];
};

struct Quaternion {
    float w;
    struct Vector v;
};

struct Control {
    enum Mode mode;
    struct Quaternion target;

    struct Vector rate;
    struct Vector gyroBias;
    struct Quaternion attitude;  ///< Takes its axes to the inertial ones.
    bool knowsAttitude;

    float error;  ///< The angle to the target.
    struct Vector errorSum;
};

/// About the fixed x, then y, then z.
struct Quaternion turnFrom(float roll, float pitch, float yaw);
/// `stars` is null while the tracker is blind.
void estimate(struct Control* control, struct Vector gyro, const struct Quaternion* stars, float step);
/// On the craft. `stored` is the wheels' angular momentum.
struct Vector steer(struct Control* control, struct Vector stored, float step);
