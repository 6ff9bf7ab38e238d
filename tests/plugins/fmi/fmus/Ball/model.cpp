// A bouncing ball, which also has a time event every 0.3 s.
#include "../event_shell.hpp"

#include <cmath>

namespace {

enum Number : unsigned char {
    Now,
    Height,
    Speed,
    Rise,
    Pull,
    Gravity,
    Bounce,
    BouncedAt,
    Alarms,
    AlarmedAt,
    Bounced,
    Restless
};

}  // namespace

void setStart(Small& small) {
    small.v[Height] = 1;
    small.v[Gravity] = 10;
    small.v[Bounce] = 0.8;
    small.nextEvent = 0.3;
}

void derive(Small& small) {
    small.v[Rise] = small.v[Speed];
    small.v[Pull] = -small.v[Gravity];
}

bool advance(Small& small, double end) {
    auto& v = small.v;
    const double fall = (v[Speed] + std::sqrt((v[Speed] * v[Speed]) + (2 * v[Gravity] * v[Height]))) / v[Gravity];
    const bool lands = v[Now] + fall <= end;
    const double length = lands ? fall : end - v[Now];
    v[Height] = lands ? 0 : v[Height] + (v[Speed] * length) - (v[Gravity] * length * length / 2);
    v[Speed] -= v[Gravity] * length;
    v[Now] = lands ? v[Now] + fall : end;
    return lands;
}

void tick(Small& /*small*/, unsigned /*clock*/) {}

bool update(Small& small) {
    auto& v = small.v;
    if (v[Now] >= small.nextEvent - 1e-12) {
        v[AlarmedAt] = v[Now];
        small.nextEvent = 0.3 * (++v[Alarms] + 1);
    }
    if (v[Height] > 0 || v[Speed] >= 0) return v[Restless] != 0;
    v[Height] = 1e-300;
    v[Speed] *= -v[Bounce];
    v[BouncedAt] = v[Now];
    return small.active[Bounced] = true;
}
