#pragma once

#include <vtb/type.hpp>

#include <iosfwd>

namespace vtb::sweep {

/// What a campaign keeps of one run.
struct RunRecord {
    /// An envelope cuts the campaign's time into this many equal stretches.
    static constexpr std::size_t stretches = 200;

    struct Check {
        std::string name;
        bool decided = false;
        bool passed = false;
        std::string reason;  ///< Of a failure.

        bool hasFailed() const { return decided && !passed; }
        static void describe(Record<Check>& r) {
            r.name("sweep.Check").field("name", &Check::name).field("decided", &Check::decided);
            r.field("passed", &Check::passed).field("reason", &Check::reason);
        }
    };

    std::int64_t run = 0;
    bool completed = false;
    std::string hash;
    std::string message;  ///< Why it has failed or ended early.
    double wallSeconds = 0;
    std::vector<Check> checks;
    std::vector<std::string> cells;  ///< The last recorded values, as CSV cells.
    Bytes envelopes;  ///< Floats: for each enveloped column and each stretch, the lowest and the highest value.

    std::vector<std::string> failedChecks() const;
    std::vector<std::string> undecidedChecks() const;
    bool passed() const { return completed && failedChecks().empty(); }
    /// Why it has not passed.
    std::string complaint() const;

    static void describe(Record<RunRecord>& r) {
        r.name("sweep.Run").field("run", &RunRecord::run).field("completed", &RunRecord::completed);
        r.field("hash", &RunRecord::hash).field("message", &RunRecord::message);
        r.field("wallSeconds", &RunRecord::wallSeconds).field("checks", &RunRecord::checks);
        r.field("cells", &RunRecord::cells).field("envelopes", &RunRecord::envelopes);
    }
};

/// With its length and a checksum in front.
std::string frameOf(const RunRecord& record);
/// Reads one frame. False if it is cut off or damaged.
bool readFrame(std::istream& input, RunRecord& record);

}  // namespace vtb::sweep
