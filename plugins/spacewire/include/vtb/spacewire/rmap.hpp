#pragma once

/// The remote memory access protocol, ECSS-E-ST-50-52C.

#include <vtb/plugin.hpp>
#include <vtb/spacewire/packet.hpp>

#include <functional>
#include <optional>
#include <span>

namespace vtb::spacewire::rmap {

enum class Status : std::uint8_t {
    Success = 0,
    GeneralError = 1,
    UnusedCommand = 2,
    InvalidKey = 3,
    InvalidDataCrc = 4,
    EarlyEop = 5,
    TooMuchData = 6,
    Eep = 7,
    VerifyBufferOverrun = 9,
    NotAuthorised = 10,
    ModifyLength = 11,
    InvalidTarget = 12,
};

enum class Operation : std::uint8_t { Read, Write, ReadModifyWrite };

inline constexpr std::uint8_t defaultAddress = 0xFE;
inline constexpr std::uint32_t longestData = 0xFFFFFF;

struct Command {
    Operation operation = Operation::Read;
    Bytes path;  ///< Leads to the target. Routers remove it, so a decoded command has none.
    std::uint8_t target = defaultAddress;
    bool verify = false;    ///< Of a write: check all data before writing any.
    bool reply = true;      ///< Of a write; the others always get one.
    bool increment = true;  ///< Otherwise all data goes to, or comes from, one address.
    std::uint8_t key = 0;
    Bytes replyPath;  ///< Up to 12 bytes.
    std::uint8_t initiator = defaultAddress;
    std::uint16_t transaction = 0;
    std::uint64_t address = 0;  ///< 40 bits: the extended address, then the address.
    std::uint32_t length = 0;   ///< Of a read.
    Bytes data;                 ///< Of a write; or the value, then the mask.
};

struct Reply {
    Operation operation = Operation::Read;
    Status status = Status::Success;  ///< As the target gave it.
    Status damage = Status::Success;  ///< What is wrong with the reply's own data.
    std::uint8_t initiator = defaultAddress;
    std::uint8_t target = defaultAddress;
    std::uint16_t transaction = 0;
    Bytes data;
};

/// What stands behind a target. A function that does not return Success has changed nothing.
struct Target {
    std::uint8_t logicalAddress = defaultAddress;
    std::uint8_t key = 0;
    std::uint32_t verifyBuffer = longestData;
    /// Whether `length` bytes may be accessed as the command says. It has no data yet.
    std::function<Status(const Command& command, std::uint32_t length)> authorise;
    std::function<Status(const Command& command, std::span<std::uint8_t> data)> read;
    std::function<Status(const Command& command, std::span<const std::uint8_t> data)> write;
};

/// What a target has made of a packet.
struct Outcome {
    std::optional<Status> status;  ///< None if it was discarded: no RMAP command, or its header is damaged.
    std::optional<Bytes> reply;    ///< With its path.
};

VTB_EXPORT std::uint8_t crc(std::span<const std::uint8_t> bytes);
/// Such as "invalid key".
VTB_EXPORT std::string_view nameOf(Status status);

/// Throws if a field is too long for its place.
VTB_EXPORT Bytes encode(const Command& command);
/// Takes a packet that starts at the initiator's logical address. None if it is no reply with a sound header.
VTB_EXPORT std::optional<Reply> decodeReply(const Packet& packet);
/// Carries out a packet that starts at the target's logical address, whatever it holds.
VTB_EXPORT Outcome serve(const Packet& packet, const Target& target);

}  // namespace vtb::spacewire::rmap
