#include "plant.hpp"

#include <epanet.hpp>

#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <map>
#include <random>

using namespace vtb;
using namespace vtb::test;

namespace {

struct Files : Scratch {
    std::string data = conformanceData().empty() ? "" : conformanceData() + "/epanet/";
    std::string library = Epanet::libraryIn(toolFolder("wntr"));

    bool lacksData() const {
        if (data.empty()) skip("the public water networks");
        return data.empty();
    }
    bool lacksEpanet() const {
        if (library.empty()) skip("EPANET (wntr from conda-forge)");
        return library.empty();
    }
    Document open(const std::string& file) const { return openModel(runtime(), file); }
    std::string refusalOf(const std::string& text) const {
        return errorOf([&] { open(write("bad.inp", text)); });
    }

    /// Runs EPANET on `inp`, which is in L/s, and at each whole hour holds it against the model. Returns the worst
    /// misses.
    std::pair<double, double> missesOf(const Document& model, const std::string& inp, double metres = 1,
                                       double flowUnit = 1e-3) const {
        Plant plant(model);
        Epanet epanet(library, inp);
        std::pair<double, double> worst;
        epanet.start();
        do {
            const long time = epanet.solve();
            if (time % 3600 != 0) continue;
            plant.until(static_cast<double>(time));
            for (const Selection& each : plant.database().select("**:head", plant.database().root())) {
                const double miss = std::abs((metres * epanet.ofNode(each.property->owner().name(), Epanet::headCode)) -
                                             plant[each.path]);
                if (!std::isnan(miss)) worst.first = std::max(worst.first, miss);
            }
            for (const Selection& each : plant.database().select("**:open", plant.database().root())) {
                Node& link = each.property->owner();
                worst.second =
                    std::max(worst.second, std::abs((flowUnit * epanet.ofLink(link.name(), Epanet::flowCode)) -
                                                    link.get("flow").as<double>()));
            }
        } while (epanet.step());
        return worst;
    }
};

const std::string smallest =
    "[JUNCTIONS]\nJ1 10 5\n[RESERVOIRS]\nR1 50\n[OPTIONS]\nUnits LPS\n[PIPES]\nP1 R1 J1 1000 100 120\n";

/// Two districts of looped pipes. The upper has a pump and a tank, and feeds the lower through valves.
std::string randomNetwork(unsigned seed) {
    std::mt19937 random(seed);
    const auto pick = [&](int least, int most) { return least + static_cast<int>(random() % (most - least + 1)); };
    std::string junctions = "[JUNCTIONS]\n";
    std::string pipes = "[PIPES]\n";
    int count = 0;
    const bool isDarcy = seed % 3 == 0;
    const auto addPipe = [&](const std::string& from, const std::string& to, const char* status) {
        pipes += fmt::format("P{} {} {} {} {} {} {} {}\n", ++count, from, to, pick(100, 900), pick(100, 250),
                             isDarcy ? 0.2 : pick(90, 140), pick(0, 3), status);
    };
    for (const char* district : {"U", "L"}) {
        const auto name = [&](int i) { return fmt::format("{}{}", district, i); };
        for (int i = 0; i < 12; ++i) {
            junctions +=
                fmt::format("{} {} {} day\n", name(i), pick(0, 15) + (*district == 'U' ? 20 : 0), pick(0, 30) / 10.0);
            if (i > 0) addPipe(name(pick(0, i - 1)), name(i), "OPEN");
            if (i > 2 && pick(0, 1) == 0) addPipe(name(i), name(pick(0, i - 1)), pick(0, 2) == 0 ? "CV" : "OPEN");
        }
    }
    addPipe("U7", "T", "OPEN");
    const std::array<std::string, 4> others{fmt::format("FCV {}", pick(1, 6)), fmt::format("PSV {}", pick(25, 50)),
                                            fmt::format("PRV {}", pick(25, 45)),
                                            fmt::format("TCV {}", pick(500, 9000))};
    return junctions + fmt::format("[RESERVOIRS]\nR 20\n[TANKS]\nT 70 3 0 8 {} 0\n", pick(14, 25)) + pipes +
           fmt::format(
               "[PUMPS]\nPU R U0 HEAD c\n[CURVES]\nc {} 60\n[VALVES]\nV1 U3 L0 150 PRV {} 1\nV2 U9 L8 100 {} 0\n",
               pick(35, 60), pick(30, 45), others.at(seed % 4)) +
           fmt::format(
               "[EMITTERS]\nL5 0.3\n[PATTERNS]\nday 0.5 1 1.6 0.8\n[TIMES]\nDuration 6\n[OPTIONS]\nUnits LPS\nHeadloss "
               "{}\n",
               isDarcy ? "D-W" : "H-W") +
           (seed % 5 < 2 ? "Demand Model PDA\nMinimum Pressure 20\nRequired Pressure 40\n" : "");
}

}  // namespace

