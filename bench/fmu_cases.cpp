#include "bench.hpp"

#include <vtb/archive.hpp>
#include <vtb/atomic_file.hpp>
#include <vtb/simulation.hpp>

#include <dlfcn.h>
#include <fmt/core.h>
#include <fmi2.hpp>

#include <array>
#include <cstdlib>

namespace bench {
namespace {

using namespace vtb::fmi2;
using namespace vtb::literals;

constexpr int fmuCount = 100;
constexpr int stepsInWindow = 20'000;

std::string fmuFile() {
    return vtb::installationFolder() + "/bench/Increment.fmu";
}

Measurement chain() {
    vtb::Runtime runtime;
    vtb::Simulation simulation(runtime);
    vtb::Database& database = simulation.database();
    for (int i = 0; i < fmuCount; ++i)
        database.create(database.root(), "fmi.Fmu", std::to_string(i), {{"file", fmuFile()}, {"period", 1_ms}});
    for (int i = 0; i < fmuCount; ++i)
        database.connect(fmt::format("{}:y", i), fmt::format("{}:u", (i + 1) % fmuCount));
    return bestWindow([&](int window) {
        simulation.runUntil(vtb::Time() + (1_ms * stepsInWindow * window));
        return database.property("0:y").get().as<double>();
    });
}

/// Sets, steps and gets each FMU, all from the outputs of the step before.
Measurement bareChain() {
    const vtb::TemporaryFolder folder;
    vtb::Archive(fmuFile()).unpack(folder.path());
    void* const library = dlopen((folder.path() + "/binaries/linux64/Increment.so").c_str(), RTLD_NOW);
    const auto set = reinterpret_cast<Set<double>*>(dlsym(library, "fmi2SetReal"));
    const auto get = reinterpret_cast<Get<double>*>(dlsym(library, "fmi2GetReal"));
    const auto doStep = reinterpret_cast<DoStep*>(dlsym(library, "fmi2DoStep"));
    const Callbacks callbacks{};
    std::array<Instance, fmuCount> instances{};
    for (Instance& instance : instances) {
        instance = reinterpret_cast<Instantiate*>(dlsym(library, "fmi2Instantiate"))("", Interface::CoSimulation,
                                                                                     "increment", "", &callbacks, 0, 0);
        for (const char* change : {"fmi2EnterInitializationMode", "fmi2ExitInitializationMode"})
            reinterpret_cast<ChangeMode*>(dlsym(library, change))(instance);
    }
    constexpr ValueReference input = 0;
    constexpr ValueReference output = 1;
    std::array<double, fmuCount> outputs{};
    int step = 0;
    return bestWindow([&](int window) {
        for (; step < window * stepsInWindow; ++step) {
            double carried = outputs.back();
            for (std::size_t i = 0; i < instances.size(); ++i) {
                const double value = std::exchange(carried, outputs[i]);
                if (set(instances[i], &input, 1, &value) != Status::Ok ||
                    doStep(instances[i], step * 1e-3, 1e-3, 1) != Status::Ok ||
                    get(instances[i], &output, 1, &outputs[i]) != Status::Ok) {
                    std::abort();
                }
            }
        }
        return outputs.front();
    });
}

std::vector<Case> fmuCases() {
    return {{"fmu-chain", "ns", chain, {{"bare", bareChain}}, "1.5x bare", [](const auto& peers) {
                 return 1.5 * peers[0];
             }}};
}

const CaseList fmuList(&fmuCases);

}  // namespace
}  // namespace bench
