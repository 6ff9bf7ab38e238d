#pragma once

#include <vtb/node.hpp>

namespace vtb {

/// An error that already names its node and time.
class NodeFailure : public Error {
public:
    using Error::Error;
};

/// From a catch block: throws the exception again, with the node and the time in front.
[[noreturn]] void rethrowAt(const Node& node, Time time);

/// Runs a node's own code.
template <class Hook>
void runHook(const Node& node, Time time, Hook&& hook) {
    try {
        std::forward<Hook>(hook)();
    } catch (...) {
        rethrowAt(node, time);
    }
}

}  // namespace vtb
