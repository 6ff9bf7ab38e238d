#include "serial.hpp"

namespace vtb::serial {

void Medium::describe(Class<Medium>& c) {
    c.abstract();
    c.help("A serial line or bus, with the faults that a scenario can put on it.");
    c.parameter("connected", &Medium::connected_, "False while it is cut");
    c.parameter("bitErrorRate", &Medium::bitErrorRate_, "Chance that a bit is flipped").atLeast(0).atMost(1);
    c.parameter("dropRate", &Medium::dropRate_, "Chance that a whole byte is lost").atLeast(0).atMost(1);
    c.state("bitErrors", &Medium::bitErrors_, "Bits flipped");
    c.state("dropped", &Medium::dropped_, "Bytes lost, to a cut or by chance");
    c.random("draws", &Medium::random_);
    c.method("cut", &Medium::cut, "Makes 'connected' false");
    c.method("restore", &Medium::restore, "Makes 'connected' true");
}

bool Medium::loses() {
    const bool lost = !*connected_ || (*dropRate_ > 0 && random_.uniform() < *dropRate_);
    if (lost) increment(dropped_);
    return lost;
}

std::uint32_t Medium::errorsAmong(int bits) {
    std::uint32_t mask = 0;
    for (int bit = 0; bit < bits && *bitErrorRate_ > 0; ++bit)
        mask |= random_.uniform() < *bitErrorRate_ ? 1U << bit : 0;
    increment(bitErrors_, std::popcount(mask));
    return mask;
}

}  // namespace vtb::serial

VTB_PLUGIN(serial, VTB_VERSION, plugin) {
    using namespace vtb::serial;
    plugin.add<Medium>("Medium");
    for (const auto add : {addUart, addLine, addI2cBus, addI2cDevice, addI2cControllers}) add(plugin);
}
