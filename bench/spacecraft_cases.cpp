// The flagship as it is shipped, through the program. The cost is the wall time for a simulated second, start-up
// included.
#include "bench.hpp"

#include <vtb/child_process.hpp>
#include <vtb/error.hpp>
#include <vtb/plugins.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

namespace bench {
namespace {

constexpr double missionSeconds = 60;

/// Returns what it has printed. Throws unless every check passes.
std::string fly(std::vector<std::string> options) {
    const std::string model = VTB_SOURCE_FOLDER "/models/spacecraft.xml";
    options.insert(options.begin(), {vtb::installationFolder() + "/bin/vtb", "run", model, "--until",
                                     vtb::formatNumber(missionSeconds)});
    const vtb::ChildProcess program({.command = options});
    if (!program.waitFor(std::chrono::minutes(10)) || program.status() != 0)
        throw vtb::Error(fmt::format("the spacecraft {}: {}", program.fate(), program.output()));
    return program.output();
}

std::string loadAndProfile() {
    const std::string rows =
        fly({"--quiet", "--record", "**/obc:busy", "--every", vtb::formatNumber(missionSeconds), "--out", "-"});
    const std::vector<std::string_view> lines = vtb::split(rows, "\n");
    const std::vector<std::string_view> names = vtb::split(lines.front(), ",");
    const std::vector<std::string_view> busy = vtb::split(lines.back(), ",");
    std::string text;
    for (std::size_t i = 1; i < names.size(); ++i) {
        text += fmt::format("  {} is awake for {:.2f} % of the time\n", names[i].substr(0, names[i].find(':')),
                            100 * vtb::parseNumber(busy.at(i)).value_or(0) / missionSeconds);
    }
    return text + fly({"--profile"});
}

std::vector<Case> spacecraftCases() {
    const auto flagship = [] { return Measurement{nanosecondsOf([] { fly({"--quiet"}); }) / 1e6 / missionSeconds}; };
    return {{"spacecraft",
             "ms",
             flagship,
             {{"realtime", [] { return Measurement{1000}; }}},
             "5x faster",
             [](const auto& peers) { return peers[0] / 5; },
             loadAndProfile}};
}

const CaseList spacecraftList(&spacecraftCases);

}  // namespace
}  // namespace bench