TEST_CASE_FIXTURE(Files, "every public network meets its converged tolerances through vtb run") {
    if (lacksData()) return;
    const std::string tolerances = readFile(data + "tolerances.csv");
    const std::vector<std::string_view> networks = split(tolerances, "\r\n");
    REQUIRE(networks.size() >= 8);
    for (const std::string_view line : std::span(networks).subspan(1)) {
        const std::vector<std::string_view> limits = split(line, ",");
        CAPTURE(std::string(line));
        const std::string stem = data + std::string(limits[0]);
        const Outcome run = shell(*this, "vtb run '" + stem + ".inp' --every '1 h' --out -");
        REQUIRE_MESSAGE(run.status == 0, run.err);
        const std::vector<std::string_view> rows = split(run.out, "\n");
        const auto cellsOf = [](std::string_view row) {
            std::vector<std::string_view> cells;
            for (std::size_t at = 0; at <= row.size(); at += cells.back().size() + 1)
                cells.push_back(row.substr(at, row.find(',', at) - at));
            return cells;
        };
        std::map<std::string, std::size_t> columns;
        for (const std::string_view name : cellsOf(rows[0])) columns.emplace(name, columns.size());
        std::map<std::string_view, std::vector<std::string_view>> byTime;
        for (const std::string_view row : rows) byTime[row.substr(0, row.find(','))] = cellsOf(row);

        const std::string expected = shell(*this, "gzip -dc '" + stem + ".expected.csv.gz' | tail -n +2").out;
        REQUIRE(expected.size() > 1000);
        for (const std::string_view each : split(expected, "\r\n")) {
            const std::vector<std::string_view> cells = split(each, ",");
            const bool isHead = cells[1] == "head";
            const double value = parseNumber(cells[3]).value_or(0);
            const double allowed = isHead ? parseNumber(limits[1]).value_or(0)
                                          : parseNumber(limits[2]).value_or(0) + (0.001 * std::abs(value));
            const std::string_view found = byTime.at(cells[0]).at(
                columns.at(fmt::format("{}/{}:{}", isHead ? "nodes" : "links", cells[2], cells[1])));
            if (!(std::abs(parseNumber(found).value_or(1e9) - value) <= allowed))
                FAIL_CHECK(std::string(each), " is ", std::string(found));
        }
        Plant plant(open(stem + ".inp"));
        plant.run();
        CHECK(std::abs(plant["network:imbalance"]) < 1e-9 * plant["network:consumed"]);
    }
}

