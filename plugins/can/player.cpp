#include "candump.hpp"
#include "classes.hpp"
#include "controller.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace vtb::can {
namespace {

struct Cue {
    Duration offset;
    Frame frame;
};

void readCues(Shape& shape) {
    const std::string& file = shape.text("file");
    const std::vector<std::string_view> wanted = split(shape.text("interface"), " ,");
    auto cues = std::make_shared<std::vector<Cue>>();
    std::set<std::string> interfaces;
    std::optional<Duration> first;
    Diagnostics warnings;
    bool wentBack = false;
    readCandump(file, warnings, [&](LoggedFrame& entry) {
        if (!entry.stamp) throw Error({file, entry.line}, "the frame has no time stamp; record with 'candump -l'");
        first = first.value_or(*entry.stamp);
        interfaces.insert(entry.interface);
        if (!wanted.empty() && std::ranges::count(wanted, entry.interface) == 0) return;
        const Duration offset = *entry.stamp - *first;
        if (offset < (cues->empty() ? Duration() : cues->back().offset) && !std::exchange(wentBack, true))
            shape.warn({file, entry.line}, "time goes back, so frames are played in the order of their stamps");
        cues->push_back({std::max(offset, Duration()), std::move(entry.frame)});
    });
    if (wentBack) std::ranges::stable_sort(*cues, {}, &Cue::offset);
    for (const Diagnostic& warning : warnings) shape.warn(warning.location, warning.message);
    const std::string present = join({interfaces.begin(), interfaces.end()}, ", ");
    if (interfaces.empty()) {
        shape.warn({file}, "the log has no frames");
    } else if (cues->empty()) {
        throw Error({file}, fmt::format("the log has no frames of '{}', only of {}", shape.text("interface"), present));
    } else if (wanted.empty() && interfaces.size() > 1) {
        shape.warn({file}, fmt::format("the frames of {} all go on one bus; choose with 'interface'", present));
    }
    shape.share(cues);
}

class Player final : public Controller {
public:
    static void describe(Class<Player>& c) {
        c.help(
            "Plays a candump log. It offers each frame at its time stamp less the log's first; while its queue is "
            "full, frames wait in the log.");
        c.parameter("file", &Player::file_, "The log").inputFile().shaping().required();
        c.parameter("interface", &Player::interface_, "Plays only the frames of these, such as can1").shaping();
        c.parameter("start", &Player::start_, "When the log's first frame is due").atLeast(0).fixed();
        c.state("played", &Player::played_, "Frames offered so far");
        c.state("waiting", &Player::waiting_, "The next frame's time is scheduled").hidden();
        c.method("wake", &Player::wake, "A frame is due").hidden();
        c.shape(&readCues);
    }
    Player() : Controller(QueueOrder::Fifo) {}
    void initialize() override {
        waiting_ = true;
        after({}, &Player::wake);
    }
    void finish() override { warnIfNeverOnBus(); }

private:
    void wake() {
        waiting_ = false;
        const auto& cues = classInfo().shared<std::vector<Cue>>();
        while (*played_ < std::ssize(cues) && hasRoom()) {
            const Cue& cue = cues[*played_];
            const Time due = *start_ + cue.offset;
            if (due > now()) {
                waiting_ = true;
                at(due, &Player::wake);
                return;
            }
            played_ = *played_ + 1;
            offer(cue.frame, false, 0, now() - due);
        }
    }
    void roomMade() override {
        if (!*waiting_) wake();
    }

    Parameter<std::string> file_;
    Parameter<std::string> interface_;
    Parameter<Time> start_;
    State<std::int64_t> played_;
    State<bool> waiting_;
};

}  // namespace

void addPlayer(Plugin& plugin) {
    plugin.add<Player>("Player");
}

}  // namespace vtb::can
