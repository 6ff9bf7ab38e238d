#include "protection.hpp"

#include "crc.hpp"
#include "dbc_checks.hpp"

#include <vtb/text.hpp>

#include <algorithm>
#include <numeric>

namespace vtb::can {
namespace {

/// Apart from a number at its end.
bool nameEndsIn(const DbcSignal& signal, std::initializer_list<std::string_view> endings) {
    std::string name = lowerCase(signal.name);
    name.erase(name.find_last_not_of("0123456789_") + 1);
    return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

/// Such as ErrorCounter, whose value comes from the application.
bool countsSomethingElse(const DbcSignal& signal) {
    const std::string name = lowerCase(signal.name);
    return std::ranges::any_of(split("err fault fail event reset trip retry pulse keepalive keep_alive"),
                               [&](std::string_view word) { return name.find(word) != std::string::npos; });
}

bool isPlainNumber(const DbcSignal& signal, int longest) {
    return signal.length >= 2 && signal.length <= longest && signal.factor == 1 && signal.offset == 0 &&
           !signal.isMultiplexer;
}

std::uint64_t onesOf(const DbcSignal& signal) {
    return ~std::uint64_t{0} >> (64 - signal.length);
}

bool countsInRange(const DbcSignal& counter) {
    return counter.minimum >= 0 && counter.maximum > counter.minimum;
}

}  // namespace

bool looksLikeCounter(const DbcSignal& signal) {
    return attributeOf(signal.attributes, "SigType") == "MessageCounter" ||
           (isPlainNumber(signal, 8) && !countsSomethingElse(signal) &&
            nameEndsIn(signal, {"counter", "alive", "alivecnt", "alvcnt", "msgcnt", "rollingcnt", "rollingcount",
                                "alivecount"}));
}

bool looksLikeChecksum(const DbcSignal& signal) {
    return attributeOf(signal.attributes, "SigType") == "MessageChecksum" ||
           (isPlainNumber(signal, 16) && nameEndsIn(signal, {"checksum", "chksum", "chksm", "crc"}));
}

std::uint64_t firstCount(const DbcSignal& counter) {
    return countsInRange(counter) ? counter.bitsFor(counter.minimum) : 0;
}

std::uint64_t nextCount(const DbcSignal& counter, std::uint64_t bits) {
    const std::uint64_t last = countsInRange(counter) ? counter.bitsFor(counter.maximum) : onesOf(counter);
    return bits >= last ? firstCount(counter) : bits + 1;
}

std::uint64_t checksumOf(const Frame& frame, const DbcSignal& signal, Checksum kind, const Bytes& own) {
    Bytes covered;
    for (std::size_t i = 0; i < own.size(); ++i) {
        if (own[i] != 0xFF) covered.push_back(static_cast<std::uint8_t>(frame.data[i] & ~own[i]));
    }
    if (kind == Checksum::Automatic)
        kind = signal.length > 8 ? Checksum::Crc16 : nameEndsIn(signal, {"crc"}) ? Checksum::Crc8 : Checksum::Sum;
    std::uint64_t result = 0;
    switch (kind) {
        case Checksum::Crc8: result = Crc<8, 0x1D>(0xFF).add(covered).value() ^ 0xFFU; break;
        case Checksum::Crc8H2f: result = Crc<8, 0x2F>(0xFF).add(covered).value() ^ 0xFFU; break;
        case Checksum::Crc16: result = Crc<16, 0x1021>(0xFFFF).add(covered).value(); break;
        case Checksum::Xor: result = std::accumulate(covered.begin(), covered.end(), 0U, std::bit_xor()); break;
        case Checksum::SumWithIdAndLength: result = frame.data.size(); [[fallthrough]];
        case Checksum::SumWithId:
            for (std::uint32_t id = frame.id; id != 0; id >>= 8U) result += id & 0xFFU;
            [[fallthrough]];
        default: result = std::accumulate(covered.begin(), covered.end(), result);
    }
    return result & onesOf(signal);
}

}  // namespace vtb::can
