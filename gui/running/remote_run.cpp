#include "remote_run.hpp"

#include <vtb/live/client.hpp>
#include <vtb/numbers.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

namespace vtb::gui {
namespace {

constexpr double valueRate = 60;
constexpr double stageRate = 30;

std::string textOf(const live::Reading& reading) {
    constexpr std::size_t mostElements = 16;
    const Value& value = reading.value;
    if (value.kind() == Kind::Text) return value.as<std::string>();
    if (value.kind() == Kind::Boolean) return value.as<bool>() ? "true" : "false";
    const Array numbers = value.kind() == Kind::Real ? Array{value.as<double>()} : value.as<Array>();
    if (numbers.size() > mostElements) return fmt::format("{} values", numbers.size());
    std::vector<std::string> words;
    for (const double number : numbers) words.push_back(fmt::format("{:.{}g}", number, numbers.size() == 1 ? 5 : 3));
    if (!reading.unit.empty()) words.push_back(reading.unit);
    return join(words, " ");
}

/// Of a path such as "body:position.z" or "filter:x[0]", the member's.
std::string wholeOf(const std::string& path) {
    const std::size_t cut = path.find_last_of(".[:");
    return cut != std::string::npos && path[cut] != ':' ? path.substr(0, cut) : path;
}

/// Nothing if the values do not have that number.
std::optional<double> numberAt(const std::map<std::string, live::Reading>& values, const std::string& path) {
    if (const auto own = values.find(path); own != values.end()) {
        const Value& value = own->second.value;
        return value.kind() == Kind::Real || value.kind() == Kind::Boolean ? std::optional(value.as<double>())
                                                                           : std::nullopt;
    }
    const auto whole = values.find(wholeOf(path));
    if (whole == values.end() || whole->second.value.kind() != Kind::Array) return {};
    const auto& numbers = whole->second.value.as<Array>();
    const std::string part = path.substr(whole->first.size());
    const Type& axes = numbers.size() == 4 ? typeOf<Quaternion>() : typeOf<Vector3>();
    const std::optional<std::size_t> index = partNamed(part, part.front() == '.' ? axes : typeOf<Array>());
    return index && *index < numbers.size() ? numbers[*index] : std::nan("");
}

class RemoteRun final : public Run {
public:
    RemoteRun(const std::string& address, const live::Client::Options& options, std::string openModel)
        : client_(address, options), openModel_(std::move(openModel)) {}

    const Attachment& attachment() const { return attachment_; }

    void runUntil(Time time) override {
        drives_ = true;
        expect(client_.run(time));
    }
    void pause() override { expect(client_.pause()); }
    void step() override { expect(client_.step()); }
    void rewind(Time time) override { expect(client_.rewind(time)); }
    void setSpeed(double factor) override {
        // The first is the window's own setting, and looking in must not change a run's pace.
        if (std::exchange(hasSpeed_, true)) expect(client_.setSpeed(factor));
    }
    void post(std::vector<Command> batch) override {
        const std::uint64_t id = client_.post(batch);
        expect(id);
        if (!batch.empty()) posted_[id] = batch.front().path;
    }
    void watch(std::vector<std::string> paths, bool looks) override {
        watched_ = std::move(paths);
        if (std::exchange(wantsLooks_, looks) != looks) expect(client_.followStages(looks ? stageRate : 0));
        sendPaths();
    }
    void trace(std::vector<std::string> paths) override {
        traced_ = std::move(paths);
        sendPaths();
    }
    void askForUpdate() override {}
    std::uint64_t orders() const override { return ordered_; }

    std::vector<RunUpdate> take() override {
        if (!client_.wait({})) return {};
        live::News news = client_.take();
        const live::Present remote = client_.present();
        RunUpdate update;
        tellOfConnection(remote, update);
        for (const live::LogEntry& entry : news.log) update.log.push_back({entry.time, entry.severity, entry.text});
        for (const live::Reply& reply : news.replies) takeReply(reply, update);
        sample(news, remote, update);
        show(std::move(news.stages), remote);
        update.present = presentOf(remote);
        std::vector<RunUpdate> updates;
        updates.push_back(std::move(update));
        return updates;
    }

private:
    void expect(std::uint64_t id) {
        ++ordered_;
        unanswered_.insert(id);
    }

    void sendPaths() {
        std::vector<std::string> paths = watched_;
        for (const std::string& path : traced_) paths.insert(paths.end(), {path, wholeOf(path)});
        expect(client_.watch(paths, valueRate));
    }

