#include <simulate.hpp>

#include <mutex>
#include <set>
#include <thread>

using namespace vtb;
using namespace vtb::test;

namespace {

struct Witness {
    std::mutex mutex;
    std::set<std::thread::id> threads;
};

Witness& witness() {
    static Witness shared;
    return shared;
}

/// It sleeps, so that another thread gets its turn on any machine.
template <bool Alone>
class Sleeper final : public TaskStep {
public:
    static void describe(Class<Sleeper>& c) {
        c.parameter("then", &Sleeper::then_, "What it does at 50 ms");
        c.input("in", &Sleeper::in_, "");
        c.output("out", &Sleeper::out_, "");
        c.random("draws", &Sleeper::random_);
        c.method("nothing", &Sleeper::nothing, "");
        if (Alone) c.calculatesAlone();
    }
    void calculate(Duration /*step*/) override {
        std::this_thread::sleep_for(std::chrono::microseconds(100 + (random_.bits() % 300)));
        out_ = (*in_ / 2) + random_.uniform();
        const std::scoped_lock lock(witness().mutex);
        witness().threads.insert(std::this_thread::get_id());
        if (now() != Time() + 50_ms) return;
        if (*then_ == "log") log(Severity::Info, "here");
        if (*then_ == "fail") throw Error("it breaks");
        if (*then_ == "stop") requestStop("enough");
        if (*then_ == "schedule") after(1_ms, &Sleeper::nothing);
    }

private:
    void nothing() {}

    Parameter<std::string> then_;
    Input<double> in_;
    Output<double> out_;
    RandomStream random_;
};

/// The rows, the messages and the end of a ring of six.
std::string runRing(int threads, const std::string& then, const std::string& type = "test.Sleeper") {
    if (!runtime().find("test.Sleeper")) {
        runtime().add<Sleeper<false>>("test.Sleeper");
        runtime().add<Sleeper<true>>("test.Loner");
    }
    std::string body;
    for (int i = 0; i < 6; ++i) {
        body += "<" + type + " name='s" + std::to_string(i) + "' then='" + then + "' period='" +
                (i < 4 ? "5 ms" : "10 ms") + "'/>";
        body += "<Connector from='s" + std::to_string(i) + ":out' to='s" + std::to_string((i + 1) % 6) + ":in'/>";
    }
    witness().threads.clear();
    Simulation simulation(runtime(), modelOf(body),
                          {{":threads", std::to_string(threads), ""}, {":stop", "200 ms", ""}});
    std::string text;
    const Listener listener = simulation.onLog([&, own = std::this_thread::get_id()](const Diagnostic& message) {
        text += message.text() + (std::this_thread::get_id() == own ? "\n" : " on another thread\n");
    });
    std::string rows;
    text += errorOf([&] { rows = csvOf(simulation); });
    return text + rows + simulation.scheduler().stopReason() + std::to_string(simulation.hash());
}

}  // namespace

TEST_CASE("slow tasks calculate on several threads with the same results and messages") {
    for (const char* then : {"", "log", "fail", "stop"}) {
        CAPTURE(std::string(then));
        const std::string serial = runRing(1, then);
        CHECK(witness().threads.size() == 1);
        CHECK(runRing(3, then) == serial);
        CHECK(witness().threads.size() > 1);
    }
}

TEST_CASE("a class can keep its tasks on one thread") {
    runRing(3, "", "test.Loner");
    CHECK(witness().threads == std::set{std::this_thread::get_id()});
}

TEST_CASE("on any number of threads calculate may not schedule") {
    for (const int threads : {1, 2})
        CHECK_CONTAINS(runRing(threads, "schedule"), "s0 at 0.05 s: calculate() may run on another thread");
}
