#include "network.hpp"

#include <vtb/spacewire/rmap.hpp>

#include <random>

using namespace vtb;
using namespace vtb::test;
using namespace vtb::spacewire;
using rmap::Operation;
using rmap::Status;

namespace {

/// 32 bytes at 0xA0000000.
struct Memory {
    static constexpr std::uint64_t base = 0xA0000000;

    rmap::Outcome serve(const Bytes& bytes, Marker marker = Marker::Eop) {
        const rmap::Target target{
            .verifyBuffer = 8,
            .authorise =
                [](const rmap::Command& command, std::uint32_t length) {
                    const bool inside = command.address >= base && command.address + length <= base + 32;
                    return inside ? Status::Success : Status::NotAuthorised;
                },
            .read =
                [&](const rmap::Command& command, std::span<std::uint8_t> data) {
                    std::copy_n(content.data() + (command.address - base), data.size(), data.begin());
                    return health;
                },
            .write =
                [&](const rmap::Command& command, std::span<const std::uint8_t> data) {
                    std::copy(data.begin(), data.end(), content.data() + (command.address - base));
                    return health;
                }};
        return rmap::serve({bytes, marker}, target);
    }
    /// As the initiator reads it.
    int statusOf(const Bytes& bytes, Marker marker = Marker::Eop) {
        return static_cast<int>(rmap::decodeReply({serve(bytes, marker).reply.value()}).value().status);
    }

    Bytes content = Bytes(32);
    Status health = Status::Success;
};

Bytes withByte(Bytes command, std::size_t place, std::uint8_t value) {
    command[place] = value;
    command[15] = rmap::crc(std::span(command).first(15));
    return command;
}

Bytes resized(Bytes bytes, int by) {
    bytes.resize(bytes.size() + by);
    return bytes;
}

Bytes writeOf(const std::string& data, bool verify) {
    return rmap::encode({.operation = Operation::Write, .verify = verify, .address = Memory::base, .data = hex(data)});
}

}  // namespace

TEST_CASE("the RMAP CRC has the check value of its polynomial") {
    CHECK(rmap::crc(Bytes{'1', '2', '3', '4', '5', '6', '7', '8', '9'}) == 0x20);
}

TEST_CASE("the RMAP test patterns encode, execute and decode") {
    const std::string first = "01 23 45 67 89 AB CD EF 10 11 12 13 14 15 16 17";
    const std::string second = "A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 AA AB AC AD AE AF";
    struct Pattern {
        rmap::Command command;
        std::string sent;
        std::string reply;
        std::string data;
    };
    std::vector<Pattern> patterns{
        {{.operation = Operation::Write, .address = 0xA0000000, .data = hex(first)},
         "FE 01 6C 00 67 00 00 00 A0 00 00 00 00 00 10 9F " + first + " 56",
         "67 01 2C 00 FE 00 00 ED",
         ""},
        {{.address = 0xA0000000, .length = 16},
         "FE 01 4C 00 67 00 01 00 A0 00 00 00 00 00 10 C9",
         "67 01 0C 00 FE 00 01 00 00 00 10 6D " + first + " 56",
         first},
        {{.operation = Operation::Write,
          .path = hex("11 22 33 44 55 66 77"),
          .replyPath = hex("99 AA BB CC DD EE 00"),
          .address = 0xA0000010,
          .data = hex(second)},
         "11 22 33 44 55 66 77 FE 01 6E 00 00 99 AA BB CC DD EE 00 67 00 02 00 A0 00 00 10 00 00 10 7F " + second +
             " B4",
         "99 AA BB CC DD EE 00 67 01 2E 00 FE 00 02 1D",
         ""},
        {{.path = hex("11 22 33 44"), .replyPath = hex("99 AA BB CC"), .address = 0xA0000010, .length = 16},
         "11 22 33 44 FE 01 4D 00 99 AA BB CC 67 00 03 00 A0 00 00 10 00 00 10 F7",
         "99 AA BB CC 67 01 0D 00 FE 00 03 00 00 00 10 52 " + second + " B4",
         second},
        {{.operation = Operation::ReadModifyWrite, .address = 0xA0000010, .data = hex("C0 18 02 F0 3C 03")},
         "FE 01 5C 00 67 00 04 00 A0 00 00 10 00 00 06 9D C0 18 02 F0 3C 03 E3",
         "67 01 1C 00 FE 00 04 00 00 00 03 4F A0 A1 A2 D7",
         "A0 A1 A2"}};
    Memory memory;
    std::uint16_t number = 0;
    for (Pattern& pattern : patterns) {
        INFO("pattern ", number);
        pattern.command.initiator = 0x67;
        pattern.command.transaction = number;
        const Bytes sent = hex(pattern.sent);
        const Bytes reply = hex(pattern.reply);
        CHECK(rmap::encode(pattern.command) == sent);
        CHECK(memory.serve({sent.begin() + std::ssize(pattern.command.path), sent.end()}).reply.value() == reply);
        const rmap::Reply decoded =
            rmap::decodeReply({{reply.begin() + std::ssize(pattern.command.replyPath), reply.end()}}).value();
        CHECK(decoded.status == Status::Success);
        CHECK(decoded.damage == Status::Success);
        CHECK(decoded.operation == pattern.command.operation);
        CHECK(decoded.transaction == number++);
        CHECK(decoded.data == hex(pattern.data));
    }
    CHECK(Bytes(memory.content.begin() + 16, memory.content.begin() + 20) == hex("C0 99 A2 A3"));
}

