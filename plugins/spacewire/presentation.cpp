#include "presentation.hpp"

#include "device.hpp"

#include <vtb/presentation.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::spacewire {
namespace {

constexpr std::array operationNames{"read", "write", "read-modify-write"};

/// Lets a target that accepts anything read the packet, so that commands are parsed in one place only.
bool explainCommand(const Packet& packet, DecodedMessage& decoded) {
    if (packet.data.size() < 4) return false;
    rmap::Target target{.logicalAddress = packet.data[0], .key = packet.data[3]};
    target.authorise = [&](const rmap::Command& command, std::uint32_t length) {
        decoded.name = fmt::format("RMAP {}", operationNames.at(static_cast<std::size_t>(command.operation)));
        decoded.meaning = fmt::format("{} bytes at 0x{:X}, transaction {}, from 0x{:02X} to 0x{:02X}", length,
                                      command.address, command.transaction, command.initiator, command.target);
        return rmap::Status::NotAuthorised;
    };
    rmap::serve(packet, target);
    return !decoded.name.empty();
}

bool explainReply(const Packet& packet, DecodedMessage& decoded) {
    const std::optional<rmap::Reply> reply = rmap::decodeReply(packet);
    if (!reply) return false;
    const rmap::Status status = reply->status != rmap::Status::Success ? reply->status : reply->damage;
    decoded.name = fmt::format("RMAP {} reply", operationNames.at(static_cast<std::size_t>(reply->operation)));
    decoded.meaning = fmt::format("{}, {} bytes, transaction {}, from 0x{:02X} to 0x{:02X}", rmap::nameOf(status),
                                  reply->data.size(), reply->transaction, reply->target, reply->initiator);
    decoded.faulty = status != rmap::Status::Success;
    return true;
}

DecodedMessage decodePacket(const Value& value) {
    Packet packet = value.as<Packet>();
    DecodedMessage decoded{.data = packet.data};
    const auto address =
        std::find_if(packet.data.begin(), packet.data.end(), [](int byte) { return byte >= firstLogicalAddress; });
    packet.data.erase(packet.data.begin(), address);
    if (!explainReply(packet, decoded) && !explainCommand(packet, decoded)) {
        decoded.name = "packet";
        decoded.meaning = fmt::format("{} bytes", decoded.data.size());
    }
    if (packet.marker == Marker::Eep) {
        decoded.meaning += ", cut short by an EEP";
        decoded.faulty = true;
    }
    return decoded;
}

WireDecoder decoderFor(Wire& wire) {
    return {"SpaceWire", wire.from().path(), wire.to().path(), [](const Value&) { return true; }, &decodePacket};
}

}  // namespace

void addPresentation(Plugin& plugin) {
    plugin.provide(cableKind().name, MessageDecoder{"SpaceWire packets, and RMAP commands and replies", &decoderFor});
    plugin.provide("spacewire.Router",
                   ClassIcon{"A crossbar", "M2 7H8L16 17H22M2 17H8L16 7H22M19 4L22 7 19 10M19 14L22 17 19 20"});
    plugin.provide("spacewire.Link", ClassIcon{"A cable", "M2 9H6V15H2ZM18 9H22V15H18ZM6 12C10 4 14 20 18 12"});
    plugin.provide("spacewire",
                   ClassIcon{"A connector", "M2 7H22L19 17H5ZM7 11H8M11.5 11H12.5M16 11H17M9 14H10M14 14H15"});
}

}  // namespace vtb::spacewire
