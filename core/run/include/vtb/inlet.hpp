#pragma once

#include <vtb/command.hpp>

namespace vtb {

class Node;

/// Takes what an external node receives into the run's inbox, as calls of its methods, and bounds what waits there
/// during a pause. Make and destroy it on the simulation's thread; any thread may use it.
class Inlet {
public:
    /// Once `bound` items or 64 MiB wait, `deliver` counts its items for `overflowMethod` instead.
    Inlet(const Node& node, std::size_t bound, std::string overflowMethod);
    ~Inlet();
    Inlet(const Inlet&) = delete;
    Inlet& operator=(const Inlet&) = delete;

    /// Adds a call to the batch. Its argument takes about `bytes` of memory, and counts as so many items.
    void deliver(std::string_view method, Value argument, std::size_t bytes = 0, std::size_t items = 1);
    /// The same, for what must not be lost, such as a change of the link.
    void announce(std::string_view method, Value argument);
    /// Calls the method with the sum of what is counted until the simulation takes it.
    void count(const std::string& method, std::int64_t more = 1);
    /// What has been counted for that method so far, whether or not the simulation has taken it.
    std::int64_t total(const std::string& method) const;
    /// Posts the batch.
    void post();

private:
    struct State;

    std::shared_ptr<State> state_;
};

}  // namespace vtb
