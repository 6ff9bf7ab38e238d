// What the computers of all modules share: the tick, the module's own CAN bus and dosimeter, and the memory that other
// computers reach through RMAP.
#pragma once

#include <can.h>
#include <rmap.h>

/// In the order of the ring: each module's right dock meets the left dock of the next.
enum Module { AttitudeModule, WheelModule, ScienceModule, ModuleCount };
enum { FirstAddress = 0x40, ModuleKey = 0x20, TicksASecond = 50 };
/// As in lib/module.dbc.
enum CanId {
    TorquesId = 0x080,
    RatesId = 0x100,
    StarsId = 0x110,
    SunId = 0x120,
    SpeedsId = 0x130,
    ScienceId = 0x200,
    HealthId = 0x300
};

/// Numbers are kept in the steps of the CAN signals that they come from.
struct ModuleMemory {
    int16_t torques[3];  ///< Written by the attitude computer, with the next.
    uint16_t torqueCount;
    struct ModuleStatus {
        int16_t charge;
        int16_t temperature;
        int16_t bay[3];  ///< What the equipment in its bay reports.
        uint16_t dose;
    } status;
};

extern struct ModuleMemory memory;
extern volatile uint32_t ticks;

/// What sets one computer apart. Any of these may be null.
struct Duties {
    void (*onTick)(void);
    void (*onFrame)(const struct CanFrame* frame);
    void (*onReply)(const struct RmapReply* reply);
    void (*onCommandServed)(void);
};

/// Sleeps, and serves whatever wakes it.
_Noreturn void runModule(enum Module module, const struct Duties* duties);
/// The reply goes to `onReply`, if there ever is one.
void sendRmap(struct RmapCommand command);

/// The n-th of a frame's 16-bit signals.
static inline int16_t signalOf(const struct CanFrame* frame, int n) {
    return (int16_t)(frame->data[2 * n] | (frame->data[(2 * n) + 1] << 8));
}
