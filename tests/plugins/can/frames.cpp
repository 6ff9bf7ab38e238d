#include <support.hpp>

#include <vtb/can/can.hpp>

using namespace vtb;
using namespace vtb::can;

TEST_CASE("frames are read and written as can-utils spells them") {
    CHECK(parseFrame("123#DE.AD.be.ef") == can::Frame{.id = 0x123, .data = {0xDE, 0xAD, 0xBE, 0xEF}});
    CHECK(parseFrame("00000123#R4") == can::Frame{.id = 0x123, .extended = true, .remote = true, .dlc = 4});
    CHECK(parseFrame("042##5AA") == can::Frame{.id = 0x42, .fd = true, .bitRateSwitch = true, .data = {0xAA}});
    CHECK(parseFrame("042##0112233445566778899").data.size() == 12);
    for (const std::string text : {"000#", "123#R", "123#R8_F", "1FFFFFFF#00", "042##3AA", "123#1122334455667788_9"})
        CHECK(toString(parseFrame(text)) == text);
}

TEST_CASE("a frame that cannot exist is refused with the reason") {
    CHECK_ERROR(parseFrame("123"), "ID#DATA");
    CHECK_ERROR(parseFrame("#11"), "the id must be");
    CHECK_ERROR(parseFrame("800#11"), "more than 11 bits");
    CHECK_ERROR(parseFrame("123#112"), "pairs of hex digits");
    CHECK_ERROR(parseFrame("123#112233445566778899"), "up to 8 bytes");
    CHECK_ERROR(parseFrame("123##"), "flags");
    CHECK_ERROR(parseFrame("123##0R"), "no remote frames");
    CHECK_ERROR(parseFrame("123#11_9"), "does not fit");
}
