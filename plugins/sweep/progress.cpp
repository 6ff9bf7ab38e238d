#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace vtb::sweep {

Progress::Progress(const Campaign& campaign, const Ledger& ledger)
    : campaign_(campaign), ledger_(ledger), doneAtFirst_(ledger.counts().done) {}

void Progress::draw() {
    constexpr std::size_t width = 24;
    const Ledger::Counts& counts = ledger_.counts();
    const std::uint64_t total = campaign_.design().runCount();
    const double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
    if (campaign_.arguments().quiet || (elapsed - drawnAt_ < 0.1 && showing_) || isatty(STDERR_FILENO) == 0) return;
    std::string text = fmt::format("\r[{:<{}}] {} of {} runs", std::string(width * counts.done / total, '#'), width,
                                   counts.done, total);
    if (counts.passed != counts.done) text += fmt::format(", {} not passed", counts.done - counts.passed);
    if (counts.done > doneAtFirst_) {
        text += fmt::format(", {:.0f} s left", elapsed * static_cast<double>(total - counts.done) /
                                                   static_cast<double>(counts.done - doneAtFirst_));
    }
    std::fputs((text + "\x1b[K").c_str(), stderr);
    drawnAt_ = elapsed;
    showing_ = true;
}

void Progress::note(const std::string& line) {
    if (campaign_.arguments().quiet) return;
    wipe();
    std::fputs((line + "\n").c_str(), stderr);
}

void Progress::wipe() {
    if (std::exchange(showing_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace vtb::sweep
