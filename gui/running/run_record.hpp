#pragma once

#include "run.hpp"

namespace vtb::gui {

/// All that the GUI knows of a run, and of the courses that were abandoned for it.
struct RunRecord {
    struct Course {
        std::map<std::string, Trace> traces;
        Time end;
    };

    static constexpr std::size_t mostTraffic = 200'000;
    static constexpr std::size_t mostLines = 20'000;
    static constexpr std::size_t mostCourses = 4;

    void apply(RunUpdate update);
    /// For a new run. The traces of the last one stay, as an earlier course.
    void restart();

    RunPresent present;
    std::vector<Period> periods;
    std::map<std::string, Trace> traces;
    std::deque<Course> earlier;  ///< The latest last.
    Trace eventCounts;
    std::vector<Mark> marks;
    std::deque<Traffic> traffic;
    std::deque<Announcement> announcements;

private:
    void keepCourse();
    void cutAfter(Time time);
};

}  // namespace vtb::gui
