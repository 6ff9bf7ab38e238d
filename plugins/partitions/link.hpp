#pragma once

#include <vtb/plugin.hpp>

namespace vtb::partitions {

/// Half of a Link. It belongs to the partition of the node that it is connected to, and sends to the other half with
/// the link's latency.
class LinkEnd final : public Component {
public:
    static void describe(Class<LinkEnd>& c);
    void initialize() override { check(); }

    /// Throws unless the ports at the link's two ends could be connected directly.
    void check() const;
    Duration latency() const;
    /// The port that it is connected to; its node is null if there is none.
    MemberRef neighbour() const;

private:
    static Value depart(const Member& port, Node& node, const Value& message);
    void arrive(MessagePort& port, const std::string& packed);

    MessagePort outer_;
    MessagePort inner_;
};

class Link final : public Node {
public:
    static void describe(Class<Link>& c);
    void prepare() override;

    Duration latency() const { return *latency_; }

private:
    Parameter<Duration> latency_;
};

}  // namespace vtb::partitions
