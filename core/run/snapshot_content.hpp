#pragma once

#include "checkpoint.hpp"

#include <vtb/snapshot.hpp>

namespace vtb {

struct Snapshot::Content {
    struct InputFile {
        std::string member;  ///< The path of the parameter that names it.
        std::uint32_t checksum = 0;
    };

    Time time;
    Time stop;
    std::shared_ptr<const Checkpoint> origin;  ///< The model before it started.
    std::shared_ptr<const Checkpoint> state;   ///< Null if the run must be repeated from its start.
    std::string journal;
    std::size_t journalAt = 0;          ///< What follows is the future of a run that was replaying. No file holds that.
    std::optional<std::uint64_t> hash;  ///< To see that repeating leads here; not if the state is of this very time.
    std::vector<Override> overrides;

    // These are known only of one that was read.
    std::string file;
    std::string writtenBy;
    std::vector<InputFile> inputFiles;
};

/// Nothing if the file cannot be read.
std::optional<std::uint32_t> checksumOfFile(const std::string& file);

}  // namespace vtb
