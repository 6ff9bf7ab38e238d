#pragma once

#include <vtb/view.hpp>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace vtb::cli {

/// Draws a run's progress on standard error, from a thread of its own. Without a view it draws nothing.
class ProgressBar {
public:
    ProgressBar(std::shared_ptr<View> view, Time stop);
    /// Wipes the bar.
    ~ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    /// Prints a line where the bar was.
    void say(const std::string& line);

private:
    void draw(View& view, Time stop);
    void wipe();

    std::mutex mutex_;
    std::condition_variable wake_;
    bool done_ = false;
    bool showing_ = false;
    std::thread thread_;
};

}  // namespace vtb::cli
