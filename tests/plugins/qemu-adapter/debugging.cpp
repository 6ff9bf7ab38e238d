#include "rig.hpp"

#include <vtb/child_process.hpp>

#include <netinet/in.h>
#include <unistd.h>

#include <filesystem>
#include <future>

using namespace vtb;
using namespace vtb::test;
using namespace std::chrono_literals;

namespace {

/// Listens on a free port of the loopback interface.
struct Occupant {
    Occupant() {
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        REQUIRE(bind(descriptor, reinterpret_cast<sockaddr*>(&address), size) == 0);
        REQUIRE(listen(descriptor, 1) == 0);
        REQUIRE(getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size) == 0);
        port = ntohs(address.sin_port);
    }
    ~Occupant() { close(descriptor); }
    Occupant(const Occupant&) = delete;
    Occupant& operator=(const Occupant&) = delete;

    int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int port = 0;
};

void checkBreakpoint(const std::string& board) {
    const Scratch scratch;
    const std::string clock = R"(<signal.Ramp name="clock" period="10 us" slope="1"/>)";
    Probe probe{board, "w", "", progress, disturbances + clock};
    Rig undisturbed(probe);
    undisturbed.run();

    const int port = Occupant().port;
    probe.attributes = fmt::format("gdb='{}' waitForGdb='true' timeout='60 s'", port);
    Rig rig(probe);
    std::atomic<std::int64_t> reached = 0;
    const Subscription watch =
        rig.database().property("clock:out").subscribe([&](Property&) { reached = rig.now().ns; });
    rig.start();
    scratch.write("commands", fmt::format("target remote 127.0.0.1:{}\nbreak milestone\ncontinue\ncontinue\n"
                                          "print ticks > 0\nprint *(unsigned*)0x50000000\nshell touch stopped\n"
                                          "shell while [ ! -e go ]; do sleep 0.05; done\ndelete\ndetach\n",
                                          port));
    auto running = std::async(std::launch::async, [&] { rig.run(); });
    const ChildProcess gdb(
        {.command = {"gdb-multiarch", "-batch", "-nx", "-x", "commands", probeFor(board)}, .folder = scratch.path()});
    while (!std::filesystem::exists(scratch.path("stopped")) && !gdb.waitFor(20ms)) {
    }
    const std::int64_t frozen = reached;
    CHECK(running.wait_for(500ms) == std::future_status::timeout);
    CHECK(reached == frozen);
    CHECK(frozen > 1'000'000);
    CHECK(frozen < 19'000'000);
    scratch.write("go", "");
    running.get();
    CHECK(gdb.waitFor(60s));
    CHECK(countOf(gdb.output(), "Breakpoint 1, milestone") == 2);
    CHECK_CONTAINS(gdb.output(), "$1 = 1");
    CHECK(rig.log == fmt::format("obc at 0 s: waits for gdb: target remote 127.0.0.1:{}\n", port));
    CHECK(rig.hash() == undisturbed.hash());
}

}  // namespace

TEST_CASE("a gdb breakpoint freezes the whole simulation, which then comes to the same hash") {
    if (findProgram("gdb-multiarch").empty()) {
        skip("gdb-multiarch");
        return;
    }
    for (const std::string& board : boards) checkBreakpoint(board);
}

TEST_CASE("gdb attaches to a run that has been restored and stands paused, and reads the guest") {
    if (findProgram("gdb-multiarch").empty()) {
        skip("gdb-multiarch");
        return;
    }
    const int port = Occupant().port;
    Rig first({"zynq7000", "t", "", "", "", "100 ms"});
    first.until(55_ms);
    const auto debugged =
        resumed(first, Probe{"zynq7000", "t", fmt::format("gdb='{}'", port), "", "", "100 ms"}.model());
    const ChildProcess gdb({{"gdb-multiarch", "-batch", "-nx", "-ex", fmt::format("target remote 127.0.0.1:{}", port),
                             "-ex", "print ticks", "-ex", "detach", probeFor("zynq7000")}});
    REQUIRE(gdb.waitFor(60s));
    CHECK_CONTAINS(gdb.output(), "$1 = 5\n");
    first.run();
    debugged->run();
    CHECK(debugged->hash() == first.hash());
}

TEST_CASE("a port for gdb that is taken is refused with the cure") {
    const Occupant occupant;
    CHECK_ERROR(Rig({"zynq7000", "", fmt::format("gdb='{}'", occupant.port)}).run(), "give 'gdb' another port");
}
