#pragma once

#include "hook_timer.hpp"

#include <vtb/node.hpp>

namespace vtb {

/// An error that already names its node and time.
class NodeFailure : public Error {
public:
    using Error::Error;
};

/// From a catch block: throws the exception again, with the node and the time in front.
[[noreturn]] void rethrowAt(const Node& node, Time time);

template <class Hook>
void runUntimed(const Node& node, Time time, Hook&& hook) {
    try {
        std::forward<Hook>(hook)();
    } catch (...) {
        rethrowAt(node, time);
    }
}

/// Runs a node's own code.
template <class Hook>
void runHook(const Node& node, Time time, Hook&& hook) {
    const HookTimer timer(node);
    runUntimed(node, time, std::forward<Hook>(hook));
}

/// The same for many nodes, with one look for a profile.
template <class Nodes, class Hook>
void runHooks(const Nodes& nodes, Time time, Hook hook) {
    if (HookTimer::isWanted()) [[unlikely]] {
        for (auto* node : nodes) runHook(*node, time, [&] { hook(*node); });
    } else {
        for (auto* node : nodes) runUntimed(*node, time, [&] { hook(*node); });
    }
}

}  // namespace vtb
