// SPDX-License-Identifier: GPL-2.0-or-later
// What the lock-step logic needs of QEMU. emulator.c has all that depends on QEMU's version.
// Everything here runs with QEMU's big lock held, unless it says otherwise.
#pragma once

#include "channel.h"

// Called by emulator.c.

/// Without the lock. False refuses to be loaded.
bool onInstall(void);
void onMachineReady(void);
void onReset(void);
void onRunState(bool running);
/// On the main thread, after each of its polls, and four times a second.
void onMainLoop(void);
void onHeartbeat(void);
/// On the processor's thread, between two instructions: the answer to `requestService`.
void onService(void);
/// The alarm has gone off; or, without the lock, the processor is about to sleep.
void onAttention(void);
/// Without the lock.
void onRunaway(uint32_t address);
uint32_t onAccess(bool isGap, bool isWrite, uint32_t address, uint32_t size, uint32_t value);

// Setting up. These end QEMU with a message if the machine lacks what is named.

void shareBank(const struct Bank* bank, int file);
void mapRange(struct Range range, bool isGap, bool isOnTop);
void findInterruptController(const char* type);

// Running.

void requestService(void);
bool hasOtherWork(void);
/// Neither a debugger nor a reset holds the processor.
bool mayRun(void);
bool isAsleep(void);
bool isProcessorThread(void);
void dropLock(void);
void takeLock(void);
void stopForDebugger(void);
void setLine(int line, bool level);

int64_t guestTime(void);
int64_t instructionCount(void);
void setAlarm(int64_t time);
/// Clears the alarm, and returns when the next of the guest's timers is due; -1 if none is.
int64_t nextDeadline(void);
void runTimers(void);
/// Only while the processor sleeps and has no other work.
void skipTo(int64_t time);

// State.

void resetMachine(void);
void forgetCodeIn(struct Range range);
void forgetAllCode(void);
/// Inside an access: puts the registers and the clock back to before its instruction.
bool rewindInstruction(void);
/// Of the processor, the devices and the clock, but not of RAM.
bool transferState(int file, bool save);
