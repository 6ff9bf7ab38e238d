#include "descriptor.hpp"

#include <vtb/atomic_file.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <filesystem>
#include <random>

namespace vtb {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t bufferSize = 1U << 16U;

/// Whoever uses a temporary holds a lock on it, which the system drops when that process dies.
void clearAbandoned(const fs::path& folder, const std::string& prefix) {
    std::error_code ignored;
    for (fs::directory_iterator entry(folder, ignored); entry != fs::directory_iterator(); entry.increment(ignored)) {
        if (!entry->path().filename().string().starts_with(prefix)) continue;
        const Descriptor held(open(entry->path().c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
        struct stat status{};
        if (held && fstat(held.get(), &status) == 0 && status.st_uid == geteuid() &&
            flock(held.get(), LOCK_EX | LOCK_NB) == 0) {
            fs::remove_all(entry->path(), ignored);
        }
    }
}

/// Makes and locks a temporary, through `make(path)`, which returns a descriptor. Returns -1 with errno on failure.
template <class Make>
int claim(const fs::path& folder, const std::string& prefix, std::string& path, Make make) {
    clearAbandoned(folder, prefix);
    for (int attempt = 0; attempt < 100; ++attempt) {
        path = (folder / (prefix + std::to_string(std::random_device()()))).string();
        Descriptor made(make(path.c_str()));
        if (!made && errno != EEXIST) break;
        if (!made) continue;
        flock(made.get(), LOCK_EX);
        // Another program may have taken it for abandoned before the lock was there.
        if (access(path.c_str(), F_OK) == 0) return made.release();
    }
    return -1;
}

}  // namespace

AtomicFile::AtomicFile(std::string file) : file_(std::move(file)) {
    buffer_.reserve(2 * bufferSize);
    struct stat old{};
    const bool exists = stat(file_.c_str(), &old) == 0;
    if (file_ == "-" || file_ == "/dev/stdout") {
        descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (exists && !S_ISREG(old.st_mode)) {
        descriptor_ = open(file_.c_str(), O_WRONLY | O_CLOEXEC);
    } else if (!exists || access(file_.c_str(), W_OK) == 0) {
        std::error_code ignored;  // opening reports what is wrong
        const fs::path target = fs::weakly_canonical(fs::absolute(file_, ignored), ignored);
        for (fs::path folder = target.parent_path(); !folder.empty() && !fs::exists(folder, ignored) && !ignored;
             folder = folder.parent_path()) {
            madeFolders_.push_back(folder.string());
        }
        fs::create_directories(target.parent_path(), ignored);
        target_ = target.string();
        descriptor_ =
            claim(target.parent_path(), "." + target.filename().string().substr(0, 200) + ".vtb-", temporary_,
                  [](const char* path) { return open(path, O_RDWR | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0666); });
        if (exists && descriptor_ >= 0) fchmod(descriptor_, old.st_mode & 07777U);
    }
    if (descriptor_ < 0) throw systemError(file_, "cannot be written");
}

AtomicFile::~AtomicFile() {
    if (!temporary_.empty()) unlink(temporary_.c_str());
    for (const std::string& folder : madeFolders_) rmdir(folder.c_str());  // which leaves one that holds anything
    close(descriptor_);
}

void AtomicFile::write(std::string_view bytes) {
    buffer_ += bytes;
    if (buffer_.size() < bufferSize) return;
    flush();
    if (!failure_.empty()) throw Error(failure_, ErrorCode::RunFailed);
}

void AtomicFile::flush() {
    if (failure_.empty() && !writeAll(descriptor_, buffer_)) {
        failure_ = systemError(file_, "cannot be written").what();
        if (!temporary_.empty() && ftruncate(descriptor_, static_cast<off_t>(written_)) != 0) written_ = 0;
    }
    if (failure_.empty()) written_ += buffer_.size();
    buffer_.clear();
}

const std::string& AtomicFile::temporaryPath() const {
    if (temporary_.empty())
        throw Error({file_}, "is not a regular file, so it can take only rows that follow each other");
    return temporary_;
}

std::string AtomicFile::read(std::size_t from, std::size_t count) {
    temporaryPath();
    flush();
    if (!failure_.empty()) throw Error(failure_, ErrorCode::RunFailed);
    std::string bytes(count, '\0');
    if (pread(descriptor_, bytes.data(), count, static_cast<off_t>(from)) != static_cast<ssize_t>(count)) {
        throw systemError(file_, "cannot be read back", ErrorCode::RunFailed);
    }
    return bytes;
}

void AtomicFile::truncate(std::size_t size) {
    temporaryPath();
    flush();
    if (!failure_.empty()) throw Error(failure_, ErrorCode::RunFailed);
    if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0)
        throw systemError(file_, "cannot be written", ErrorCode::RunFailed);
    written_ = size;
}

void AtomicFile::commit() {
    flush();
    if (!temporary_.empty() && (failure_.empty() || written_ != 0)) {
        if (!failure_.empty() && access(target_.c_str(), F_OK) == 0) {
            target_ = fs::path(target_).replace_extension(".partial" + fs::path(target_).extension().string()).string();
            failure_ += "; the old file stays, and what could be written is in " + target_;
        }
        if ((fdatasync(descriptor_) != 0 && errno != EINVAL) || rename(temporary_.c_str(), target_.c_str()) != 0) {
            throw systemError(file_, "cannot be written", ErrorCode::RunFailed);
        }
        temporary_.clear();
    }
    if (!failure_.empty()) throw Error(failure_, ErrorCode::RunFailed);
}

void writeFileAtomically(const std::string& file, std::string_view bytes) {
    AtomicFile output(file);
    output.write(bytes);
    output.commit();
}

TemporaryFolder::TemporaryFolder() {
    const char* const variable = std::getenv("TMPDIR");
    const fs::path folder = fs::absolute(variable != nullptr && *variable != 0 ? variable : "/tmp");
    lock_ = claim(folder, "vtb-temporary-", path_, [](const char* path) {
        if (mkdir(path, 0700) != 0) return -1;
        const int opened = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (opened < 0 && errno == ENOENT) errno = EEXIST;  // cleared by another program already: try again
        return opened;
    });
    if (lock_ < 0)
        throw systemError(folder.string(), "cannot hold a temporary folder (set TMPDIR)", ErrorCode::RunFailed);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
    close(lock_);
}

}  // namespace vtb
