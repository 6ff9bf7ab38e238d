#pragma once

#include <vtb/port.hpp>

namespace vtb {

/// Joins two ports: an output to an input, two message ports, or two bundles part by part. It is a node like any
/// other, so creating and deleting it makes and breaks the connection, during a run too. An input that loses its
/// connector keeps its last value.
class Connector final : public Node {
public:
    static void describe(Class<Connector>& c);
    /// Checks the connection and makes it. If that throws, nothing is connected.
    void prepare() override;

    /// One for a signal, two for messages, and as many as a bundle needs. Empty until it is prepared.
    std::span<Wire> wires() { return {count_ > 1 ? several_.get() : &single_, count_}; }

private:
    void removing() override;

    Parameter<std::string> from_;
    Parameter<std::string> to_;
    std::size_t count_ = 0;
    std::unique_ptr<Wire[]> several_;  // NOLINT(modernize-avoid-c-arrays): wires cannot move
    Wire single_;
};

}  // namespace vtb
