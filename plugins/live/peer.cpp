#include "peer.hpp"

#include "limits.hpp"
#include "training.hpp"

#include <fmt/core.h>

namespace vtb::live {
namespace {

constexpr double mergingInterval = std::chrono::duration<double>(limits::merging).count();
constexpr std::size_t longestBurst = 16;

bool holds(const Json& object, const char* key, const char* text) {
    const Json& field = fieldOf(object, key);
    return field.is_string() && field.get_ref<const std::string&>() == text;
}

/// The paths of a batch that only sets, and may be merged; otherwise nothing.
std::string pathsSetBy(const Json& request) {
    const Json& commands = fieldOf(request, "commands");
    if (!holds(request, "type", "commands") || fieldOf(request, "merge") == false || !commands.is_array()) return {};
    std::string paths;
    for (const Json& command : commands) {
        const Json& path = fieldOf(command, "path");
        if (!path.is_string() || (command.contains("action") && !holds(command, "action", "set"))) return {};
        paths.append(path.get_ref<const std::string&>()) += '\n';
    }
    return paths;
}

}  // namespace

Peer::Peer(Board& board, Caller caller, std::shared_ptr<Socket> socket, std::uint64_t lastLine)
    : board_(board),
      served_(board.served),
      caller_(std::move(caller)),
      socket_(std::move(socket)),
      feed_(board, caller_.rank, socket_, lastLine, unseenStages_),
      credit_(limits::requestsInSecond) {}

bool Peer::receive(std::string_view text, bool binary) {
    const double wall = wallSeconds();
    credit_ = std::min(credit_ + ((wall - std::exchange(creditedAt_, wall)) * limits::requestsInSecond),
                       limits::requestsInSecond) -
              1;
    try {
        Json request = binary ? Json() : parseJson(text);
        if (!request.is_object()) throw Error("a request is a JSON object, sent as text");
        if (holds(request, "type", "seen")) {
            if (unseenStages_ > 0) --unseenStages_;
        } else {
            const std::scoped_lock lock(mutex_);
            if (inbox_.empty()) served_.driver.post([self = shared_from_this()] { self->drain(); });
            inbox_.push_back(std::move(request));
            inboxBytes_ += text.size();
            isFull_ = inbox_.size() >= limits::waitingRequests || inboxBytes_ >= limits::requestBytes;
            if (isFull_) return false;
        }
    } catch (const Error& error) {
        socket_->sendText(fmt::format(R"({{"type":"reply","error":{}}})", textOf(error.what())));
    }
    if (credit_ >= 0) return true;
    const std::chrono::duration<double> debt(0.01 - (credit_ / limits::requestsInSecond));
    served_.network.after(std::chrono::duration_cast<std::chrono::nanoseconds>(debt), [to = socket_] { to->resume(); });
    return false;
}

void Peer::join() {
    served_.refresh();
    socket_->sendText(board_.hello(caller_));
    board_.add(shared_from_this());
    Wishes unheard;
    feed_.publish(unheard, true);
}

void Peer::leave() {
    flush(Wishes::never);
    notePresence({});
    board_.remove(shared_from_this());
}

void Peer::drain() {
    std::vector<Json> requests;
    {
        const std::scoped_lock lock(mutex_);
        requests.swap(inbox_);
        inboxBytes_ = 0;
        if (std::exchange(isFull_, false)) socket_->resume();
    }
    for (Json& request : requests) take(std::move(request));
    flush(wallSeconds());
}

void Peer::take(Json request) {
    const std::string paths = pathsSetBy(request);
    if (paths.empty()) {
        if (!holds(request, "type", "presence")) flush(Wishes::never);
        return answer(request, carryOut(request));
    }
    const bool isDrag = fieldOf(request, "merge") == true;
    auto burst = std::ranges::find(bursts_, paths, &Burst::paths);
    if (burst == bursts_.end()) burst = bursts_.insert(burst, {paths});
    bursts_.splice(bursts_.end(), bursts_, burst);
    burst->requests.push_back(std::move(request));
    const auto last = lastDrags_.find(paths);
    burst->due = isDrag && last != lastDrags_.end() ? last->second + mergingInterval : 0;
    if (burst->requests.size() > longestBurst) {
        answer(burst->requests.front(), {{"merged", true}});
        burst->requests.erase(burst->requests.begin());
    }
    // A plain batch must not overtake a drag that waits.
    for (Burst& earlier : bursts_) earlier.due = isDrag ? earlier.due : 0;
}

void Peer::flush(double until) {
    std::list<Burst> due;
    for (auto burst = bursts_.begin(); burst != bursts_.end();) {
        const auto present = burst++;
        if (present->due <= until) due.splice(due.end(), bursts_, present);
    }
    for (const Burst& burst : due) settle(burst);
}

/// If the last is refused, the one before it is tried.
void Peer::settle(const Burst& burst) {
    std::vector<Json> replies(burst.requests.size());
    bool isApplied = false;
    for (std::size_t i = replies.size(); i-- > 0;) {
        if (isApplied) replies[i]["merged"] = true;
        if (!isApplied) replies[i] = carryOut(burst.requests[i]);
        isApplied = !replies[i].contains("error");
    }
    const double wall = wallSeconds();
    std::erase_if(lastDrags_, [&](const auto& drag) { return drag.second + mergingInterval < wall; });
    if (fieldOf(burst.requests.back(), "merge") == true) lastDrags_[burst.paths] = wall;
    for (std::size_t i = 0; i < replies.size(); ++i) answer(burst.requests[i], std::move(replies[i]));
}

void Peer::applyDue(Wishes& wishes) {
    if (!bursts_.empty()) flush(wallSeconds());
    for (const Burst& burst : bursts_) wishes.wall = std::min(wishes.wall, burst.due);
    if (headMoved_ && wallSeconds() >= headDue_) moveVisitor();
    if (headMoved_) wishes.wall = std::min(wishes.wall, headDue_);
}

void Peer::answer(const Json& request, Json reply) {
    const Json& id = fieldOf(request, "id");
    if (id.is_null() && !reply.contains("error")) return;
    reply["type"] = "reply";
    if (!id.is_null()) reply["id"] = id;
    if (!reply.contains("time")) reply["time"] = toJson(served_.driver.shownTime());
    socket_->sendText(textOf(reply));
}

Json Peer::carryOut(const Json& request) {
    Json reply = Json::object();
    try {
        served_.refresh();
        const std::string type = textIn(request, "type");
        if (type == "commands") {
            applyCommands(request, reply);
        } else if (type == "presence") {
            notePresence(fieldOf(request, "position"));
            return reply;
        } else if (type == "watch") {
            feed_.watch(request);
        } else if (type == "structure") {
            feed_.followStructure();
        } else if (type == "tables") {
            feed_.followTables(request);
        } else if (type == "stages") {
            feed_.followStages(request);
        } else {
            control(type, request, reply);
        }
    } catch (const std::exception& error) {
        reply["error"] = error.what();
    }
    served_.refresh();
    Wishes unheard;
    feed_.publish(unheard, true);
    return reply;
}

void Peer::applyCommands(const Json& request, Json& reply) {
    const Json& list = fieldOf(request, "commands");
    if (!list.is_array() || list.size() > limits::commandsInBatch)
        throw Error(fmt::format("'commands' must be a list of up to {}", limits::commandsInBatch));
    const Time at = timeIn(request, "at", Time::never());
    std::vector<Command> batch;
    batch.reserve(list.size());
    try {
        for (const Json& command : list) batch.push_back(served_.admit(caller_, command));
    } catch (const Forbidden& error) {
        served_.noteRefusal(caller_, textIn(list[batch.size()], "path"), error);
        throw;
    }
    const CommandResult result = served_.apply(caller_, std::move(batch), at);
    reply["time"] = toJson(result.time);
    if (!result.error.empty()) throw Error(result.error);
    if (!result.value.empty()) reply["value"] = toJson(result.value, &served_.database);
}

void Peer::control(const std::string& type, const Json& request, Json& reply) {
    constexpr std::array<std::string_view, 10> types{"run",  "pause",   "step",   "speed",  "rewind",
                                                     "save", "restore", "inject", "report", "end"};
    if (type.empty()) throw Error("a request needs a 'type'");
    if (std::ranges::count(types, type) == 0) throw Error(fmt::format("there is no request '{:.64}'", type));
    if (caller_.rank != Rank::Instructor) throw Error(fmt::format("only an instructor may ask for '{}'", type));
    Driver& driver = served_.driver;
    const auto need = [&](const char* key) {
        if (fieldOf(request, key).is_null()) throw Error(fmt::format("'{}' needs a '{}'", type, key));
        return key;
    };
    const auto note = [&, before = driver.shownTime()](const std::string& words) {
        served_.report.addAction(caller_, before, words);
    };
    if (type == "run") {
        driver.runUntil(timeIn(request, "until", Time::never()));
    } else if (type == "pause") {
        const bool ran = driver.phase() == Phase::Running;
        driver.pause();
        if (ran) note("freeze");
    } else if (type == "step") {
        driver.step();
    } else if (type == "speed") {
        driver.setSpeed(numberIn(request, need("factor"), 1));
    } else if (type == "rewind") {
        const bool retries = flagIn(request, "retry");
        driver.rewind(timeIn(request, need("time"), {}), retries);
        if (retries) served_.report.undoAfter(driver.branchedAt());
        note(fmt::format("{} {:.2f} s", retries ? "try again from" : "rewind to", seconds(driver.branchedAt())));
        board_.syncVisitors();
    } else if (type == "save") {
        board_.save(textIn(request, "name"));
    } else if (type == "restore") {
        driver.restore(board_.snapshot(textIn(request, need("name"))));
        served_.report.undoAfter(driver.branchedAt());
        note(fmt::format("start from '{}', at {:.2f} s", textIn(request, "name"), seconds(driver.branchedAt())));
        board_.adoptVisitors();
    } else if (type == "inject") {
        const Malfunction& malfunction = board_.malfunction(textIn(request, need("name")));
        const CommandResult result = served_.apply(caller_, {malfunction.command()}, {}, malfunction.label());
        reply["time"] = toJson(result.time);
        if (!result.error.empty()) throw Error(result.error);
    } else if (type == "report") {
        reply["value"] = served_.report.entries(driver.shownTime());
    } else {
        driver.end();
    }
}

void Peer::notePresence(const Json& position) {
    if (position.is_null()) {
        const std::string path = std::exchange(visitor_, std::nullopt).value_or("");
        head_.reset();
        headMoved_ = false;
        if (!path.empty()) board_.placeVisitor(path, {});
        return;
    }
    const auto isPlace = [](const Json& each) { return each.is_number() && std::abs(each.get<double>()) < 1e12; };
    if (!position.is_array() || position.size() != 3 || !std::all_of(position.begin(), position.end(), isPlace))
        throw Error("'position' must be three numbers, or null");
    const Vector3 head{position[0].get<double>(), position[1].get<double>(), position[2].get<double>()};
    if (std::exchange(head_, head) != head) headMoved_ = true;
    if (headMoved_ && wallSeconds() >= headDue_) moveVisitor();
}

void Peer::moveVisitor() {
    headMoved_ = false;
    if (!head_) return;
    const Vector3 head = *head_;
    headDue_ = wallSeconds() + mergingInterval;
    std::string path = visitor_.value_or("");
    if (path.empty() && caller_.rank != Rank::Viewer) path = board_.claimVisitor(head);
    if (std::exchange(visitor_, path) != path)
        socket_->sendText(fmt::format(R"({{"type":"visitor","path":{}}})", path.empty() ? "null" : textOf(path)));
    if (path.empty()) {
        headDue_ += 1;  // looking for one takes a walk through the model
    } else {
        board_.placeVisitor(path, head);
    }
}

}  // namespace vtb::live
