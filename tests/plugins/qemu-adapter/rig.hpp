#pragma once

#include <simulate.hpp>

#include <vtb/qemu/peripheral.hpp>

#include <fmt/core.h>

namespace vtb::test {

inline const Texts boards{"zynq7000", "mps2-an385"};

inline std::string probeFor(const std::string& board) {
    return fmt::format("{}/tests/plugins/qemu-adapter/probe-{}.elf", buildFolder(), board);
}

/// A computer `obc` that runs probe.c, with a terminal that sends it `command` at 1 ms.
struct Probe {
    std::string board = "zynq7000";
    std::string command;
    std::string attributes;
    std::string children;
    std::string beside;
    std::string stop = "20 ms";

    std::string text() const {
        return fmt::format(
            R"(<Model format="1" stop="{}">
               <qemu.Obc name="obc" board="{}" firmware="{}" pins="3 7" {}>{}</qemu.Obc>
               <serial.Uart name="terminal"/><Connector from="terminal:uart" to="obc:uart0"/>
               {}{}</Model>)",
            stop, board, probeFor(board), attributes, children,
            command.empty() ? "" : R"(<scenario.Action at="1 ms" call="terminal:write" value=")" + command + R"("/>)",
            beside);
    }
    Document model() const { return Document::parse(text(), "model.xml"); }
};

/// A simulation that keeps its log.
class Rig : public Simulation {
public:
    explicit Rig(const Document& model, const std::vector<Override>& overrides = {})
        : Simulation(test::runtime(), model, overrides),
          listener_(onLog([this](const Diagnostic& message) { log += message.message + "\n"; })) {}
    explicit Rig(const Probe& probe) : Rig(probe.model()) {}

    void until(Duration time) { runUntil(Time() + time); }
    void wait(Duration span) { runUntil(now() + span); }
    double operator[](const std::string& path) const { return realAt(*this, path); }
    std::string text(const std::string& path) const { return database().property(path).get().as<std::string>(); }
    Bytes bytes(const std::string& path) const { return database().property(path).get().as<Bytes>(); }
    template <class Device = qemu::Peripheral>
    Device& device(const std::string& path) const {
        return dynamic_cast<Device&>(database().resolveNode(path, database().root()));
    }

    std::string log;

private:
    Listener listener_;
};

inline std::size_t countOf(const std::string& text, const std::string& words) {
    std::size_t count = 0;
    for (std::size_t at = text.find(words); at != std::string::npos; at = text.find(words, at + 1)) ++count;
    return count;
}

/// Doubles a number in 5 us, and interrupts until the result is read. It is the example of docs/qemu.md.
class Doubler : public qemu::Peripheral {
public:
    static void describe(Class<Doubler>& c) {
        c.state("result", &Doubler::result_, "Twice the last number");
        c.state("doneAt", &Doubler::doneAt_, "When it was ready");
        c.method("complete", &Doubler::complete, "The result is ready").hidden();
    }
    void write(std::uint32_t offset, std::uint32_t value) override {
        if (offset == 0) after(5_us, &Doubler::complete, 2 * value);
        if (offset != 0) notModelled(offset);
    }
    std::uint32_t read(std::uint32_t offset) override {
        if (offset != 4) return notModelled(offset);
        setInterrupt(false);
        return *result_;
    }

    using Peripheral::readMemory;
    using Peripheral::setInterrupt;
    using Peripheral::writeMemory;

    static void addToRuntime() {
        runtime().load("qemu");
        if (!runtime().find("test.Doubler")) runtime().add<Doubler>("test.Doubler");
    }

private:
    void complete(std::uint32_t result) {
        result_ = result;
        doneAt_ = now();
        setInterrupt(true);
    }

    State<std::uint32_t> result_;
    State<Time> doneAt_;
};

/// Inputs for the command "w", at times that lie on no grid.
inline const std::string disturbances = R"(
    <scenario.Action at="3.141593 ms" set="obc:gpio3.in" value="true"/>
    <scenario.Action at="4.000001 ms" set="obc:gpio3.in" value="false"/>
    <scenario.Action at="7.777777 ms" set="obc:gpio3.in" value="true"/>
    <scenario.Action at="5.123457 ms" call="terminal:write" value="some bytes"/>)";
inline const std::string progress = R"(<qemu.Variable name="work"/><qemu.Variable name="result"/>)";

}  // namespace vtb::test
