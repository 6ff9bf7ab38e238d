#include "feed.hpp"

#include "limits.hpp"

#include <vtb/path.hpp>

#include <fmt/core.h>

namespace vtb::live {
namespace {

/// All in real seconds.
constexpr double statusInterval = 0.1;
constexpr double retryInterval = 0.01;
constexpr double stagesEarly = 0.5;
/// A stage waits this long for the next instant, so that its time is that of the state which it shows.
constexpr double patienceForItems = 0.06;
constexpr double patienceForCrowds = 2;

constexpr double mostHeld = 128;

double rateIn(const Json& request, double usual) {
    const double rate = numberIn(request, "rate", usual);
    if (rate < 0) throw Error("'rate' cannot be negative");
    return std::min(rate, limits::rate);
}

void retrySoon(Wishes& wishes) {
    wishes.wall = std::min(wishes.wall, wallSeconds() + retryInterval);
}

}  // namespace

Feed::Feed(Board& board, Rank rank, std::shared_ptr<Socket> socket, std::uint64_t lastLine,
           std::atomic<int>& unseenStages)
    : board_(board),
      served_(board.served),
      rank_(rank),
      socket_(std::move(socket)),
      lastLine_(lastLine),
      unseenStages_(unseenStages) {
    statusCadence_.setInterval(statusInterval);
    structureCadence_.setInterval(statusInterval);
}

void Feed::watch(const Json& request) {
    std::vector<std::string> patterns = textsIn(request, "paths");
    const double rate = rateIn(request, 30);
    if (std::cmp_greater(std::ranges::count_if(patterns, hasWildcard), limits::wildPatterns))
        throw Error(fmt::format("{} of a client's patterns may have wildcards", limits::wildPatterns));
    std::size_t count = 0;
    for (std::size_t i = 0; i < patterns.size() && i < limits::patterns && count <= limits::watched; ++i)
        count += served_.guard.select(rank_, patterns[i]).size();
    if (patterns.size() > limits::patterns || count > limits::watched)
        throw Error(
            fmt::format("a client may watch {} values, through {} patterns", limits::watched, limits::patterns));
    patterns_ = std::move(patterns);
    values_ = {rate, true};
    served_.refresh();
    bind(true);
}

void Feed::bind(bool announce) {
    bound_ = served_.layout();
    std::vector<Watched> found;
    Json message = Json::object();
    message["type"] = "watching";
    Json& members = message["members"] = Json::object();
    for (const std::string& pattern : patterns_) {
        for (const Selection& each : served_.guard.select(rank_, pattern)) {
            if (found.size() == limits::watched || members.contains(each.path)) continue;
            found.push_back({each.path, each.property, &each.property->member()});
            members[each.path] = describe(each.property->member());
            members[each.path]["writable"] = served_.guard.mayWrite(rank_, *each.property);
            const Range range = served_.guard.rangeFor(rank_, each.property->owner(), each.property->member());
            if (range.low > each.property->member().format.lowest.value) members[each.path]["low"] = range.low;
            if (range.high < each.property->member().format.highest.value) members[each.path]["high"] = range.high;
        }
    }
    std::string text = textOf(message);
    if (!announce && text == watching_ && std::ranges::equal(found, watched_, {}, &Watched::path, &Watched::path)) {
        for (std::size_t i = 0; i < found.size(); ++i) found[i].sent = watched_[i].sent;
    } else {
        values_.held.clear();
        values_.taken = {};
        socket_->sendText(text);
    }
    watched_ = std::move(found);
    watching_ = std::move(text);
}

void Feed::followStructure() {
    followsStructure_ = true;
    outline_.reset();
    outlined_ = 0;
}

void Feed::followTables(const Json& request) {
    const Json& list = fieldOf(request, "tables");
    if (!list.is_array() || list.size() > limits::tables)
        throw Error(fmt::format("'tables' must be a list of up to {}", limits::tables));
    decltype(tableList_) wanted;
    for (const Json& entry : list) {
        const auto& [path, columns] = wanted.emplace_back(textIn(entry, "path"), textsIn(entry, "columns"));
        if (hasWildcard(path)) throw Error("a table's path cannot be a pattern");
        if (served_.guard.select(rank_, path + ":ids").size() != 1) throw Error("there is no table '" + path + "'");
        for (const std::string& column : columns) {
            if (served_.guard.select(rank_, fmt::format("{}:{}", path, column)).empty())
                throw Error(fmt::format("the table '{}' has no column '{}'", path, column));
        }
    }
    tables_ = {rateIn(request, 10), !wanted.empty()};
    tableList_ = std::move(wanted);
}

void Feed::followStages(const Json& request) {
    const double window = numberIn(request, "window", 0);
    stages_ = {rateIn(request, 30)};
    window_ = static_cast<int>(std::clamp(window, 0.0, 1000.0));
    unseenStages_ = 0;
    hasStage_ = false;
    stages_.isNew = stages_.rate > 0;
}

void Feed::startNewLanes(Wishes& wishes) {
    if (!values_.isNew && !tables_.isNew && !stages_.isNew) return;
    if (!served_.driver.revisitDisplay()) return retrySoon(wishes);
    values_.isNew = tables_.isNew = stages_.isNew = false;
}

template <class Frame>
bool Feed::isDue(Lane<Frame>& lane, bool isReady, bool atOnce, Wishes& wishes) {
    const Driver& driver = served_.driver;
    if (lane.rate == 0 || lane.isNew) return false;
    const double spacing = driver.isAhead() ? seconds(driver.lead()) / driver.speed() / mostHeld : 0;
    lane.cadence.setInterval(std::max(1 / lane.rate, spacing));
    // After a look back for another client, it has its frames already.
    const Revision present = served_.revision();
    const bool isNew = lane.taken.edits != present.edits || lane.taken.time < present.time;
    const bool hasTurn = atOnce || lane.taken == Revision() || lane.cadence.isDue(driver.pulse());
    const bool takes = isNew && hasTurn && (isReady || driver.isAhead());
    if (takes && lane.cadence.isDue(driver.pulse())) lane.cadence.tick(driver.pulse());
    if (!takes && hasTurn && isNew) {
        retrySoon(wishes);
    } else if (driver.phase() == Phase::Running || (isNew && !takes)) {
        wishes.pulse = std::min(wishes.pulse, std::max(lane.cadence.due(), driver.pulse() + 0.001));
    }
    return takes;
}

template <class Frame>
void Feed::hold(Lane<Frame>& lane, Frame frame) {
    lane.taken = served_.revision();
    while (!lane.held.empty() && lane.held.back().first >= lane.taken.time) lane.held.pop_back();
    lane.held.emplace_back(lane.taken.time, std::move(frame));
}

/// The next frame whose time is near; of those whose time has passed, only the last.
template <class Frame>
std::optional<std::pair<Time, Frame>> Feed::release(Lane<Frame>& lane, bool isReady, Duration early, Wishes& wishes) {
    std::optional<std::pair<Time, Frame>> next;
    if (lane.held.empty()) return next;
    const Time shown = served_.driver.shownTime();
    while (lane.held.size() > 1 && lane.held[1].first <= shown) lane.held.pop_front();
    if (isReady && lane.held.front().first <= shown + early) {
        next = std::move(lane.held.front());
        lane.held.pop_front();
    }
    if (!lane.held.empty()) retrySoon(wishes);
    return next;
}

void Feed::forgetFuture() {
    const auto isLater = [this](const auto& frame) { return frame.first > served_.simulation.now(); };
    std::erase_if(values_.held, isLater);
    std::erase_if(tables_.held, isLater);
    stages_.held.clear();
    values_.taken = tables_.taken = stages_.taken = {};
}

void Feed::publish(Wishes& wishes, bool answers) {
    startNewLanes(wishes);
    const bool isIdle = socket_->isIdle();
    publishStatus(wishes, isIdle || answers);
    publishStructure(wishes, isIdle, answers);
    if (!served_.guard.restricts(rank_) && (isIdle || answers)) {
        if (std::string lines = board_.logAfter(lastLine_); !lines.empty()) socket_->sendText(std::move(lines));
    }
    if (served_.driver.phase() == Phase::Failed) return;  // its nodes may be in any state
    publishValues(wishes, isIdle || answers, answers);
    publishTables(wishes, isIdle);
    publishStages(wishes, isIdle);
}

void Feed::publishStatus(Wishes& wishes, bool isReady) {
    if (!isReady) return retrySoon(wishes);
    const bool runs = served_.driver.phase() == Phase::Running;
    Json standing = board_.standing(rank_);
    // While the run rests, a message after each command would tell trainees of the instructor's.
    const Revision present{served_.simulation.now(), served_.guard.restricts(rank_) ? 0 : served_.driver.edits()};
    if (standing != standing_ || (runs ? statusCadence_.isDue(wallSeconds()) : stood_ != present)) {
        standing_ = standing;
        stood_ = present;
        statusCadence_.tick(wallSeconds());
        socket_->sendText(board_.status(std::move(standing), rank_));
    }
    if (runs) wishes.wall = std::min(wishes.wall, statusCadence_.due());
}

void Feed::publishStructure(Wishes& wishes, bool isReady, bool answers) {
    if (!followsStructure_ || outlined_ == served_.layout()) return;
    if (!answers && !(isReady && structureCadence_.isDue(wallSeconds()))) return retrySoon(wishes);
    structureCadence_.tick(wallSeconds());
    outlined_ = served_.layout();
    const auto before = std::exchange(outline_, board_.outline(rank_));
    if (before == outline_) return;
    const auto make = [before, present = outline_] { return present->changesSince(before.get()); };
    socket_->send(std::make_shared<Parcel>(Parcel{.make = make, .weight = limits::backlogBytes / 64}));
}

void Feed::publishValues(Wishes& wishes, bool isReady, bool answers) {
    if (patterns_.empty()) return;
    if (bound_ != served_.layout()) {
        if (!isReady) return retrySoon(wishes);
        bind(false);
    }
    if (isDue(values_, isReady, answers || values_.taken.edits != served_.driver.edits(), wishes)) {
        std::vector<Value> frame;
        frame.reserve(watched_.size());
        for (const Watched& each : watched_) frame.push_back(each.property->get());
        hold(values_, std::move(frame));
    }
    const auto frame = release(values_, isReady, {}, wishes);
    if (!frame) return;
    Json changed = Json::object();
    for (std::size_t i = 0; i < watched_.size(); ++i) {
        Watched& each = watched_[i];
        if (each.sent == frame->second[i]) continue;
        each.sent = frame->second[i];
        changed[each.path] = toJson(served_.database, *each.member, frame->second[i]);
    }
    if (changed.empty()) return;
    socket_->sendText(
        fmt::format(R"({{"type":"values","time":{},"values":{}}})", seconds(frame->first), textOf(changed)));
}

void Feed::publishTables(Wishes& wishes, bool isReady) {
    if (tableList_.empty()) return;
    if (isDue(tables_, isReady, false, wishes)) {
        Parcels frame;
        for (const auto& [path, columns] : tableList_) {
            auto parcel =
                captureTableFrame(served_.simulation, served_.guard, rank_, served_.driver.course(), path, columns);
            if (parcel) frame.push_back(std::move(parcel));
        }
        hold(tables_, std::move(frame));
    }
    if (const auto frame = release(tables_, isReady, {}, wishes)) {
        for (const auto& parcel : frame->second) socket_->send(parcel);
    }
}

void Feed::publishStages(Wishes& wishes, bool isReady) {
    if (stages_.rate == 0) return;
    const Driver& driver = served_.driver;
    const auto hasRoom = [&] { return isReady && (window_ == 0 || unseenStages_ < window_); };
    const double gap = driver.phase() == Phase::Running && hasStage_ ? driver.gapToInstant() : 0;
    wishes.instants = true;
    if (gap > 0 && gap < (hasCrowds_ ? patienceForCrowds : patienceForItems)) {
        wishes.wall = std::min(wishes.wall, wallSeconds() + gap + retryInterval);
    } else if (isDue(stages_, hasRoom(), false, wishes)) {
        try {
            const StageFrame& frame = board_.stage(rank_);
            hasCrowds_ = frame.hasCrowds;
            hasStage_ = true;
            hold(stages_, frame.parcel);
        } catch (const Error& error) {
            stages_.rate = 0;
            served_.say(Severity::Warning, fmt::format("the scene cannot be shown: {}", error.what()));
        }
    }
    while (const auto frame = release(stages_, hasRoom(), fromSeconds(stagesEarly * driver.speed()), wishes)) {
        if (window_ != 0) ++unseenStages_;
        socket_->send(frame->second);
    }
}

}  // namespace vtb::live
