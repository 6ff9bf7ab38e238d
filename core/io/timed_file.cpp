#include <vtb/timed_file.hpp>

#include <algorithm>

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

}  // namespace vtb