TEST_CASE_FIXTURE(Files, "the cases from users' reports get the right results") {
    if (lacksData()) return;
    const auto caseOf = [&](const std::string& name) { return open(data + "cases/" + name + ".inp"); };
    const auto near = [](double value) { return doctest::Approx(value).epsilon(1e-3 / (1 + value)); };
    for (const char* name : {"1a_utf8_bom", "1b_latin1"})
        CHECK(Plant(caseOf(name))["nodes/Straße:head"] == near(43.878));
    CHECK_ERROR(caseOf("2_decimal_comma"), "2_decimal_comma.inp:2: elevation '10,5' is not a number; write 10.5");
    CHECK(Plant(caseOf("3_long_ids"))["nodes/3f2b8c1e-7a54-4d09-b6e3-91c0a5d7e002:head"] == near(42.690));

    Plant clock(caseOf("4_clock_times"));
    for (const double time : {9000, 28800, 52200, 80100, 95400}) {
        CHECK(clock.timeOfChange("links/P2:open") == time);
        CHECK(clock["nodes/J1:head"] == near(clock["links/P2:open"] != 0 ? 48.304 : 43.878));
    }

    Plant cut(caseOf("5_cut_off_node"));
    CHECK(cut.until(3600)["nodes/J1:head"] == near(48.878));
    CHECK(std::isnan(cut["nodes/J2:head"]));
    CHECK_CONTAINS(cut.said, "nodes/J2 is cut off from all sources, 3 L/s not supplied");
    CHECK(cut.until(7200)["nodes/J2:head"] == near(42.690));

    Plant full(caseOf("6a_tank_full"));
    CHECK(full.timeOfChange("nodes/T1:full") == within(1e-6, 800 * std::numbers::pi));
    CHECK(std::abs(full["links/P1:flow"]) < 1e-12);
    Plant spilling(caseOf("6b_tank_overflow"));
    CHECK(spilling.until(7200)["nodes/J2:head"] == near(12.612));
    CHECK(spilling["network:spilled"] == near(36 - (4 * std::numbers::pi)));

    Plant small(caseOf("7_small_tank_runs_dry"));
    CHECK(small.timeOfChange("nodes/T1:empty") == within(1e-5, 5 / 0.13));
    CHECK(small.until(180)["network:consumed"] == within(1e-5, 0.005));
}

TEST_CASE_FIXTURE(Files, "an exported network gives the same results in EPANET in each flow unit") {
    if (lacksData() || lacksEpanet()) return;
    const double gallon = 3.785411784e-3;
    const std::vector<std::pair<std::string, double>> units{{"CFS", 0.028316846592},
                                                            {"GPM", gallon / 60},
                                                            {"MGD", gallon / 0.0864},
                                                            {"IMGD", 4.54609 / 86.4},
                                                            {"AFD", 1233.48183754752 / 86400},
                                                            {"LPS", 1e-3},
                                                            {"LPM", 1e-3 / 60},
                                                            {"MLD", 1 / 86.4},
                                                            {"CMH", 1.0 / 3600},
                                                            {"CMD", 1.0 / 86400}};
    for (std::size_t i = 0; i < units.size(); ++i) {
        for (const std::string name : {"own_pda_cm", "own_valves_dw", i % 2 == 0 ? "Net1" : "Net3"}) {
            CAPTURE(name + " in " + units[i].first);
            REQUIRE(shell(*this, "vtb convert '" + data + name +
                                     ".inp' m.xml && sed -i 's/flowUnits=\"[A-Z]*\"/flowUnits=\"" + units[i].first +
                                     "\"/' m.xml && vtb convert m.xml out.inp")
                        .status == 0);
            // Both ways round, because EPANET's own factors for these units are rounded to four digits or five.
            const Document original = open(path("m.xml"));
            Plant first(original);
            Plant again(open(path("out.inp")));
            first.run();
            again.run();
            CHECK(again["network:consumed"] == within(1e-9, first["network:consumed"]));
            CHECK(again["network:stored"] == within(1e-7, first["network:stored"]));
            const auto [head, flow] = missesOf(original, path("out.inp"), i < 5 ? 0.3048 : 1, units[i].second);
            CHECK(head < 0.02);
            CHECK(flow < 2e-4);
        }
    }
}

