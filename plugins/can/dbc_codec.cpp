#include "j1939.hpp"

#include <vtb/can/dbc.hpp>

#include <algorithm>

namespace vtb::can {
namespace {

/// Numbers the bits from the most significant of byte 0, in which order a big-endian signal lies in one piece.
constexpr int mirrored(int bit) {
    return bit ^ 7;
}

/// Where the signal's bit of that weight lies, counted from the least significant bit of byte 0.
int placeOf(const DbcSignal& signal, int weight) {
    return signal.bigEndian ? mirrored(mirrored(signal.start) + signal.length - 1 - weight) : signal.start + weight;
}

std::int64_t signExtended(std::uint64_t bits, int length) {
    return static_cast<std::int64_t>(bits << (64 - length)) >> (64 - length);
}

bool scalesExactly(const DbcSignal& signal) {
    return signal.factor == std::trunc(signal.factor) && signal.offset == std::trunc(signal.offset);
}

bool selects(const DbcSignal& signal, std::uint64_t page) {
    return std::ranges::any_of(signal.pages, [&](auto range) { return range.first <= page && page <= range.second; });
}

constexpr std::uint32_t keyOf(std::uint32_t id, bool extended) {
    return id | (extended ? Filter::extendedFlag : 0);
}

}  // namespace

std::size_t DbcSignal::bytesNeeded() const {
    return (placeOf(*this, bigEndian ? 0 : length - 1) / 8) + 1;
}

std::uint64_t DbcSignal::bitsIn(std::span<const std::uint8_t> data) const {
    std::uint64_t bits = 0;
    for (int weight = 0; weight < length;) {
        const int place = placeOf(*this, weight);
        bits |= std::uint64_t{data[place / 8]} >> (place % 8) << weight;
        weight += 8 - (place % 8);
    }
    return bits << (64 - length) >> (64 - length);
}

void DbcSignal::setBits(std::span<std::uint8_t> data, std::uint64_t bits) const {
    for (int weight = 0; weight < length;) {
        const int place = placeOf(*this, weight);
        const int count = std::min(8 - (place % 8), length - weight);
        const unsigned mask = ((1U << count) - 1) << (place % 8);
        std::uint8_t& byte = data[place / 8];
        byte = static_cast<std::uint8_t>((byte & ~mask) | ((bits >> weight << (place % 8)) & mask));
        weight += count;
    }
}

long double DbcSignal::valueOf(std::uint64_t bits) const {
    long double raw = bits;
    if (coding == Coding::Signed) raw = signExtended(bits, length);
    if (coding == Coding::Float)
        raw = length == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
    if (coding != Coding::Float && scalesExactly(*this)) return (raw * factor) + offset;
    return (static_cast<double>(raw) * factor) + offset;  // in doubles, to get the digits that other tools get
}

std::uint64_t DbcSignal::bitsFor(long double value) const {
    const long double raw = factor != 0 ? (value - offset) / factor : 0;
    if (coding == Coding::Float) {
        return length == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(raw))
                            : std::bit_cast<std::uint64_t>(static_cast<double>(raw));
    }
    const std::uint64_t ones = ~std::uint64_t{0} >> (64 - length);
    if (std::isnan(raw)) return ones;  // what most protocols take for "not available"
    if (coding == Coding::Unsigned)
        return static_cast<std::uint64_t>(std::clamp<long double>(std::round(raw), 0, ones));
    const long double highest = ones >> 1U;
    return static_cast<std::int64_t>(std::clamp(std::round(raw), -highest - 1, highest)) & ones;
}

std::string_view DbcSignal::labelOf(std::uint64_t bits) const {
    auto found = labels.find(coding == Coding::Signed ? signExtended(bits, length) : static_cast<std::int64_t>(bits));
    if (found == labels.end()) found = labels.find(static_cast<std::int64_t>(bits));
    return found != labels.end() ? std::string_view(found->second) : std::string_view();
}

bool DbcMessage::carries(std::size_t signal, std::span<const std::uint8_t> data) const {
    const DbcSignal& own = signals[signal];
    if (own.bytesNeeded() > data.size()) return false;
    return own.multiplexer < 0 ||
           (carries(own.multiplexer, data) && selects(own, signals[own.multiplexer].bitsIn(data)));
}

Frame DbcMessage::encode(std::span<const long double> values) const {
    if (values.size() != signals.size()) throw Error("the message '" + name + "' needs one value for each signal");
    const auto rateSwitch = attributes.find("CANFD_BRS");
    Frame frame{.id = id,
                .extended = extended,
                .fd = fd,
                .bitRateSwitch = fd && (rateSwitch == attributes.end() || rateSwitch->second != "0"),
                .data = Bytes(fd ? std::max(length, paddedLength(length)) : length, j1939 ? 0xFF : 0)};
    // Multiplexers go last, so that a signal that overlaps one cannot turn the page.
    for (const bool multiplexers : {false, true}) {
        for (std::size_t i = 0; i < signals.size(); ++i) {
            bool active = signals[i].isMultiplexer == multiplexers && signals[i].bytesNeeded() <= frame.data.size();
            for (const DbcSignal* at = &signals[i]; active && at->multiplexer >= 0; at = &signals[at->multiplexer])
                active = selects(*at, signals[at->multiplexer].bitsFor(values[at->multiplexer]));
            if (active) signals[i].setBits(frame.data, signals[i].bitsFor(values[i]));
        }
    }
    return frame;
}

void Dbc::index() {
    byId_.clear();
    byGroup_.clear();
    for (std::size_t i = 0; i < messages.size(); ++i) {
        byId_[keyOf(messages[i].id, messages[i].extended)] = i;
        if (messages[i].j1939) byGroup_.emplace(parameterGroupOf(messages[i].id), i);
    }
}

const DbcMessage* Dbc::find(const Frame& frame) const {
    if (const auto exact = byId_.find(keyOf(frame.id, frame.extended)); exact != byId_.end())
        return &messages[exact->second];
    const DbcMessage* best = nullptr;
    const auto likeness = [&](const DbcMessage& message) {
        const std::uint32_t difference = message.id ^ frame.id;
        return ((difference & 0xFFU) == 0 ? 2 : 0) + ((difference & 0xFF00U) == 0 ? 1 : 0);
    };
    for (auto [each, end] = byGroup_.equal_range(parameterGroupOf(frame.id)); frame.extended && each != end; ++each) {
        if (best == nullptr || likeness(messages[each->second]) > likeness(*best)) best = &messages[each->second];
    }
    return best;
}

}  // namespace vtb::can
