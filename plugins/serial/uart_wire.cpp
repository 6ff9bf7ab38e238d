#include <vtb/serial/uart.hpp>

#include <algorithm>

namespace vtb::serial {
namespace {

bool parityOf(unsigned data, Parity parity) {
    if (parity == Parity::Mark || parity == Parity::Space) return parity == Parity::Mark;
    return (std::popcount(data) % 2 != 0) == (parity == Parity::Even);
}

/// Those before the stop bit.
int leadingBits(const UartFormat& format) {
    return 1 + format.dataBits + (format.parity != Parity::None ? 1 : 0);
}

Time timeOfBit(const UartFrame& frame, double bit) {
    return frame.start + fromSeconds(bit / frame.baud);
}

/// The level just before that time. An idle line is high.
bool levelBefore(const std::vector<UartFrame>& frames, Time time) {
    const auto frame =
        std::find_if(frames.rbegin(), frames.rend(), [&](const UartFrame& each) { return each.start < time; });
    if (frame == frames.rend() || time > timeOfBit(*frame, frame->bits)) return true;
    // The estimate may be off by one, because edges are rounded to nanoseconds.
    auto bit = static_cast<int>(seconds(time - frame->start) * frame->baud) + 1;
    while (timeOfBit(*frame, bit) >= time) --bit;
    return ((frame->levels >> std::min(bit, 31)) & 1U) != 0;
}

Time nextFallingEdge(const std::vector<UartFrame>& frames, Time from) {
    for (const UartFrame& frame : frames) {
        for (int bit = 0; bit < frame.bits; ++bit) {
            const Time edge = timeOfBit(frame, bit);
            if (edge >= from && !levelBefore(frames, edge + Duration{1}) && levelBefore(frames, edge)) return edge;
        }
    }
    return Time::never();
}

}  // namespace

PortKind uartKind() {
    return {.name = "serial.Uart", .help = "Both directions of a serial line", .message = &typeOf<UartFrame>()};
}

void UartFrame::describe(Record<UartFrame>& r) {
    r.name("serial.UartFrame")
        .field("start", &UartFrame::start)
        .field("baud", &UartFrame::baud)
        .field("bits", &UartFrame::bits)
        .field("levels", &UartFrame::levels);
}

UartFrame UartFrame::of(unsigned data, const UartFormat& format, Time start) {
    data &= (1U << format.dataBits) - 1;
    std::uint32_t levels = (data << 1U) | (~0U << leadingBits(format));
    if (format.parity != Parity::None && parityOf(data, format.parity)) levels |= 2U << format.dataBits;
    return {start, format.baud, leadingBits(format) + format.stopBits, levels};
}

void UartReceiver::describe(Record<UartReceiver>& r) {
    r.name("serial.UartReceiver").field("frames", &UartReceiver::frames).field("huntsFrom", &UartReceiver::huntsFrom);
}

void UartReceiver::hear(const UartFrame& frame) {
    const Time needed = std::min(nextFallingEdge(frames, huntsFrom), frame.start);
    while (frames.size() > 1 && frames[1].start < needed) frames.erase(frames.begin());
    huntsFrom = std::max(huntsFrom, needed);
    frames.push_back(frame);
}

Time UartReceiver::due(const UartFormat& format) const {
    const Time edge = nextFallingEdge(frames, huntsFrom);
    return edge + fromSeconds((leadingBits(format) + 0.5) / format.baud);
}

std::optional<UartCharacter> UartReceiver::take(Time now, const UartFormat& format) {
    while (due(format) <= now) {
        const Time edge = nextFallingEdge(frames, huntsFrom);
        const auto middleOf = [&](int bit) { return edge + fromSeconds((bit + 0.5) / format.baud); };
        const auto sample = [&](int bit) { return levelBefore(frames, middleOf(bit)); };
        if (sample(0)) {
            huntsFrom = middleOf(0) + Duration{1};
            continue;
        }
        UartCharacter character;
        for (int bit = 0; bit < format.dataBits; ++bit) character.data |= sample(1 + bit) ? 1U << bit : 0;
        const bool parityBit = format.parity != Parity::None && sample(1 + format.dataBits);
        character.parityError = format.parity != Parity::None && parityBit != parityOf(character.data, format.parity);
        character.framingError = !sample(leadingBits(format));
        character.isBreak = character.framingError && character.data == 0 && !parityBit;
        huntsFrom = middleOf(leadingBits(format));
        return character;
    }
    return std::nullopt;
}

}  // namespace vtb::serial
