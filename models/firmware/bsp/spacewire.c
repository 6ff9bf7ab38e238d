#include "spacewire.h"

#include <string.h>

#define SPW(offset) REGISTER(0x43c00000 + (offset))

enum { SpwControl = 0x00, SpwStatus = 0x04, SpwPending = 0x08, SpwEnabled = 0x0c, SpwTx = 0x10, SpwRx = 0x20 };
enum { RingBase = 0x0, RingCount = 0x4, RingTail = 0xc, RingSize = 16 };
enum { SpwReceived = 0x2, SpwLinkChanged = 0x4, DescriptorDone = 0x1 };

struct Ring {
    volatile struct {
        uint8_t* address;
        uint32_t length;
        uint32_t flags;
        uint32_t spare;
    } descriptors[RingSize];
    uint8_t buffers[RingSize][SpwLongestPacket];
    uint32_t next;
};

static struct Ring sending;
static struct Ring receiving;
static volatile bool linkIsUp;

static void serveSpw(void) {
    const uint32_t pending = SPW(SpwPending);
    SPW(SpwPending) = pending;
    if ((pending & SpwLinkChanged) != 0) linkIsUp = SPW(SpwStatus) & 1;
}

static void setUpRing(uint32_t registers, struct Ring* ring, uint32_t flags) {
    for (int i = 0; i < RingSize; ++i) {
        ring->descriptors[i].address = ring->buffers[i];
        ring->descriptors[i].length = SpwLongestPacket;
        ring->descriptors[i].flags = flags;
    }
    ring->next = 0;
    SPW(registers + RingBase) = (uint32_t)ring->descriptors;
    SPW(registers + RingCount) = RingSize;
}

static void ringDoorbell(uint32_t registers, uint32_t tail) {
    __asm__ volatile("dsb" ::: "memory");
    SPW(registers + RingTail) = tail;
}

void spwOpen(void) {
    SPW(SpwControl) = 2;
    setUpRing(SpwTx, &sending, DescriptorDone);
    setUpRing(SpwRx, &receiving, 0);
    ringDoorbell(SpwRx, RingSize - 1);
    SPW(SpwEnabled) = SpwReceived | SpwLinkChanged;
    onInterrupt(61, serveSpw);
    SPW(SpwControl) = 1;
}

bool spwIsUp(void) {
    return linkIsUp;
}

bool spwSend(const void* packet, size_t size) {
    const uint32_t slot = sending.next;
    const uint32_t following = (slot + 1) % RingSize;
    if (size > SpwLongestPacket || (sending.descriptors[following].flags & DescriptorDone) == 0) return false;
    memcpy(sending.buffers[slot], packet, size);
    sending.descriptors[slot].length = size;
    sending.descriptors[slot].flags = 0;
    sending.next = following;
    ringDoorbell(SpwTx, following);
    return true;
}

size_t spwReceive(void* packet, size_t room) {
    size_t size = 0;
    while (size == 0 && (receiving.descriptors[receiving.next].flags & DescriptorDone) != 0) {
        const uint32_t slot = receiving.next;
        __asm__ volatile("dmb" ::: "memory");
        if (receiving.descriptors[slot].flags == DescriptorDone && receiving.descriptors[slot].length <= room)
            size = receiving.descriptors[slot].length;
        memcpy(packet, receiving.buffers[slot], size);
        receiving.descriptors[slot].length = SpwLongestPacket;
        receiving.descriptors[slot].flags = 0;
        receiving.next = (slot + 1) % RingSize;
        ringDoorbell(SpwRx, slot);
    }
    return size;
}
