#pragma once

#include <vtb/atomic_file.hpp>
#include <vtb/time.hpp>

#include <functional>
#include <memory>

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

/// A file that grows by whole records, each of which survives a crash of the program. Until `close`, the file that was
/// there before is kept as NAME.previous.
class LogFile {
public:
    /// Throws if the file cannot be written. The old one stays in place until the first `append`.
    explicit LogFile(std::string file);
    ~LogFile();
    LogFile(const LogFile&) = delete;
    LogFile& operator=(const LogFile&) = delete;

    void append(std::string_view record);
    std::size_t size() const { return size_; }
    void truncate(std::size_t size);
    void close();

private:
    void begin(std::string_view head);

    std::string file_;
    std::string previous_;
    std::unique_ptr<AtomicFile> head_;
    std::size_t size_ = 0;
    int descriptor_ = -1;
};

}  // namespace vtb
