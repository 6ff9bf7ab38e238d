#include "../bench.hpp"

#include <deque>
#include <systemc>

// The library refers to it, though this program has a main of its own.
extern "C" int sc_main(int /*argc*/, char** /*argv*/) {
    return 0;
}  // NOLINT(readability-identifier-naming)

namespace bench {
namespace {

using namespace sc_core;

void runThrough(std::int64_t nanoseconds) {
    sc_start(sc_time::from_value(static_cast<sc_dt::uint64>(nanoseconds) + 1) - sc_time_stamp());
}

struct Holder : sc_module {
    SC_HAS_PROCESS(Holder);
    Holder(const sc_module_name& name, const HoldWork& given, std::int64_t number, std::int64_t& counter)
        : sc_module(name), work(given), state(number), fired(counter) {
        SC_METHOD(fire);
    }
    void fire() {
        ++fired;
        next_trigger(sc_time::from_value(static_cast<sc_dt::uint64>(work.delay(state))));
    }

    const HoldWork& work;
    std::int64_t state;
    std::int64_t& fired;
};

struct Stage : sc_module {
    SC_HAS_PROCESS(Stage);
    Stage(const sc_module_name& name, sc_clock& clock) : sc_module(name) {
        SC_METHOD(step);
        sensitive << clock.posedge_event();
        dont_initialize();
    }
    void step() { out.write(in.read() + 1); }

    sc_in<double> in;
    sc_out<double> out;
};

/// The subscriber makes the next write itself, which spares SystemC a second process.
struct Echo : sc_module {
    SC_HAS_PROCESS(Echo);
    explicit Echo(const sc_module_name& name) : sc_module(name) {
        SC_METHOD(hear);
        sensitive << signal;
        dont_initialize();
    }
    void hear() {
        heard = signal.read();
        if (heard < last) signal.write(heard + 1);
    }

    sc_signal<double> signal;
    double heard = 0;
    double last = 0;
};

}  // namespace

Measurement holdInSystemC(const HoldWork& work) {
    sc_set_time_resolution(1, SC_NS);
    std::int64_t fired = -work.pending;  // each runs once at the start
    // Never destroyed, which takes SystemC quadratic time; the process ends after this.
    auto& holders = *new std::deque<Holder>;
    for (int i = 0; i < work.pending; ++i) holders.emplace_back(("h" + std::to_string(i)).c_str(), work, i, fired);
    return bestWindow(
        [&](int window) {
            runThrough(HoldWork::windowEnd(window));
            return fired;
        },
        3);
}

Measurement tasksInSystemC() {
    sc_set_time_resolution(1, SC_NS);
    sc_clock clock("clock", sc_time(1, SC_MS), 0.5, sc_time(1, SC_MS));
    std::deque<sc_signal<double>> signals(taskCount);
    std::deque<Stage> stages;
    for (int i = 0; i < taskCount; ++i) {
        Stage& stage = stages.emplace_back(("s" + std::to_string(i)).c_str(), clock);
        stage.in(signals[i]);
        stage.out(signals[(i + 1) % taskCount]);
    }
    return bestWindow([&](int window) {
        runThrough(std::int64_t{1'000'000} * taskStepsInWindow * window);
        return signals[0].read() * taskCount;
    });
}

Measurement notifyInSystemC() {
    Echo echo("echo");
    return bestWindow([&](int window) {
        echo.last = static_cast<double>(window) * writesInWindow;
        echo.signal.write(echo.heard + 1);
        sc_start(1, SC_NS);
        return echo.heard;
    });
}

}  // namespace bench
