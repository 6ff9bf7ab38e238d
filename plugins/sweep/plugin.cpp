#include "outputs.hpp"
#include "slurm.hpp"

#include <vtb/escape.hpp>
#include <vtb/interruption.hpp>
#include <vtb/plugin.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

namespace vtb::sweep {
namespace {

constexpr int exitCheckFailed = 1;
constexpr int exitRunFailed = 3;
constexpr int exitInterrupted = 130;
constexpr const char* help = "Run a model many times over varied parameters, here or on Slurm";

/// Becomes the `vtb run` that does it.
[[noreturn]] void repeatRun(const Campaign& campaign) {
    const Arguments& arguments = campaign.arguments();
    const std::uint64_t run = wholeNumberOf("--run", *arguments.run, 0);
    if (run >= campaign.design().runCount())
        throw Error({"--run"}, fmt::format("the runs are numbered from 0 to {}", campaign.design().runCount() - 1));
    checkFolder(campaign);
    const std::string folder = campaign.folderOf(run);
    std::filesystem::create_directories(folder);
    std::vector<std::string> words = campaign.commandOf(run);
    words.insert(words.begin(), "vtb");
    words.insert(words.end(), {"--out", folder + "/results." + (arguments.keep.empty() ? "csv" : arguments.keep),
                               "--report", folder + "/report.html"});
    if (arguments.quiet) words.emplace_back("--quiet");
    if (!arguments.quiet) fmt::print(stderr, "{}\n", shellCommand(words));
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
    const std::string program = installationFolder() + "/bin/vtb";
    execv(program.c_str(), pointers.data());
    throw Error(fmt::format("cannot start {}: {}", program, std::strerror(errno)), ErrorCode::RunFailed);
}

/// Restoring starts FMUs and programs, which this process must stay free of.
void checkSnapshot(LocalJobs jobs) {
    jobs.work = &performRestore;
    jobs.patience = jobs.timeout;
    if (const std::optional<RunRecord> trial = jobs.performOne(0); trial && !trial->completed)
        throw Error(trial->message);
}

void performHere(LocalJobs jobs, Ledger& ledger, Progress& progress) {
    const std::uint64_t total = jobs.campaign.design().runCount();
    Log log(jobs.campaign);
    std::uint64_t next = 0;
    jobs.meanwhile = [&] { progress.draw(); };
    jobs.perform(
        [&]() -> std::optional<std::uint64_t> {
            while (next < total && ledger.isDone(next)) ++next;
            return next < total ? std::optional(next++) : std::nullopt;
        },
        [&](const RunRecord& record) {
            log.append(record);
            ledger.refresh();
        });
}

void nameFirstFailures(const Campaign& campaign, Ledger& ledger) {
    constexpr std::uint64_t mostNamed = 5;
    std::uint64_t count = 0;
    if (ledger.counts().passed == ledger.counts().done) return;
    ledger.forEach([&](const RunRecord& record) {
        if (record.passed() || ++count > mostNamed) return;
        const std::string values = describeValues(campaign, record.run);
        const std::string complaint = record.complaint();
        fmt::print(stderr, "run {}{}: {}\n", record.run, values.empty() ? "" : " (" + values + ")",
                   complaint.substr(0, complaint.find('\n')));
    });
    if (count > mostNamed) fmt::print(stderr, "and {} more runs have not passed\n", count - mostNamed);
}

int conclude(const Campaign& campaign, Ledger& ledger) {
    writeRunsCsv(campaign, ledger);
    writeJunit(campaign, ledger);
    writeReport(campaign, ledger);
    nameFirstFailures(campaign, ledger);
    const auto [done, passed, broken, undecided] = ledger.counts();
    const std::uint64_t total = campaign.design().runCount();
    std::string line = fmt::format("{} of {} runs passed", passed, total);
    if (undecided != 0) line += fmt::format(" ({} with a check undecided)", undecided);
    if (done - passed != broken) line += fmt::format(", {} failed a check", done - passed - broken);
    if (broken != 0) line += fmt::format(", {} failed to run", broken);
    if (done != total) line += fmt::format(", {} not done: the same command continues", total - done);
    if (!campaign.arguments().quiet || done != total)
        fmt::print(stderr, "{}; runs.csv, report.html and junit.xml are in {}\n", line, campaign.arguments().out);
    if (done != total && interrupted()) return exitInterrupted;
    if (done != total || broken != 0) return exitRunFailed;
    return passed != total ? exitCheckFailed : 0;
}

int sweep(Runtime& runtime, const std::vector<std::string>& words) {
    Arguments arguments{words};
    CommandLine line("sweep", help);
    arguments.addTo(line);
    if (const std::optional<std::string> text = line.parse(words)) {
        fmt::print("{}", *text);
        return 0;
    }
    if (arguments.out.empty()) throw Error("--out DIR is needed: the folder for the campaign's results");
    checkSlurmArguments(arguments);
    const Campaign campaign(runtime, arguments);
    const LocalJobs jobs(campaign);
    if (arguments.run) repeatRun(campaign);
    catchInterruptions();
    if (!arguments.task.empty()) {
        performSlurmTask(jobs);
        return interrupted() ? exitInterrupted : 0;
    }
    for (const Diagnostic& warning : campaign.warnings()) fmt::print(stderr, "{}\n", warning.text());
    for (const std::string& warning : campaign.design().warnings()) fmt::print(stderr, "{}\n", warning);
    if (!arguments.from.empty() && !checkFolder(campaign)) checkSnapshot(jobs);
    Ledger ledger(campaign);
    {
        Progress progress(campaign, ledger);
        if (const std::uint64_t done = ledger.counts().done; done != 0)
            progress.note(
                fmt::format("continuing: {} of {} runs are done already", done, campaign.design().runCount()));
        awaitEarlierTasks(campaign, ledger, progress);
        if (arguments.slurm) performOnSlurm(jobs, ledger, progress);
        if (!arguments.slurm) performHere(jobs, ledger, progress);
    }
    return conclude(campaign, ledger);
}

}  // namespace
}  // namespace vtb::sweep

VTB_PLUGIN(sweep, VTB_VERSION, plugin, "results") {
    plugin.provide("sweep", vtb::Subcommand{vtb::sweep::help, &vtb::sweep::sweep});
}
