#pragma once

#include "design.hpp"

#include <vtb/simulation.hpp>

namespace vtb::sweep {

/// A recorded value that takes a column of runs.csv.
struct Column {
    std::string name;
    std::string unit;
    bool isNumber = false;
};

/// With a column for each component of a vector or quaternion, as in CSV results.
std::vector<Column> columnsOf(const ResultColumn& recorded);

/// A model with all that its runs are to do. Making one checks the arguments, and starts nothing.
class Campaign {
public:
    static constexpr std::size_t mostEnvelopes = 16;

    Campaign(Runtime& runtime, const Arguments& arguments);

    Runtime& runtime() const { return runtime_; }
    const Arguments& arguments() const { return arguments_; }
    const Design& design() const { return *design_; }
    const std::string& name() const { return base_.database->root().name(); }
    const Diagnostics& warnings() const { return base_.diagnostics; }
    const RecordOptions& recording() const { return recording_; }
    const std::vector<Column>& columns() const { return columns_; }
    /// The columns that the report shows over time, from `start` to `stop`.
    const std::vector<std::size_t>& enveloped() const { return enveloped_; }
    Time start() const { return snapshot_ ? snapshot_->time() : Time(); }
    Time stop() const { return stop_; }
    /// Lines that differ if the runs would.
    std::vector<std::string> identity() const;

    /// Its seed, then what --set, the cases and --vary give it.
    std::vector<Override> changesOf(std::uint64_t run) const;
    std::string seedOf(std::uint64_t run) const;
    /// Where it writes its own files.
    std::string folderOf(std::uint64_t run) const;
    /// Built, and not started.
    std::unique_ptr<Simulation> build(std::uint64_t run) const;
    /// Takes it to the snapshot and gives it its values there, if the campaign starts from one.
    void resume(Simulation& simulation, std::uint64_t run) const;
    /// Only restores the snapshot, which throws if that is of another model.
    void trySnapshot() const;
    /// The words after "vtb" that do the same run.
    std::vector<std::string> commandOf(std::uint64_t run) const;

private:
    std::vector<Override> overridesWith(const std::vector<Override>& changes) const;
    std::unique_ptr<Simulation> buildWith(const std::vector<Override>& overrides) const;
    std::vector<Override> outputsOf(std::uint64_t run) const;
    void buildBase();
    void findFiles();
    void rehearse();

    Runtime& runtime_;
    const Arguments& arguments_;
    Document document_;
    std::optional<Snapshot> snapshot_;
    std::vector<Override> sets_;
    RecordOptions recording_;
    BuiltModel base_;
    std::optional<Design> design_;
    std::vector<Column> columns_;
    std::vector<std::size_t> enveloped_;
    std::vector<std::string> inputFiles_;
    std::vector<Override> outputFiles_;
    Time stop_;
};

}  // namespace vtb::sweep
