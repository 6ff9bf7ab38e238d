#include <simulate.hpp>
#include <vtb/spacewire/rmap.hpp>

TEST_CASE("the RMAP CRC has the check value of its polynomial") {
    CHECK(vtb::spacewire::rmap::crc(vtb::Bytes{'1', '2', '3', '4', '5', '6', '7', '8', '9'}) == 0x20);
}
