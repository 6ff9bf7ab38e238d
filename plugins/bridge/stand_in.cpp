// A second vtb process that plays the far side of the bridges, and the tether that keeps the two together.
#include "bridge.hpp"

#include <vtb/child_process.hpp>
#include <vtb/overrides.hpp>
#include <vtb/pacer.hpp>
#include <vtb/path.hpp>
#include <vtb/plugins.hpp>
#include <vtb/simulation.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace vtb::bridge {
namespace {

/// One end of a socket, over which each run says when it passes a multiple of the interval, and hears that the other
/// has passed the one before. Two runs that keep their pace never wait.
class TetherEnd {
public:
    TetherEnd(int socket, Reactor& reactor) : socket_(socket), reactor_(reactor) {}
    ~TetherEnd() { close(socket_); }
    TetherEnd(const TetherEnd&) = delete;
    TetherEnd& operator=(const TetherEnd&) = delete;

    /// False if the other has gone, or has not come within the time; -1 is for ever.
    bool meet(int milliseconds) {
        reactor_.serve();
        if (send(socket_, "", 1, MSG_NOSIGNAL) != 1) return false;
        for (const std::int64_t needed = std::max<std::int64_t>(said_++, 1); heard_ < needed;) {
            pollfd waiting{socket_, POLLIN, 0};
            const int ready = poll(&waiting, 1, milliseconds);
            if (ready < 0 && errno == EINTR) continue;
            char mark = 0;
            if (ready <= 0 || read(socket_, &mark, 1) != 1) return false;
            ++heard_;
        }
        // What the other has sent until then enters now. A new connection takes a round before it is read.
        reactor_.serve();
        reactor_.serve();
        return true;
    }

private:
    int socket_;
    Reactor& reactor_;
    std::int64_t said_ = 0;
    std::int64_t heard_ = 0;
};

class Tether final : public Component {
public:
    static void describe(Class<Tether>& c) {
        c.help(
            "In the model of a stand-in, and called 'tether': keeps it near the time of the run that has started it.");
        c.parameter("descriptor", &Tether::descriptor_, "Set by the bridge.StandIn; -1 for none").atLeast(-1).fixed();
        c.parameter("interval", &Tether::interval_, "Set by the bridge.StandIn").above(0).fixed();
        c.method("meet", &Tether::meet, "The interval is over").hidden();
    }
    void initialize() override {
        Simulation& simulation = Simulation::of(*this);
        if (*descriptor_ < 0) return;
        if (simulation.mode() == RunMode::Live) end_.emplace(*descriptor_, simulation.reactor());
        after({}, &Tether::meet);
    }

private:
    void meet() {
        if (end_ && !end_->meet(-1)) requestStop("the run that has started it is over");
        after(*interval_, &Tether::meet);
    }

    Parameter<int> descriptor_{-1};
    Parameter<Duration> interval_{Duration{10'000'000}};
    std::optional<TetherEnd> end_;
};

class StandIn final : public Component {
public:
    static void describe(Class<StandIn>& c) {
        c.help(
            "Without a bench: runs a model of the real equipment in a second process, on the far side of the bridges.");
        c.external();
        c.parameter("enabled", &StandIn::enabled_, "False for a real bench; give each bridge its peer then").fixed();
        c.parameter("model", &StandIn::model_, "The far side").inputFile().required().fixed();
        c.parameter("pairs", &StandIn::pairs_,
                    "Bridges here and there, as 'NEAR=FAR ...'; one that has a peer is left out")
            .fixed();
        c.parameter("set", &StandIn::settings_, "For the far side, as 'PATH=VALUE; ...'").fixed();
        c.parameter("tether", &StandIn::interval_,
                    "Neither run gets ahead of the other by more than twice this; 0 for no limit")
            .atLeast(0)
            .fixed();
        c.parameter("timeout", &StandIn::timeout_, "For how long the far side may hang")
            .unit("s")
            .above(0)
            .atMost(1e6)
            .fixed();
        c.method("meet", &StandIn::meet, "Looks after the far side").hidden();
    }

