// A process holds the model twice. One copy runs its partition. The other, the one that 'vtb run' records and reports
// on, runs only the checks: it follows behind, and is shown what they and the recorders look at, from all partitions.
#include "distributed_run.hpp"

#include "audience.hpp"
#include "fingerprint.hpp"

#include <vtb/digest.hpp>
#include <vtb/files.hpp>
#include <vtb/node_digest.hpp>
#include <vtb/pacer.hpp>
#include <vtb/run_option.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <malloc.h>

#include <filesystem>

namespace vtb::partitions {
namespace {

class DistributedRun final : public RunAttachment {
public:
    DistributedRun(Simulation& judged, const RunRequest& request, const std::optional<std::string>& partition)
        : audience_(judged),
          own_(judged.runtime(), openModel(judged.runtime(), request.modelFile), request.overrides),
          numbering_(own_.database()),
          plan_(own_.database()),
          name_(partition.value_or(plan_.names().front())),
          leads_(!partition) {
        const auto self = std::find(plan_.names().begin(), plan_.names().end(), name_);
        if (self == plan_.names().end())
            throw Error(fmt::format("the model has no partition '{}', but {}", name_, join(plan_.names(), ", ")));
        dds::Reach reach = dds::reachOf(own_.database());
        if (reach.tag.empty())
            reach.tag = fmt::format("model-{:016x}", Digest().add(own_.database().root().name()).value());
        reach.tag = request.option("--partition-run").value_or(leads_ ? dds::uniqueTag() : reach.tag);
        team_.emplace(reach, plan_, name_);
        const PaceOptions pace = judged.pacer().options();
        if (pace.factor != 0) own_.pacer().set(pace);
        judged.pacer().setFactor(0);
        if (leads_) launchOthers(request, reach.tag, pace);
        const std::vector<std::int64_t> watched =
            team_->join(fingerprintOf(own_.database()), audience_.watched(request));
        border_ = &addDivision<Border>(own_.database());
        border_->setUp(plan_, numbering_, *team_, static_cast<int>(self - plan_.names().begin()), watched);
        listener_ = own_.onLog([this](const Diagnostic& message) {
            audience_.say(message);
            log_.push_back(message.text());
        });
    }

    std::optional<RunStatus> run() override {
        try {
            const bool complete = plan_.isFree ? runFreely() : runInStep();
            if (complete) {
                team_->leave();
                if (stopped_ == Time::never()) return RunStatus::Reached;
                audience_.stop(stopReason_);
                return RunStatus::Stopped;
            }
            team_->fail("has been interrupted");
            own_.finish();
            return RunStatus::Interrupted;
        } catch (const std::exception& error) {
            team_->fail(fmt::format("has failed: {}", error.what()));
            throw;
        }
    }

    void amend(RunSummary& summary) override {
        if (lastFrames_ != plan_.names().size()) {
            summary.hash.reset();  // nobody knows the state of the whole
            return;
        }
        audience_.show(paceOfAll_);
        Digest all;
        for (const auto& [place, digest] : digests_) all.add(digest);
        summary.hash = all.value();
        summary.events += events_;
        if (summary.status == RunSummary::Status::Completed) summary.message = stopReason_;
    }

private:
    void launchOthers(const RunRequest& request, const std::string& tag, const PaceOptions& pace) {
        std::vector<std::string> command{installationFolder() + "/bin/vtb", "run",
                                         std::filesystem::absolute(request.modelFile), "--quiet",
                                         "--partition-run=" + tag};
        for (const Override& each : request.overrides)
            command.push_back(fmt::format("--set={}={}", each.path, each.text));
        if (pace.factor != 0) {  // without --cpu, which would put them all on one core
            constexpr std::array policies{"catchUp", "slip", "stop"};
            command.insert(
                command.end(),
                {fmt::format("--realtime={}", pace.factor),
                 fmt::format("--overrun={}", policies.at(static_cast<std::size_t>(pace.overrun))),
                 fmt::format("--tolerance={} ns", pace.tolerance.ns), fmt::format("--priority={}", pace.priority)});
            if (pace.lockMemory) command.emplace_back("--lock-memory");
        }
        command.emplace_back();
        for (const std::string& name : std::span(plan_.names()).subspan(1)) {
            command.back() = "--partition=" + name;
            team_->launch(name, command);
        }
    }

    Time end() const { return own_.database().root().stop(); }

    /// Sends this partition's news, and takes note of them as of any other's.
    void tell(Frame frame) {
        frame.lines = std::exchange(log_, {});
        if (own_.scheduler().stopRequested()) {
            frame.stopped = own_.now();
            frame.text = own_.scheduler().stopReason();
        }
        team_->send(frame);
        note(frame);
    }

