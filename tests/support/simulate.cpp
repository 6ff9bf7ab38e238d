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

}  // namespace vtb::test
