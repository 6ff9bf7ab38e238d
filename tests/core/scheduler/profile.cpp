#include <simulate.hpp>

#include <vtb/class.hpp>
#include <vtb/profile.hpp>

#include <thread>

using namespace vtb;
using namespace vtb::test;

namespace {

struct Sleeper final : TaskStep {
    static void describe(Class<Sleeper>& /*c*/) {}
    void calculate(Duration /*step*/) override { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }
};

}  // namespace

TEST_CASE("a profile charges each call to its node, on any thread, and only in its own simulation") {
    Runtime own;
    own.add<Sleeper>("test.Sleeper");
    const Document model = modelOf(
        "<Set path=':threads' value='2'/><test.Sleeper name='a' period='10 ms'/><test.Sleeper name='b' period='10 "
        "ms'/>");
    Simulation simulation(own, model);
    Simulation other(own, model);
    simulation.runUntil(Time() + 100_ms);
    const Profile profile(simulation.database());
    CHECK_ERROR(Profile(other.database()), "only one profile");
    simulation.runUntil(Time() + 300_ms);
    other.runUntil(Time() + 50_ms);

    const std::vector<Profile::Row> rows = profile.rows();
    REQUIRE(rows.size() == 2);
    CHECK(rows[0].seconds >= rows[1].seconds);
    for (const Profile::Row& row : rows) {
        CHECK(row.className == "test.Sleeper");
        CHECK(row.calls == 20);
        CHECK(row.seconds >= 0.02);  // a sleep is never shorter than asked
    }
}
