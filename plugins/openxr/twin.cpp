#include "twin.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace vtb::openxr {
namespace {

// In real seconds.
constexpr double followInterval = 0.15;
constexpr double presenceInterval = 0.1;
constexpr double complaintLasts = 6;

constexpr double leastHeadMove = 0.02;
constexpr int mostReadings = 8;

std::string textOf(const Value& value) {
    const auto number = [](double x) { return std::isnan(x) ? "–" : fmt::format("{:.4g}", x); };
    switch (value.kind()) {
        case Kind::Boolean: return value.as<bool>() ? "true" : "false";
        case Kind::Real: return number(value.as<double>());
        case Kind::Text: return value.as<std::string>();
        case Kind::Array: {
            std::vector<std::string> parts;
            for (const double x : value.as<Array>()) {
                if (parts.size() <= 4) parts.push_back(parts.size() < 4 ? number(x) : "…");
            }
            return join(parts, " ");
        }
        default: return "–";
    }
}

}  // namespace

Twin::Twin(const std::string& address, const live::Client::Options& options) : client_(address, options) {
    client_.followStages();
}

void Twin::awaitGreeting(const std::atomic<bool>& isEnding) {
    using std::chrono::steady_clock;
    const auto start = steady_clock::now();
    while (!isEnding && !(present_ = client_.present()).connected) {
        // A run that has not refused may still be starting its programs.
        const bool hasRefused = present_.problem != "it is connecting";
        if (steady_clock::now() - start > std::chrono::seconds(hasRefused ? 3 : 120))
            throw Error("cannot join the run: " + (hasRefused ? present_.problem : "it does not answer"));
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

const scene::Picture& Twin::advance(double elapsed) {
    now_ += elapsed;
    live::News news = client_.take();
    present_ = client_.present();
    if (std::exchange(run_, present_.hello.run) != present_.hello.run) playback_.emplace();
    for (const live::Reply& reply : news.replies) {
        if (!reply.error.empty()) complain(reply.error);
    }
    if (!news.stages.empty()) {
        const scene::Stage& last = news.stages.back();
        newest_ = {.time = last.time, .items = last.items, .controls = last.controls, .paths = last.paths};
    }
    for (scene::Stage& stage : news.stages) playback_->add(std::move(stage));

    const double pace = speed(elapsed);
    if (!present_.connected || present_.hello.ahead == Duration()) return playback_->advance(elapsed, pace);
    const double told = seconds(told_) + ((now_ - toldAt_) * pace);
    const double own = shown_ + (elapsed * pace);
    const bool cuts = pace == 0 || std::abs(told - own) > std::max(pace, 0.5);
    shown_ = cuts ? told : std::lerp(own, told, std::min(5 * elapsed, 1.0));
    return playback_->showAt(shown_, pace);
}

/// What was asked for, unless the run cannot keep that up, or goes at full speed.
double Twin::speed(double elapsed) {
    const live::Status& status = present_.status;
    const bool isRunning = present_.connected && status.phase == live::Phase::Running;
    const double waited = now_ - toldAt_;
    if (!isRunning) measuredSpeed_ = status.speed > 0 ? status.speed : 1;
    if (isRunning && status.time > told_ && elapsed > 0)
        measuredSpeed_ = std::lerp(seconds(status.time - told_) / waited, measuredSpeed_, std::exp(-waited / 2));
    if (std::exchange(told_, status.time) != status.time || !isRunning) toldAt_ = now_;
    if (!isRunning) return 0;
    return status.speed > 0 && measuredSpeed_ > 0.8 * status.speed ? status.speed : measuredSpeed_;
}

void Twin::follow(const std::set<std::string>& nodes) {
    if (now_ - followedAt_ < followInterval) return;
    std::vector<std::string> patterns;
    patterns.reserve(nodes.size() + newest_.controls.size());
    for (const std::string& node : nodes) patterns.push_back(node + ":*");
    for (const scene::Control& control : newest_.controls) patterns.push_back(control.sets);
    if (patterns == followed_) return;
    followed_ = std::move(patterns);
    followedAt_ = now_;
    client_.watch(followed_, 15);
}

std::string Twin::readingsOf(const std::string& node) const {
    const std::string start = node + ":";
    std::string lines;
    int count = 0;
    for (const bool onlyOutputs : {true, false}) {
        if (count > 0) break;
        for (const auto& [path, reading] : present_.values) {
            const bool isRead = onlyOutputs ? reading.role == "output" : reading.role != "parameter";
            if (!path.starts_with(start) || !isRead || ++count > mostReadings) continue;
            lines += fmt::format("\n{}\t{} {}", path.substr(start.size()), textOf(reading.value), reading.unit);
        }
    }
    return lines;
}

bool Twin::maySet(const std::string& path) const {
    const live::Hello& hello = present_.hello;
    return present_.connected &&
           (hello.role == "instructor" || (hello.role == "trainee" && std::ranges::count(hello.operable, path) != 0));
}

Allowed Twin::allowedFor(const std::string& path) const {
    const auto found = present_.values.find(path);
    return found != present_.values.end() ? Allowed{found->second.low, found->second.high} : Allowed();
}

void Twin::drag(const std::string& path, double value) {
    std::optional<Time> at;
    if (present_.hello.ahead > Duration()) at = Time{std::llround(shown_ * 1e9)};
    if (present_.connected) client_.drag(path, value, at);
}

void Twin::presence(const std::optional<Point>& head) {
    if (!present_.connected || present_.hello.role == "viewer") {
        head_.reset();
        return;
    }
    const bool isNews = head && head_
                            ? glm::distance(*head, *head_) >= leastHeadMove && now_ - headAt_ >= presenceInterval
                            : head.has_value() != head_.has_value();
    if (!isNews) return;
    head_ = head;
    headAt_ = now_;
    client_.presence(head ? std::optional(fromGlm(*head)) : std::nullopt);
}

void Twin::complain(const std::string& text) {
    complaint_ = text;
    complainedAt_ = now_;
}

std::string Twin::problem() const {
    return now_ - complainedAt_ < complaintLasts ? complaint_ : "";
}

std::string Twin::notice() const {
    if (!present_.connected) return "Connecting again… " + present_.problem;
    const bool reviews = present_.status.reviewing;
    switch (present_.status.phase) {
        case live::Phase::Paused: return reviews ? "Paused in a review" : "Paused";
        case live::Phase::Finished: return "Finished";
        case live::Phase::Failed: return "Failed: " + present_.status.failure;
        default: return reviews ? "Reviewing" : "";
    }
}

}  // namespace vtb::openxr
