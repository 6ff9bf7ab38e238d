// The files of the CAN plugin.
#include "../../plugins/can/candump.hpp"
#include "target.hpp"

#include <vtb/can/dbc.hpp>
#include <vtb/files.hpp>
#include <vtb/model.hpp>

namespace vtb::fuzz {
namespace {

void decodeWith(const can::Dbc& dbc, const can::Frame& frame) {
    const can::DbcMessage* const message = dbc.find(frame);
    if (message == nullptr) return;
    std::vector<long double> values(message->signals.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!message->carries(i, frame.data)) continue;
        const can::DbcSignal& signal = message->signals[i];
        values[i] = signal.valueOf(signal.bitsIn(frame.data));
        signal.labelOf(signal.bitsIn(frame.data));
    }
    message->encode(values);
}

void takeDbc(std::string_view input) {
    const std::string file = scratchFile("fuzzed.dbc", input);
    const can::Dbc dbc = can::Dbc::read(file);
    for (const can::DbcMessage& message : dbc.messages) {
        for (const std::uint8_t filling : Bytes{0x00, 0x01, 0xFF})
            decodeWith(dbc, {.id = message.id, .extended = message.extended, .data = Bytes(message.length, filling)});
    }
    if (dbc.nodes.empty()) return;
    buildWithoutRunning(Document::parse(R"(<Model format="1"><can.DbcNode name="n" file="fuzzed.dbc" node=")" +
                                            escapeAttribute(dbc.nodes.begin()->first) + R"("/></Model>)",
                                        file + ".xml"));
}

Texts dbcSamples() {
    return {readFile(sourceFile("models/can-network.dbc")), R"(BU_: A B
BO_ 2566844926 Long: 12 A
 SG_ Page M : 7|4@0+ (1,0) [0|0] "" B
 SG_ Inner m1M : 8|8@1- (1,0) [0|0] "" B
 SG_ Real m2 : 32|32@1- (0.5,-1) [-5|5] "km/h" B
BA_DEF_ BO_ "VFrameFormat" ENUM "StandardCAN","ExtendedCAN","reserved","J1939PG";
BA_DEF_ SG_ "GenSigStartValue" INT 0 100;
BA_ "VFrameFormat" BO_ 2566844926 3;
BA_ "GenSigStartValue" SG_ 2566844926 Inner 2;
SIG_VALTYPE_ 2566844926 Real : 1;
SG_MUL_VAL_ 2566844926 Inner Page 1-1;
SG_MUL_VAL_ 2566844926 Real Inner 2-4, 7-7;
)"};
}

void takeCandump(std::string_view input) {
    static const can::Dbc dbc = can::Dbc::read(sourceFile("models/can-network.dbc"));
    Diagnostics warnings;
    can::readCandump(scratchFile("fuzzed.log", input), warnings, [](const can::LoggedFrame& logged) {
        require(can::flawOf(logged.frame).empty(), "a frame that was read can be sent");
        can::candumpLine(logged.stamp.value_or(Duration()), logged.interface, logged.frame);
        decodeWith(dbc, logged.frame);
    });
}

Texts candumpSamples() {
    return {
        "(1700000000.000100) can0 100#0011223344556677\n(1700000000.5) can1 18FEF100##1AABB\n(1700000001.0) can0 "
        "7FF#R3\n",
        "  can0  123   [2]  11 22\n  can0  12345678  [03]  01 02 03\n  can0  123   [1]  remote request\n",
        " (000.250000)  can0  TX - -  123   [1]  41   'A'\n"};
}

}  // namespace

void addCanTargets(Targets& targets) {
    targets["dbc"] = {takeDbc, dbcSamples};
    targets["candump"] = {takeCandump, candumpSamples};
}

}  // namespace vtb::fuzz
