#include "bench.hpp"

#include <vtb/simulation.hpp>

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/serialization/vector.hpp>

#include <numeric>
#include <optional>
#include <sstream>

namespace bench {
namespace {

constexpr int bodyCount = 100'000;
constexpr int snapshotsInWindow = 10;

class Body final : public vtb::Node {
public:
    static void describe(vtb::Class<Body>& c) {
        c.state("x", &Body::x, "");
        c.state("y", &Body::y, "");
        c.state("z", &Body::z, "");
        c.state("vx", &Body::vx, "");
        c.state("vy", &Body::vy, "");
        c.state("vz", &Body::vz, "");
    }

    vtb::State<double> x, y, z, vx, vy, vz;
};

struct PlainBody {
    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
        archive & x & y & z & vx & vy & vz;
    }

    double x = 0, y = 0, z = 0, vx = 0, vy = 0, vz = 0;
};

/// Milliseconds for one `save`, or one `restore`. The result is what `restore` brings back after `spoil`.
template <class Save, class Restore, class Spoil, class Sum>
Measurement measureSnapshots(bool restoring, Save save, Restore restore, Spoil spoil, Sum sum) {
    save();
    const auto window = [&](int number) {
        for (int i = 0; i < snapshotsInWindow; ++i) restoring ? restore() : save();
        return number * snapshotsInWindow;
    };
    const double cost = bestWindow(window).cost / 1e6;
    spoil();
    restore();
    return {cost, sum()};
}

Measurement snapshotInVtb(bool restoring) {
    vtb::Runtime runtime;
    runtime.add<Body>("bench.Body");
    vtb::Simulation simulation(runtime);
    std::vector<Body*> bodies(bodyCount);
    for (int i = 0; i < bodyCount; ++i) {
        bodies[i] = &simulation.database().create<Body>(simulation.database().root(), "body" + std::to_string(i));
        bodies[i]->vz = i;
    }
    std::optional<vtb::Snapshot> snapshot;
    return measureSnapshots(
        restoring, [&] { snapshot = simulation.snapshot(); }, [&] { simulation.restore(*snapshot); },
        [&] { std::for_each(bodies.begin(), bodies.end(), [](Body* body) { body->vz = -1; }); },
        [&] {
            return std::accumulate(bodies.begin(), bodies.end(), 0.0,
                                   [](double sum, const Body* body) { return sum + *body->vz; });
        });
}

Measurement snapshotInBoost(bool restoring) {
    std::vector<PlainBody> bodies(bodyCount);
    for (int i = 0; i < bodyCount; ++i) bodies[i].vz = i;
    std::stringbuf snapshot;
    const auto save = [&] {
        snapshot = std::stringbuf();
        boost::archive::binary_oarchive(snapshot) << bodies;
    };
    const auto restore = [&] {
        snapshot.pubseekpos(0, std::ios::in);
        boost::archive::binary_iarchive(snapshot) >> bodies;
    };
    return measureSnapshots(
        restoring, save, restore, [&] { bodies.assign(bodyCount, {}); },
        [&] {
            return std::accumulate(bodies.begin(), bodies.end(), 0.0,
                                   [](double sum, const PlainBody& body) { return sum + body.vz; });
        });
}

/// Runs a chain of dependent multiplications, as long as its parameter says.
class Worker final : public vtb::TaskStep {
public:
    static void describe(vtb::Class<Worker>& c) {
        c.parameter("rounds", &Worker::rounds, "").fixed();
        c.output("out", &Worker::out, "");
    }
    static double work(double x, int count) {
        for (int i = 0; i < count; ++i) x = (x * 0.999999) + 1;
        return x;
    }
    void calculate(vtb::Duration /*step*/) override { out = work(*out, *rounds); }

    vtb::Parameter<int> rounds;
    vtb::Output<double> out;
};

int roundsInMillisecond() {
    constexpr int rounds = 1'000'000;
    volatile double x = 0;
    double best = 1e300;
    for (int i = 0; i < 10; ++i) best = std::min(best, nanosecondsOf([&] { x = Worker::work(x, rounds); }));
    return static_cast<int>(rounds * 1e6 / best);
}

/// Microseconds for one instant of all tasks.
Measurement calculateOn(int threads, int tasks, int rounds, int stepsInWindow) {
    using namespace vtb::literals;
    vtb::Runtime runtime;
    runtime.add<Worker>("bench.Worker");
    vtb::Simulation simulation(runtime);
    vtb::Database& database = simulation.database();
    database.root().set("threads", threads);
    for (int i = 0; i < tasks; ++i)
        database.create<Worker>(database.root(), {}, {{"period", 1_ms}, {"rounds", rounds}});
    const auto window = [&](int number) {
        simulation.runUntil(vtb::Time() + (1_ms * stepsInWindow * number));
        return stepsInWindow * number;
    };
    return {bestWindow(window).cost / 1e3, static_cast<double>(simulation.hash() >> 12U)};
}

std::vector<Case> snapshotCases() {
    const auto share = [](double factor) {
        return [factor](const std::vector<double>& peers) { return factor * peers[0]; };
    };
    const int rounds = roundsInMillisecond();
    return {
        {"snapshot",
         "ms",
         [] { return snapshotInVtb(false); },
         {{"boost", [] { return snapshotInBoost(false); }}},
         "half Boost's time",
         share(0.5)},
        {"restore",
         "ms",
         [] { return snapshotInVtb(true); },
         {{"boost", [] { return snapshotInBoost(true); }}},
         "Boost's time",
         share(1)},
        {"parallel",
         "us",
         [=] { return calculateOn(2, 8, rounds, 32); },
         {{"serial", [=] { return calculateOn(1, 8, rounds, 32); }}},
         "1.7 times as fast",
         share(1 / 1.7)},
        {"parallel/tiny",
         "us",
         [] { return calculateOn(2, 1000, 1, 1024); },
         {{"serial", [] { return calculateOn(1, 1000, 1, 1024); }}},
         "no slower, within 3 % of noise",
         share(1.03),
         {},
         50},
    };
}

const CaseList snapshotList(&snapshotCases);

}  // namespace
}  // namespace bench
