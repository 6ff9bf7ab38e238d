#pragma once

#include "driver.hpp"
#include "guard.hpp"
#include "network.hpp"
#include "report.hpp"

namespace vtb::live {

/// Spaces frames evenly, and lets one come early after a late one.
class Cadence {
public:
    void setInterval(double interval) { interval_ = interval; }
    /// The clock may have jumped back.
    bool isDue(double clock) const { return clock >= due_ || clock < due_ - (1.5 * interval_); }
    void tick(double clock) {
        due_ = clock < due_ ? clock + interval_ : std::max(due_ + interval_, clock + (interval_ / 2));
    }
    double due() const { return due_; }

private:
    double interval_ = 0;
    double due_ = -1;
};

/// Differs whenever anything in the model may.
struct Revision {
    Time time{-1};
    std::uint64_t edits = 0;

    bool operator==(const Revision&) const = default;
};

/// A run as all routes share it. But for `settings`, `network` and `Driver::post`, it belongs to the simulation's
/// thread.
class Served {
public:
    Served(Simulation& run, const Settings& given, Network& connections);

    /// Brings the guard and the report up to date, if nodes have come or gone.
    void refresh(bool anyway = false);
    /// Rises when they have. Pointers to nodes and properties last only until then.
    std::uint64_t layout() const { return layout_; }
    Revision revision() const { return {simulation.now(), driver.edits()}; }

    /// A command of the protocol. Throws if it is malformed, or the caller may not give it.
    Command admit(const Caller& caller, const Json& json) const;
    /// Applies commands that have been admitted, and tells the report unless the caller has no name. There, a `label`
    /// stands before them.
    CommandResult apply(const Caller& caller, std::vector<Command> batch, std::optional<Time> at = {},
                        const std::string& label = {});
    /// Tells the report what a trainee has tried.
    void noteRefusal(const Caller& caller, const std::string& path, const Error& error);
    /// Into the run's log, with no node's path before it.
    void say(Severity severity, const std::string& message);

    Simulation& simulation;
    Database& database;
    const Settings& settings;
    Network& network;
    Driver driver;
    Guard guard;
    Report report;

private:
    bool isStale_ = true;
    bool hadFailed_ = false;
    std::uint64_t layout_ = 0;
    Listener listener_;
};

}  // namespace vtb::live
