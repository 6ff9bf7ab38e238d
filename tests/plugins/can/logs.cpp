#include "network.hpp"

#include <vtb/text.hpp>

using namespace vtb;
using namespace vtb::test;

namespace {

const std::string playedLog =
    "(1700000000.500000) vcan0 123#DEADBEEF\n(1700000000.500000) vcan0 000#\n(1700000000.501000) vcan0 123#R\n"
    "(1700000000.502000) vcan0 18FEF100#0000000000000000\n(1700000000.503000) vcan0 042##10001020304050607\n";
/// The wire vectors take 81, 53, 48 and 147 bits, and 30 slow with 106 fast ones; the last 3 are the intermission.
const std::string loggedLog =
    "(0000000000.000078) can0 123#DEADBEEF\n(0000000000.000131) can0 000#\n(0000000000.001045) can0 123#R\n"
    "(0000000000.002144) can0 18FEF100#0000000000000000\n(0000000000.003080) can0 042##10001020304050607\n";

class Replay : public Scratch {
public:
    explicit Replay(const std::string& log = playedLog, const std::string& player = "") {
        write("in.log", log);
        model("m.xml", canBus("dataBitrate='2 Mbit/s'") + onBus("can.Player", "p", "file='in.log' " + player) +
                           onBus("can.Logger", "l", "file='out.log'") + onBus("can.Logger", "w", "file='out.pcapng'"));
    }
    Outcome run(const std::string& options = "--until 1") const { return shell(*this, "vtb run m.xml " + options); }
};

}  // namespace

TEST_CASE("a log is played from its first stamp, and logged at the end of each frame") {
    const Replay replay;
    CHECK(replay.run("--until 1 --verify").status == 0);
    CHECK(replay.read("out.log") == loggedLog);
}

TEST_CASE("tshark reads the capture") {
    const Replay replay;
    if (shell(replay, "command -v tshark").status != 0) return skip("tshark");
    replay.run();
    CHECK(shell(replay,
                "tshark -r out.pcapng -T fields -E separator=, -e frame.time_epoch -e can.id -e can.flags.xtd "
                "-e can.flags.rtr -e canfd.flags.brs -e data.data")
              .out ==
          "0.000078000,291,0,0,,deadbeef\n0.000131000,0,0,0,,\n0.001045000,291,0,1,,\n"
          "0.002144000,419361024,1,0,,0000000000000000\n0.003080000,66,0,,1,0001020304050607\n");
}

TEST_CASE("can-utils reads the log, and what it prints plays again") {
    const Replay replay;
    if (shell(replay, "command -v log2long").status != 0) return skip("can-utils");
    replay.run();
    const Outcome printed = shell(replay, "log2long < out.log");
    CHECK(printed.status == 0);
    for (const char* words : {"123   [4]  DE AD BE EF", "remote request", "18FEF100   [8]", "042  [08]  00 01 02"})
        CHECK_CONTAINS(printed.out, words);
    replay.run("--until 1 --set l:epoch=1e9");
    CHECK_CONTAINS(shell(replay, "log2asc -I out.log can0").out, "0.002066 1  18FEF100x");
    const Replay again(printed.out);
    CHECK(again.run().status == 0);
    for (const char* frame : {" 123#DEADBEEF\n", " 000#\n", " 123#R\n", " 042##00001020304050607\n"})
        CHECK_CONTAINS(again.read("out.log"), frame);
}

TEST_CASE("logs are read as people save them") {
    const Replay replay(
        "\xEF\xBB\xBF# a remark\r\n\r\n(5.5)\tcan0\t123#de.ad.be.ef R\r\n(5.5) can1 7FF#\r\n(5.5) can0 000#\r\n"
        "(5.6) can0 20000004#0004000000000000\r\n(5.7) can0 12",
        "interface='can0'");
    const Outcome outcome = replay.run();
    CHECK(replay.read("out.log") == loggedLog.substr(0, loggedLog.find("(0000000000.001")));
    CHECK_CONTAINS(outcome.err, "in.log:6: warning: error frames");
    CHECK_CONTAINS(outcome.err, "in.log:7: warning: the last line is cut off");
}

