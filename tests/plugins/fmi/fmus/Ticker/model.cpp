// Notes when each kind of clock ticks. The trigger samples an input, and starts the countdown.
#include "../event_shell.hpp"

namespace {

/// A clock's time of ticking is `Noted` further on.
enum Number : unsigned char { Now, Noted = 4, Periodic = 5, Trigger, Countdown, Changing, Given = 13, Sampled };

}  // namespace

void setStart(Small& small) {
    small.v[Countdown] = 0.01;
    small.v[Changing] = 0.125;
    small.newInterval[Changing] = true;
}

void derive(Small& small) {
    if (small.active[Trigger]) small.v[Sampled] = small.v[Given];
}

bool advance(Small& small, double end) {
    small.v[Now] = end;
    return false;
}

void tick(Small& small, unsigned clock) {
    small.active.at(clock) = true;
    small.v.at(clock + Noted) = small.v[Now];
    if (clock == Trigger) small.newInterval[Countdown] = true;
    if (clock != Changing) return;
    small.v[Changing] *= 2;
    small.newInterval[Changing] = true;
}

bool update(Small& /*small*/) {
    return false;
}
