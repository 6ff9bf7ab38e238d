// Passes each torque command from the network to the wheel drive on CAN, and lets the wheels coast once commands cease.
#include "module.h"

#include <string.h>

enum { Patience = TicksASecond / 4 };

volatile uint32_t commands;
volatile uint32_t coasting = 1;

static uint32_t lastCommand;

static void driveWheels(void) {
    struct CanFrame frame = {.id = TorquesId, .size = sizeof memory.torques};
    memcpy(frame.data, memory.torques, sizeof memory.torques);
    canSend(&frame);
}

static void takeCommand(void) {
    static uint16_t lastCount;
    if (memory.torqueCount == lastCount) return;
    lastCount = memory.torqueCount;
    lastCommand = ticks;
    coasting = 0;
    ++commands;
    driveWheels();
}

static void watchCommands(void) {
    if (coasting || ticks - lastCommand <= Patience) return;
    coasting = 1;
    memset(memory.torques, 0, sizeof memory.torques);
    driveWheels();
}

static void takeSpeeds(const struct CanFrame* frame) {
    if (frame->id == SpeedsId) memcpy(memory.status.bay, frame->data, sizeof memory.status.bay);
}

int main(void) {
    runModule(WheelModule,
              &(struct Duties){.onTick = watchCommands, .onFrame = takeSpeeds, .onCommandServed = takeCommand});
}
