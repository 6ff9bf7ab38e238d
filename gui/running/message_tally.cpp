#include "message_tally.hpp"

#include <unordered_map>

namespace vtb::gui {

void MessageTally::add(Time time, std::uint64_t& counter) {
    if (!latest_.empty() && time < latest_.back().first) dropAfter(time);
    ++counter;
    latest_.emplace_back(time, &counter);
    if (latest_.size() <= mostKept) return;
    knownFrom_ = std::max(knownFrom_, latest_.front().first);
    latest_.pop_front();
}

void MessageTally::dropAfter(Time time) {
    if (time < knownFrom_) knownFrom_ = Time::never();
    for (; !latest_.empty() && latest_.back().first > time; latest_.pop_back()) --*latest_.back().second;
}

MessageTally::Counts MessageTally::at(Time time) const {
    if (time < knownFrom_) return {};
    std::unordered_map<const std::uint64_t*, std::uint64_t> later;
    for (auto each = latest_.rbegin(); each != latest_.rend() && each->first > time; ++each) ++later[each->second];
    Counts counts = totals_;
    for (const auto& [connector, total] : totals_) {
        if (const auto found = later.find(&total); found != later.end()) counts[connector] -= found->second;
    }
    return counts;
}

}  // namespace vtb::gui
