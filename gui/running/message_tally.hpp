#pragma once

#include <vtb/time.hpp>

#include <deque>
#include <map>

namespace vtb::gui {

/// How many messages each connector has carried, as of any time that a run is rewound to.
class MessageTally {
public:
    using Counts = std::map<std::string, std::uint64_t>;

    /// It keeps its address.
    std::uint64_t& counterOf(const std::string& connector) { return totals_[connector]; }
    /// One that is earlier than the last starts another course.
    void add(Time time, std::uint64_t& counter);
    void dropAfter(Time time);
    /// Empty for a time so early that the messages since are no longer all known.
    Counts at(Time time) const;

private:
    static constexpr std::size_t mostKept = 1'000'000;

    Counts totals_;
    std::deque<std::pair<Time, std::uint64_t*>> latest_;
    Time knownFrom_;
};

}  // namespace vtb::gui
