// Takes each file in models/, so a new example is tested by being there.
#include <simulate.hpp>

#include <vtb/text.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <random>

using namespace vtb;
using namespace vtb::test;

namespace {

class Harness : public Scratch {
public:
    explicit Harness(const std::string& model) : model_(model) {}

    void checkAll() {
        // A model with hardware is first run live, and then everything is shown under replay.
        try {
            Simulation(runtime(), openModel(runtime(), model_)).checkSaveable();
        } catch (const Error&) {
            const std::string live = run("--journal bench.journal --out live.csv");
            replay_ = " --replay bench.journal";
            CHECK(run("--out replayed.csv") == live);
            checkSameRows("replayed.csv", read("live.csv"));
        }
        outcome_ = run("--threads 1 --out first.csv");
        rows_ = read("first.csv");
        const double end = nlohmann::json::parse(read("summary.json"))["simulated_s"];
        std::random_device random;
        const Time instant = Time() + fromSeconds(std::uniform_real_distribution(0.0, end)(random));
        INFO(model_, ", with the random instant ", toString(instant));

        CHECK(run("--threads 2 --out second.csv") == outcome_);
        checkSameRows("second.csv", rows_);
        CHECK(run("--threads 1") == outcome_);
        checkResuming(instant);
        checkRewinding(instant, Time() + fromSeconds(end));
    }

private:
    /// The hash and the verdicts.
    std::string run(const std::string& options, bool mustPass = true) {
        const Outcome outcome =
            shell(*this, fmt::format("vtb run '{}' --summary summary.json {}{}", model_, options, replay_));
        REQUIRE_MESSAGE(outcome.status <= (mustPass ? 0 : 1), model_, " ", options, ": ", outcome.err);
        const auto summary = nlohmann::json::parse(read("summary.json"));
        return summary["hash"].dump() + summary["checks"].dump();
    }

    void checkSameRows(const std::string& file, const std::string& expected) {
        const bool same = read(file) == expected;
        CHECK_MESSAGE(same, file, " has other rows");
    }

    static std::string rowsAfter(const std::string& rows, Time time) {
        std::size_t at = rows.find('\n') + 1;
        while (at < rows.size() && Time() + parseDuration(rows.substr(at, rows.find_first_of(",\n", at) - at)) <= time)
            at = rows.find('\n', at) + 1;
        return rows.substr(at);
    }

    void checkResuming(Time instant) {
        run(fmt::format("--until '{}' --save snapshot", toString(instant)), false);
        CHECK(run("--resume snapshot --out resumed.csv") == outcome_);
        const bool same = rowsAfter(read("resumed.csv"), instant) == rowsAfter(rows_, instant);
        CHECK_MESSAGE(same, "the resumed run has other rows");
    }

    void checkRewinding(Time instant, Time end) {
        Simulation simulation(runtime(), openModel(runtime(), model_));
        if (!replay_.empty()) simulation.replay(Journal::read(path("bench.journal")));
        // The first rewind has no snapshot to go back to, so it makes every node again.
        simulation.runUntil(Time() + Duration{instant.ns / 10});
        simulation.rewind(Time());
        simulation.keepHistory();
        simulation.record(openResults(runtime(), path("rewound.csv")));
        simulation.runUntil(end);
        simulation.rewind(instant);
        // A command has the later rows written anew; under replay it would discard the journal too.
        if (replay_.empty()) simulation.post(std::vector<Command>());
        simulation.runUntil(end);
        simulation.finish();
        CHECK_CONTAINS(outcome_, fmt::format("{:016x}", simulation.hash()));
        checkSameRows("rewound.csv", rows_);
    }

    std::string model_;
    std::string replay_;
    std::string outcome_;
    std::string rows_;
};

/// A test case for each model, so that they run side by side.
const bool modelsListed = [] {
    static std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(sourceFolder() + "/models")) {
        if (entry.path().extension() == ".xml") names.push_back(entry.path().filename().string());
    }
    for (std::string& name : names) {
        const auto body = [] {
            const std::string title = doctest::getContextOptions()->currentTest->m_name;
            Harness(sourceFolder() + "/models/" + title.substr(0, title.find(' '))).checkAll();
        };
        name += " gives one run however it is run";
        doctest::detail::regTest(doctest::detail::TestCase(body, __FILE__,
                                                           static_cast<unsigned>(&name - names.data()) + 1,
                                                           doctest_detail_test_suite_ns::getCurrentTestSuite()) *
                                 name.c_str());
    }
    return !names.empty();
}();

}  // namespace

TEST_CASE("the harness has models to take") {
    CHECK(modelsListed);
}