TEST_CASE_FIXTURE(Files, "a plant that was built by hand is exported with what EPANET lacks named") {
    if (lacksEpanet()) return;
    const std::string parts = "<Set path=':stop' value='3 h'/><hydraulics.Network stepping='epanet' maxStep='1 h'/>" +
                              point("Reservoir", "r", "level='5'") + point("Junction", "a") +
                              point("Junction", "b", "emitter='1 L/s' leakArea='1 cm2'") +
                              link("Pump", "p", "r", "a", "curveFlow='0.01' curveHead='30' wear='0.2' speed='0.9'") +
                              link("HandValve", "v", "a", "b", "opening='0.1'") +
                              point("Control", "c", "link='v' does='set' setting='0.05' at='2 h'");
    model("m.xml", parts + "<signal.Constant name='k'/><Connector from='k:out' to='p:wear'/>" +
                       point("Tank", "the tank", "leakArea='1'"));
    const Outcome outcome = shell(*this, "vtb convert m.xml m.inp");
    CHECK_CONTAINS(outcome.err, "only the water network is written");
    CHECK_CONTAINS(outcome.err, "names are changed to suit EPANET: 'the\\ tank'");
    CHECK_CONTAINS(outcome.err, "tanks cannot leak");
    CHECK_CONTAINS(outcome.err, "connected inputs have no value before a run, and are written as 0: 'p'");
    model("m.xml", parts);
    CHECK(shell(*this, "vtb convert m.xml m.inp").status == 0);
    const auto [head, flow] = missesOf(open(path("m.xml")), path("m.inp"));
    CHECK(head < 1e-3);
    CHECK(flow < 1e-6);
}

TEST_CASE_FIXTURE(Files, "random networks agree with EPANET") {
    if (lacksEpanet()) return;
    for (unsigned seed = 1; seed <= 200; ++seed) {
        CAPTURE(seed);
        const std::string file = write("random.inp", randomNetwork(seed));
        const auto [head, flow] = missesOf(open(file), file);
        CHECK(head < 0.005);
        CHECK(flow < 2e-5);
    }
}

TEST_CASE_FIXTURE(Files, "a pump's power agrees with EPANET") {
    if (lacksData() || lacksEpanet()) return;
    for (const auto& [name, pump] :
         {std::pair("Anytown", "80"), std::pair("Net1", "9"), std::pair("own_pda_cm", "PU1")}) {
        Epanet epanet(library, data + name + ".inp");
        epanet.start();
        epanet.solve();
        // EPANET's water weighs 62.4 lb/ft3, which is 0.05 % less.
        CHECK(Plant(open(data + name + ".inp"))[fmt::format("links/{}:power", pump)] ==
              within(1e-3, 1000 * epanet.ofLink(pump, Epanet::powerCode)));
    }
}

TEST_CASE_FIXTURE(Files, "coordinates and sections that are not simulated are kept and named") {
    write("in.inp", smallest +
                        "[COORDINATES]\nJ1 512345.125 7\ngone 1 1\n[VERTICES]\nP1 1 2\nP1 3 4\n[QUALITY]\nJ1 0.5 "
                        ";<&>\n[OPTIONS]\nQuality Age\nUnti LPS\n");
    const Outcome outcome = shell(*this, "vtb convert in.inp m.xml && vtb convert m.xml out.inp && vtb check in.inp");
    CHECK_CONTAINS(outcome.err,
                   "in.inp: warning: these are kept, but not simulated: 'Quality Age' in [OPTIONS], 'Unti LPS' in "
                   "[OPTIONS], [QUALITY]");
    for (const char* part : {"[COORDINATES]\nJ1 512345.125 7\n", "[VERTICES]\nP1 1 2\nP1 3 4\n",
                             "[QUALITY]\nJ1 0.5 ;<&>\n", "Quality Age\n"})
        CHECK_CONTAINS(read("out.inp"), part);
}

TEST_CASE_FIXTURE(Files, "names with the marks of paths and of XML stay names") {
    const Plant plant(open(write(
        "odd.inp",
        "[junctions]\ra/b:<c> 0 1\r\"x y\" 0 1\r[reservoirs]\r* 9\r[pipes]\r&1 * a/b:<c> 1 9 99\r2 * \"x y\" 1 9 99")));
    CHECK(plant["links/&1:flow"] == within(1e-9, 3.785411784e-3 / 60));
    CHECK(plant["nodes/x\\ y:head"] == plant["nodes/a\\/b\\:<c>:head"]);
}

