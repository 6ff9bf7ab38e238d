#include "bench.hpp"

#include <vtb/class.hpp>
#include <vtb/simulation.hpp>

#include <fmt/core.h>

#include <random>

namespace bench {

HoldWork::HoldWork(int pendingEvents) : pending(pendingEvents), delays_(1024) {
    std::mt19937_64 random(1);
    std::exponential_distribution<double> distribution(1e-3 / pending);
    for (std::int64_t& each : delays_) each = 1 + static_cast<std::int64_t>(distribution(random));
    while (jitter_ < static_cast<std::uint64_t>(pending)) jitter_ = (2 * jitter_) + 1;
}

namespace {

using namespace vtb::literals;

struct Holder final : vtb::Component {
    static void describe(vtb::Class<Holder>& c) {
        c.state("state", &Holder::state, "Of its generator");
        c.method("fire", &Holder::fire, "Schedules itself again");
    }
    void initialize() override { fire(); }
    void fire() {
        std::int64_t next = *state;
        after({work->delay(next)}, &Holder::fire);
        state = next;
    }

    const HoldWork* work = nullptr;
    vtb::State<std::int64_t> state;
};

struct Stage final : vtb::TaskStep {
    static void describe(vtb::Class<Stage>& c) {
        c.input("in", &Stage::in, "From the stage before");
        c.output("out", &Stage::out, "One more");
    }
    void calculate(vtb::Duration /*step*/) override { out = *in + 1; }

    vtb::Input<double> in;
    vtb::Output<double> out;
};

struct Source final : vtb::Component {
    static void describe(vtb::Class<Source>& c) { c.output("out", &Source::out, "What is written"); }

    vtb::Output<double> out;
};

template <class T>
struct Setup {
    Setup() { runtime.add<T>("bench.Node"); }
    T& add(int number, std::initializer_list<vtb::Setting> settings = {}) {
        return simulation.database().create<T>(simulation.database().root(), std::to_string(number), settings);
    }

    vtb::Runtime runtime;
    vtb::Simulation simulation{runtime};
};

Measurement hold(const HoldWork& work) {
    Setup<Holder> setup;
    for (int i = 0; i < work.pending; ++i) setup.add(i, {{"state", i}}).work = &work;
    return bestWindow(
        [&](int window) {
            setup.simulation.runUntil({HoldWork::windowEnd(window)});
            return setup.simulation.scheduler().eventCount();
        },
        3);
}

Measurement tasks() {
    Setup<Stage> setup;
    const Stage& first = setup.add(0, {{"period", 1_ms}});
    for (int i = 1; i < taskCount; ++i) setup.add(i, {{"period", 1_ms}});
    for (int i = 0; i < taskCount; ++i)
        setup.simulation.database().connect(fmt::format("{}:out", i), fmt::format("{}:in", (i + 1) % taskCount));
    return bestWindow([&](int window) {
        setup.simulation.runUntil(vtb::Time() + (1_ms * taskStepsInWindow * window));
        return first.in.published() * taskCount;
    });
}

Measurement notify() {
    Setup<Source> setup;
    Source& source = setup.add(0);
    setup.simulation.start();
    double heard = 0;
    const vtb::Subscription subscription = source.out.onChange([&](double value) { heard = value; });
    return bestWindow([&](int /*window*/) {
        for (int i = 0; i < writesInWindow; ++i) source.out = heard + 1;
        return heard;
    });
}

std::vector<Case> schedulerCases() {
    std::vector<Case> cases;
    for (const int pending : {1000, 100'000, 1'000'000}) {
        const HoldWork work(pending);
        cases.push_back(
            {fmt::format("hold/{}", pending),
             "ns",
             [work] { return hold(work); },
             {{"systemc", [work] { return holdInSystemC(work); }}, {"ns3", [work] { return holdInNs3(work); }}},
             "half the faster peer",
             [](const auto& peers) { return std::min(peers[0], peers[1]) / 2; }});
    }
    cases.push_back({"tasks", "ns", tasks, {{"systemc", tasksInSystemC}}, "half of SystemC", [](const auto& peers) {
                         return peers[0] / 2;
                     }});
    cases.push_back({"notify",
                     "ns",
                     notify,
                     {{"systemc", notifyInSystemC}, {"signals2", notifyInSignals2}},
                     "a fifth of SystemC",
                     [](const auto& peers) { return peers[0] / 5; }});
    return cases;
}

const CaseList schedulerList(&schedulerCases);

}  // namespace
}  // namespace bench
