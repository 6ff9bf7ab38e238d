#include <support.hpp>

#include <algorithm>

using namespace vtb::test;

TEST_CASE("--realtime paces a run, shows its lateness, and leaves the hash alone") {
    const Scratch scratch;
    scratch.model("m.xml", R"(<signal.Noise name="n" period="10 ms"/>)");
    const auto hashOf = [&](const std::string& arguments) {
        const Outcome outcome = shell(scratch, "vtb run " + arguments + " --until 0.1");
        REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
        CHECK((outcome.err.find(" ms late, with ") != std::string::npos) == (arguments != "m.xml"));
        return outcome.err.substr(outcome.err.find("hash"), 21);
    };
    const std::string hash = hashOf("m.xml");
    for (const char* arguments : {"m.xml --realtime", "--realtime m.xml", "--realtime 2 m.xml", "m.xml --realtime=4x"})
        CHECK(hashOf(arguments) == hash);
    // No machine keeps this pace, so the first step is late.
    CHECK(hashOf("m.xml --realtime 1e6 --record pacing:lateness --out late.csv") == hash);
    CHECK_CONTAINS(scratch.read("late.csv"), "time,pacing:lateness\n0,0\n0.01,");
    CHECK(hashOf("m.xml --realtime 5 --overrun slip --report r.html") == hash);
    CHECK_CONTAINS(scratch.read("r.html"), "<th>Lateness</th>");
    CHECK_CONTAINS(scratch.read("r.html"), "100.00 %");
    CHECK_CONTAINS(scratch.read("r.html"), "Paced at 5 times real time");
}

TEST_CASE("bad options of pacing are refused, and an overrun can fail the run") {
    const Scratch scratch;
    scratch.model("m.xml", R"(<signal.Noise name="n" period="10 ms"/>)");
    const auto errorWith = [&](const std::string& options, int status) {
        const Outcome outcome = shell(scratch, "vtb run m.xml --until 0.05 " + options);
        CHECK(outcome.status == status);
        return outcome.err;
    };
    CHECK_CONTAINS(errorWith("--realtime 0", 2), "'0' is no factor");
    CHECK_CONTAINS(errorWith("--realtime fast", 2), "'fast' is no factor");
    CHECK_CONTAINS(errorWith("--realtime --overrun never", 2), "catchUp");
    CHECK_CONTAINS(errorWith("--realtime --priority 100", 2), "--priority");
    CHECK_CONTAINS(errorWith("--cpu 0", 2), "need --realtime");
    CHECK_CONTAINS(errorWith("--realtime 1e12 --overrun stop --tolerance 0", 3), "overrun: the instant at");
}

TEST_CASE("the replay of a run that failed ends where that run did") {
    const Scratch scratch;
    scratch.model("m.xml", R"(<signal.Noise name="n" period="10 ms"/>)");
    const Outcome failed = shell(scratch,
                                 "vtb run m.xml --until 50 --realtime 1e12 --overrun stop --tolerance 0 "
                                 "--journal j --record n:out --out failed.csv");
    REQUIRE_MESSAGE(failed.status == 3, failed.err);
    const Outcome replayed = shell(scratch, "vtb run m.xml --replay j --record n:out --out replayed.csv");
    REQUIRE_MESSAGE(replayed.status == 0, replayed.err);
    CHECK(std::ranges::count(scratch.read("replayed.csv"), '\n') < 10);
    CHECK(scratch.read("replayed.csv").starts_with(scratch.read("failed.csv")));
}

TEST_CASE("--lock-memory locks it, or says how to allow that") {
    const Scratch scratch;
    scratch.model("m.xml", R"(<signal.Noise name="n" period="10 ms"/>)");
    const Outcome outcome = shell(scratch, R"sh(vtb run m.xml --until 500 --realtime --lock-memory 2>log & pid=$!
        until grep -q memlock log || grep -Eq '^VmLck:\s+[1-9]' /proc/$pid/status; do kill -0 $pid || exit 9; sleep 0.05; done
        kill -TERM $pid; wait $pid)sh");
    CHECK(outcome.status == 130);
}
