// SPDX-License-Identifier: GPL-2.0-or-later
// Holds QEMU's processor in lock-step with vtb: it runs only on an order, and reports why it has stopped.
#include "emulator.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

enum { SpinNanoseconds = 100000, NapMicroseconds = 1000, StuckNanoseconds = 1000000000 };

static struct Channel* channel;
static struct Listening ear;
static enum {
    Running,
    Waiting,  // vtb holds the turn
    Ordered,  // an order has come, and is not yet carried out
} phase;
static int verdict = -1;  // a Stop that is yet to be reported
static uint32_t runawayAddress;
static int64_t until;
static int64_t reports;
static bool serviceQueued;
static bool inService;
static bool debuggerSeen;

static void report(int stop) {
    channel->stop = stop;
    channel->now = guestTime();
    phase = Waiting;
    ++reports;
    ringBell(&channel->toHost);
}

void onAttention(void) {
    if (inService || __atomic_exchange_n(&serviceQueued, true, __ATOMIC_SEQ_CST)) return;
    requestService();
}

static void startRunning(void) {
    if (channel->writtenCount > MostWritten) {
        forgetAllCode();
    } else {
        for (uint32_t i = 0; i < channel->writtenCount; ++i) forgetCodeIn(channel->written[i]);
    }
    for (uint64_t left = channel->changed; left != 0; left &= left - 1) {
        const int line = __builtin_ctzll(left);
        const bool level = (channel->levels >> line) & 1;
        if ((channel->pulsed >> line) & 1) setLine(line, !level);
        setLine(line, level);
    }
    if (channel->until != until) setAlarm(until = channel->until);
    phase = Running;
}

static void obey(void) {
    if (channel->order == OrderRun) {
        if (channel->from > guestTime()) skipTo(until = channel->from);
        startRunning();
        if (channel->waitForDebugger && !debuggerSeen) {
            debuggerSeen = true;
            stopForDebugger();
        }
        return;
    }
    if (channel->order == OrderReset) {
        resetMachine();
        forgetAllCode();
        channel->value = 0;
    } else {
        channel->value = !transferState(StateDescriptor, channel->order == OrderSave);
    }
    if (channel->order != OrderSave) verdict = -1;
    until = -1;
    report(StopDone);
}

/// With the lock dropped, so that a debugger can stop the machine meanwhile.
static void awaitOrder(void) {
    const bool answerIsNear = channel->stop == StopLimit;
    bool rang = false;
    dropLock();
    if (answerIsNear) spinForBell(&channel->toGuest, &ear, SpinNanoseconds);
    while (!(rang = awaitBell(&channel->toGuest, &ear)) && mayRun()) {
    }
    takeLock();
    if (rang) phase = Ordered;
}

/// False if there is nothing to report, and the processor should go on.
static bool reportStop(void) {
    if (verdict >= 0) {
        const int stop = verdict;
        verdict = -1;
        channel->address = runawayAddress;
        report(stop);
    } else if (isAsleep()) {
        until = -1;
        channel->deadline = nextDeadline();
        report(StopAsleep);
    } else if (guestTime() >= until) {
        report(StopLimit);
    }
    return phase == Waiting;
}

// It waits here and not in a timer's callback, because stopping the machine waits for those.
void onService(void) {
    __atomic_store_n(&serviceQueued, false, __ATOMIC_SEQ_CST);
    inService = true;
    // A processor with queued work never counts as asleep, so that work goes first.
    while (mayRun() && !hasOtherWork()) {
        if (phase == Waiting) {
            awaitOrder();
        } else if (phase == Ordered) {
            obey();
        } else {
            runTimers();
            if (mayRun() && !hasOtherWork() && !reportStop()) break;
        }
    }
    inService = false;
    if (mayRun() && hasOtherWork()) onAttention();
}

