// Fifty times a second: reads the attitude sensors from CAN, and writes wheel torques to the wheel computer through
// RMAP. It also manages the ring, and talks to the ground in the packets of spacecraft.packets.
#include "control.h"
#include "ground_link.h"
#include "ring.h"

#include <math.h>
#include <string.h>

enum { CommandApid = 0x10, AttitudeApid = 0x20, HousekeepingApid = 0x21 };
enum Opcode { IdleCode, DetumbleCode, PointCode };
/// A read of a module's status has that module's number as its transaction.
enum { TorqueTransaction = ModuleCount };
/// Slower work takes turns. A module counts as lost after `Silence` ticks without an answer.
enum { TicksARound = 5, TicksAHousekeeping = TicksASecond / 2, Silence = TicksASecond / 2 };

/// What one count of a CAN signal is.
static const float rateStep = 2e-5F;
static const float unitStep = 1.0F / 32000;
static const float speedStep = 0.025F;
static const float torqueStep = 2e-6F;

static const float wheelInertia = 0.002F;
static const float wheelFriction = 2e-5F;
/// The wheel module is turned by a third of a turn about z.
static const float thirdCosine = -0.5F;
static const float thirdSine = 0.8660254F;

static struct Control control = {.attitude = {.w = 1}, .target = {.w = 1}};
static struct Vector gyro;
static struct Quaternion stars;
static bool seesStars;
static float sunAngle = NAN;
static struct ModuleStatus statuses[ModuleCount];
static uint32_t heardUntil[ModuleCount];
static uint8_t accepted;
static uint8_t rejected;

static struct Vector vectorOf(const int16_t* counts, float step) {
    return (struct Vector){{step * (float)counts[0], step * (float)counts[1], step * (float)counts[2]}};
}

static void takeReading(const struct CanFrame* frame) {
    const int16_t counts[] = {signalOf(frame, 0), signalOf(frame, 1), signalOf(frame, 2), signalOf(frame, 3)};
    if (frame->id == RatesId) {
        gyro = vectorOf(counts, rateStep);
        seesStars = (counts[3] & 1) != 0;
    } else if (frame->id == StarsId) {
        // The tracker is mounted half a turn about x.
        const int16_t turned[] = {(int16_t)-counts[0], (int16_t)-counts[3], counts[2]};
        stars = (struct Quaternion){unitStep * (float)counts[1], vectorOf(turned, unitStep)};
    } else if (frame->id == SunId) {
        const struct Vector sun = vectorOf(counts, unitStep);
        sunAngle = (counts[3] & 1) != 0 ? atan2f(hypotf(sun.at[0], sun.at[1]), sun.at[2]) : NAN;
    }
}

static void takeReply(const struct RmapReply* reply) {
    if (reply->transaction >= FirstRingTransaction) {
        takeRingReply(reply);
    } else if (reply->transaction < ModuleCount && reply->size == sizeof statuses[0]) {
        memcpy(&statuses[reply->transaction], reply->data, reply->size);
        heardUntil[reply->transaction] = ticks + Silence;
    }
}

static bool obey(const struct Packet* command) {
    if (command->size == 0 || command->apid != CommandApid) return false;
    if (command->data[0] == PointCode && command->size == 13) {
        const struct Quaternion target = turnFrom(floatAt(command, 1), floatAt(command, 5), floatAt(command, 9));
        if (!isfinite(target.w)) return false;
        control.target = target;
        control.mode = Point;
        return true;
    }
    if (command->data[0] > DetumbleCode || command->size != 1) return false;
    control.mode = command->data[0] == DetumbleCode ? Detumble : Idle;
    return true;
}

/// `sense` 1 takes the wheel module's axes to ours, and -1 back.
static struct Vector turnedByThird(struct Vector a, float sense) {
    const float sine = sense * thirdSine;
    return (struct Vector){
        {(thirdCosine * a.at[0]) - (sine * a.at[1]), (sine * a.at[0]) + (thirdCosine * a.at[1]), a.at[2]}};
}

static void commandWheels(void) {
    const float step = 1.0F / TicksASecond;
    const int16_t* const speeds = statuses[WheelModule].bay;
    estimate(&control, gyro, seesStars ? &stars : NULL, step);
    const struct Vector stored = turnedByThird(vectorOf(speeds, speedStep * wheelInertia), 1);
    const struct Vector torque = turnedByThird(steer(&control, stored, step), -1);
    const struct Vector friction = vectorOf(speeds, control.mode == Idle ? 0 : speedStep * wheelFriction);
    for (int i = 0; i < 3; ++i) memory.torques[i] = (int16_t)lroundf((friction.at[i] - torque.at[i]) / torqueStep);
    ++memory.torqueCount;
    sendRmap((struct RmapCommand){.target = FirstAddress + WheelModule,
                                  .key = ModuleKey,
                                  .transaction = TorqueTransaction,
                                  .size = offsetof(struct ModuleMemory, status),
                                  .data = &memory});
}

static void askForStatus(enum Module module) {
    sendRmap((struct RmapCommand){.target = FirstAddress + module,
                                  .key = ModuleKey,
                                  .transaction = module,
                                  .address = offsetof(struct ModuleMemory, status),
                                  .size = sizeof memory.status});
}

static void reportAttitude(void) {
    struct Packet packet = {.apid = AttitudeApid};
    appendNumber(&packet, (control.mode << 6) | (seesStars << 5), 1);
    appendFloat(&packet, control.mode == Point && control.knowsAttitude ? control.error : NAN);
    appendFloat(&packet, hypotf(hypotf(control.rate.at[0], control.rate.at[1]), control.rate.at[2]));
    appendFloat(&packet, sunAngle);
    for (int i = 0; i < 3; ++i) appendNumber(&packet, (uint16_t)statuses[WheelModule].bay[i], 2);
    static uint16_t count;
    sendTelemetry(&packet, count++ % 0x4000);
}

static void reportHousekeeping(void) {
    struct Packet packet = {.apid = HousekeepingApid};
    const unsigned links = runningLinks();
    unsigned flags = 0;
    for (int i = 0; i < ModuleCount; ++i) flags = (flags << 1) | ((links >> i) & 1);
    for (int i = WheelModule; i < ModuleCount; ++i) flags = (flags << 1) | (ticks < heardUntil[i]);
    appendNumber(&packet, flags << 3, 1);
    appendNumber(&packet, tablesWritten(), 2);
    appendNumber(&packet, accepted, 1);
    appendNumber(&packet, rejected, 1);
    statuses[AttitudeModule] = memory.status;
    for (int i = 0; i < ModuleCount; ++i) {
        appendNumber(&packet, (uint16_t)statuses[i].charge, 2);
        appendNumber(&packet, (uint16_t)statuses[i].temperature, 2);
        appendNumber(&packet, statuses[i].dose, 2);
    }
    appendNumber(&packet, (uint16_t)statuses[ScienceModule].bay[0], 2);
    static uint16_t count;
    sendTelemetry(&packet, count++ % 0x4000);
}

static void fly(void) {
    for (struct Packet command; receiveTelecommand(&command);) ++*(obey(&command) ? &accepted : &rejected);
    commandWheels();
    const uint32_t turn = ticks % TicksARound;
    if (turn == 1) surveyRing();
    if (turn == 2) askForStatus(WheelModule);
    if (turn == 3) askForStatus(ScienceModule);
    if (turn == 4) reportAttitude();
    if (ticks % TicksAHousekeeping == 0) reportHousekeeping();
}

int main(void) {
    openGroundLink();
    runModule(AttitudeModule, &(struct Duties){.onTick = fly, .onFrame = takeReading, .onReply = takeReply});
}