TEST_CASE_FIXTURE(Files, "what is wrong in an inp file is named with its line") {
    CHECK_CONTAINS(refusalOf("hello"), "it is no EPANET network");
    CHECK_CONTAINS(refusalOf("[JUNCTIONS]\nJ 1"), "it has no reservoir or tank");
    CHECK_CONTAINS(refusalOf(smallest + "P2 R1 J11 1 1 1"), "bad.inp:9: there is no node 'J11'; did you mean 'J1'?");
    CHECK_CONTAINS(refusalOf(smallest + "P1 R1 J1 1 1 1"), ":9: there is another link 'P1', in line 8");
    CHECK_CONTAINS(refusalOf(smallest + "P2 R1 J1 1"), ":9: the line ends before its diameter");
    CHECK_CONTAINS(refusalOf(smallest + "P2 R1 J1 0 1 1"), ":9: length 0 must be above 0");
    CHECK_CONTAINS(refusalOf(smallest + "[PUMPS]\nU R1 J1 HEAD c\n[CURVES]\nc 1 1\nc 2 2"),
                   ":10: the curve 'c': a pump's head must");
    CHECK_CONTAINS(refusalOf(smallest + "[TANKS]\nT 0 5 0 4 1"), ":10: the initial level must lie between");
    CHECK_CONTAINS(refusalOf(smallest + "[DEMANDS]\nJ1 1 night"), ":10: there is no pattern 'night'");
    CHECK_CONTAINS(refusalOf(smallest + "[CONTROLS]\nLINK P1 CLOSED AT CLOCKTIME 14 PM"),
                   ":10: time '14' is not a time");
    CHECK_CONTAINS(refusalOf(smallest + "[RULES]\nRULE 1\nTHEN LINK P1 STATUS IS OPEN"), ":11: THEN is out of place");
    CHECK_CONTAINS(refusalOf(smallest + "[RULES]\nRULE 1\nIF NODE J1 FLOW > 1"), ":11: 'J1' has no FLOW");
    CHECK_CONTAINS(refusalOf(smallest + "[OPTIONS]\nUnits LPH"), ":10: flow unit 'LPH' is none of CFS, GPM");
}

TEST_CASE_FIXTURE(Files, "an imported network survives time travel") {
    if (lacksData()) return;
    for (const char* name : {"own_pda_cm", "own_valves_dw"})
        checkTimeTravel(open(data + name + ".inp"), {0_s, 10800_s, 40000_s});
}

TEST_CASE_FIXTURE(Files, "patterns that start between their steps are followed as in EPANET") {
    if (lacksEpanet()) return;
    for (const char* start : {"0:20", "1:30", "2:00"}) {
        const std::string file = write("late.inp", randomNetwork(2) + "[TIMES]\nPattern Start " + start);
        CHECK(missesOf(open(file), file).first < 0.005);
    }
}

TEST_CASE_FIXTURE(Files, "a rule that makes a valve ACTIVE only keeps lesser rules off, as in EPANET") {
    if (lacksEpanet()) return;
    const std::string file = write("active.inp", smallest + R"([JUNCTIONS]
J2 0 2
[VALVES]
V J1 J2 100 PRV 20
[TIMES]
Duration 4
[RULES]
RULE 1
IF SYSTEM TIME < 2.5
THEN VALVE V STATUS IS ACTIVE
PRIORITY 2
RULE 2
IF SYSTEM TIME > 0.5
THEN VALVE V SETTING IS 10)");
    CHECK(missesOf(open(file), file).first < 0.005);
    CHECK_CONTAINS(shell(*this, "vtb convert active.inp out.inp").err, "to make a valve regulate, give it a setting");
    CHECK(missesOf(open(file), path("out.inp")).first < 0.005);
}

