#include "progress_bar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace vtb::cli {

ProgressBar::ProgressBar(std::shared_ptr<View> view, Time stop) {
    if (view) thread_ = std::thread([this, watched = std::move(view), stop] { draw(*watched, stop); });
}

ProgressBar::~ProgressBar() {
    {
        const std::scoped_lock lock(mutex_);
        done_ = true;
        wipe();
    }
    wake_.notify_one();
    if (thread_.joinable()) thread_.join();
}

void ProgressBar::wipe() {
    if (std::exchange(showing_, false)) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::say(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    wipe();
    std::fputs((line + "\n").c_str(), stderr);
}

void ProgressBar::draw(View& view, Time stop) {
    constexpr std::size_t width = 24;
    const auto started = std::chrono::steady_clock::now();
    std::unique_lock lock(mutex_);
    while (!wake_.wait_for(lock, std::chrono::milliseconds(100), [this] { return done_; })) {
        const double reached = std::max(seconds(view.latest().time), 0.0);
        const double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
        const double fraction = stop.ns > 0 ? std::min(reached / seconds(stop), 1.0) : 1;
        const std::string left =
            fraction > 0 ? fmt::format(", {:.0f} s left", elapsed * (1 - fraction) / fraction) : "";
        const std::string bar(static_cast<std::size_t>(fraction * width), '#');
        std::fputs(fmt::format("\r[{:<{}}] {:3.0f} %  {:.6g} of {:.6g} s{}\x1b[K", bar, width, 100 * fraction, reached,
                               seconds(stop), left)
                       .c_str(),
                   stderr);
        showing_ = true;
    }
}

}  // namespace vtb::cli
