#include "control.h"

#include <math.h>
#include <stddef.h>

/// Of the three modules together, in kg m2.
static const struct Vector inertia = {{1.7F, 1.7F, 2.8F}};
static const float mostTorque = 0.05F;
static const float slewRate = 0.12F;
/// What the wheels can surely give, about any axis.
static const float braking = 0.012F;
static const float searchRate = 0.03F;
/// Closer than this, the integral term works.
static const float nearTarget = 0.02F;
/// In 1/s, or 1/s2 for the bias and the sum. They leave room for some tenths of a second of delay in the loop.
static const float rateGain = 2.0F;
static const float angleGain = 0.6F;
static const float sumGain = 0.1F;
static const float starGain = 2.0F;
static const float biasGain = 0.5F;

static struct Vector plusScaled(struct Vector a, float factor, struct Vector b) {
    for (int i = 0; i < 3; ++i) a.at[i] += factor * b.at[i];
    return a;
}

static struct Vector scaled(float factor, struct Vector a) {
    return plusScaled((struct Vector){{0}}, factor, a);
}

static float dot(struct Vector a, struct Vector b) {
    return (a.at[0] * b.at[0]) + (a.at[1] * b.at[1]) + (a.at[2] * b.at[2]);
}

static struct Vector cross(struct Vector a, struct Vector b) {
    struct Vector product;
    for (int i = 0; i < 3; ++i)
        product.at[i] = (a.at[(i + 1) % 3] * b.at[(i + 2) % 3]) - (a.at[(i + 2) % 3] * b.at[(i + 1) % 3]);
    return product;
}

/// Keeps its direction.
static struct Vector limited(struct Vector a, float length) {
    return scaled(length / fmaxf(sqrtf(dot(a, a)), length), a);
}

static struct Quaternion product(struct Quaternion a, struct Quaternion b) {
    return (struct Quaternion){(a.w * b.w) - dot(a.v, b.v),
                               plusScaled(plusScaled(cross(a.v, b.v), a.w, b.v), b.w, a.v)};
}

static struct Quaternion turnedBy(struct Quaternion q, struct Vector smallAngles) {
    q = product(q, (struct Quaternion){1, scaled(0.5F, smallAngles)});
    const float length = sqrtf((q.w * q.w) + dot(q.v, q.v));
    return (struct Quaternion){q.w / length, scaled(1 / length, q.v)};
}

/// The shorter turn, as its axis in the axes of `from`, times its angle.
static struct Vector turnBetween(struct Quaternion from, struct Quaternion to) {
    const struct Quaternion turn = product((struct Quaternion){from.w, scaled(-1, from.v)}, to);
    const float sine = sqrtf(dot(turn.v, turn.v));
    return scaled(sine > 0 ? copysignf(2 * atan2f(sine, fabsf(turn.w)) / sine, turn.w) : 0, turn.v);
}

struct Quaternion turnFrom(float roll, float pitch, float yaw) {
    const struct Quaternion aboutX = {cosf(roll / 2), {{sinf(roll / 2), 0, 0}}};
    const struct Quaternion aboutY = {cosf(pitch / 2), {{0, sinf(pitch / 2), 0}}};
    const struct Quaternion aboutZ = {cosf(yaw / 2), {{0, 0, sinf(yaw / 2)}}};
    return product(aboutZ, product(aboutY, aboutX));
}

void estimate(struct Control* control, struct Vector gyro, const struct Quaternion* stars, float step) {
    const struct Vector before = control->rate;
    control->rate = plusScaled(gyro, -1, control->gyroBias);
    control->attitude = turnedBy(control->attitude, scaled(step / 2, plusScaled(before, 1, control->rate)));
    if (stars == NULL) return;
    if (!control->knowsAttitude) control->attitude = *stars;
    control->knowsAttitude = true;
    const struct Vector miss = turnBetween(control->attitude, *stars);
    control->attitude = turnedBy(control->attitude, scaled(starGain * step, miss));
    control->gyroBias = plusScaled(control->gyroBias, -biasGain * step, miss);
}

static struct Vector wantedRate(struct Control* control, float step) {
    if (control->mode == Detumble) return (struct Vector){{0}};
    if (!control->knowsAttitude) return (struct Vector){{searchRate, 0, 0}};
    const struct Vector error = turnBetween(control->attitude, control->target);
    control->error = sqrtf(dot(error, error));
    if (control->error < nearTarget)
        control->errorSum = plusScaled(control->errorSum, step, limited(error, nearTarget / 10));
    const float stoppable = sqrtf(2 * braking * fmaxf(control->error, nearTarget));
    return limited(plusScaled(scaled(angleGain, error), sumGain, control->errorSum), fminf(slewRate, stoppable));
}

struct Vector steer(struct Control* control, struct Vector stored, float step) {
    if (control->mode == Idle) return (struct Vector){{0}};
    struct Vector torque = plusScaled(wantedRate(control, step), -1, control->rate);
    for (int i = 0; i < 3; ++i) {
        torque.at[i] *= rateGain * inertia.at[i];
        stored.at[i] += inertia.at[i] * control->rate.at[i];
    }
    return limited(plusScaled(torque, 1, cross(control->rate, stored)), mostTorque);
}
