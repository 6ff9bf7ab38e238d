#pragma once

#include <vtb/simulation.hpp>

namespace vtb {

/// The signals of a run. Boost.Signals2 is slow to compile, so it stays behind this.
class RunSignals {
public:
    /// One signal serves all kinds of listener, each of which picks out its own.
    struct Notice {
        const Diagnostic* message = nullptr;
        const std::vector<Command>* commands = nullptr;
        Time time;
        bool structureChanged = false;
        bool restored = false;
        std::optional<bool> running;
    };

    RunSignals();
    ~RunSignals();
    RunSignals(const RunSignals&) = delete;
    RunSignals& operator=(const RunSignals&) = delete;

    Listener listen(const std::function<void(const Notice&)>& listener);
    void send(const Notice& notice);

private:
    struct Signal;
    std::unique_ptr<Signal> signal_;
};

}  // namespace vtb
