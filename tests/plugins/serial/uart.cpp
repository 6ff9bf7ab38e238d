#include <simulate.hpp>

#include <vtb/serial/uart.hpp>

#include <cmath>
#include <random>

using namespace vtb;
using namespace vtb::test;
using namespace vtb::serial;

namespace {

Document uarts(const std::string& sender, const std::string& receiver, const std::string& more = "",
               const std::string& line = "") {
    return modelOf("<serial.Uart name='a' " + sender + "/><serial.Uart name='b' " + receiver +
                   "/><serial.Line name='line' " + line +
                   "/><Connector from='a:uart' to='line:a'/><Connector from='line:b' to='b:uart'/>" + more);
}

Bytes bytesAt(const Simulation& simulation, const std::string& path) {
    return simulation.database().property(path).get().as<Bytes>();
}

/// A receiver as hardware has it, on a clock of 1 ns, over a line that is spelt out bit by bit. Gives each character,
/// with 256 added for a framing error.
std::vector<unsigned> sampleByTicks(const Bytes& sent, std::size_t senderBit, std::size_t receiverBit) {
    std::vector<bool> line(1, true);
    for (const std::uint8_t byte : sent) {
        for (int bit = 0; bit < 10; ++bit)
            line.insert(line.end(), senderBit, bit == 9 || (bit > 0 && ((byte >> (bit - 1)) & 1) != 0));
    }
    const std::size_t end = line.size();
    line.insert(line.end(), 11 * receiverBit, true);
    std::vector<unsigned> received;
    for (std::size_t tick = 1; tick < end; ++tick) {
        if (line[tick] || !line[tick - 1]) continue;
        const std::size_t middle = tick + (receiverBit / 2) - 1;
        unsigned word = 0;
        for (unsigned bit = 0; bit < 10; ++bit) word |= line[middle + (bit * receiverBit)] ? 1U << bit : 0;
        tick = middle + ((word & 1U) != 0 ? 0 : 9 * receiverBit);
        if ((word & 1U) == 0) received.push_back((word >> 1U) ^ 256U);
    }
    return received;
}

}  // namespace

TEST_CASE("characters take their bits' time and arrive in the middle of the stop bit") {
    const std::string format = "baud='10 kbit/s' dataBits='7' parity='even' stopBits='2'";
    Simulation simulation(
        runtime(), uarts(format, format, "<scenario.Action at='0.1' call='a:writeLine' value='Hi'/>", "delay='1 us'"));
    simulation.run();
    CHECK(simulation.database().property("b:line").get() == Value("Hi"));
    // Two characters of 11 bits, and 9.5 bits of the third.
    CHECK(realAt(simulation, "b:lastArrival") == 0.103151);
    CHECK(realAt(simulation, "a:maxLatency") == 0.0033);
    CHECK(realAt(simulation, "a:load") == doctest::Approx(0.0033 / 0.1033));
    CHECK(realAt(simulation, "line:load") == doctest::Approx(0.0033 / 0.1033));
    CHECK(realAt(simulation, "b:framingErrors") + realAt(simulation, "b:parityErrors") == 0);
}

