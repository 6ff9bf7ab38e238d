#pragma once

#include "commands.hpp"
#include "run_pacing.hpp"

#include <vtb/results.hpp>

#include <map>

namespace vtb::cli {

struct RunArguments : ModelArguments {
    /// With the options that plugins provide.
    void addTo(CommandLine& line, const Runtime& runtime);
    RecordOptions recordOptions() const;
    bool writesToStandardOutput() const;
    /// Throws if an output would overwrite the model, a file that it reads, or another output.
    void refuseClashingFiles(Node& root) const;

    std::vector<std::string> records;
    std::vector<std::string> spies;
    std::optional<std::string> every;
    std::string out;
    std::string summary;
    std::string save;
    std::string resume;
    std::string journal;
    std::string replay;
    PacingArguments pacing;
    bool verify = false;
    bool profile = false;
    bool quiet = false;
    std::map<std::string, std::optional<std::string>> ofPlugins;  ///< By their usage.

private:
    /// Each given one, with its option.
    std::vector<std::pair<std::string, std::string>> outputs() const;
};

}  // namespace vtb::cli
