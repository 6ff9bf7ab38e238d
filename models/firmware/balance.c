// Keeps a two-wheeled robot upright from a Cortex-M3. Its IMU and its motor driver share one I2C bus.
#include <i2c.h>
#include <math.h>

enum { I2cBase = 0x50000000, I2cIrq = 30, Imu = 0x68, Driver = 0x40, TorqueRegister = 8, StepMicroseconds = 5000 };

static const float step = StepMicroseconds * 1e-6F;
// What one count of each register stands for, in rad/s, rad and N m.
static const float rateScale = 0.001F;
static const float speedScale = 0.01F;
static const float angleScale = 0.01F;
static const float torqueScale = 1e-4F;
static const float mostTorque = 0.5F;
/// The accelerometer also feels each move, so it only corrects the gyro's drift, with this time constant in seconds.
static const float levelling = 3;
/// Beyond this pitch it cannot get up, and rests its motors.
static const float fallen = 0.8F;

volatile float pitch;
volatile uint32_t busErrors;
static volatile uint32_t ticks;

static void tick(void) {
    ++ticks;
}

static bool readWords(uint8_t target, float* words, size_t count) {
    const uint8_t first = 0;
    uint8_t bytes[8];
    if (!i2cTransfer(target, &first, 1, bytes, 2 * count)) return false;
    for (size_t i = 0; i < count; ++i) words[i] = (int16_t)((bytes[2 * i] << 8) | bytes[(2 * i) + 1]);
    return true;
}

static bool drive(float torque) {
    const uint16_t counts = (uint16_t)lroundf(fmaxf(-mostTorque, fminf(torque, mostTorque)) / torqueScale);
    const uint8_t bytes[] = {TorqueRegister, counts >> 8, counts & 0xff};
    return i2cTransfer(Driver, bytes, sizeof bytes, NULL, 0);
}

static bool balance(void) {
    float imu[3];     // forward and upward acceleration, and the rate of pitch
    float wheels[4];  // the angle and speed of each
    if (!readWords(Imu, imu, 3) || !readWords(Driver, wheels, 4)) return false;
    const float rate = imu[2] * rateScale;
    pitch += step * (rate + ((atan2f(-imu[0], imu[1]) - pitch) / levelling));
    const float angle = (wheels[0] + wheels[2]) / 2 * angleScale;
    const float speed = (wheels[1] + wheels[3]) / 2 * speedScale;
    // To come back, it must first drive further away, so that it leans towards home.
    return drive(fabsf(pitch) > fallen ? 0 : pitch + (0.08F * rate) + (0.012F * speed) + (0.008F * angle));
}

int main(void) {
    uartOpen(0, 115200);
    i2cOpen(I2cBase, I2cIrq, 400000);
    startTick(StepMicroseconds, tick);
    print("balancing\n");
    for (uint32_t done = 0;; done = ticks) {
        SLEEP_UNTIL(ticks != done);
        if (!balance() && busErrors++ == 0) print("no answer on the I2C bus\n");
    }
}