    void note(Frame& frame) {
        audience_.take(frame);
        reached_[frame.from] = frame.now;
        earliest_ = std::min(earliest_, frame.next);
        if (frame.stopped < stopped_) {
            stopped_ = frame.stopped;
            stopReason_ = frame.text;
        }
        if (leads_ && frame.from != name_) {
            for (const std::string& line : frame.lines) audience_.say({Severity::Info, {}, line});
        }
        if (frame.purpose != Frame::Purpose::Last) return;
        ++lastFrames_;
        paceOfAll_.maxLateness = std::max(paceOfAll_.maxLateness, frame.maxLateness);
        paceOfAll_.overruns += frame.overruns;
        events_ += frame.numbers.at(0);
        for (std::size_t i = 2; i < frame.numbers.size(); i += 2)
            digests_.emplace(frame.numbers[i - 1], frame.numbers[i]);
    }

    void hear(std::vector<Frame> frames, bool admits) {
        for (Frame& frame : frames) {
            if (admits) border_->admit(frame);
            note(frame);
        }
    }

    bool letAudienceFollow() {
        if (reached_.size() != plan_.names().size()) return true;
        Time time = stopped_;
        for (const auto& [name, reached] : reached_) time = std::min(time, reached);
        audience_.show(own_.pacer().statistics());
        return audience_.follow(time);
    }

    bool runInStep() {
        own_.start();
        while (true) {
            earliest_ = Time::never();
            tell(border_->outgoing());
            hear(team_->awaitAll(), true);
            if (!letAudienceFollow()) return false;
            if (stopped_ != Time::never() || own_.now() >= end()) break;
            own_.runUntil(border_->nextMeeting(earliest_));
        }
        tell(lastFrame());
        hear(team_->awaitAll(), false);
        return true;
    }

    bool runFreely() {
        own_.start();
        while (true) {
            tell(border_->outgoing());
            if (stopped_ != Time::never() || own_.now() >= end()) break;
            hear(team_->takeAny(false), true);
            if (!letAudienceFollow()) return false;
            own_.runUntil(border_->nextMeeting(own_.now()));
        }
        tell(lastFrame());
        while (lastFrames_ != plan_.names().size()) {
            hear(team_->takeAny(true), false);
            if (!letAudienceFollow()) return false;
        }
        return letAudienceFollow();
    }

    /// Finishes the partition's nodes, and gives their part of the hash.
    Frame lastFrame() {
        const PaceStatistics pace = own_.pacer().statistics();
        Frame frame{.purpose = Frame::Purpose::Last,
                    .now = own_.now(),
                    .maxLateness = pace.maxLateness,
                    .overruns = pace.overruns};
        frame.numbers.push_back(static_cast<std::int64_t>(own_.scheduler().eventCount()));
        std::int64_t place = 0;
        for (Node* node : nodesOf(own_.database())) {
            place = std::max(place, numbering_.placeOf(*node));
            const std::uint64_t digest = border_->runsHere(*node) ? digestOf(*node) : 0;
            if (digest != 0) frame.numbers.insert(frame.numbers.end(), {place, static_cast<std::int64_t>(digest)});
        }
        own_.finish();
        return frame;
    }

    Audience audience_;
    Simulation own_;
    Numbering numbering_;
    Plan plan_;
    std::string name_;
    bool leads_;
    std::optional<Team> team_;
    Border* border_ = nullptr;
    std::vector<std::string> log_;
    Listener listener_;
    std::map<std::string, Time> reached_;
    Time earliest_;
    Time stopped_ = Time::never();
    std::string stopReason_;
    std::size_t lastFrames_ = 0;
    std::uint64_t events_ = 0;
    PaceStatistics paceOfAll_;
    std::multimap<std::int64_t, std::uint64_t> digests_;
};

std::unique_ptr<RunAttachment> attach(Simulation& simulation, const RunRequest& request, const std::string& /*value*/) {
    const std::optional<std::string> partition = request.option("--partition");
    if (partition && request.option("--distributed")) throw Error("give --distributed or --partition, not both");
    for (const std::string_view option :
         {"--save", "--resume", "--journal", "--replay", "--verify", "--profile", "--spy"}) {
        if (request.option(option))
            throw Error(fmt::format("{} needs the whole model in one process, which gives the same run", option));
    }
    // Long columns pass through buffers that are freed at each meeting; giving those back costs more than the copying.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_TOP_PAD, 64 << 20);
    return std::make_unique<DistributedRun>(simulation, request, partition);
}

}  // namespace

void addRunOptions(Plugin& plugin) {
    plugin.provide("--distributed", RunOption{"Run each partition as a process on this machine", &attach});
    plugin.provide("--partition NAME", RunOption{"Run this partition alone, and meet the others over DDS", &attach});
    plugin.provide("--partition-run NAME",
                   RunOption{"With --partition: meet only the partitions that are given the same name",
                             [](Simulation&, const RunRequest& request, const std::string&) {
                                 if (!request.option("--partition"))
                                     throw Error("--partition-run goes with --partition");
                                 return std::unique_ptr<RunAttachment>();
                             }});
}

}  // namespace vtb::partitions
