#pragma once

#include <vtb/connector.hpp>
#include <vtb/simulation.hpp>

#include <map>

namespace vtb::cli {

/// `--spy`: prints on standard output what crosses the connectors that the patterns match, also those made later.
class Spy {
public:
    /// Throws for a pattern that matches neither a connector nor a port.
    Spy(Simulation& simulation, const std::vector<std::string>& patternLists);
    ~Spy();
    Spy(const Spy&) = delete;
    Spy& operator=(const Spy&) = delete;

    /// Starts the run if need be, and prints what each signal holds.
    void start();

private:
    void watch(Connector& connector);
    void show(const Wire& wire, const std::string& text) const;

    Simulation& simulation_;
    std::vector<std::string> patterns_;
    std::map<const Wire*, Subscription> taps_;
    Subscription connections_;
    bool started_ = false;
};

}  // namespace vtb::cli
