// Every 10 ms, takes the last pressure from CAN and a temperature from I2C. It stores both in another computer through
// RMAP, reads them back from there, and prints them.
#include <can.h>
#include <i2c.h>
#include <rmap.h>
#include <spacewire.h>
#include <string.h>

enum { OwnAddress = 0x40, ArchiveAddress = 0x41, ArchiveKey = 0x20, Thermometer = 0x48, PressureId = 0x120 };

volatile uint32_t ticks;
volatile uint32_t stored;

static uint8_t packet[SpwLongestPacket];

static void tick(void) {
    ++ticks;
}

/// Gives up at the next tick.
static bool ask(const void* data, struct RmapReply* reply) {
    static uint16_t transaction;
    const struct RmapCommand command = {.target = ArchiveAddress,
                                        .key = ArchiveKey,
                                        .initiator = OwnAddress,
                                        .transaction = ++transaction,
                                        .address = 4 * (stored % 64),
                                        .size = 4,
                                        .data = data};
    const uint32_t started = ticks;
    size_t size = 0;
    if (!spwIsUp() || !spwSend(packet, rmapEncode(packet, &command))) return false;
    do {
        SLEEP_UNTIL((size = spwReceive(packet, sizeof packet)) != 0 || ticks != started);
    } while (size != 0 && !(rmapDecodeReply(packet, size, reply) && reply->transaction == transaction));
    return size != 0 && reply->status == RmapSuccess;
}

int main(void) {
    startTick(10000, tick);
    uartOpen(0, 115200);
    canOpen(500000);
    i2cOpen(ZYNQ_I2C0, 400000);
    spwOpen();
    uint8_t sample[4] = {0};
    for (uint32_t served = 0;;) {
        SLEEP_UNTIL(ticks != served);
        served = ticks;
        for (struct CanFrame frame; canReceive(&frame);) {
            if (frame.id == PressureId && frame.size >= 2) memcpy(sample, frame.data, 2);
        }
        struct RmapReply reply;
        if (!i2cTransfer(Thermometer, &(uint8_t){0}, 1, sample + 2, 2)) {
            print("no thermometer\n");
        } else if (!ask(sample, &reply) || !ask(NULL, &reply) || reply.size != sizeof sample) {
            print("no archive\n");
        } else {
            const uint8_t* const back = reply.data;
            print("%u: %u hPa, %d C\n", (unsigned)++stored, (back[0] << 8) | back[1], (int8_t)back[2]);
        }
    }
}
