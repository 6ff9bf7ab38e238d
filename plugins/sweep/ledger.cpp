#include "ledger.hpp"

#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <random>
#include <thread>

namespace vtb::sweep {
namespace {

std::filesystem::path inFolder(const Campaign& campaign, const std::string& name) {
    return std::filesystem::path(campaign.arguments().out) / name;
}

Error writeFailure(const std::string& file, ErrorCode code = ErrorCode::RunFailed) {
    return {{file}, fmt::format("cannot be written: {}", std::strerror(errno)), code};
}

template <class Lines, class Others>
std::string linesOnlyIn(const Lines& lines, const Others& others, const char* label) {
    std::string text;
    for (const auto& line : lines) {
        if (std::find(others.begin(), others.end(), line) == others.end())
            text += fmt::format("\n  {} {}", label, line);
    }
    return text;
}

}  // namespace

bool checkFolder(const Campaign& campaign) {
    const std::string file = inFolder(campaign, "campaign.txt");
    if (!std::filesystem::exists(file)) {
        for (const char* name : {"runs.csv", "report.html", "junit.xml", "done"}) {
            if (std::filesystem::exists(inFolder(campaign, name)))
                throw Error({inFolder(campaign, name)}, "is there, but not from a campaign; choose another --out");
        }
        return false;
    }
    const std::string text = readFile(file);
    const std::vector<std::string_view> theirs = split(text, "\n");
    const std::vector<std::string> ours = campaign.identity();
    if (std::ranges::equal(theirs, ours)) return true;
    if (theirs.size() >= 2 && theirs[1].starts_with("vtb ") && (theirs[0] != ours[0] || theirs[1] != ours[1])) {
        throw Error({campaign.arguments().out},
                    fmt::format("holds a campaign of {0}, which {1} cannot continue. Its results stay readable; "
                                "continue it with {0}, or choose another --out",
                                theirs[1], ours[1]));
    }
    const std::string differences =
        linesOnlyIn(theirs, ours, "only it has:  ") + linesOnlyIn(ours, theirs, "only this has:");
    throw Error({campaign.arguments().out},
                "holds a different campaign; choose another --out, or delete it" +
                    (differences.empty() ? "\n  it has these options in another order" : differences));
}

std::string freshName() {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    return fmt::format("{:016x}-{:08x}", std::chrono::nanoseconds(now).count(), std::random_device()());
}

Log::Log(const Campaign& campaign) : file_(inFolder(campaign, "done/" + freshName() + ".runs")) {
    stream_.rdbuf()->pubsetbuf(nullptr, 0);
}

void Log::append(const RunRecord& record) {
    if (!stream_.is_open()) stream_.open(file_, std::ios::binary);
    if (!(stream_ << frameOf(record) << std::flush)) throw writeFailure(file_);
}

Ledger::Ledger(const Campaign& campaign) : campaign_(campaign), retrying_(campaign.arguments().retry) {
    checkFolder(campaign);
    lock();
    if (!checkFolder(campaign))  // again, since another command may have come first
        writeFileAtomically(inFolder(campaign, "campaign.txt"), join(campaign.identity(), "\n") + "\n");
    std::filesystem::create_directory(inFolder(campaign, "done"));
    index_.reset(std::fopen((scratch_.path() + "/index").c_str(), "w+e"));
    if (!index_) throw writeFailure(scratch_.path());
    refresh();
    retrying_ = false;
}

// This kind of lock is not inherited by the runs' processes, and it works on network file systems.
void Ledger::lock() {
    const std::string& folder = campaign_.arguments().out;
    std::error_code failure;
    std::filesystem::create_directories(folder, failure);
    if (failure) throw Error({folder}, "cannot be made a folder: " + failure.message());
    lock_.reset(std::fopen(inFolder(campaign_, ".lock").c_str(), "ae"));
    if (!lock_) throw writeFailure(folder, ErrorCode::BadInput);
    const auto isTaken = [&] {
        return lockf(fileno(lock_.get()), F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES);
    };
    for (int attempt = 0; isTaken(); ++attempt) {
        if (attempt == 20) throw Error({folder}, "is in use by a campaign that is still running");
        std::this_thread::sleep_for(std::chrono::milliseconds(100));  // one that was just killed may still be dying
    }
}

void Ledger::refresh() {
    std::map<std::string, std::uint64_t> sizes;
    for (const auto& entry : std::filesystem::directory_iterator(inFolder(campaign_, "done"))) {
        if (entry.path().extension() == ".runs") sizes[entry.path().string()] = entry.file_size();
    }
    RunRecord record;
    for (const auto& [file, size] : sizes) {
        const auto [known, isNew] = read_.emplace(file, Read{static_cast<std::uint32_t>(logs_.size())});
        if (isNew) logs_.push_back(file);
        Read& place = known->second;
        if (place.offset == size) continue;
        std::ifstream input(file, std::ios::binary);
        input.seekg(static_cast<std::streamoff>(place.offset));
        for (; readFrame(input, record); place.offset = static_cast<std::uint64_t>(input.tellg())) note(record, place);
    }
}

void Ledger::note(const RunRecord& record, const Read& place) {
    const auto run = static_cast<std::uint64_t>(record.run);
    if (run >= campaign_.design().runCount()) return;
    const State before = entryOf(run).state;
    if (before > State::Broken) return;
    const State broken = retrying_ ? State::ToRetry : State::Broken;
    const Entry entry{place.offset, place.log,
                      !record.completed ? broken
                      : record.passed() ? State::Passed
                                        : State::Failed};
    if (pwrite(fileno(index_.get()), &entry, sizeof entry, static_cast<off_t>(run * sizeof entry)) != sizeof entry)
        throw writeFailure(scratch_.path());
    counts_.done += before < State::Broken && entry.state >= State::Broken ? 1 : 0;
    counts_.passed += entry.state == State::Passed ? 1 : 0;
    counts_.undecided += entry.state == State::Passed && !record.undecidedChecks().empty() ? 1 : 0;
    counts_.broken += entry.state == State::Broken ? 1 : 0;
    counts_.broken -= before == State::Broken ? 1 : 0;
}

Ledger::Entry Ledger::entryOf(std::uint64_t run) {
    Entry entry;
    const ssize_t count = pread(fileno(index_.get()), &entry, sizeof entry, static_cast<off_t>(run * sizeof entry));
    return count == sizeof entry ? entry : Entry();
}

void Ledger::forEach(const std::function<void(const RunRecord&)>& visit) {
    std::ifstream input;
    std::optional<std::uint32_t> opened;
    RunRecord record;
    for (std::uint64_t run = 0, left = counts_.done; left != 0; ++run) {
        const Entry entry = entryOf(run);
        if (entry.state < State::Broken) continue;
        if (std::exchange(opened, entry.log) != entry.log) input = std::ifstream(logs_[entry.log], std::ios::binary);
        if (!readFrame(input.seekg(static_cast<std::streamoff>(entry.offset)), record))
            throw Error({logs_[entry.log]}, "has changed while the campaign was running", ErrorCode::RunFailed);
        visit(record);
        --left;
    }
}

}  // namespace vtb::sweep
