// Nothing here bounds a wall time from above. Lateness is made by sleeping, which lasts at least as long as asked.
#include <simulate.hpp>

#include <vtb/pacer.hpp>

#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <numeric>
#include <thread>

using namespace vtb;
using namespace vtb::test;

namespace {

const std::string pacedTasks = R"(<test.Task name="t" period="1 ms" sigma="1"/>)";

/// Calls `act` with the simulation's thread at each step of the task.
template <class Act>
Subscription atEachStep(Simulation& simulation, Act act) {
    return simulation.database().property("t:out").subscribe([act](Property&) { act(); });
}

PaceStatistics stalledOnce(Overrun policy) {
    Simulation simulation(runtime(), modelOf(pacedTasks));
    simulation.pacer().set({.overrun = policy, .tolerance = 20_ms});
    const Subscription stall = atEachStep(simulation, [&] {
        if (simulation.now() == Time() + 2_ms) std::this_thread::sleep_for(std::chrono::milliseconds(60));
    });
    simulation.runUntil(Time() + 10_ms);
    return simulation.pacer().statistics();
}

/// Like a lone computer, it stops wherever a command may come, and takes one that comes sooner only at its stop.
class Cautious final : public Runner {
public:
    static void describe(Class<Cautious>& c) {
        c.method("poke", &Cautious::poke, "");
        c.method("feel", &Cautious::feel, "");
        c.change("arrive").unhashed();
    }
    Time advance(Time limit) override { return std::min(limit, scheduler().nextTime()); }

private:
    void poke() { after({}, &Cautious::feel); }
    void feel() {}
};

}  // namespace

TEST_CASE("no instant of a paced run begins before its deadline, and the run is the same") {
    Simulation unpaced(runtime(), modelOf(pacedTasks));
    const std::string rows = csvOf(unpaced);
    CHECK(unpaced.pacer().statistics().instants == 0);

    Simulation paced(runtime(), modelOf(pacedTasks + R"(<Pacing name="pacing" factor="10"/>)"));
    const auto start = std::chrono::steady_clock::now();
    int early = 0;
    const Subscription watch = atEachStep(
        paced, [&] { early += 10 * (std::chrono::steady_clock::now() - start).count() < paced.now().ns ? 1 : 0; });
    CHECK(csvOf(paced) == rows);
    CHECK(early == 0);
    CHECK(paced.hash() == unpaced.hash());
    const PaceStatistics statistics = paced.pacer().statistics();
    CHECK(statistics.instants == 1000);
    CHECK(std::accumulate(statistics.histogram.begin(), statistics.histogram.end(), std::int64_t{0}) == 1000);
    CHECK(realAt(paced, "pacing:maxLateness") == seconds(statistics.maxLateness));
    CHECK(realAt(paced, "pacing:overruns") == statistics.overruns);
}

TEST_CASE("after an overrun a run catches up, slips or stops") {
    const PaceStatistics caughtUp = stalledOnce(Overrun::CatchUp);
    CHECK(caughtUp.overruns >= 1);
    CHECK(caughtUp.maxLateness >= 59_ms);
    CHECK(caughtUp.lateness >= 52_ms);  // the deadlines have stayed where they were
    CHECK(caughtUp.slipped == Duration());
    CHECK(stalledOnce(Overrun::Slip).slipped >= 59_ms);
    CHECK_ERROR(stalledOnce(Overrun::Stop), "ms late, and the tolerance is 20 ms");
}

