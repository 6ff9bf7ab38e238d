#pragma once

/// The counters and checksums by which receivers notice lost and damaged frames. A DBC file does not describe them.

#include <vtb/can/dbc.hpp>

namespace vtb::can {

enum class Checksum : std::uint8_t { Automatic, Sum, SumWithId, SumWithIdAndLength, Xor, Crc8, Crc8H2f, Crc16 };

/// By its attribute SigType, or by its name and size.
bool looksLikeCounter(const DbcSignal& signal);
bool looksLikeChecksum(const DbcSignal& signal);

/// The raw value after `bits`. It wraps at the signal's maximum.
std::uint64_t nextCount(const DbcSignal& counter, std::uint64_t bits);
std::uint64_t firstCount(const DbcSignal& counter);
/// `own` has the bits of all the frame's checksums. Their whole bytes are left out, and their other bits count as 0.
std::uint64_t checksumOf(const Frame& frame, const DbcSignal& signal, Checksum kind, const Bytes& own);

}  // namespace vtb::can
