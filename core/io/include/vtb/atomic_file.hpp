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
    /// After a failed write, it still keeps the pieces before that, if there are any, and then throws.
    void commit();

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
