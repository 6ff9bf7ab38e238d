#pragma once

#include <vtb/member.hpp>
#include <vtb/numbers.hpp>

#include <functional>
#include <span>

namespace vtb {

struct ResultColumn {
    std::string path;
    const Member* member = nullptr;  ///< Valid until the writer has finished.
};

/// For a value of a row that is no number; empty if `object` is null.
std::string cellText(const Member& member, const void* object);

/// Takes the rows of a run.
class ResultWriter {
public:
    ResultWriter() = default;
    virtual ~ResultWriter() = default;
    ResultWriter(const ResultWriter&) = delete;
    ResultWriter& operator=(const ResultWriter&) = delete;

    virtual void begin(std::span<const ResultColumn> columns) = 0;
    /// For each column, an object of its member's type; null once its node is deleted.
    virtual void row(Time time, std::span<const void* const> values) = 0;
    /// The run has been rewound and takes another course: drop the rows from `time` on. By default it throws.
    virtual void discardFrom(Time time);
    /// The run has ended, well or not. A writer that is destroyed without this must leave an existing file as it was.
    virtual void finish() = 0;
};

/// A kind of result file. A plugin provides one for an extension, such as ".h5".
struct ResultFormat {
    static constexpr std::string_view point = "result format";

    std::string help;
    std::function<std::unique_ptr<ResultWriter>(const std::string& file)> open;
};

class Plugins;

/// Chooses the format by the extension. "-", and a name without one, is CSV.
std::unique_ptr<ResultWriter> openResults(Plugins& plugins, const std::string& file);

/// What to record instead of what the model's recorders say.
struct RecordOptions {
    std::vector<std::string> patterns;  ///< If empty: the recorders' patterns, or with no recorder every output.
    Period every;                       ///< If zero: the recorders' intervals, or with patterns given each change.
};

}  // namespace vtb
