// QEMU has this device too, but with a counted clock it hangs at its first wrap, and it neither resets nor saves
// exactly.
#include "devices.hpp"

#include <algorithm>
#include <cmath>

namespace vtb::qemu {
namespace {

/// One of the three. It is brought up to date only when it is looked at, or has to interrupt.
struct TtcCounter {
    enum Control : std::uint8_t { Stopped = 1, ByInterval = 2, Down = 4, Matching = 8, Restart = 0x10 };
    enum Cause : std::uint8_t { Interval = 1, FirstMatch = 2, Overflow = 0x10 };
    static constexpr std::uint32_t externalClock = 0x20;
    static constexpr std::int64_t never = INT64_MAX;

    std::uint32_t clockControl = 0;
    std::uint32_t control = 0x21;
    std::uint32_t value = 0;
    std::uint32_t interval = 0;
    std::vector<std::uint32_t> matches{0, 0, 0};
    std::uint32_t pending = 0;
    std::uint32_t enabled = 0;
    Time since;
    std::int64_t counted = 0;  ///< Steps since then that `value` and `pending` include.

    static void describe(Record<TtcCounter>& r) {
        r.name("qemu.TtcCounter").field("clockControl", &TtcCounter::clockControl);
        r.field("control", &TtcCounter::control).field("value", &TtcCounter::value);
        r.field("interval", &TtcCounter::interval).field("matches", &TtcCounter::matches);
        r.field("pending", &TtcCounter::pending).field("enabled", &TtcCounter::enabled);
        r.field("since", &TtcCounter::since).field("counted", &TtcCounter::counted);
    }

    bool has(Control bit) const { return (control & bit) != 0; }
    bool runs() const { return !has(Stopped) && (clockControl & externalClock) == 0; }
    std::int64_t top() const { return has(ByInterval) ? interval : 0xffff; }
    unsigned divisor() const { return (clockControl & 1) != 0 ? 2U << ((clockControl >> 1) & 15) : 1; }

    /// A counter that is above a new, shorter interval goes on to the end of its 16 bits.
    std::int64_t stepsToWrap() const { return has(Down) ? value + 1 : (value <= top() ? top() : 0xffff) + 1 - value; }
    std::int64_t stepsTo(std::int64_t target) const {
        const std::int64_t straight = has(Down) ? value - target : target - value;
        if (straight > 0 && straight < stepsToWrap()) return straight;
        return target > top() ? never : stepsToWrap() + (has(Down) ? top() - target : target);
    }
    /// Calls `visit(cause, steps)` for each interrupt that is to come.
    template <class Visit>
    void forEachCause(Visit visit) const {
        visit(has(ByInterval) ? Interval : Overflow, stepsToWrap());
        for (unsigned i = 0; has(Matching) && i < matches.size(); ++i) visit(FirstMatch << i, stepsTo(matches[i]));
    }
    void count(std::int64_t steps) {
        // A cause that is not enabled does not show in the status either.
        forEachCause(
            [&](std::uint32_t cause, std::int64_t away) { pending |= bitsIf(away <= steps, cause & enabled); });
        const std::int64_t past = (steps - stepsToWrap()) % (top() + 1);
        const std::int64_t unwrapped = has(Down) ? value - steps : value + steps;
        const std::int64_t wrapped = has(Down) ? top() - past : past;
        value = static_cast<std::uint32_t>(steps < stepsToWrap() ? unwrapped : wrapped);
        counted += steps;
    }
};

class ZynqTtc final : public Peripheral {
public:
    static void describe(Class<ZynqTtc>& c) {
        c.help("A triple timer counter of a Zynq-7000. Its counters interrupt on 'irq' and on the next two.");
        c.parameter("clock", &ZynqTtc::clock_, "What it divides").unit("Hz").atLeast(1).atMost(1e9).fixed();
        c.state("counters", &ZynqTtc::counters_, "The registers").hidden();
        c.state("alarm", &ZynqTtc::alarm_, "The next interrupt").hidden().unhashed();
        c.method("expire", &ZynqTtc::expire, "A counter interrupts").hidden();
    }