TEST_CASE("an RMAP target answers with every status code") {
    Memory memory;
    const Bytes read = rmap::encode({.address = Memory::base, .length = 4});
    const Bytes write = writeOf("01 02 03 04", true);
    Bytes damaged = write;
    damaged[17] ^= 1U;
    CHECK(memory.statusOf(withByte(read, 2, 0x58)) == 2);
    CHECK(memory.statusOf(withByte(read, 2, 0xCC)) == 2);
    CHECK(memory.statusOf(withByte(write, 3, 9)) == 3);
    CHECK(memory.statusOf(damaged) == 4);
    CHECK(memory.statusOf(resized(write, -1)) == 5);
    CHECK(memory.statusOf(resized(write, 1)) == 6);
    CHECK(memory.statusOf(resized(read, 1)) == 6);
    CHECK(memory.statusOf(resized(write, -2), Marker::Eep) == 7);
    CHECK(memory.statusOf(writeOf("01 02 03 04 05 06 07 08 09", true)) == 9);
    CHECK(memory.statusOf(withByte(write, 8, 0xB0)) == 10);
    CHECK(memory.statusOf(rmap::encode({.operation = Operation::ReadModifyWrite, .data = hex("01 02 03")})) == 11);
    CHECK(memory.statusOf(withByte(write, 0, 0x42)) == 12);
    CHECK(memory.content == Bytes(32));  // a verified write writes nothing unless all is well
    CHECK(memory.statusOf(resized(writeOf("01 02 03 04", false), -3)) == 5);
    CHECK(Bytes(memory.content.begin(), memory.content.begin() + 3) == hex("01 02 00"));
    CHECK(memory.statusOf(write) == 0);
    memory.health = Status::GeneralError;
    CHECK(memory.statusOf(read) == 1);
    CHECK(rmap::nameOf(Status::InvalidKey) == "invalid key");
}

TEST_CASE("an RMAP target is silent on a damaged header, and when no reply is asked for") {
    Memory memory;
    Bytes read = rmap::encode({.address = Memory::base, .length = 4});
    CHECK(!memory.serve(resized(read, -1)).status);
    CHECK(!memory.serve(read, Marker::Eep).status);
    CHECK(!memory.serve(withByte(read, 1, 2)).status);
    CHECK(!memory.serve(withByte(read, 2, 0x0C)).status);
    const Bytes reply = memory.serve(read).reply.value();
    CHECK(rmap::decodeReply({resized(reply, -1)})->damage == Status::EarlyEop);
    CHECK(!rmap::decodeReply({resized(reply, -6)}));
    read[15] ^= 1U;
    CHECK(!memory.serve(read).status);
    const rmap::Outcome quiet = memory.serve(
        rmap::encode({.operation = Operation::Write, .reply = false, .address = Memory::base, .data = {7}}));
    CHECK(!quiet.reply);
    CHECK(memory.content[0] == 7);
    CHECK_ERROR(rmap::encode({.replyPath = Bytes(13)}), "up to 12 bytes");
    CHECK_ERROR(rmap::encode({.length = 1U << 24U}), "up to 16777215 bytes");
    CHECK_ERROR(rmap::encode({.address = 1ULL << 40U}), "40 bits");
}

TEST_CASE("whatever follows a sound RMAP header, the reply is sound") {
    Memory memory;
    std::mt19937 random(1);
    const auto byte = [&](unsigned below) { return static_cast<std::uint8_t>(random() % below); };
    for (int i = 0; i < 3000; ++i) {
        const Bytes command =
            withByte(withByte(writeOf("01 02 03 04", false), 2, 0x48 | (byte(64) & 0x34U)), 14, byte(40));
        const rmap::Outcome outcome = memory.serve(resized(command, byte(12) - 4), static_cast<Marker>(byte(2)));
        const rmap::Reply reply = rmap::decodeReply({outcome.reply.value()}).value();
        REQUIRE(reply.damage == Status::Success);
        REQUIRE(reply.status == outcome.status.value());
    }
}
