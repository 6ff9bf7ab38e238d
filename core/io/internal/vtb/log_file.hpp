#pragma once

#include <vtb/atomic_file.hpp>

#include <memory>

namespace vtb {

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
