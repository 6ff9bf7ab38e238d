#include "descriptor.hpp"

#include <vtb/growing_files.hpp>

#include <fcntl.h>

#include <algorithm>
#include <filesystem>

namespace vtb {
namespace {

constexpr std::size_t mostMarks = 4096;

}  // namespace

TimedFile::TimedFile(std::string file) : file_(std::move(file)) {
    marks_.reserve(mostMarks);
}

void TimedFile::writeRow(Time time, std::string_view text) {
    if (marks_.size() == mostMarks) {
        for (std::size_t i = 0; i < mostMarks / 2; ++i) marks_[i] = marks_[2 * i];
        marks_.resize(mostMarks / 2);
        stride_ *= 2;
    }
    if (marks_.empty() || file_.size() >= marks_.back().second + stride_) marks_.emplace_back(time, file_.size());
    file_.write(text);
}

void TimedFile::discardFrom(Time time, const std::function<std::size_t(std::string_view)>& bytesBefore) {
    const auto later =
        std::partition_point(marks_.begin(), marks_.end(), [&](const auto& mark) { return mark.first < time; });
    std::size_t end = later != marks_.end() ? later->second : file_.size();
    if (later != marks_.begin()) {
        const std::size_t start = std::prev(later)->second;
        end = start + bytesBefore(file_.read(start, end - start));
    }
    if (end != file_.size()) file_.truncate(end);
    marks_.erase(later, marks_.end());
}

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
