// Against programs that others have written.
#include "rig.hpp"

#include <vtb/child_process.hpp>

#include <fmt/core.h>

#include <filesystem>

using namespace vtb;
using namespace vtb::test;

namespace {

/// Sends the frames of its arguments, then prints as many as it receives.
const char* const pythonPeer = R"(
import sys, can
bus = eval(sys.argv[1])
for text in sys.argv[2:]:
    name, data = text.split("#", 1)
    fd, remote = data.startswith("#"), data.startswith("R")
    bus.send(can.Message(arbitration_id=int(name, 16), is_extended_id=len(name) == 8, is_fd=fd, is_remote_frame=remote,
                         bitrate_switch=fd and data[1] == "1", dlc=int(data[1]) if remote else None,
                         data=b"" if remote else bytes.fromhex(data[2:] if fd else data)))
for _ in sys.argv[2:]:
    m = bus.recv(100)
    body = f"R{m.dlc}" if m.is_remote_frame else (f"#{m.bitrate_switch:d}" if m.is_fd else "") + m.data.hex().upper()
    print(f"{m.arbitration_id:0{8 if m.is_extended_id else 3}X}#{body}")
bus.shutdown()
)";

struct PythonRig : CanRig {
    void exchange(const std::string& bus, const Texts& frames) {
        if (toolFolder("python-can").empty()) return skip("python-can from conda-forge");
        Texts command{toolFolder("python-can") + "/bin/python", "-c", pythonPeer, bus};
        command.insert(command.end(), frames.begin(), frames.end());
        const ChildProcess python({command});
        runUntil([&] { return at("node:received") == static_cast<double>(frames.size()) || !python.isRunning(); },
                 "python-can");
        REQUIRE_MESSAGE(python.isRunning(), python.output());
        CHECK(heard(frames.size()) == frames);
        std::string expected;
        for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
            call("node:send", *frame);
            expected += *frame + "\n";
        }
        runUntil([&] { return !python.isRunning(); }, "python-can to end");
        CHECK(python.output() == expected);
        CHECK(at("b:rejected") + at("b:dropped") == 0);
        checkReplay();
    }
};

}  // namespace

TEST_CASE_FIXTURE(PythonRig, "python-can exchanges frames over slcan") {
    start("protocol='slcan' pty='tty'");
    exchange("can.Bus(interface='slcan', channel='" + path("tty") + "', bitrate=500000, sleep_after_open=0)",
             {"123#DEADBEEF", "1ABCDEF0#", "321#R2", "456##1000102030405060708090A0B", "00000042##0AA"});
}

TEST_CASE_FIXTURE(PythonRig, "python-can exchanges frames over socketcand") {
    start("protocol='socketcand' listen='0'");
    exchange(fmt::format("can.Bus(interface='socketcand', channel='can0', host='127.0.0.1', port={})", at("b:port")),
             {"123#DEADBE0F", "1ABCDEF0#0102030405060708", "001#", "00000042#AA"});
}

TEST_CASE("can-utils exchange frames over SocketCAN, on a real kernel") {
    const Scratch scratch;
    const std::string here = sourceFolder() + "/tests/plugins/bridge/socketcan/";
    const bool hostHasIt = shell(scratch, "unshare -rn ip link add dev vcan0 type vcan").status == 0;
    const std::string kernel = toolFolder("guest-kernel");
    if (findProgram("candump").empty()) return skip("can-utils");
    if (!hostHasIt && (kernel.empty() || findProgram("qemu-system-x86_64").empty() || findProgram("busybox").empty()))
        return skip("vcan; or qemu-system-x86, busybox-static, cpio and scripts/guest-kernel");
    const Outcome outcome = shell(scratch, hostHasIt ? "unshare -rn sh " + here + "exchange.sh $BUILD " + here
                                                     : "bash " + here + "in-guest.sh " + kernel + " $BUILD " + here);
    INFO(outcome.out, outcome.err);
    const std::string frames = "123#DEADBEEF 1ABCDEF0# 321#R2 456##1000102030405060708090A0B 00000042##0AA ";
    CHECK_CONTAINS(outcome.out, "absent: b at 0 s: cannot open the CAN device vcan0: there is none; plug it in");
    CHECK_CONTAINS(outcome.out, "down: b at 0 s: cannot open the CAN device vcan0: it is down; bring it up");
    CHECK_CONTAINS(outcome.out, "the model heard: " + frames + "7FE#01 7FE#02 .");
    CHECK_CONTAINS(outcome.out, "candump heard: 20000288 101#11 00000102##1AABB 103#R1 7FF#00 .");
    CHECK_CONTAINS(outcome.out, "last row: 1,2,136,1");
    CHECK_CONTAINS(outcome.out, "the replay has the same hash");
}
