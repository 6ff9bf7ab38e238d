#pragma once

#include "drag.hpp"

#include <vtb/live/client.hpp>

#include <atomic>
#include <set>

namespace vtb::openxr {

/// What the headset knows of a served run, and what it asks of that.
class Twin {
public:
    Twin(const std::string& address, const live::Client::Options& options);

    /// Returns once the server has greeted it, or `isEnding` is set. Throws if the server refuses, or stays silent.
    void awaitGreeting(const std::atomic<bool>& isEnding);
    /// Takes in the news, and moves the display's clock on by so many real seconds.
    const scene::Picture& advance(double elapsed);
    /// Real seconds, as the frames have added up.
    double now() const { return now_; }
    const live::Present& present() const { return present_; }
    /// The newest stage, without its crowds. It is ahead of the picture.
    const scene::Stage& newest() const { return newest_; }

    /// Has the values of these nodes sent, and the ranges of the controls. Call it for each frame.
    void follow(const std::set<std::string>& nodes);
    /// A line for each output of a node, or else for its state: the name, a tab, and the value with its unit.
    std::string readingsOf(const std::string& node) const;
    bool maySet(const std::string& path) const;
    Allowed allowedFor(const std::string& path) const;
    void drag(const std::string& path, double value);
    /// Where the head is in the world; nothing while the headset is not worn. Call it for each frame.
    void presence(const std::optional<Point>& head);

    void complain(const std::string& text);
    /// What went wrong a moment ago, or nothing.
    std::string problem() const;
    /// What keeps the run from moving, or nothing.
    std::string notice() const;

private:
    double speed(double elapsed);

    live::Client client_;
    live::Present present_;
    std::optional<scene::Playback> playback_{std::in_place};
    scene::Stage newest_;
    std::string run_;
    double now_ = 0;
    double shown_ = 0;
    Time told_;  // the last status's time, and when that came
    double toldAt_ = 0;
    double measuredSpeed_ = 1;
    std::vector<std::string> followed_;
    double followedAt_ = -1;
    std::optional<Point> head_;
    double headAt_ = 0;
    std::string complaint_;
    double complainedAt_ = 0;
};

}  // namespace vtb::openxr