static void noteStray(bool isWrite, uint32_t address) {
    for (uint32_t i = 0; i < channel->strayCount; ++i) {
        if (channel->strays[i].address == address) return;
    }
    if (channel->strayCount < MostStrays)
        channel->strays[channel->strayCount++] = (struct Stray){guestTime(), address, isWrite};
}

/// Saves the state from before the instruction. The rest of it then runs on nothing, and that state is loaded.
static bool saveInsideAccess(void) {
    if (rewindInstruction() && transferState(StateDescriptor, true)) {
        channel->order = OrderLoad;
        return true;
    }
    channel->value = 1;
    report(StopDone);
    return false;
}

uint32_t onAccess(bool isGap, bool isWrite, uint32_t address, uint32_t size, uint32_t value) {
    if (phase != Running || !isProcessorThread()) return 0;  // a dropped instruction, or a debugger
    if (isGap) {
        noteStray(isWrite, address);
        return 0;
    }
    for (uint32_t i = 0; !isWrite && i < channel->steadyCount; ++i) {
        if (channel->steady[i].address == address && guestTime() < until) return channel->steady[i].value;
    }
    channel->address = address;
    channel->size = size;
    channel->value = value;
    report(isWrite ? StopWrite : StopRead);
    do {
        spinForBell(&channel->toGuest, &ear, SpinNanoseconds);
        while (!awaitBell(&channel->toGuest, &ear)) {
        }
    } while (channel->order == OrderSave && !saveInsideAccess());
    if (channel->order == OrderRun) {
        startRunning();
        return channel->value;
    }
    phase = Ordered;
    onAttention();
    return 0;
}

void onRunaway(uint32_t address) {
    if (verdict == StopRunaway) return;
    verdict = StopRunaway;
    runawayAddress = address;
    onAttention();
}

void onReset(void) {
    verdict = StopReset;
    onAttention();
}

void onRunState(bool running) {
    __atomic_store_n(&channel->debugging, !running, __ATOMIC_SEQ_CST);
    debuggerSeen = debuggerSeen || !running;
    if (running) onAttention();
}

void onMainLoop(void) {
    // Each of the guest's timers wakes this thread for nothing. While it naps, nobody signals it.
    if (mayRun()) {
        dropLock();
        usleep(NapMicroseconds);
        takeLock();
    }
    if (mayRun() && isAsleep()) onAttention();
}

// An exception whose handler cannot be fetched repeats without any time passing, so no alarm would ever go off.
void onHeartbeat(void) {
    static int64_t reportsBefore;
    static int64_t since;
    const int64_t spent = nanosecondsOn(CLOCK_PROCESS_CPUTIME_ID);
    if (phase != Running || !mayRun() || reports != reportsBefore || instructionCount() != channel->instructions) {
        __atomic_store_n(&channel->instructions, instructionCount(), __ATOMIC_SEQ_CST);
        reportsBefore = reports;
        since = spent;
    } else if (spent - since > StuckNanoseconds) {
        verdict = StopStuck;
        onAttention();
    }
}

static void onAbort(int signal) {
    if (phase == Running && isProcessorThread()) report(StopAborted);
    _exit(128 + signal);
}

void onMachineReady(void) {
    findInterruptController(channel->interruptController);
    for (const struct Bank* bank = channel->banks; bank->place.size != 0; ++bank) shareBank(bank, RamDescriptor);
    for (const struct Range* gap = channel->gaps; gap->size != 0; ++gap) mapRange(*gap, true, false);
    for (const struct Range* gap = channel->covered; gap->size != 0; ++gap) mapRange(*gap, true, true);
    for (const struct Range* window = channel->windows; window->size != 0; ++window) mapRange(*window, false, true);
    const struct sigaction action = {.sa_handler = onAbort};
    sigaction(SIGABRT, &action, NULL);
}

bool onInstall(void) {
    channel = mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_SHARED, ChannelDescriptor, 0);
    if (channel != MAP_FAILED && channel->channelSize == sizeof *channel) return true;
    (void)fputs("this library works only under the vtb that it was built with\n", stderr);
    return false;
}
