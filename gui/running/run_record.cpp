#include "run_record.hpp"

#include <algorithm>

namespace vtb::gui {
namespace {

template <class Entry>
void appendWithin(std::deque<Entry>& kept, std::vector<Entry>& fresh, std::size_t most) {
    std::move(fresh.begin(), fresh.end(), std::back_inserter(kept));
    while (kept.size() > most) kept.pop_front();
}

template <class List, class When>
void dropAfter(List& list, When time) {
    while (!list.empty() && list.back().time > time) list.pop_back();
}

}  // namespace

void RunRecord::keepCourse() {
    if (traces.empty() || present.frontier == Time()) return;
    earlier.push_back({traces, present.frontier});
    if (earlier.size() > mostCourses) earlier.pop_front();
}

void RunRecord::cutAfter(Time time) {
    for (auto& [path, trace] : traces) dropAfter(trace, seconds(time));
    dropAfter(eventCounts, seconds(time));
    dropAfter(traffic, time);
    dropAfter(announcements, time);
    std::erase_if(marks, [&](const Mark& mark) { return mark.type != Mark::Type::Planned && mark.time > time; });
}

void RunRecord::restart() {
    keepCourse();
    std::deque<Course> kept = std::move(earlier);
    *this = {};
    earlier = std::move(kept);
}

void RunRecord::apply(RunUpdate update) {
    if (update.branchedAt) {
        keepCourse();
        cutAfter(*update.branchedAt);
    }
    present = std::move(update.present);
    periods.insert(periods.end(), update.periods.begin(), update.periods.end());
    for (const auto& [path, samples] : update.samples) extend(traces[path], samples);
    extend(eventCounts, update.eventCounts);
    marks.insert(marks.end(), update.marks.begin(), update.marks.end());
    // Verdicts are kept as marks, so that a rewind does not take them off the timeline.
    for (const Verdict& verdict : present.verdicts) {
        if (!verdict.passed) continue;
        const std::string start = verdict.name + ": ";
        std::erase_if(
            marks, [&](const Mark& mark) { return mark.type >= Mark::Type::Passed && mark.text.starts_with(start); });
        marks.push_back({verdict.time, *verdict.passed ? Mark::Type::Passed : Mark::Type::Failed,
                         start + (*verdict.passed ? "passed" : "failed: " + verdict.reason)});
    }
    appendWithin(traffic, update.traffic, mostTraffic);
    appendWithin(announcements, update.announcements, mostLines);
}

}  // namespace vtb::gui
