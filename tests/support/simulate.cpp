#include "simulate.hpp"

namespace vtb::test {

Runtime& runtime() {
    struct WithTestClasses : Runtime {
        WithTestClasses() { addTestClasses(*this); }
    };
    static WithTestClasses shared;
    return shared;
}

Document modelOf(const std::string& body, const std::string& file) {
    return Document::parse("<Model format=\"1\" stop=\"1 s\">\n" + body + "\n</Model>\n", file);
}

std::string findingsIn(const Document& model, const std::vector<Override>& overrides) {
    std::string lines;
    for (const Diagnostic& found : buildModel(runtime(), model, overrides).diagnostics) lines += found.text() + "\n";
    return lines;
}

Array sample(Simulation& simulation, const std::string& path, Duration every, Duration until) {
    Array values;
    for (Time time; time <= Time() + until; time = time + every) {
        simulation.runUntil(time);
        values.push_back(realAt(simulation, path));
    }
    return values;
}

Array sample(const std::string& body, const std::string& path, Duration every, Duration until) {
    Simulation simulation(runtime(), modelOf(body));
    return sample(simulation, path, every, until);
}

std::string csvOf(Simulation& simulation, const RecordOptions& options) {
    const Scratch scratch;
    simulation.record(openResults(runtime(), scratch.path("out.csv")), options);
    simulation.run();
    simulation.finish();
    return scratch.read("out.csv");
}

std::unique_ptr<Simulation> resumed(Simulation& simulation, const Document& model) {
    const Snapshot snapshot = Snapshot::parse(simulation.snapshot().bytes(), "saved");
    auto fresh = std::make_unique<Simulation>(simulation.runtime(), model, snapshot.overrides());
    fresh->restore(snapshot);
    return fresh;
}

void checkTimeTravel(const Document& model, const std::vector<Duration>& times) {
    Simulation straight(runtime(), model);
    straight.run();
    Simulation travelling(runtime(), model);
    travelling.keepHistory();
    for (const Duration time : times) {
        INFO("at ", toString(time));
        travelling.run();
        travelling.rewind(Time() + time);
        const auto copy = resumed(travelling, model);
        copy->run();
        CHECK(copy->hash() == straight.hash());
    }
    travelling.run();
    CHECK(travelling.hash() == straight.hash());
    straight.rewind(Time() + times.back());  // with no history, every node is made again
    straight.run();
    CHECK(straight.hash() == travelling.hash());
}

}  // namespace vtb::test
