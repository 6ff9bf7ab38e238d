#include "glides.hpp"

#include "item_track.hpp"

#include <vtb/geometry.hpp>

#include <algorithm>

namespace vtb::scene {
namespace {

constexpr double stepsPerGlide = 1.25;  // so that it has not ended when a step comes a little late
constexpr int mostUnbroken = 8;

/// From one stage to the next, in simulated seconds.
struct Span {
    double begins = 0;
    double ends = 0;
    double longestStep = 0;
};

/// How an item's position, orientation or size has been changing.
template <class Part>
struct Pace {
    Part shownAt(double time, const Part& truth) const {
        return time < changed + lasts ? between(from, truth, (time - changed) / lasts) : truth;
    }

    void follow(const Part& was, const Part& is, const Span& span) {
        if (was == is) return;
        const bool isGliding = span.ends < changed + lasts;
        from = shownAt(span.ends, was);
        unbroken = changed < span.begins ? 0 : std::min(unbroken + 1, mostUnbroken);
        changed = span.ends;
        if (!isGliding) lasts = 0;
        if (!stepped) {
            stepped = changed;
            unbroken = mostUnbroken;
            return;
        }
        const double step = changed - *stepped;
        if (step < period / 3 && period <= span.longestStep) return;
        const bool isOnTime = std::abs(step - period) <= (period / 4) + (span.ends - span.begins);
        const bool isRegular = isGliding || (period > 0 && step <= span.longestStep && isOnTime);
        period = isRegular ? std::lerp(period, step, 0.25) : step;
        lasts = isRegular && unbroken < mostUnbroken ? stepsPerGlide * period : 0;
        stepped = changed;
    }

    Part from;
    double changed = 0;
    std::optional<double> stepped;  // when its last step began; a solver may finish one with a small change soon after
    double period = 0;
    double lasts = 0;
    int unbroken = 0;  // stages in a row that have changed it
};

/// The looks of the controls whose values differ.
std::vector<std::string> turnedLooks(const Stage& stage, const Stage& former) {
    std::unordered_map<std::string_view, double> values;
    for (const Control& control : former.controls) values.emplace(control.sets, control.value);
    std::vector<std::string> looks;
    for (const Control& control : stage.controls) {
        const auto was = values.find(control.sets);
        if (was != values.end() && was->second != control.value) looks.push_back(stage.pathOf(control.look));
    }
    return looks;
}

bool isInside(const std::string& path, const std::vector<std::string>& looks) {
    return std::ranges::any_of(looks, [&](const std::string& look) {
        return path.starts_with(look) && (path.size() == look.size() || path[look.size()] == '/');
    });
}

bool isShown(const Item& item) {
    return item.visible && std::isfinite(norm(item.position) + norm(item.size) + item.orientation.w);
}

bool isPlacedAlike(const Item& one, const Item& other) {
    return one.position == other.position && one.orientation == other.orientation && one.size == other.size;
}

}  // namespace

struct Glides::Motion {
    Pace<Vector3> position;
    Pace<Quaternion> orientation;
    Pace<Vector3> size;
};

void Glides::apply(Stage& stage, double longestStep, std::size_t mostStages) {
    while (!frames_.empty() && frames_.back().stage.time >= stage.time) frames_.pop_back();
    Frame frame{{.time = stage.time, .items = stage.items, .controls = stage.controls, .paths = stage.paths}};
    frame.motions.resize(stage.items.size());
    if (!frames_.empty()) {
        const Frame& former = frames_.back();
        const Span span{seconds(former.stage.time), seconds(stage.time), longestStep};
        const std::vector<std::string> turned = turnedLooks(stage, former.stage);
        const auto indexes = indexesAmong(stage, former.stage.items, former.stage);
        for (std::size_t i = 0; i < indexes.size(); ++i) {
            if (indexes[i] < 0) continue;
            Item& item = stage.items[i];
            const Item& was = former.stage.items[indexes[i]];
            if (!isShown(was) || !isShown(item) || isInside(stage.pathOf(item.look), turned)) continue;
            std::shared_ptr<const Motion>& motion = frame.motions[i] = former.motions[indexes[i]];
            if (!isPlacedAlike(was, item)) {
                Motion next = motion ? *motion : Motion();
                next.position.follow(was.position, item.position, span);
                next.orientation.follow(was.orientation, item.orientation, span);
                next.size.follow(was.size, item.size, span);
                motion = std::make_shared<const Motion>(next);
            }
            if (!motion) continue;
            item.position = motion->position.shownAt(span.ends, item.position);
            item.orientation = motion->orientation.shownAt(span.ends, item.orientation);
            item.size = motion->size.shownAt(span.ends, item.size);
            frame.isGliding = frame.isGliding || !isPlacedAlike(item, frame.stage.items[i]);
        }
    }
    frames_.push_back(std::move(frame));
    if (frames_.size() > std::max<std::size_t>(mostStages, 2)) frames_.pop_front();
}

std::optional<std::vector<Item>> Glides::settle() {
    if (frames_.empty() || !std::exchange(frames_.back().isGliding, false)) return {};
    for (std::shared_ptr<const Motion>& motion : frames_.back().motions) {
        if (!motion) continue;
        Motion ended = *motion;
        ended.position.lasts = ended.orientation.lasts = ended.size.lasts = 0;
        motion = std::make_shared<const Motion>(ended);
    }
    return frames_.back().stage.items;
}

}  // namespace vtb::scene
