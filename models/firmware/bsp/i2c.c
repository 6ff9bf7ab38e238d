#include "i2c.h"

#define I2C(offset) REGISTER(i2cBase + (offset))

enum { I2cClock = 111111111 };
enum { I2cControl = 0x00, I2cAddress = 0x08, I2cData = 0x0c, I2cPending = 0x10, I2cSize = 0x14 };
enum { I2cRead = 0x01, I2cMaster = 0x0e, I2cHold = 0x10, I2cClearFifo = 0x40, I2cComplete = 0x1, I2cNack = 0x4 };

static uint32_t i2cBase;
static uint32_t i2cSetting;
static volatile uint32_t i2cOutcome;

static void serveI2c(void) {
    const uint32_t pending = I2C(I2cPending);
    I2C(I2cPending) = pending;
    i2cOutcome |= pending & (I2cComplete | I2cNack);
}

void i2cOpen(uint32_t address, unsigned irq, uint32_t bitrate) {
    const uint32_t divisor = (I2cClock + (22 * bitrate) - 1) / (22 * bitrate);
    const uint32_t coarse = (divisor + 63) / 64;
    i2cBase = address;
    i2cSetting = ((coarse - 1) << 14) | ((((divisor + coarse - 1) / coarse) - 1) << 8) | I2cMaster;
    I2C(0x24) = I2cComplete | I2cNack;
    onInterrupt(irq, serveI2c);
}

static bool address(uint8_t target) {
    i2cOutcome = 0;
    I2C(I2cAddress) = target;
    SLEEP_UNTIL(i2cOutcome != 0);
    return i2cOutcome == I2cComplete;
}

bool i2cTransfer(uint8_t target, const uint8_t* out, size_t outSize, uint8_t* in, size_t inSize) {
    bool fine = true;
    if (outSize != 0 || inSize == 0) {
        I2C(I2cControl) = i2cSetting | I2cClearFifo | (inSize != 0 ? I2cHold : 0);
        for (size_t i = 0; i < outSize; ++i) I2C(I2cData) = out[i];
        fine = address(target);
    }
    if (fine && inSize != 0) {
        I2C(I2cControl) = i2cSetting | I2cClearFifo | I2cRead | I2cHold;
        I2C(I2cSize) = inSize;
        fine = address(target);
        for (size_t i = 0; fine && i < inSize; ++i) in[i] = (uint8_t)I2C(I2cData);
    }
    I2C(I2cControl) = i2cSetting;  // lets go of the bus
    return fine;
}
