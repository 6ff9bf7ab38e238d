#include "module.h"

#include <spacewire.h>

enum { DosimeterUart = 1 };

struct ModuleMemory memory;
volatile uint32_t ticks;

static uint8_t ownAddress;

static void tick(void) {
    ++ticks;
}

void sendRmap(struct RmapCommand command) {
    uint8_t packet[RmapOverhead + (2 * RmapLongestPath) + sizeof memory];
    command.initiator = ownAddress;
    if (spwIsUp() && command.size <= sizeof memory) spwSend(packet, rmapEncode(packet, &command));
}

/// Each line from the dosimeter is a count of particles.
static void readDosimeter(void) {
    static uint16_t count;
    for (int byte; (byte = uartRead(DosimeterUart)) >= 0;) {
        if (byte >= '0' && byte <= '9') count = (uint16_t)((10 * count) + byte - '0');
        if (byte != '\n') continue;
        memory.status.dose += count;
        count = 0;
    }
}

static void readFrames(const struct Duties* duties) {
    for (struct CanFrame frame; canReceive(&frame);) {
        if (frame.id == HealthId) {
            memory.status.charge = signalOf(&frame, 0);
            memory.status.temperature = signalOf(&frame, 1);
        } else if (duties->onFrame != NULL) {
            duties->onFrame(&frame);
        }
    }
}

static void servePacket(const struct Duties* duties, const uint8_t* packet, size_t size) {
    struct RmapReply reply;
    if (rmapDecodeReply(packet, size, &reply)) {
        if (duties->onReply != NULL && reply.status == RmapSuccess) duties->onReply(&reply);
        return;
    }
    const struct RmapMemory target = {ownAddress, ModuleKey, (uint8_t*)&memory, sizeof memory};
    uint8_t answer[sizeof memory + RmapOverhead];
    const size_t answerSize = rmapServe(&target, packet, size, answer);
    if (answerSize != 0) spwSend(answer, answerSize);
    if (duties->onCommandServed != NULL) duties->onCommandServed();
}

void runModule(enum Module module, const struct Duties* duties) {
    ownAddress = (uint8_t)(FirstAddress + module);
    startTick(1000000 / TicksASecond, tick);
    uartOpen(DosimeterUart, 115200);
    canOpen(1000000);
    spwOpen();
    for (uint32_t served = 0;;) {
        uint8_t packet[64];
        size_t size = 0;
        SLEEP_UNTIL((size = spwReceive(packet, sizeof packet)) != 0 || ticks != served);
        if (size != 0) servePacket(duties, packet, size);
        if (ticks == served) continue;
        served = ticks;
        readFrames(duties);
        readDosimeter();
        if (duties->onTick != NULL) duties->onTick();
    }
}
