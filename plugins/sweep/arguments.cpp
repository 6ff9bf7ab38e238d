#include "arguments.hpp"

#include <vtb/error.hpp>
#include <vtb/text.hpp>
#include <vtb/time.hpp>

#include <fmt/core.h>

#include <cmath>

namespace vtb::sweep {

void Arguments::addTo(CommandLine& line) {
    line.add("MODEL", model, "A model file, or a file that a plugin imports");
    line.add("--out DIR", out, "For its table, report and JUnit file. The same command continues the campaign in it");
    line.add("--vary PATH=VALUES", varied,
             "1,2,3 or 0..1..0.25 or linspace(0,1,5) or uniform(0,1) or normal(5,1), with an optional unit; repeats");
    line.add("--cases FILE", cases, "A CSV file with paths as its header, and a case in each row");
    line.add("--samples N", samples, "Runs for each combination, each with new draws from the distributions");
    line.add("--sampling HOW", sampling, "random, or lhs for a Latin hypercube");
    line.add("--set PATH=VALUE", sets, "Override a parameter in every run; repeats");
    line.add("--until T", until, "Stop each run at this time");
    line.add("--seed N", seed, "From which the draws and each run's seed derive; by default the model's");
    line.add("--from SNAPSHOT", from, "Start every run from this state; values are then commands at its time");
    line.add("--record PATTERN", records, "Record this instead of what the model says; repeats");
    line.add("--every T", every, "Time between recorded rows");
    line.add("--keep FORMAT", keep, "Keep all rows of each run, as csv, h5 or vcd");
    line.add("-j,--jobs N", jobs, "Runs at once; by default one for each core, and no limit under Slurm");
    line.add("--timeout T", timeout, "Wall time after which a run fails");
    line.add("--patience T", patience, "Wall time for which a run's clock may stand still; by default 120 s");
    line.add("--retry", retry, "Also run again what has crashed, hung or failed to run");
    line.add("--run N", run, "Repeat this run alone, with all its rows and its own report");
    line.add("--slurm", slurm, "Submit the runs to Slurm as a job array, and collect them");
    line.add("--batch N", batch, "Runs in one Slurm task; by default as many as take half a minute");
    line.add("--sbatch OPTION", sbatchOptions, "For sbatch, such as --sbatch=--partition=short; repeats");
    line.add("--task LIST", task, "Used by the tasks that --slurm submits");
    line.add("-q,--quiet", quiet, "Print only errors and what has not passed");
}

std::uint64_t wholeNumberOf(const std::string& option, const std::string& text, std::uint64_t least) {
    const double number = parseNumber(text).value_or(-1);
    if (number < static_cast<double>(least) || number > 1e15 || number != std::trunc(number))
        throw Error({option}, fmt::format("'{}' is not a whole number from {} up", text, least));
    return static_cast<std::uint64_t>(number);
}

double wallSecondsOf(const std::string& option, const std::string& text) {
    try {
        const double length = seconds(parseDuration(text));
        if (length <= 0) throw Error(fmt::format("'{}' is not above 0", text));
        return length;
    } catch (const Error& error) {
        throw Error({option}, error.what());
    }
}

}  // namespace vtb::sweep
