// Offers 256 bytes of memory as an RMAP target.
#include <rmap.h>
#include <spacewire.h>

uint8_t archive[256];
volatile uint32_t commands;

int main(void) {
    static uint8_t packet[SpwLongestPacket];
    static uint8_t reply[sizeof archive + RmapOverhead];
    const struct RmapMemory memory = {.target = 0x41, .key = 0x20, .bytes = archive, .size = sizeof archive};
    spwOpen();
    for (;;) {
        size_t size = 0;
        SLEEP_UNTIL((size = spwReceive(packet, sizeof packet)) != 0);
        size = rmapServe(&memory, packet, size, reply);
        if (size != 0) spwSend(reply, size);
        ++commands;
    }
}
