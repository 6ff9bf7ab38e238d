#include <support.hpp>

#include <nlohmann/json.hpp>

using namespace vtb::test;

namespace {

struct Travel : Scratch {
    /// With the heater as $H.
    Outcome run(const std::string& command) const { return shell(*this, "H=$SOURCE/models/heater.xml\n" + command); }
    nlohmann::json summaryOf(const std::string& arguments) const {
        const Outcome outcome = run("vtb run " + arguments + " --summary -");
        REQUIRE_MESSAGE(outcome.status <= 1, outcome.err);
        return nlohmann::json::parse(outcome.out);
    }
    void checkRefused(const std::string& command, const std::string& words) const {
        const Outcome outcome = run(command);
        CHECK_MESSAGE(outcome.status == 2, command);
        CHECK_CONTAINS(outcome.err, words);
    }
};

}  // namespace

TEST_CASE_FIXTURE(Travel, "breaking the heater's controller fails its checks") {
    CHECK(summaryOf("$H")["checks"].size() == 3);
    const Outcome broken = run("vtb run $H --set pid/gain:k=0 --junit j.xml --summary s.json");
    CHECK(broken.status == 1);
    CHECK_CONTAINS(broken.err,
                   "check 'settles' failed at 20 s: 'abs({room:T} - 293.15) < 0.5' is false, where room:T = 288.15");
    CHECK_CONTAINS(read("j.xml"), "<failure message=\"at 20 s");
    CHECK(nlohmann::json::parse(read("s.json"))["checks"][0]["passed"] == false);
    CHECK(summaryOf("$H --until 25")["checks"][0]["passed"].is_null());
}

TEST_CASE_FIXTURE(Travel, "a resumed run starts its rows at the snapshot and takes its options as commands") {
    write(
        "m.xml",
        R"(<Model format="1" stop="4"><signal.Integrator name="i" period="0.5" in="1"/><signal.Noise name="n" period="1"/></Model>)");
    REQUIRE(run("vtb run m.xml --until 1.5 --set i:initial=10 --save s").status == 0);
    CHECK(run("vtb run m.xml --resume s --set i:in=2 --record i:out --every 1 --out -").out ==
          "time,i:out\n1.5,11.5\n2,12.5\n3,14.5\n4,16.5\n");
    const auto whole = summaryOf("m.xml --set i:initial=10");
    CHECK(summaryOf("m.xml --set i:initial=10 --resume s")["hash"] == whole["hash"]);
    CHECK(summaryOf("m.xml --resume s")["events"] == whole["events"]);
    CHECK(summaryOf("m.xml --resume s --until 3 --save s2")["simulated_s"] == 3);
    CHECK(summaryOf("m.xml --resume s2")["hash"] == whole["hash"]);

    const auto reseeded = summaryOf("m.xml --resume s --seed 5 --journal j");
    CHECK(reseeded["hash"] != whole["hash"]);
    CHECK(summaryOf("m.xml --replay j")["hash"] == reseeded["hash"]);
    CHECK(summaryOf("m.xml --resume s --replay j")["hash"] == reseeded["hash"]);
    const Outcome cut = run("head -c -3 j > cut; vtb run m.xml --replay cut");
    CHECK(cut.status == 0);
    CHECK_CONTAINS(cut.err, "cut: warning: it is cut off, and is replayed up to its last whole record, at 1.5 s");
    CHECK(summaryOf("m.xml --replay cut")["hash"] == reseeded["hash"]);
    CHECK(nlohmann::json::parse(run("vtb inspect --json s").out)["time_s"] == 1.5);
    CHECK_CONTAINS(run("vtb inspect j").out, "commands      1\n");
}

TEST_CASE_FIXTURE(Travel, "a snapshot that cannot be resumed is refused and no file is touched") {
    REQUIRE(run("vtb run $H --until 5 --save s --journal j").status == 0);
    write("old.csv", "old");
    model("other.xml", "<signal.Gain/>");
    checkRefused("vtb run other.xml --resume s --out old.csv", "s: it is a snapshot of another model, 'heater'");
    checkRefused("head -c 999 s > t; vtb run $H --resume t --out old.csv", "t: is truncated");
    checkRefused("vtb run $H --resume j", "is a journal, not a snapshot");
    checkRefused("vtb run $H --replay s", "is a snapshot, not a journal");
    checkRefused("vtb run $H --resume s --until 2", "was saved at 5 s, but the run stops at 2 s");
    checkRefused("vtb run $H --resume s --set room:period=1 --out old.csv --journal old.journal",
                 "room:period is fixed");
    checkRefused("vtb run $H --replay j --journal j", "cannot be an output too");
    checkRefused("vtb run $H --save x --report x", "cannot take both");
    CHECK(read("old.csv") == "old");
}

TEST_CASE_FIXTURE(Travel, "a run that is killed leaves the old snapshot and a journal that replays") {
    REQUIRE(run("vtb run $H --until 5 --save s && cp s before").status == 0);
    run("vtb run $H --resume s --until 1e9 --set pid/gain:k=4 --save s --journal j & pid=$!\n"
        "for i in $(seq 2000); do vtb inspect j 2>&1 | grep -q 'commands *1' && break; sleep 0.01; done; kill -9 $pid; "
        "wait $pid");
    CHECK(read("s") == read("before"));
    CHECK(summaryOf("$H --replay j --until 20")["hash"] ==
          summaryOf("$H --resume s --set pid/gain:k=4 --until 20")["hash"]);
}

TEST_CASE_FIXTURE(Travel, "verifying passes the heater and names a plugin that hides state") {
    CHECK_CONTAINS(run("vtb run $H --verify").err, "a second run with 16 restores is the same");
    write("hider.cpp", R"(#include <vtb/plugin.hpp>
        struct Hider : vtb::TaskStep {
            static void describe(vtb::Class<Hider>& c) { c.output("out", &Hider::out, ""); }
            void calculate(vtb::Duration) override { out = ++steps; }
            vtb::Output<double> out;
            int steps = 0;
        };
        struct Wire : vtb::Node { static void describe(vtb::Class<Wire>& c) { c.external(); } };
        VTB_PLUGIN(hider, "1", plugin) { plugin.add<Hider>("Hider"); plugin.add<Wire>("Wire"); })");
    model("m.xml",
          R"(<signal.Gain name="g"/><hider.Hider name="h" period="10 ms"/><Connector from="h:out" to="g:in"/>)");
    const Outcome outcome =
        run("c++ -shared -fPIC hider.cpp -o hider.so $(PKG_CONFIG_PATH=$BUILD/lib/pkgconfig pkg-config --cflags --libs "
            "vtb) &&"
            "VTB_PLUGIN_PATH=. vtb run m.xml --verify");
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.err, "h differs at 0.04 s: 'out' is 4 in the first run, but 1 in the second");
    model("bench.xml", "<hider.Wire name='adapter'/>");
    checkRefused("VTB_PLUGIN_PATH=. vtb run bench.xml --save s", "'adapter' is a live external node");
    CHECK(run("export VTB_PLUGIN_PATH=.; vtb run bench.xml --journal j && vtb run bench.xml --replay j --save s")
              .status == 0);
}
