#include <vtb/spacewire/rmap.hpp>

#include <fmt/core.h>
#include <boost/crc.hpp>

#include <algorithm>

namespace vtb::spacewire::rmap {
namespace {

using ByteSpan = std::span<const std::uint8_t>;

constexpr std::uint8_t protocol = 1;
constexpr unsigned reservedBit = 0x80;
constexpr unsigned commandBit = 0x40;
constexpr unsigned writeBit = 0x20;
constexpr unsigned verifyBit = 0x10;
constexpr unsigned replyBit = 0x08;
constexpr unsigned incrementBit = 0x04;
constexpr unsigned pathWords = 0x03;
constexpr std::size_t shortestCommand = 16;
constexpr std::size_t longestModify = 8;

void put(Bytes& out, std::uint64_t number, unsigned bytes = 1) {
    while (bytes-- > 0) out.push_back(static_cast<std::uint8_t>(number >> (8 * bytes)));
}

std::uint64_t numberIn(ByteSpan bytes) {
    std::uint64_t number = 0;
    for (const std::uint8_t byte : bytes) number = (number << 8U) | byte;
    return number;
}

void putCrc(Bytes& out, std::size_t from) {
    out.push_back(crc(ByteSpan(out).subspan(from)));
}

void putData(Bytes& out, ByteSpan data) {
    out.insert(out.end(), data.begin(), data.end());
    out.push_back(crc(data));
}

std::optional<Operation> operationOf(unsigned instruction) {
    if ((instruction & writeBit) != 0) return Operation::Write;
    const unsigned code = instruction & (verifyBit | replyBit | incrementBit);
    if (code == (verifyBit | replyBit | incrementBit)) return Operation::ReadModifyWrite;
    if ((code & ~incrementBit) == replyBit) return Operation::Read;
    return std::nullopt;
}

/// Judges what follows a header, in the order in which a receiver would come across the faults.
Status checkData(ByteSpan rest, std::size_t length, Marker marker) {
    if (rest.size() <= length) return marker == Marker::Eep ? Status::Eep : Status::EarlyEop;
    if (rest.size() > length + 1) return Status::TooMuchData;
    if (crc(rest) != 0) return Status::InvalidDataCrc;
    return marker == Marker::Eep ? Status::Eep : Status::Success;
}

/// One command at a target, from its sound header to its reply.
class Execution {
public:
    Execution(const Packet& packet, std::size_t headerSize, const Target& target)
        : target_(target),
          instruction_(packet.data[2]),
          marker_(packet.marker),
          rest_(ByteSpan(packet.data).subspan(headerSize)) {
        const ByteSpan header = ByteSpan(packet.data).first(headerSize);
        const ByteSpan path = header.subspan(4, headerSize - shortestCommand);
        const ByteSpan fields = header.last(12);
        command_.target = header[0];
        command_.verify = (instruction_ & verifyBit) != 0;
        command_.reply = (instruction_ & replyBit) != 0;
        command_.increment = (instruction_ & incrementBit) != 0;
        command_.key = header[3];
        // Leading zeros are padding, but a path of zeros alone leads to a configuration port.
        const auto first = std::find_if(path.begin(), path.end(), [](std::uint8_t byte) { return byte != 0; });
        command_.replyPath.assign(first == path.end() && !path.empty() ? first - 1 : first, path.end());
        command_.initiator = fields[0];
        command_.transaction = static_cast<std::uint16_t>(numberIn(fields.subspan(1, 2)));
        command_.address = numberIn(fields.subspan(3, 5));
        command_.length = static_cast<std::uint32_t>(numberIn(fields.subspan(8, 3)));
    }

    Outcome run() {
        const Status status = execute();
        if (!command_.reply) return {status, std::nullopt};
        Bytes reply = command_.replyPath;
        reply.insert(reply.end(), {command_.initiator, protocol,
                                   static_cast<std::uint8_t>(instruction_ & ~(commandBit | reservedBit)),
                                   static_cast<std::uint8_t>(status), command_.target});
        put(reply, command_.transaction, 2);
        const bool withData = (instruction_ & writeBit) == 0;
        if (status != Status::Success) result_.clear();
        if (withData) put(reply, result_.size(), 4);  // a reserved byte, then the length
        putCrc(reply, command_.replyPath.size());
        if (withData) putData(reply, result_);
        return {status, std::move(reply)};
    }

private:
    Status execute() {
        const std::optional<Operation> operation = operationOf(instruction_);
        if (!operation || (instruction_ & reservedBit) != 0) return Status::UnusedCommand;
        command_.operation = *operation;
        if (command_.target != target_.logicalAddress) return Status::InvalidTarget;
        if (command_.key != target_.key) return Status::InvalidKey;
        const bool modifies = *operation == Operation::ReadModifyWrite;
        if (modifies && (command_.length > longestModify || command_.length % 2 != 0)) return Status::ModifyLength;
        const Status allowed = target_.authorise(command_, command_.length / (modifies ? 2 : 1));
        if (allowed != Status::Success) return allowed;
        if (modifies) return modify();
        return *operation == Operation::Write ? write() : read();
    }

    Status read() {
        if (!rest_.empty()) return Status::TooMuchData;
        result_.resize(command_.length);
        return target_.read(command_, result_);
    }

