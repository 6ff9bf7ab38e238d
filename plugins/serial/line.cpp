#include "serial.hpp"

#include <vtb/serial/uart.hpp>

namespace vtb::serial {
namespace {

class Line final : public Medium {
public:
    static void describe(Class<Line>& c) {
        c.help(
            "A cable between two UARTs, which can delay, be cut and spoil characters. Without faults, connect them "
            "directly.");
        c.parameter("delay", &Line::delay_, "From one end to the other").atLeast(0).fixed();
        c.port("a", &Line::a_, uartKind(), &Line::pass, "One end");
        c.port("b", &Line::b_, uartKind(), &Line::pass, "The other");
        c.state("characters", &Line::characters_, "Characters put on it, at both ends");
        c.state("load", &Line::load_,
                "Share of the time that its busier direction has been in use, as of its last character");
        c.state("busyFromA", &Line::busyFromA_, "Time in use from a to b").hidden();
        c.state("busyFromB", &Line::busyFromB_, "Time in use from b to a").hidden();
        c.feedThrough({}, {}, &Line::noticeCut);
    }

private:
    void pass(MessagePort& from, const UartFrame& given) {
        UartFrame frame = given;
        frame.start = frame.start + *delay_;
        if (frame.bits != 0) {
            State<Duration>& busy = &from == &a_ ? busyFromA_ : busyFromB_;
            busy = *busy + frame.length();
            increment(characters_);
            load_ = seconds(std::max(*busyFromA_, *busyFromB_)) / seconds(now() + frame.length());
            if (loses()) return;
            frame.levels ^= errorsAmong(static_cast<int>(std::ceil(frame.bits)));
        }
        send(&from == &a_ ? b_ : a_, frame, *delay_);
    }

    /// A cut line falls idle at once, in mid-character too.
    void noticeCut() {
        if (isConnected()) return;
        for (MessagePort* end : {&a_, &b_}) send(*end, UartFrame{now() + *delay_}, *delay_);
    }

    Parameter<Duration> delay_;
    MessagePort a_;
    MessagePort b_;
    State<std::int64_t> characters_;
    State<double> load_;
    State<Duration> busyFromA_;
    State<Duration> busyFromB_;
};

}  // namespace

void addLine(Plugin& plugin) {
    plugin.add<Line>("Line");
}

}  // namespace vtb::serial