TEST_CASE("another thread's command, interrupt or new factor ends a wait of a year") {
    Simulation simulation(runtime(), modelOf(R"(<test.Task name="t" period="365 d"/>)"));
    const Time year = Time() + parseDuration("365 d");
    simulation.pacer().setFactor(1);
    const auto view = simulation.view({"t:out"});
    std::promise<Time> applied;
    std::thread other([&] {
        while (view->latest().time <= Time()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
        simulation.post(Command::set("t:offset", 2.0),
                        [&](const CommandResult& done) { applied.set_value(done.time); });
        applied.get_future().get();
        simulation.interrupt();
    });
    CHECK(simulation.runUntil(year) == RunStatus::Interrupted);
    other.join();
    CHECK(realAt(simulation, "t:offset") == 2);
    CHECK(simulation.now() > Time());
    CHECK(simulation.now() < year);

    const Time paused = simulation.now();
    other = std::thread([&] {
        while (view->latest().time <= paused) std::this_thread::sleep_for(std::chrono::milliseconds(1));
        simulation.pacer().setFactor(0);
    });
    CHECK(simulation.runUntil(year) == RunStatus::Reached);
    other.join();
}

TEST_CASE("a replay and a branch of a paced model go at full speed") {
    const Scratch scratch;
    const Document model = modelOf(pacedTasks + R"(<Pacing factor="100"/>)");
    Simulation live(runtime(), model);
    live.keepJournal(scratch.path("journal"));
    live.runUntil(Time() + 500_ms);
    const auto branch = live.branch();
    live.run();
    live.finish();
    Simulation replay(runtime(), model);
    replay.replay(Journal::read(scratch.path("journal")));
    for (Simulation* other : {&replay, branch.get()}) {
        other->run();
        CHECK(other->pacer().statistics().instants == 0);
        CHECK(other->hash() == live.hash());
    }
}

TEST_CASE("a paced run goes to its end while nobody reads its results") {
    const Scratch scratch;
    REQUIRE(mkfifo(scratch.path("rows.csv").c_str(), 0600) == 0);
    const int pipe = open(scratch.path("rows.csv").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    Simulation simulation(runtime(), modelOf(R"(<test.Task name="t" period="10 us" sigma="1"/>)"));
    simulation.record(openResults(runtime(), scratch.path("rows.csv")));
    simulation.pacer().setFactor(100);
    CHECK(simulation.run() == RunStatus::Reached);  // with some 3 MB of rows

    std::thread reader([&] {
        std::array<char, 65'536> block{};
        fcntl(pipe, F_SETFL, 0);
        for (std::ptrdiff_t lines = 0; lines < 100'002;) {
            const ssize_t count = read(pipe, block.data(), block.size());
            REQUIRE(count > 0);
            lines += std::count(block.begin(), block.begin() + count, '\n');
        }
    });
    simulation.finish();
    reader.join();
    close(pipe);
}

TEST_CASE("a paced run is pinned while it runs, and what the system refuses is a warning with its cure") {
    cpu_set_t before{};
    sched_getaffinity(0, sizeof before, &before);
    Simulation simulation(runtime(), modelOf(pacedTasks));
    std::string log;
    const Listener listener = simulation.onLog([&](const Diagnostic& message) { log += message.text(); });
    cpu_set_t during{};
    int policy = 0;
    const Subscription watch = atEachStep(simulation, [&] {
        sched_getaffinity(0, sizeof during, &during);
        policy = sched_getscheduler(0) & ~SCHED_RESET_ON_FORK;
    });
    const int core = sched_getcpu();
    simulation.pacer().set({.priority = 1, .cpu = core});
    simulation.runUntil(Time() + 2_ms);
    CHECK(CPU_COUNT(&during) == 1);
    CHECK(CPU_ISSET(core, &during));
    CHECK((policy == SCHED_FIFO) == (log.find("raise 'rtprio'") == std::string::npos));
    sched_getaffinity(0, sizeof during, &during);
    CHECK(CPU_EQUAL(&during, &before));
    CHECK((sched_getscheduler(0) & ~SCHED_RESET_ON_FORK) != SCHED_FIFO);

    simulation.pacer().set({.cpu = CPU_SETSIZE - 1});
    simulation.runUntil(Time() + 4_ms);
    CHECK_CONTAINS(log, "the run goes on without core 1023");
    CHECK_ERROR(simulation.pacer().setFactor(-1), "not negative");
}

TEST_CASE("a command that ends a wait replays exactly, though a runner was ahead") {
    const Scratch scratch;
    Runtime own;
    own.add<Cautious>("test.Cautious");
    const Document model = modelOf(R"(<test.Cautious name="c" quantum="20 ms"/><Pacing factor="5"/>)");
    Simulation live(own, model);
    live.keepJournal(scratch.path("journal"));
    {
        const std::jthread other([&](const std::stop_token& ending) {
            for (; !ending.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(7)))
                live.post(Command::call("c:poke"));
        });
        live.run();
    }
    live.finish();
    Simulation replay(own, model);
    replay.replay(Journal::read(scratch.path("journal")));
    replay.run();
    CHECK(replay.hash() == live.hash());
}
