#include "can.h"

#define CAN(offset) REGISTER(0xe0008000 + (offset))

enum { CanClock = 24000000, QuantaABit = 12, CanQueueSize = 32 };
enum { CanStatus = 0x18, CanPending = 0x1c, CanClear = 0x24, CanTx = 0x30, CanRx = 0x50, CanRxNotEmpty = 0x80 };

static struct CanFrame frames[CanQueueSize];
static volatile uint32_t framesIn;
static volatile uint32_t framesOut;

static void serveCan(void) {
    do {
        struct CanFrame frame = {.id = (uint16_t)(CAN(CanRx) >> 21)};
        const uint32_t size = CAN(CanRx + 4) >> 28;
        uint64_t data = (uint64_t)CAN(CanRx + 8) << 32;
        data |= CAN(CanRx + 12);
        frame.size = (uint8_t)(size < 8 ? size : 8);
        for (int i = 0; i < 8; ++i) frame.data[i] = (uint8_t)(data >> (56 - (8 * i)));
        if (framesIn - framesOut < CanQueueSize) frames[framesIn++ % CanQueueSize] = frame;
        CAN(CanClear) = CanRxNotEmpty;
    } while ((CAN(CanPending) & CanRxNotEmpty) != 0);
}

void canOpen(uint32_t bitrate) {
    CAN(0x00) = 1;
    CAN(0x08) = (CanClock / QuantaABit / bitrate) - 1;
    CAN(0x0c) = (2 << 4) | 7;  // 1 + 8 quanta before the sample point, and 3 after it
    CAN(0x20) = CanRxNotEmpty;
    CAN(0x00) = 2;
    onInterrupt(60, serveCan);
}

bool canSend(const struct CanFrame* frame) {
    if ((CAN(CanStatus) & 0x400) != 0) return false;
    uint64_t data = 0;
    for (int i = 0; i < 8; ++i) data = (data << 8) | frame->data[i];
    CAN(CanTx) = (uint32_t)frame->id << 21;
    CAN(CanTx + 4) = (uint32_t)frame->size << 28;
    CAN(CanTx + 8) = (uint32_t)(data >> 32);
    CAN(CanTx + 12) = (uint32_t)data;
    return true;
}

bool canReceive(struct CanFrame* frame) {
    if (framesIn == framesOut) return false;
    __asm__ volatile("" ::: "memory");
    *frame = frames[framesOut % CanQueueSize];
    __asm__ volatile("" ::: "memory");
    ++framesOut;
    return true;
}