TEST_CASE("a line of a log that cannot be read is named") {
    const auto refusal = [](const std::string& line) {
        const Outcome outcome = Replay("(1.0) can0 123#\n" + line + "\n").run();
        CHECK(outcome.status == 2);
        CHECK_CONTAINS(outcome.err, "in.log:2: ");
        return outcome.err;
    };
    CHECK_CONTAINS(refusal("(1.1) can0 123#XY"), "pairs of hex digits");
    CHECK_CONTAINS(refusal("(1.1) can0 123#11 22"), "without spaces");
    CHECK_CONTAINS(refusal("(soon) can0 123#"), "no time stamp");
    CHECK_CONTAINS(refusal("can0 123 [1] 00"), "no time stamp");
    CHECK_CONTAINS(refusal("(1.1) can0 123 [1] 00000001"), "no byte of two hex digits");
    CHECK_CONTAINS(refusal("hello"), "no line of a candump log");
}

TEST_CASE("a burst longer than the queue is played whole and in order") {
    std::string log;
    for (int i = 500; i > 0; --i) log += fmt::format("(1.0) can0 {:03X}#\n", i);
    const Replay replay(log);
    replay.run();
    const std::string out = replay.read("out.log");
    const std::vector<std::string_view> lines = split(out, "\n");
    REQUIRE(lines.size() == 500);
    for (int i = 0; i < 500; ++i) CHECK(lines[i].ends_with(fmt::format(" {:03X}#", 500 - i)));
}

TEST_CASE("a player or logger that was left unconnected says so") {
    const Replay replay;
    CHECK(replay.run().err.find("warning") == std::string::npos);
    replay.model("m.xml", "<can.Player name='p' file='in.log'/><can.Logger name='l' file='out.log'/>");
    const std::string said = replay.run().err;
    CHECK_CONTAINS(said, "p at 1 s: it was on no bus");
    CHECK_CONTAINS(said, "l at 1 s: it was on no bus");
}

TEST_CASE("a logger does not overwrite a file of another node") {
    const Replay replay;
    const Outcome outcome = replay.run("--until 1 --set l:file=in.log");
    CHECK(outcome.status == 2);
    CHECK_CONTAINS(outcome.err, "is also the file of 'p'");
    CHECK(replay.read("in.log") == playedLog);
    const std::string model = replay.read("m.xml");
    CHECK_CONTAINS(replay.run("--until 1 --set l:file=m.xml").err, "is the model");
    CHECK(replay.read("m.xml") == model);
    CHECK_CONTAINS(replay.run("--until 1 --summary out.log").err, "cannot take both --summary and l:file");
}

TEST_CASE("a run that is saved in mid-frame carries its logs on") {
    const Replay replay;
    replay.run();
    const std::string capture = replay.read("out.pcapng");
    replay.run("--until 1020us --save s");
    CHECK(replay.run("--until 1 --resume s").status == 0);
    CHECK(replay.read("out.log") == loggedLog);
    CHECK(replay.read("out.pcapng") == capture);
    shell(replay, "rm out.log");
    replay.run("--until 1 --resume s");
    CHECK(replay.read("out.log") == loggedLog.substr(loggedLog.find("(0000000000.001")));
}

TEST_CASE("a rewind logs nothing twice, and a new command discards the later frames") {
    for (const bool changesCourse : {false, true}) {
        const Replay replay;
        Simulation simulation(runtime(), openModel(runtime(), replay.path("m.xml")));
        simulation.keepHistory({.every = 300_us});
        simulation.runUntil(Time() + 5_ms);
        simulation.rewind(Time() + 1500_us);
        if (changesCourse) simulation.post(Command::set("bus:connected", "false"));
        simulation.runUntil(Time() + 2500_us);
        simulation.finish();
        CHECK(replay.read("out.log") == loggedLog.substr(0, changesCourse ? loggedLog.find("(0000000000.002") : 999));
    }
}

TEST_CASE("a log stays whole through a rewind that makes every node anew") {
    const Replay replay;
    Simulation simulation(runtime(), openModel(runtime(), replay.path("m.xml")));
    simulation.keepHistory({.every = 300_us});
    simulation.runUntil(Time() + 2500_us);
    simulation.post(Command::create("late", "can.Controller"));
    simulation.runUntil(Time() + 5_ms);
    simulation.rewind(Time() + 1500_us);
    simulation.runUntil(Time() + 5_ms);
    simulation.finish();
    CHECK(replay.read("out.log") == loggedLog);
}