    Status write() {
        if (command_.verify && command_.length > target_.verifyBuffer) return Status::VerifyBufferOverrun;
        const Status arrival = checkData(rest_, command_.length, marker_);
        if (command_.verify && arrival != Status::Success) return arrival;
        // Without verification, data is written as it comes, before any fault behind it can show.
        const Status written =
            target_.write(command_, rest_.first(std::min<std::size_t>(rest_.size(), command_.length)));
        return written != Status::Success ? written : arrival;
    }

    Status modify() {
        if (const Status arrival = checkData(rest_, command_.length, marker_); arrival != Status::Success)
            return arrival;
        const std::size_t size = command_.length / 2;
        result_.resize(size);
        if (const Status status = target_.read(command_, result_); status != Status::Success) return status;
        Bytes changed(size);
        for (std::size_t i = 0; i < size; ++i)
            changed[i] = static_cast<std::uint8_t>((rest_[size + i] & rest_[i]) | (~rest_[size + i] & result_[i]));
        return target_.write(command_, changed);
    }

    const Target& target_;
    unsigned instruction_;
    Marker marker_;
    ByteSpan rest_;
    Command command_;
    Bytes result_;
};

unsigned codeOf(const Command& command) {
    const unsigned increment = command.increment ? incrementBit : 0;
    if (command.operation == Operation::Read) return replyBit | increment;
    if (command.operation == Operation::ReadModifyWrite) return verifyBit | replyBit | incrementBit;
    return writeBit | (command.verify ? verifyBit : 0) | (command.reply ? replyBit : 0) | increment;
}

}  // namespace

std::uint8_t crc(std::span<const std::uint8_t> bytes) {
    return boost::crc<8, 0x07, 0, 0, true, true>(bytes.data(), bytes.size());
}

std::string_view nameOf(Status status) {
    switch (status) {
        case Status::Success: return "success";
        case Status::GeneralError: return "general error";
        case Status::UnusedCommand: return "unused packet type or command";
        case Status::InvalidKey: return "invalid key";
        case Status::InvalidDataCrc: return "invalid data CRC";
        case Status::EarlyEop: return "early EOP";
        case Status::TooMuchData: return "too much data";
        case Status::Eep: return "EEP";
        case Status::VerifyBufferOverrun: return "verify buffer overrun";
        case Status::NotAuthorised: return "not implemented or not authorised";
        case Status::ModifyLength: return "wrong length for read-modify-write";
        case Status::InvalidTarget: return "invalid target logical address";
    }
    return "reserved status";
}

Bytes encode(const Command& command) {
    const std::size_t words = (command.replyPath.size() + 3) / 4;
    const std::size_t length = command.operation == Operation::Read ? command.length : command.data.size();
    if (words > pathWords)
        throw Error(fmt::format("an RMAP reply path has up to 12 bytes, not {}", command.replyPath.size()));
    if (length > longestData) throw Error(fmt::format("RMAP carries up to {} bytes, not {}", longestData, length));
    if (command.address >> 40U != 0)
        throw Error(fmt::format("an RMAP address has 40 bits, and {:#x} needs more", command.address));
    Bytes out = command.path;
    out.insert(out.end(), {command.target, protocol, static_cast<std::uint8_t>(commandBit | codeOf(command) | words),
                           command.key});
    out.resize(out.size() + (4 * words) - command.replyPath.size());
    out.insert(out.end(), command.replyPath.begin(), command.replyPath.end());
    put(out, command.initiator);
    put(out, command.transaction, 2);
    put(out, command.address, 5);
    put(out, length, 3);
    putCrc(out, command.path.size());
    if (command.operation != Operation::Read) putData(out, command.data);
    return out;
}

std::optional<Reply> decodeReply(const Packet& packet) {
    const ByteSpan bytes = packet.data;
    if (bytes.size() < 3 || bytes[1] != protocol) return std::nullopt;
    if ((bytes[2] & (reservedBit | commandBit | replyBit)) != replyBit) return std::nullopt;
    const Operation operation = operationOf(bytes[2]).value_or(Operation::Read);
    const std::size_t headerSize = operation == Operation::Write ? 8 : 12;
    if (bytes.size() < headerSize || crc(bytes.first(headerSize)) != 0) return std::nullopt;
    Reply reply{.operation = operation,
                .status = static_cast<Status>(bytes[3]),
                .initiator = bytes[0],
                .target = bytes[4],
                .transaction = static_cast<std::uint16_t>(numberIn(bytes.subspan(5, 2)))};
    const ByteSpan rest = bytes.subspan(headerSize);
    if (operation != Operation::Write) {
        reply.damage = checkData(rest, numberIn(bytes.subspan(8, 3)), packet.marker);
        if (reply.damage == Status::Success) reply.data.assign(rest.begin(), rest.end() - 1);
    } else if (!rest.empty() || packet.marker == Marker::Eep) {
        reply.damage = rest.empty() ? Status::Eep : Status::TooMuchData;
    }
    return reply;
}

Outcome serve(const Packet& packet, const Target& target) {
    const ByteSpan bytes = packet.data;
    if (bytes.size() < shortestCommand || bytes[1] != protocol) return {};
    if ((bytes[2] & (reservedBit | commandBit)) == 0) return {};  // a reply
    const std::size_t headerSize = shortestCommand + (std::size_t{4} * (bytes[2] & pathWords));
    if (bytes.size() < headerSize || crc(bytes.first(headerSize)) != 0) return {};
    if (bytes.size() == headerSize && packet.marker == Marker::Eep) return {};  // counts as a damaged header
    return Execution(packet, headerSize, target).run();
}

}  // namespace vtb::spacewire::rmap