    void reset() override {
        counters_ = std::vector<TtcCounter>(3);
        cancel(*alarm_);
    }

    std::uint32_t read(std::uint32_t offset) override {
        if (offset >= 12 * RowCount) return notModelled(offset);
        std::uint32_t value = 0;
        change(offset, [&](TtcCounter& counter, std::uint32_t row) {
            value = registerIn(counter, row);
            if (row == Pending) counter.pending = 0;
        });
        return value;
    }

    void write(std::uint32_t offset, std::uint32_t value) override {
        if (offset >= 12 * RowCount || (offset < 12 && (value & TtcCounter::externalClock) != 0)) notModelled(offset);
        if (offset >= 12 * RowCount) return;
        change(offset, [&](TtcCounter& counter, std::uint32_t row) {
            if (row == Value || row == Pending) return;
            const bool restarts = row == Control && (value & TtcCounter::Restart) != 0;
            if (row == ClockControl || restarts || !counter.runs()) {
                counter.since = now();
                counter.counted = 0;
            }
            const std::uint32_t width = row == Enabled ? 0x1f : 0xffff;
            registerIn(counter, row) = value & (row == ClockControl ? 0x7f : row == Control ? 0x6f : width);
            if (restarts) counter.value = counter.has(TtcCounter::Down) ? static_cast<std::uint32_t>(counter.top()) : 0;
        });
    }

private:
    /// Each has one register for each counter.
    enum Row : std::uint8_t { ClockControl, Control, Value, Interval, FirstMatch, Pending = 7, Enabled, RowCount };
    /// Keeps a step that falls on a whole nanosecond from being rounded to the next.
    static constexpr long double hair = 1e-4;

    static std::uint32_t& registerIn(TtcCounter& counter, std::uint32_t row) {
        switch (row) {
            case ClockControl: return counter.clockControl;
            case Control: return counter.control;
            case Value: return counter.value;
            case Interval: return counter.interval;
            case Pending: return counter.pending;
            case Enabled: return counter.enabled;
            default: return counter.matches[row - FirstMatch];
        }
    }

    long double stepOf(const TtcCounter& counter) const { return 1e9L * counter.divisor() / *clock_; }

    void expire() {
        change(0, [](TtcCounter& /*counter*/, std::uint32_t /*row*/) {});
    }

    template <class Access>
    void change(std::uint32_t offset, Access access) {
        counters_.edit([&](std::vector<TtcCounter>& counters) {
            for (TtcCounter& counter : counters) {
                if (!counter.runs()) continue;
                const long double steps = ((now() - counter.since).ns + hair) / stepOf(counter);
                counter.count(static_cast<std::int64_t>(steps) - counter.counted);
            }
            access(counters[offset / 4 % 3], offset / 12);
        });
        Time next = Time::never();
        for (unsigned line = 0; line < 3; ++line) {
            const TtcCounter& counter = (*counters_)[line];
            const bool asks = (counter.pending & counter.enabled) != 0;
            setInterrupt(asks, line);
            if (!asks && counter.runs()) next = std::min(next, nextInterruptOf(counter));
        }
        cancel(*alarm_);
        alarm_ = at(std::max(next, now() + Duration{1}), &ZynqTtc::expire);
    }

    Time nextInterruptOf(const TtcCounter& counter) const {
        std::int64_t steps = TtcCounter::never;
        counter.forEachCause([&](std::uint32_t cause, std::int64_t away) {
            if ((cause & counter.enabled) != 0) steps = std::min(steps, away);
        });
        if (steps == TtcCounter::never) return Time::never();
        return counter.since + Duration{std::llround(std::ceil(((counter.counted + steps) * stepOf(counter)) - hair))};
    }

    Parameter<double> clock_{1e9 / 9};
    State<std::vector<TtcCounter>> counters_;
    State<EventHandle> alarm_;
};

}  // namespace

void addZynqTtc(Plugin& plugin) {
    plugin.add<ZynqTtc>("ZynqTtc");
}

}  // namespace vtb::qemu
