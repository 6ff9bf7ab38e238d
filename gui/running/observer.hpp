#pragma once

#include "message_tally.hpp"
#include "run.hpp"

#include <vtb/simulation.hpp>

#include <set>

namespace vtb::gui {

/// Gathers the updates of a simulation, on its thread. It hears each time only once, however often that is replayed.
class Observer {
public:
    explicit Observer(Simulation& simulation);

    void watch(std::vector<std::string> paths, bool looks);
    /// Returns whether any of them is new.
    bool trace(const std::vector<std::string>& paths);
    /// Finds its nodes again, if any have come or gone.
    void refresh();
    void sampleAll();
    void countEvents();
    void willRewind();
    /// Applies a batch now. Where that abandons the future, the next update says so.
    void apply(std::vector<Command> batch);
    void log(Severity severity, const std::string& text);
    /// A failed run's nodes are not looked at.
    RunUpdate take(bool failed);

private:
    struct Probe {
        Property* property = nullptr;
        std::size_t part = 0;
        Time last{-1};
        Trace fresh;
        Subscription changes;
    };

    void survey();
    void bind(const std::string& path, Probe& probe);
    void sample(Probe& probe);
    void tap(Connector& connector);
    void noteInterceptor(Node& node, const Member& member);
    bool isNews() const { return simulation_.now() > heardUntil_; }

    Simulation& simulation_;
    RunUpdate update_;
    std::map<std::string, Probe> probes_;
    std::vector<std::string> watched_;
    MessageTally messages_;
    std::vector<Subscription> subscriptions_;
    std::vector<Listener> listeners_;
    std::vector<NodeId> judges_;
    std::vector<std::pair<NodeId, std::string>> interceptors_;  // each with a port in whose wires it stands
    Time heardUntil_{-1};
    bool wantsLooks_ = false;
    bool hasLooks_ = false;
    bool restructured_ = true;
};

}  // namespace vtb::gui
