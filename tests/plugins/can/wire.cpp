#include "../../../plugins/can/wire.hpp"

#include "network.hpp"

#include <random>

using namespace vtb;
using namespace vtb::can;
using namespace vtb::test;

namespace {

struct WireVector {
    std::string frame;
    std::uint32_t crc;
    int total;
    int fast;
    std::string wire;
};

std::string countingBytes(int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format("{:02X}", i);
    return text;
}

/// The classic totals agree with can-utils. The frames with ids 222, 11223344 and 42 that carry 5 bytes or more are
/// captures of an MCP2515 and a PCAN-USB Pro FD.
std::vector<WireVector> wireVectors() {
    return {{"000#", 0, 53, 0, "0410410410"},
            {"7FF#FFFFFFFFFFFFFFFF", 0x4C89, 126, 0, "7DF447DF7DF7DF7DF7DF7DF7C644F"},
            {"123#DEADBEEF", 0x4E6B, 81, 0, "12309BD5B7CEF8E6B"},
            {"123#R", 0x1B9D, 48, 0, "12382373B"},
            {"128#55", 0x201F, 58, 0, "1282155411F7"},
            {"222#0011223344", 0x66DA, 90, 0, "2220D0414488CD1336D7"},
            {"11223344#00112233445566", 0x0D30, 126, 0, "448E3344170414488CD1155986987"},
            {"18FEF100#0000000000000000", 0x71B0, 147, 0, "63EF78820A08208208208208208209C6C3"},
            {"042##0" + countingBytes(8), 0x0B59A, 136, 0, "061110410441413060941C173555CE9"},
            {"042##1" + countingBytes(8), 0x1B77F, 136, 106, "061150410441413060941C173756B7B"},
            {"00000042##1" + countingBytes(8), 0x12F6E, 158, 106, "04130414254104110504C18250705DE93ACE7"},
            {"042##020", 0x04DB2, 72, 0, "06110520B4ADD49"},
            {"042##1" + countingBytes(64), 0x155D3B, 605, 575,
             "06115E0820C1413060941C1708248506C305A1C1F08244484C506A2C2E30591A1B1C1E8F0F882424446484A4C4E50692A2B2C2D2E"
             "2F305899199A1A9B1B9C1E4E8ECF0F4F87D36B5ECB5"}};
}

}  // namespace

TEST_CASE("the wire vectors have their bits, CRC and length") {
    for (const WireVector& vector : wireVectors()) {
        INFO(vector.frame);
        const WireImage image = wireImageOf(parseFrame(vector.frame));
        std::string hex;
        for (const std::uint8_t byte : image.bytes) hex += fmt::format("{:02X}", byte);
        CHECK(hex.substr(0, (image.length + 3) / 4) == vector.wire);
        CHECK(image.crc == vector.crc);
        CHECK(image.total() == vector.total);
        CHECK(image.fastBits == vector.fast);
    }
}

TEST_CASE("the wire vectors take their time on a bus") {
    for (const WireVector& vector : wireVectors()) {
        INFO(vector.frame);
        CanNetwork net("ab", canBus("dataBitrate='4 Mbit/s'"));
        net['a'].offer(vector.frame, 5_us);
        net['a'].offer(vector.frame, 5_us);
        net.until(2_ms);
        const std::int64_t idle = 5000 + (1000 * (vector.total - vector.fast)) + (250 * vector.fast);
        REQUIRE(net['b'].frames() == Texts{vector.frame, vector.frame});
        CHECK(net['b'].all(Said::Received)[0].ns == idle - 4000);
        CHECK(net['a'].all(Said::Sent)[0].ns == idle - 3000);
        CHECK(net['a'].all(Said::Sent)[1].message.start.ns == idle);
        CHECK(net['a'].frames().empty());
    }
}

TEST_CASE("random frames have no run of six, and unstuff to their data and a zero remainder") {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        can::Frame frame{.extended = round % 2 == 0, .data = Bytes(random() % 9)};
        frame.id = static_cast<std::uint32_t>(random() & (frame.extended ? 0x1FFFFFFF : 0x7FF));
        for (std::uint8_t& byte : frame.data)
            byte = static_cast<std::uint8_t>(random() % 3 == 0 ? random() : -(round % 3));
        const WireImage image = wireImageOf(frame);
        std::string bits;
        unsigned remainder = 0;
        for (int i = 0, run = 0; i < image.length; ++i) {
            const bool stuffed = run == 5;
            run = i > 0 && image.bit(i) == image.bit(i - 1) ? run + 1 : 1;
            if (run > 5) FAIL(toString(frame));
            if (stuffed) continue;
            bits += image.bit(i) ? '1' : '0';
            remainder = (remainder << 1U) | (image.bit(i) ? 1 : 0);
            if (remainder >= 0x8000) remainder ^= 0xC599;
        }
        std::string data;
        for (const std::uint8_t byte : frame.data) data += fmt::format("{:08b}", byte);
        const std::size_t head = frame.extended ? 39 : 19;
        REQUIRE(bits.size() == head + data.size() + 15);
        REQUIRE(bits.substr(head, data.size()) == data);
        REQUIRE(remainder == 0);
    }
}
