#pragma once

#include "background_writer.hpp"

#include <vtb/class.hpp>
#include <vtb/database.hpp>
#include <vtb/results.hpp>

#include <atomic>
#include <unordered_map>

namespace vtb {

/// Says, in the model, what a run records.
class Recorder final : public Node {
public:
    static void describe(Class<Recorder>& c);
    void prepare() override { selection(); }

    std::vector<Selection> selection() const;
    Period every() const { return *every_; }

private:
    Parameter<std::string> select_;
    Parameter<Period> every_;
};

/// Samples properties for one writer. It schedules nothing, so it cannot alter the run.
class Recording {
public:
    /// `attention` is set when a change calls for a row.
    Recording(Database& database, const RecordOptions& options, std::unique_ptr<ResultWriter> writer,
              std::atomic<bool>& attention);
    ~Recording();
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    /// Everything at `now` has happened: writes a row if one is due.
    void sample(Time now);
    /// When a row is next due for its time alone.
    Time nextSample() const { return next_; }
    /// Whether a file's rows are written on another thread.
    void writeInBackground(bool wanted) {
        if (file_ != nullptr) wanted ? file_->detach() : file_->attach();
    }
    /// The run has gone back. Rows that have been written are not written again.
    void rebind(Database& database);
    /// Forgets that rows from `time` on have been written, and takes them out of the file.
    void discardFrom(Time time);
    /// Between these two it writes nothing. Then it starts afresh, with a row at `time`.
    void suspend() { suspended_ = true; }
    void resume(Time time);
    /// `complete` is false after a failure, when the present instant is only half done.
    void finish(Time now, bool complete);

private:
    /// A property whose changes call for a row, with its value in the last one.
    struct Watched {
        std::size_t column;
        std::vector<std::uint64_t> last;
    };

    void add(const std::vector<Selection>& selection, Period every);
    void bind(std::size_t column, Property& property);
    void watch(std::size_t column);
    void subscribe(std::size_t column);
    bool hasChanged();
    void write(Time now);

    std::unique_ptr<ResultWriter> writer_;
    BackgroundWriter* file_ = dynamic_cast<BackgroundWriter*>(writer_.get());
    std::atomic<bool>& attention_;
    std::vector<ResultColumn> columns_;
    std::vector<Property*> properties_;
    std::vector<const void*> values_;
    std::vector<Period> grids_;
    std::vector<Watched> watched_;
    std::vector<Subscription> subscriptions_;
    std::unordered_map<std::string, std::size_t> columnOfPath_;
    std::unordered_multimap<const Node*, std::size_t> columnsOfNode_;
    Time next_;
    Time lastRow_{-1};
    Time lastSample_{-1};
    const Node& root_;
    bool suspended_ = false;
    bool touched_ = true;
    bool needsRow_ = false;
};

}  // namespace vtb
