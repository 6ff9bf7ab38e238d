#include <support.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>

using namespace vtb::test;

namespace {

struct BenchRun : Scratch {
    /// The tether holds the two processes together at any pace, so it need not take a minute.
    Texts unmetChecks(const std::string& options) {
        const Outcome outcome = shell(*this, "vtb run $SOURCE/models/spacecraft-hil.xml --summary s.json " + options);
        REQUIRE_MESSAGE(outcome.status <= 1, outcome.err);
        const auto summary = nlohmann::json::parse(read("s.json"));
        hash = summary["hash"];
        Texts names;
        for (const auto& check : summary["checks"]) {
            if (check["passed"] != true) names.push_back(check["name"]);
        }
        return names;
    }

    std::string hash;
};

}  // namespace

TEST_CASE_FIXTURE(BenchRun,
                  "the two-process spacecraft holds its attitude through the cut, and its journal replays alone") {
    CHECK(unmetChecks("--realtime 10 --journal bench.journal --out live.csv") == Texts());
    const std::string live = hash;
    // A second process could not even start with this setting.
    CHECK(unmetChecks("--replay bench.journal --out replayed.csv --set bench:set=absent:x=1") == Texts());
    CHECK(hash == live);
    const bool sameRows = read("replayed.csv") == read("live.csv");
    CHECK(sameRows);

    const Outcome debugged = shell(*this, R"(
        port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
        obc=mission/world/craft/a/module/obc
        vtb run $SOURCE/models/spacecraft-hil.xml --replay bench.journal --summary s.json \
            --set $obc:gdb=$port --set $obc:waitForGdb=true 2>log &
        until grep -q 'waits for gdb' log; do kill -0 $! || exit 9; sleep 0.1; done
        gdb-multiarch -batch $BUILD/share/vtb/firmware/flight-attitude.elf -ex 'set remotetimeout 100' \
            -ex "target remote 127.0.0.1:$port" -ex 'break takeRingReply' -ex continue -ex delete -ex detach
        wait $!)");
    CHECK_MESSAGE(debugged.status == 0, debugged.err, read("log"));
    CHECK_CONTAINS(debugged.out, "Breakpoint 1, ");
    CHECK_CONTAINS(read("s.json"), live);
}

TEST_CASE_FIXTURE(BenchRun, "the two-process spacecraft does not detumble when its board has no wheel software") {
    const Texts unmet = unmetChecks("--realtime 10 --until 9 --set bench:set=obc:firmware=firmware/flight-science.elf");
    CHECK(std::ranges::count(unmet, "mission/detumbles") == 1);
    CHECK(std::ranges::count(unmet, "mission/ring/is-whole-at-first") == 0);
    CHECK_CONTAINS(read("s.json"), "\"passed\": false");
}