    void tellOfConnection(const live::Present& remote, RunUpdate& update) {
        const std::string words = remote.connected
                                      ? fmt::format("attached to '{}' as {}", remote.hello.model, remote.hello.role)
                                      : "not attached, but trying: " + remote.problem;
        attachment_ = {remote.connected, remote.hello.model, remote.hello.role, remote.status.speed};
        if (std::exchange(told_, words) == words) return;
        update.log.push_back({remote.status.time, remote.connected ? Severity::Info : Severity::Warning, words});
        if (!remote.connected || openModel_ == remote.hello.model) return;
        update.log.push_back(
            {remote.status.time, Severity::Warning,
             fmt::format("the served model is '{}', but '{}' is open; open the file that is being served",
                         remote.hello.model, openModel_)});
    }

    void takeReply(const live::Reply& reply, RunUpdate& update) {
        unanswered_.erase(reply.id);
        const auto command = posted_.extract(reply.id);
        if (!reply.error.empty()) update.log.push_back({reply.time, Severity::Error, reply.error});
        if (command && reply.error.empty()) update.marks.push_back({reply.time, Mark::Type::Command, command.mapped()});
    }

    void sample(const live::News& news, const live::Present& remote, RunUpdate& update) {
        const auto add = [&](Time time, const std::map<std::string, live::Reading>& values) {
            if (time < sampled_) return;
            sampled_ = time;
            for (const std::string& path : traced_) {
                if (const auto number = numberAt(values, path))
                    update.samples[path].push_back({seconds(time), *number});
            }
        };
        const live::Status& status = remote.status;
        const auto course = std::pair(remote.hello.run, status.course);
        if (const auto before = std::exchange(course_, course); before != course && !before.first.empty()) {
            update.branchedAt = sampled_ = before.first == course.first ? status.branchedAt : Time();
            add(status.time, remote.values);
        } else {
            for (const live::Readings& readings : news.readings) add(readings.time, readings.values);
        }
        if (status.events != 0 && (update.branchedAt || status.time > counted_))
            update.eventCounts.push_back({seconds(counted_ = status.time), static_cast<double>(status.events)});
    }

    /// Under run-ahead, stages come before their time.
    void show(std::vector<scene::Stage> stages, const live::Present& remote) {
        for (scene::Stage& stage : stages) {
            while (!early_.empty() && early_.back().time >= stage.time) early_.pop_back();
            early_.push_back(std::move(stage));
        }
        const Time due = remote.hello.ahead > Duration() ? remote.status.time : Time::never();
        while (early_.size() > 1 && early_[1].time <= due) early_.pop_front();
        if (early_.empty() || early_.front().time > due) return;
        scenery_ = sceneryOf(std::move(early_.front()));
        early_.pop_front();
    }

    RunPresent presentOf(const live::Present& remote) {
        constexpr std::array states{RunState::Paused, RunState::Running, RunState::Finished, RunState::Failed};
        const live::Status& status = remote.status;
        const bool runs = remote.connected && status.phase == live::Phase::Running;
        const bool isCutOff = !remote.connected && status.phase == live::Phase::Running;
        drives_ = drives_ && (runs || !unanswered_.empty());
        RunPresent present{.state = isCutOff ? RunState::Paused : states.at(static_cast<std::size_t>(status.phase)),
                           .now = runs ? std::max(status.time, sampled_) : status.time,
                           .stop = status.stop,
                           .events = status.events,
                           .hash = status.hash,
                           .failure = status.failure,
                           .orders = unanswered_.empty() && !drives_ ? ordered_ : 0,
                           .verdicts = status.checks,
                           .scenery = scenery_};
        present.frontier = std::max(status.frontier, present.now);
        for (const auto& [path, reading] : remote.values) {
            if (!reading.value.empty()) present.values[path] = textOf(reading);
        }
        return present;
    }

    live::Client client_;
    std::string openModel_;
    Attachment attachment_;
    std::vector<std::string> watched_;
    std::vector<std::string> traced_;
    std::set<std::uint64_t> unanswered_;
    std::map<std::uint64_t, std::string> posted_;
    std::deque<scene::Stage> early_;
    Scenery scenery_;
    std::pair<std::string, std::uint32_t> course_;
    std::string told_;
    Time sampled_;
    Time counted_;
    std::uint64_t ordered_ = 0;
    bool wantsLooks_ = false;
    bool hasSpeed_ = false;
    bool drives_ = false;  // it runs because this window has said so
};

}  // namespace

std::optional<Attachment> attachmentOf(const Run* run) {
    const auto* const remote = dynamic_cast<const RemoteRun*>(run);
    return remote != nullptr ? std::optional(remote->attachment()) : std::nullopt;
}

std::unique_ptr<Run> attachToRemoteRun(const std::string& address, const std::string& openModel) {
    const auto variable = [](const char* name) { return std::getenv(name) != nullptr ? std::getenv(name) : ""; };
    const bool hasToken = address.find("token=") != std::string::npos;
    return std::make_unique<RemoteRun>(
        address,
        live::Client::Options{.token = hasToken ? "" : variable("VTB_TOKEN"), .certificate = variable("VTB_TRUST")},
        openModel);
}

}  // namespace vtb::gui
