#pragma once

#include "campaign.hpp"
#include "run_record.hpp"

#include <vtb/atomic_file.hpp>

#include <fstream>
#include <map>

namespace vtb::sweep {

/// Whether its folder holds the campaign already. Throws if it holds another, or files that would be overwritten.
bool checkFolder(const Campaign& campaign);

/// A name that no other process has, and that sorts after earlier ones.
std::string freshName();

/// Appends finished runs to a file of its own in the folder `done`, so that writers on many machines never meet.
class Log {
public:
    explicit Log(const Campaign& campaign);
    void append(const RunRecord& record);

private:
    std::string file_;
    std::ofstream stream_;
};

/// The runs that a campaign's folder holds. While it lives, no other command can work on that folder.
class Ledger {
public:
    struct Counts {
        std::uint64_t done = 0;
        std::uint64_t passed = 0;
        std::uint64_t broken = 0;     ///< Done, but not completed.
        std::uint64_t undecided = 0;  ///< Passed, but with a check that is not decided.
    };

    /// Makes the folder, or takes up what it holds. With --retry, runs that are broken by now do not count.
    explicit Ledger(const Campaign& campaign);

    /// Takes in what has been logged since.
    void refresh();
    const Counts& counts() const { return counts_; }
    bool isDone(std::uint64_t run) { return entryOf(run).state >= State::Broken; }
    /// In the order of their numbers.
    void forEach(const std::function<void(const RunRecord&)>& visit);

private:
    enum class State : std::uint8_t { Absent, ToRetry, Broken, Failed, Passed };
    struct Entry {
        std::uint64_t offset = 0;
        std::uint32_t log = 0;
        State state = State::Absent;
    };
    struct Read {
        std::uint32_t log = 0;
        std::uint64_t offset = 0;
    };
    using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

    void lock();
    void note(const RunRecord& record, const Read& place);
    Entry entryOf(std::uint64_t run);

    const Campaign& campaign_;
    File lock_{nullptr, &std::fclose};
    TemporaryFolder scratch_;
    File index_{nullptr, &std::fclose};  // an Entry for each run; on disk, so that memory does not grow with them
    std::vector<std::string> logs_;
    std::map<std::string, Read> read_;
    Counts counts_;
    bool retrying_;
};

}  // namespace vtb::sweep
