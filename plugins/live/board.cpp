#include "board.hpp"

#include "limits.hpp"
#include "peer.hpp"
#include "protocol.hpp"
#include "training.hpp"

#include <fmt/core.h>

#include <filesystem>

namespace vtb::live {
namespace {

std::map<std::string, Snapshot> snapshotsIn(const std::string& folder) {
    std::map<std::string, Snapshot> found;
    std::error_code failure;
    for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
        if (entry.is_regular_file(failure) && Snapshot::recognizes(entry.path()))
            found.emplace(entry.path().stem(), Snapshot::read(entry.path()));
    }
    if (found.empty()) {
        throw Error({folder}, failure ? "--start-points cannot read it: " + failure.message()
                                      : "holds no snapshots for --start-points; make one with --save");
    }
    return found;
}

}  // namespace

Board::Board(Served& run, Shelf& shelf) : served(run), shelf_(shelf) {
    if (!run.settings.startPoints.empty()) snapshots_ = snapshotsIn(run.settings.startPoints);
    for (Node* node : nodesOf("scene.Visitor")) {
        if (node->get("present").as<bool>()) modelsVisitors_.insert(node->path());
    }
    logListener_ = run.simulation.onLog([this](const Diagnostic& message) {
        const std::scoped_lock lock(logMutex_);
        log_.push_back({served.simulation.now(), message.severity, message.location.prefix() + message.message});
        if (log_.size() <= limits::logLines) return;
        log_.pop_front();
        ++linesDropped_;
    });
}

std::vector<Node*> Board::nodesOf(std::string_view className) const {
    std::vector<Node*> found;
    Node& root = served.database.root();
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        if (node->classInfo().inherits(className)) found.push_back(node);
    }
    return found;
}

std::string Board::hello(const Caller& caller) {
    Json json = Json::object();
    json["type"] = "hello";
    json["protocol"] = protocol;
    json["run"] = runKey_;
    json["model"] = served.database.root().name();
    json["role"] = nameOf(caller.rank);
    json["name"] = caller.name;
    json["rewinds"] = served.driver.rewinds();
    json["ahead"] = seconds(served.driver.lead());
    json["operable"] = served.guard.operable();
    if (caller.rank != Rank::Instructor) return textOf(json);
    json["malfunctions"] = Json::array();
    for (const Node* node : nodesOf("live.Malfunction")) {
        Json& entry = json["malfunctions"].emplace_back();
        entry["name"] = node->path();
        entry["label"] = static_cast<const Malfunction*>(node)->label();
    }
    return textOf(json);
}

Json Board::checks(Rank rank) {
    if (std::exchange(judgesFound_, served.layout()) != served.layout()) {
        judges_.clear();
        for (const Node* node : nodesOf("Judge")) judges_.push_back(static_cast<const Judge*>(node));
    }
    const Time shown = served.driver.shownTime();
    const bool isPlain = served.guard.restricts(rank);  // the words may quote a malfunction
    Json list = Json::array();
    for (const Judge* judge : judges_) {
        if (!served.guard.sees(rank, *judge)) continue;
        const Verdict verdict = judge->verdict();
        const bool isDecided = verdict.passed && verdict.time <= shown;
        Json& json = list.emplace_back();
        json["name"] = verdict.name;
        json["claim"] = isPlain ? "" : verdict.claim;
        json["passed"] = isDecided ? Json(verdict.passed == true) : Json();
        json["time"] = isDecided ? toJson(verdict.time) : Json();
        json["reason"] = isDecided && !isPlain ? verdict.reason : "";
    }
    return list;
}

Json Board::standing(Rank rank) {
    constexpr std::array phases{"paused", "running", "finished", "failed"};
    const Driver& driver = served.driver;
    Json json = Json::object();
    json["type"] = "status";
    json["state"] = phases.at(static_cast<std::size_t>(driver.phase()));
    json["stop"] = toJson(served.database.root().stop());
    json["speed"] = driver.speed();
    json["course"] = driver.course();
    json["branchedAt"] = toJson(driver.branchedAt());
    json["reviewing"] = served.driver.isReviewing();
    json["failure"] =
        served.guard.restricts(rank) && !driver.failure().empty() ? "the run has failed" : driver.failure();
    if (rank == Rank::Instructor) json["roster"] = rosters_;
    return json;
}

void Board::renewRoster() {
    Json json{{"snapshots", Json::array()}, {"clients", Json::array()}};
    for (const auto& [name, snapshot] : snapshots_) json["snapshots"].push_back(name);
    for (const auto& peer : peers_)
        json["clients"].push_back({{"name", peer->caller().name}, {"role", nameOf(peer->caller().rank)}});
    roster_ = textOf(json);
    ++rosters_;
}

void Board::add(std::shared_ptr<Peer> peer) {
    peers_.push_back(std::move(peer));
    renewRoster();
}

void Board::remove(const std::shared_ptr<Peer>& peer) {
    std::erase(peers_, peer);
    renewRoster();
}

std::string Board::status(Json standing, Rank rank) {
    standing["time"] = toJson(served.driver.shownTime());
    standing["frontier"] = toJson(served.simulation.frontier());
    standing["checks"] = checks(rank);
    if (rank != Rank::Instructor) return textOf(standing);
    standing.erase("roster");
    standing["events"] = served.simulation.scheduler().eventCount();
    if (served.driver.phase() == Phase::Paused || served.driver.phase() == Phase::Finished) {
        if (std::exchange(hashed_, served.revision()) != served.revision())
            hash_ = fmt::format("{:016x}", served.simulation.hash());
        standing["hash"] = hash_;
    }
    std::string text = textOf(standing);
    text.back() = ',';
    return text.append(roster_, 1);
}

