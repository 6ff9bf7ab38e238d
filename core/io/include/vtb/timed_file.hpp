#pragma once

#include <vtb/atomic_file.hpp>
#include <vtb/time.hpp>

#include <functional>

namespace vtb {

/// Text in rows that rise in time, of which the later ones can be taken back.
class TimedFile {
public:
    explicit TimedFile(std::string file);

    void writeHead(std::string_view text) { file_.write(text); }
    void writeRow(Time time, std::string_view text);
    /// `bytesBefore` gets a stretch of whole rows, and says how much of it is earlier than `time`.
    void discardFrom(Time time, const std::function<std::size_t(std::string_view rows)>& bytesBefore);
    void commit() { file_.commit(); }

private:
    AtomicFile file_;
    std::vector<std::pair<Time, std::size_t>> marks_;  // where some rows start; thinned, so that memory stays constant
    std::size_t stride_ = std::size_t{1} << 16U;
};

}  // namespace vtb
