// SPDX-License-Identifier: Apache-2.0 OR GPL-2.0-or-later
// The memory through which vtb and the library inside QEMU talk. They take strict turns: vtb writes an order and rings,
// QEMU writes a report and rings. Only the side that holds the turn touches this, or the guest's RAM.
#pragma once

#include <linux/futex.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(performance-enum-size, modernize-use-nullptr): this is C as well

enum { ChannelDescriptor = 3, RamDescriptor, StateDescriptor };
enum { MostBanks = 4, MostWindows = 64, MostGaps = 8, MostStrays = 256, MostSteady = 4, MostWritten = 16 };

enum Order {
    OrderRun,    // also ends an access that has been reported, with `value` if it is a read
    OrderReset,  // these three drop such an access; after OrderSave, the next run makes it again
    OrderSave,
    OrderLoad,
};

// Snapshots hold these numbers, so add only at the end.
enum Stop {
    StopLimit,
    StopAsleep,  // until `deadline`, or for good if that is negative
    StopRead,
    StopWrite,
    StopReset,    // the guest has reset itself, or has just been switched on
    StopRunaway,  // it executes something at `address` that is no code
    StopStuck,    // it takes exception after exception, and never an instruction
    StopAborted,  // QEMU gives up, as on a Cortex-M lockup
    StopDone,     // with 0 in `value` if the order has succeeded
};

struct Bell {
    uint32_t rings;
    uint32_t asleep;
    int32_t core;  // from which it was last rung
    char restOfCacheLine[52];
};

struct Range {
    uint64_t address;
    uint64_t size;
};

/// One of QEMU's blocks of RAM, and its place in the shared file.
struct Bank {
    char name[32];
    struct Range place;
};

struct Register {
    uint32_t address;
    uint32_t value;
};

struct Stray {
    int64_t time;
    uint32_t address;
    uint32_t isWrite;
};

/// Times are nanoseconds on the guest's clock.
struct Channel {
    struct Bell toGuest;
    struct Bell toHost;

    // The order.
    uint32_t order;
    uint32_t waitForDebugger;
    int64_t from;  // a sleeping guest's clock jumps to this
    int64_t until;
    uint64_t levels;   // of the interrupt lines
    uint64_t changed;  // the lines to set
    uint64_t pulsed;   // those of them that have been at the other level in between
    uint32_t steadyCount;
    uint32_t writtenCount;               // above MostWritten: anything may have been written
    struct Register steady[MostSteady];  // reads that need no report, until `until` or the next report

    // The report.
    uint32_t stop;
    uint32_t address;
    uint32_t size;
    uint32_t value;
    int64_t now;
    int64_t deadline;
    uint32_t strayCount;

    // Written by QEMU at any time.
    uint32_t debugging;
    int64_t instructions;

    struct Range written[MostWritten];  // RAM that vtb has changed, which may hold code
    struct Stray strays[MostStrays];    // the first access to each address in a gap

    // Set before QEMU starts. Each list ends at an entry of size 0.
    uint64_t channelSize;
    char interruptController[32];
    struct Bank banks[MostBanks + 1];
    struct Range windows[MostWindows + 1];  // vtb's registers
    struct Range gaps[MostGaps + 1];        // where there is nothing, unless QEMU has a device
    struct Range covered[MostGaps + 1];     // gaps that hide a device of QEMU's
};

/// One side's memory of a bell.
struct Listening {
    uint32_t heard;
    uint32_t restsLeft;
    uint32_t rests;
};

static inline void ringBell(struct Bell* bell) {
    __atomic_store_n(&bell->core, sched_getcpu(), __ATOMIC_RELAXED);
    __atomic_add_fetch(&bell->rings, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&bell->asleep, __ATOMIC_SEQ_CST)) syscall(SYS_futex, &bell->rings, FUTEX_WAKE, 1, 0, 0, 0);
}

static inline bool hasRung(struct Bell* bell, const struct Listening* ear) {
    return __atomic_load_n(&bell->rings, __ATOMIC_SEQ_CST) != ear->heard;
}

static inline int64_t nanosecondsOn(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (now.tv_sec * 1000000000) + now.tv_nsec;
}

/// Spinning beats sleeping only while each side has a core, so each failure doubles the waits that go without it.
static inline void spinForBell(struct Bell* bell, struct Listening* ear, int64_t nanoseconds) {
    if (hasRung(bell, ear) || __atomic_load_n(&bell->core, __ATOMIC_RELAXED) == sched_getcpu()) return;
    if (ear->restsLeft != 0) {
        --ear->restsLeft;
        return;
    }
    const int64_t end = nanosecondsOn(CLOCK_MONOTONIC) + nanoseconds;
    while (!hasRung(bell, ear) && nanosecondsOn(CLOCK_MONOTONIC) < end) {
    }
    if (nanosecondsOn(CLOCK_MONOTONIC) < end) {
        ear->rests /= 2;
    } else {
        ear->restsLeft = ear->rests;
        if (ear->rests < 1000) ear->rests = (2 * ear->rests) + 1;
    }
}

/// False after some 20 ms without a ring, so that the caller can look around.
static inline bool awaitBell(struct Bell* bell, struct Listening* ear) {
    if (!hasRung(bell, ear)) {
        const struct timespec patience = {0, 20000000};
        __atomic_store_n(&bell->asleep, 1, __ATOMIC_SEQ_CST);
        syscall(SYS_futex, &bell->rings, FUTEX_WAIT, ear->heard, &patience, 0, 0);
        __atomic_store_n(&bell->asleep, 0, __ATOMIC_SEQ_CST);
        if (!hasRung(bell, ear)) return false;
    }
    ++ear->heard;
    return true;
}

// NOLINTEND(performance-enum-size, modernize-use-nullptr)

#ifdef __cplusplus
}
#endif
