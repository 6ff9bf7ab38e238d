#include "descriptor.hpp"

#include <vtb/log_file.hpp>

#include <fcntl.h>

#include <filesystem>

namespace vtb {

LogFile::LogFile(std::string file) : file_(std::move(file)), head_(std::make_unique<AtomicFile>(file_)) {
    head_->temporaryPath();
}

LogFile::~LogFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

void LogFile::begin(std::string_view head) {
    namespace fs = std::filesystem;
    std::error_code absent;
    if (const fs::path old = fs::canonical(file_, absent); !absent) {
        previous_ = old.string() + ".previous";
        fs::remove(previous_, absent);
        fs::create_hard_link(old, previous_, absent);
        if (absent && !fs::copy_file(old, previous_, absent))
            throw systemError(previous_, "cannot be written", ErrorCode::RunFailed);
    }
    head_->write(head);
    head_->commit();
    head_.reset();
    descriptor_ = open(file_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor_ < 0) throw systemError(file_, "cannot be written", ErrorCode::RunFailed);
}

void LogFile::append(std::string_view record) {
    if (head_) {
        begin(record);
    } else if (!writeAll(descriptor_, record)) {
        const Error failure = systemError(file_, "cannot be written", ErrorCode::RunFailed);
        previous_.clear();  // it stays
        truncate(size_);
        throw Error(failure);
    }
    size_ += record.size();
}

void LogFile::truncate(std::size_t size) {
    if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0)
        throw systemError(file_, "cannot be written", ErrorCode::RunFailed);
    size_ = size;
}

void LogFile::close() {
    if (fdatasync(descriptor_) != 0 && errno != EINVAL)
        throw systemError(file_, "cannot be written", ErrorCode::RunFailed);
    if (!previous_.empty()) unlink(previous_.c_str());
}

}  // namespace vtb