    void prepare() override {
        bridges_.clear();
        for (const std::string_view pair : splitPaths(*pairs_)) {
            const std::size_t sign = pair.find('=');
            if (sign == std::string_view::npos) throw Error(fmt::format("'{}' is no pair; write NEAR=FAR", pair));
            auto* const bridge = dynamic_cast<Bridge*>(&database().resolveNode(pair.substr(0, sign), *parent()));
            if (bridge == nullptr) throw Error(fmt::format("'{}' is no bridge", pair.substr(0, sign)));
            if (!*enabled_ || bridge->hasAddress()) continue;
            bridge->listenAnywhere(*interval_ != Duration());
            bridges_.emplace_back(bridge, pair.substr(sign + 1));
        }
        if (*enabled_) checkFarSide();
    }

    void start() override {
        if (!*enabled_) return;
        if (Simulation::of(*this).mode() == RunMode::Live) launch();
        after({}, &StandIn::meet);
    }

    void finish() override {
        end_.reset();
        if (!process_) return;
        process_->signal(SIGTERM);
        process_->waitFor(std::chrono::seconds(5));
        process_.reset();
    }

private:
    /// So that `vtb check` says what would fail the run.
    void checkFarSide() const {
        thread_local bool isChecking = false;  // a far side may name a stand-in itself
        auto* const plugins = dynamic_cast<Plugins*>(&database().catalog());
        if (plugins == nullptr || std::exchange(isChecking, true)) return;
        const std::unique_ptr<bool, void (*)(bool*)> checked(&isChecking, [](bool* flag) { *flag = false; });
        Diagnostics found;
        try {
            std::vector<Override> overrides;
            overrides.reserve(bridges_.size());
            for (const auto& [bridge, far] : bridges_) overrides.push_back({far + ":connect", "127.0.0.1:1", "pairs"});
            for (const std::string_view each : split(*settings_, ";"))
                overrides.push_back(parseOverride("set", std::string(each)));
            found = buildModel(*plugins, openModel(*plugins, *model_), overrides).diagnostics;
        } catch (const Error& error) {
            found.push_back({Severity::Error, {}, error.what()});
        }
        for (const Diagnostic& each : found) {
            if (each.severity == Severity::Error) log(Severity::Warning, "its model cannot run: " + each.text());
        }
    }

    void launch() {
        Simulation& simulation = Simulation::of(*this);
        const double factor = simulation.pacer().options().factor;
        ChildProcess::Options options{{installationFolder() + "/bin/vtb", "run", *model_, "--quiet", "--until=1e9",
                                       "--realtime=" + (factor > 0 ? formatNumber(factor) : "inf")}};
        const auto set = [&](std::string_view setting) { options.command.push_back(fmt::format("--set={}", setting)); };
        for (const auto& [bridge, far] : bridges_) set(fmt::format("{}:connect=127.0.0.1:{}", far, bridge->port()));
        for (const std::string_view setting : split(*settings_, ";")) set(setting);
        std::optional<TetherEnd> farEnd;
        if (*interval_ != Duration()) {
            std::array<int, 2> ends{};
            if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
                throw Error(fmt::format("cannot make a socket: {}", std::strerror(errno)));
            end_.emplace(ends[0], simulation.reactor());
            farEnd.emplace(ends[1], simulation.reactor());
            options.descriptors = {ends[1]};
            set("tether:descriptor=3");
            set("tether:interval=" + toString(*interval_));
        }
        process_.emplace(options);
    }

    void meet() {
        if (process_ && (end_ ? !end_->meet(static_cast<int>(*timeout_ * 1000)) : !process_->isRunning())) {
            const bool hasEnded = process_->waitFor(std::chrono::seconds(2));
            throw Error(fmt::format("the stand-in, vtb run {}, {}\n{}", *model_,
                                    hasEnded ? process_->fate() : "does not answer; raise 'timeout' if it is only slow",
                                    trim(process_->output())),
                        ErrorCode::RunFailed);
        }
        after(*interval_ != Duration() ? *interval_ : Duration{100'000'000}, &StandIn::meet);
    }

    Parameter<bool> enabled_{true};
    Parameter<std::string> model_;
    Parameter<std::string> pairs_;
    Parameter<std::string> settings_;
    Parameter<Duration> interval_{Duration{10'000'000}};
    Parameter<double> timeout_{120};
    std::vector<std::pair<const Bridge*, std::string>> bridges_;
    std::optional<TetherEnd> end_;
    std::optional<ChildProcess> process_;
};

}  // namespace

void addStandIn(Plugin& plugin) {
    plugin.add<Tether>("Tether");
    plugin.add<StandIn>("StandIn");
}

}  // namespace vtb::bridge
