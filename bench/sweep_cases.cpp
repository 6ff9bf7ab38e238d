// A campaign of short runs on two jobs, beside xargs over `vtb run`. Each gets the last value of every run.
#include "bench.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/child_process.hpp>
#include <vtb/error.hpp>
#include <vtb/files.hpp>
#include <vtb/plugins.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <cmath>

namespace bench {
namespace {

constexpr int campaignRuns = 1000;

/// A thousand steps, eleven rows and a check.
constexpr std::string_view shortModel = R"(<Model format="1" stop="1 s">
  <signal.Constant name="rate"/>
  <signal.Integrator name="sum" period="1 ms"/>
  <Connector from="rate:out" to="sum:in"/>
  <scenario.Check name="rises" always="{sum:out} >= 0"/>
  <Recorder select="sum:out" every="100 ms"/>
</Model>)";

class CampaignFolder {
public:
    CampaignFolder() { vtb::writeFileAtomically(path("model.xml"), shortModel); }

    std::string path(const std::string& name) const { return folder_.path() + "/" + name; }

    /// Returns the milliseconds that it has taken. In the script, "$0" is vtb and "$1" the number of runs.
    double perform(const std::string& script, int runs) const {
        return nanosecondsOf([&] {
                   const vtb::ChildProcess shell(
                       {.command = {"sh", "-c", script, vtb::installationFolder() + "/bin/vtb", std::to_string(runs)},
                        .folder = folder_.path()});
                   if (!shell.waitFor(std::chrono::minutes(10)) || shell.status() != 0)
                       throw vtb::Error(fmt::format("the campaign {}: {}", shell.fate(), shell.output()));
               }) /
               1e6;
    }

    /// Of one cell in each line that starts so.
    double sumOf(const std::string& name, std::string_view start, std::size_t cell) const {
        const std::string text = vtb::readFile(path(name));
        double sum = 0;
        for (const std::string_view line : vtb::split(text, "\n")) {
            if (line.starts_with(start))
                sum += std::round(vtb::parseNumber(vtb::split(line, ",").at(cell)).value_or(0));
        }
        return sum;
    }

private:
    vtb::TemporaryFolder folder_;
};

const char* const sweepScript = R"("$0" sweep model.xml --vary "rate:value=1..$1" --jobs 2 --quiet --out out)";

Measurement campaignBySweep() {
    const CampaignFolder folder;
    const double cost = folder.perform(sweepScript, campaignRuns);
    return {cost, folder.sumOf("out/runs.csv", "", 4)};
}

// Its rows go to one open file, which spares it a file and a flush to disk for each run.
Measurement campaignByXargs() {
    const CampaignFolder folder;
    const double cost = folder.perform(
        R"(seq "$1" | xargs -P2 -I{} "$0" run model.xml --set rate:value={} --seed {} --quiet --out - >>rows)",
        campaignRuns);
    return {cost, folder.sumOf("rows", "1,", 1)};
}

/// The peak of its largest process, in MiB.
Measurement campaignMemory(int runs) {
    const CampaignFolder folder;
    folder.perform(fmt::format("env time --format=%M --output=peak {}", sweepScript), runs);
    return {folder.sumOf("peak", "", 0) / 1024};
}

std::vector<Case> sweepCases() {
    return {{"sweep",
             "ms",
             &campaignBySweep,
             {{"xargs", &campaignByXargs}},
             "no slower than xargs",
             [](const auto& peers) { return peers[0]; }},
            {"sweep/memory",
             "MiB",
             [] { return campaignMemory(10 * campaignRuns); },
             {{"tenth", [] { return campaignMemory(campaignRuns); }}},
             "as for a tenth of the runs, within 3 %",
             [](const auto& peers) { return 1.03 * peers[0]; }}};
}

const CaseList sweepList(&sweepCases);

}  // namespace
}  // namespace bench