const std::shared_ptr<const Outline>& Board::outline(Rank rank) {
    Shared& shared = shared_.at(served.guard.restricts(rank) ? 1 : 0);
    if (std::exchange(shared.outlined, served.layout()) != served.layout()) {
        auto fresh = std::make_shared<const Outline>(served.database, served.guard, rank);
        if (!shared.outline || *fresh != *shared.outline) shared.outline = std::move(fresh);
    }
    return shared.outline;
}

const StageFrame& Board::stage(Rank rank) {
    Shared& shared = shared_.at(served.guard.restricts(rank) ? 1 : 0);
    if (shared.staged != served.revision()) {
        shared.stage = captureStageFrame(served.simulation, served.guard, rank, served.driver.course(), shelf_);
        shared.staged = served.revision();
    }
    return shared.stage;
}

std::string Board::logAfter(std::uint64_t& last) {
    constexpr std::array severities{"info", "warning", "error"};
    const Time shown = served.driver.shownTime();
    const std::scoped_lock lock(logMutex_);
    linesShown_ = std::max(linesShown_, linesDropped_);
    while (linesShown_ < linesDropped_ + log_.size() && log_[linesShown_ - linesDropped_].time <= shown) ++linesShown_;
    if (last == linesShown_) return {};
    last = last > linesShown_ ? linesDropped_ : std::max(last, linesDropped_);  // a later one is of another run
    Json json = Json::object();
    json["type"] = "log";
    json["lines"] = Json::array();
    for (; last < linesShown_; ++last) {
        const LogEntry& entry = log_[last - linesDropped_];
        Json& line = json["lines"].emplace_back();
        line["n"] = last + 1;
        line["time"] = toJson(entry.time);
        line["severity"] = severities.at(static_cast<std::size_t>(entry.severity));
        line["text"] = entry.text;
    }
    return textOf(json);
}

void Board::forgetFuture() {
    visitorsMayDiffer_ = true;
    const std::scoped_lock lock(logMutex_);
    while (linesDropped_ + log_.size() > std::max(linesShown_, linesDropped_) &&
           log_.back().time > served.simulation.now())
        log_.pop_back();
}

void Board::save(const std::string& name) {
    if (name.empty() || name.size() > limits::nameBytes)
        throw Error(fmt::format("a snapshot needs a 'name', of up to {} bytes", limits::nameBytes));
    if (snapshots_.size() >= limits::snapshots && !snapshots_.contains(name))
        throw Error(fmt::format("the server keeps {} snapshots; save under a name that it has", limits::snapshots));
    served.driver.refuseIfFailed();
    served.driver.catchUpWithDisplay();
    snapshots_.insert_or_assign(name, served.simulation.snapshot());
    renewRoster();
}

const Snapshot& Board::snapshot(const std::string& name) {
    NearestName nearest(name);
    for (const auto& [known, snapshot] : snapshots_) {
        if (known == name) return snapshot;
        nearest.consider(known);
    }
    throw Error(fmt::format("there is no snapshot '{}'{}", name, nearest.hint()));
}

const Malfunction& Board::malfunction(const std::string& name) {
    NearestName nearest(name);
    for (const Node* node : nodesOf("live.Malfunction")) {
        if (node->path() == name) return *static_cast<const Malfunction*>(node);
        nearest.consider(node->path());
    }
    throw Error(fmt::format("there is no malfunction '{}'{}", name, nearest.hint()));
}

std::string Board::claimVisitor(const Vector3& head) {
    for (Node* node : nodesOf("scene.Visitor")) {
        const auto had = visitors_.find(node->path());
        if (had != visitors_.end() ? had->second.has_value() : node->get("present").as<bool>()) continue;
        visitors_[node->path()] = head;
        return node->path();
    }
    return {};
}

void Board::placeVisitor(const std::string& path, const std::optional<Vector3>& head) {
    visitors_[path] = head;
    visitorsMayDiffer_ = true;
    syncVisitors();
}

void Board::adoptVisitors() {
    for (Node* node : nodesOf("scene.Visitor")) {
        if (node->get("present").as<bool>() && !modelsVisitors_.contains(node->path()))
            visitors_.try_emplace(node->path());
    }
    syncVisitors();
}

void Board::syncVisitors() {
    if (!visitorsMayDiffer_ || served.driver.phase() == Phase::Failed || served.driver.isReviewing()) return;
    std::vector<Command> batch;
    for (const auto& [path, head] : visitors_) {
        const auto differs = [&, start = path + ":"](const char* member, const Value& value) {
            const std::vector<Selection> found = served.guard.select(Rank::Instructor, start + member);
            return found.size() == 1 && found.front().property->get() != value;
        };
        if (head && differs("position", *head)) batch.push_back(Command::set(path + ":position", *head));
        if (differs("present", head.has_value())) batch.push_back(Command::set(path + ":present", head.has_value()));
    }
    served.apply({}, std::move(batch));
    visitorsMayDiffer_ = false;
}

}  // namespace vtb::live
