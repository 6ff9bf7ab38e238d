#pragma once

#include "ledger.hpp"

#include <chrono>

namespace vtb::sweep {

/// Talks to the user on standard error, with a progress bar if that is a terminal.
class Progress {
public:
    Progress(const Campaign& campaign, const Ledger& ledger);
    ~Progress() { wipe(); }
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    void draw();
    /// Prints a line where the bar was, unless the campaign is quiet.
    void note(const std::string& line);

private:
    void wipe();

    const Campaign& campaign_;
    const Ledger& ledger_;
    std::uint64_t doneAtFirst_;
    std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
    double drawnAt_ = -1;
    bool showing_ = false;
};

}  // namespace vtb::sweep
