#pragma once

#include <vtb/command_line.hpp>

#include <cstdint>

namespace vtb::sweep {

/// The command line of `vtb sweep`, as it was typed.
struct Arguments {
    void addTo(CommandLine& line);

    std::vector<std::string> words;  ///< All those after "sweep".

    // What the runs are.
    std::string model;
    std::vector<std::string> varied;
    std::string cases;
    std::optional<std::string> samples;
    std::string sampling = "random";
    std::vector<std::string> sets;
    std::optional<std::string> until;
    std::optional<std::string> seed;
    std::string from;
    std::vector<std::string> records;
    std::optional<std::string> every;
    std::string keep;

    // How they are carried out, which may change when a campaign is continued.
    std::string out;
    std::optional<std::string> jobs;
    std::optional<std::string> timeout;
    std::string patience = "120 s";
    std::optional<std::string> run;
    bool retry = false;
    bool slurm = false;
    std::optional<std::string> batch;
    std::vector<std::string> sbatchOptions;
    std::string task;
    bool quiet = false;
};

/// Both throw, naming the option.
std::uint64_t wholeNumberOf(const std::string& option, const std::string& text, std::uint64_t least);
double wallSecondsOf(const std::string& option, const std::string& text);

}  // namespace vtb::sweep