TEST_CASE_FIXTURE(Files, "faults and what EPANET would refuse are exported with the same results") {
    if (lacksEpanet()) return;
    const auto control = [](const std::string& attributes) {
        return point("Control", "c", "link='v' at='1 h' " + attributes);
    };
    const auto between = [](const std::string& type, const std::string& attributes) {
        return link(type, "v", "a", "b", attributes);
    };
    const std::string pump = "curveFlow='0.01' curveHead='30' powered='false' ";
    for (const std::string& parts : {
             between("Tcv", "setting='50' blockage='0.9'") + control("does='set' setting='500'"),
             between("Gpv", "curveFlow='0 0.1' curveLoss='0 30' blockage='0.9'"),
             between("HandValve", "blockage='0.9'") + control("does='set' setting='0.2'"),
             between("HandValve", "opening='0' stuck='true'") + control("does='open'"),
             between("HandValve", "opening='0.1' stuck='true'") + control("does='close'"),
             between("Pipe", "blockage='1'") + control("does='open'"),
             between("Pump", pump) + control("does='open'"),
             between("Pump", pump + "pattern='day'") + point("Pattern", "day", "factors='1'"),
             between("Pipe", "checkValve='true'") + control("does='close'"),
             between("Pipe", "checkValve='true' closed='true'") + control("does='open'"),
             between("Pipe", "leakArea='1 cm2'"),
             link("Psv", "v", "a", "low", "setting='4 bar'"),
             link("Fcv", "v", "high", "low", "setting='2 L/s'"),
             point("Junction", "m") + link("Prv", "v", "a", "m", "setting='3 bar'") +
                 link("Prv", "w", "m", "b", "setting='2 bar'"),
         }) {
        CAPTURE(parts);
        model("m.xml", "<Set path=':stop' value='2 h'/><hydraulics.Network maxStep='1 h'/>" +
                           point("Reservoir", "high", "level='50'") + point("Reservoir", "low", "level='10'") +
                           point("Junction", "a") + point("Junction", "b") +
                           link("Pipe", "in", "high", "a", "length='900'") +
                           link("Pipe", "out", "b", "low", "length='900'") + parts);
        REQUIRE(shell(*this, "vtb convert m.xml m.inp").status == 0);
        const auto [head, flow] = missesOf(open(path("m.xml")), path("m.inp"));
        CHECK(head < 0.005);
        CHECK(flow < 1e-5);
    }
}

TEST_CASE_FIXTURE(Files, "the lab is exported with the same flow from its tap") {
    if (lacksEpanet()) return;
    model("m.xml", "<Include name='lab' file='" + sourceFolder() +
                       "/models/water-lab.xml'><Set path='sink:opening' value='1'/></Include>");
    REQUIRE(shell(*this, "vtb convert m.xml m.inp").status == 0);
    Epanet epanet(library, path("m.inp"));
    epanet.start();
    epanet.solve();
    CHECK(epanet.ofLink("seat", Epanet::flowCode) / 1000 == within(1e-3, Plant(open(path("m.xml")))["lab/sink:flow"]));
}

TEST_CASE_FIXTURE(Files, "a name that an export shortens is shortened in the kept sections too") {
    if (lacksEpanet()) return;
    write("in.inp",
          smallest +
              fmt::format("[JUNCTIONS]\n{0} 1 1\n[PIPES]\n{0} J1 {0} 9 99 99\n[PATTERNS]\n{0} 1\n[QUALITY]\n{0} 1\n"
                          "[TAGS]\nNODE {0} x\nLINK {0} y\n[SOURCES]\n{0} CONCEN 1 {0}\n[REACTIONS]\nWALL {0} -1\n"
                          "[REPORT]\nNODES J1 {0}\n[OPTIONS]\nQuality Trace {0}\n",
                          "3f2b8c1e-7a54-4d09-b6e3-91c0a5d7e001"));
    REQUIRE(shell(*this, "vtb convert in.inp out.inp").status == 0);
    CHECK(read("out.inp").find("3f2b8c1e") == std::string::npos);
    CHECK_NOTHROW(Epanet(library, path("out.inp")));
}