TEST_CASE("a frame has its bits in the standard's order") {
    // 'A' is 1000001, sent lowest bit first after the start bit; it has two ones.
    CHECK((UartFrame::of('A', {9600, 7, Parity::Even}, {}).levels & 0x3ffU) == 0b10'1000001'0);
    CHECK((UartFrame::of('A', {9600, 7, Parity::Odd}, {}).levels & 0x3ffU) == 0b11'1000001'0);
    CHECK(UartFrame::of('A', {1000, 8, Parity::None, 1.5}, {}).length() == 10'500_us);
}

TEST_CASE("a mismatch garbles characters as a tick-by-tick receiver does") {
    std::mt19937 random(1);
    for (const std::size_t receiverBit : {34, 50, 94, 96, 100, 104, 106, 112, 200, 338, 1202}) {
        CAPTURE(receiverBit);
        Bytes sent(200);
        for (std::uint8_t& byte : sent) byte = static_cast<std::uint8_t>(random());
        Simulation simulation(runtime(), uarts("baud='1e7'", ""));
        simulation.post(
            {Command::set("b:baud", 1e9 / static_cast<double>(receiverBit)), Command::call("a:writeBytes", sent)});
        std::vector<unsigned> received;
        double errors = 0;
        const Subscription listening = simulation.database().property("b:arrived").subscribe([&](Property& byte) {
            const double before = std::exchange(errors, realAt(simulation, "b:framingErrors"));
            received.push_back(byte.get().as<unsigned>() + (before != errors ? 256 : 0));
        });
        simulation.run();
        CHECK(received == sampleByTicks(sent, 100, receiverBit));
        // The stop bit is sampled 9.5 bits on, so rates may differ by a nineteenth.
        CHECK((bytesAt(simulation, "b:data") == sent && errors == 0) == (receiverBit >= 96 && receiverBit <= 104));
    }
}

TEST_CASE("the wrong parity is counted") {
    Simulation simulation(runtime(), uarts("parity='even' message='abc' period='0.3'", "parity='odd'"));
    simulation.run();
    CHECK(realAt(simulation, "b:parityErrors") == 16);
    CHECK(realAt(simulation, "b:framingErrors") == 0);
}

TEST_CASE("a cut in mid-character leaves its later bits high") {
    const Document model = uarts("baud='1000'", "baud='1000' echo='true'",
                                 R"(<scenario.Action at="0" call="a:writeBytes" value="00 01 02"/>
        <scenario.Action at="5 ms" call="line:cut"/><scenario.Action at="20 ms" call="line:restore"/>)");
    Simulation simulation(runtime(), model);
    simulation.runUntil(Time() + 15_ms);
    CHECK(bytesAt(simulation, "b:data") == Bytes{0xf0});
    CHECK(realAt(simulation, "line:dropped") == 2);
    checkTimeTravel(model, {3_ms, 7_ms, 24_ms});
}

TEST_CASE("bit errors and drops come at their rates and a full queue counts what it refuses") {
    Simulation noisy(runtime(),
                     uarts("baud='1e5' babbling='true'", "baud='1e5'", "", "bitErrorRate='0.01' dropRate='0.2'"));
    noisy.run();
    CHECK(realAt(noisy, "a:load") == 1);
    // Four standard deviations, of 10,000 characters and of the 80,000 bits that are left.
    CHECK(std::abs(realAt(noisy, "line:dropped") - 2000) < 4 * std::sqrt(10'000 * 0.16));
    CHECK(std::abs(realAt(noisy, "line:bitErrors") - 800) < 4 * std::sqrt(800));
    CHECK(realAt(noisy, "b:framingErrors") > 0);

    Simulation full(runtime(), uarts("queue='4'", "", "<scenario.Action at='0' call='a:write' value='abcdefg'/>"));
    full.run();
    CHECK(bytesAt(full, "b:data") == Bytes{'a', 'b', 'c', 'd'});
    CHECK(realAt(full, "a:dropped") == 3);
}

TEST_CASE("a third end and a port of another bus are refused") {
    CHECK_CONTAINS(findingsIn(uarts("", "", "<serial.Uart name='c'/><Connector from='c:uart' to='line:a'/>")),
                   "line:a takes 1 connector");
    CHECK_CONTAINS(findingsIn(modelOf(
                       "<serial.Uart name='c'/><serial.I2cBus name='bus'/><Connector from='c:uart' to='bus:nodes'/>")),
                   "do not mate");
}

TEST_CASE("a line keeps its letters, and spells out what is no text") {
    Simulation simulation(
        runtime(), uarts("", "", "<scenario.Action at='0' call='a:writeBytes' value='c3 a4 1b ff c2 9b 41 c3 0a'/>"));
    simulation.run();
    CHECK(simulation.database().property("b:line").get().as<std::string>() == R"(ä\x1b\xff\xc2\x9bA\xc3)");
}
