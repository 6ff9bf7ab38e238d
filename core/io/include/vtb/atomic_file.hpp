#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vtb {

/// Writes a file under another name and puts it in place on `commit`, so that the old one stays whole until then.
/// "-" is standard output; that, devices and pipes are written directly. What a killed program has left under such a
/// name is cleared when the same file is next written.
class AtomicFile {
public:
    /// Throws if the file cannot be written. Missing folders are made.
    explicit AtomicFile(std::string file);
    /// Without a commit, nothing is left.
    ~AtomicFile();
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;

    /// Buffered, but never split, so that a failure leaves whole pieces.
    void write(std::string_view bytes);
    /// After a failed write it throws, but keeps the pieces before that: in NAME.partial.EXTENSION, if an old file is
    /// in the way.
    void commit();

    std::size_t size() const { return written_ + buffer_.size(); }
    /// These two take back what was written. They throw for what is written directly.
    std::string read(std::size_t from, std::size_t count);
    void truncate(std::size_t size);
    /// For a library that writes the file itself: where to, until `commit`.
    const std::string& temporaryPath() const;

private:
    void flush();

    std::string file_;
    std::string target_;
    std::string temporary_;
    std::vector<std::string> madeFolders_;
    std::string buffer_;
    std::string failure_;
    std::size_t written_ = 0;
    int descriptor_ = -1;
};

void writeFileAtomically(const std::string& file, std::string_view bytes);

/// A private folder, deleted with its content when this goes. One left by a killed program is cleared by the next.
class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::string& path() const { return path_; }

private:
    std::string path_;
    int lock_ = -1;
};

}  // namespace vtb
