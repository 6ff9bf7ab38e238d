#pragma once

#include <optional>
#include <string>
#include <vector>

namespace vtb::cli {

struct Arguments {
    std::string command;
    std::string file;    ///< The model, the file to inspect or convert, or the class to describe.
    std::string target;  ///< Of convert.
    std::optional<std::string> until;
    std::optional<std::string> seed;
    std::optional<std::string> every;
    std::vector<std::string> sets;
    std::vector<std::string> records;
    std::string out;
    std::string summary;
    bool quiet = false;
    bool json = false;
    bool markdown = false;
};

/// The commands that are built in.
const std::vector<std::string>& commandNames();

/// Throws Error for wrong arguments. Returns nothing once it has printed help or the version. `footer` ends the help.
std::optional<Arguments> parseArguments(int argc, const char* const* argv, const std::string& version,
                                        const std::string& footer);

}  // namespace vtb::cli
