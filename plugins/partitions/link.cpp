#include "link.hpp"

#include <vtb/connector.hpp>
#include <vtb/packed.hpp>

#include <fmt/core.h>

namespace vtb::partitions {
namespace {

Value withTimesShifted(const Value& message, Duration span) {
    if (message.kind() != Kind::Record) return message;
    Value copy = Value::copyOf(message.type(), message.data());  // not shared yet, so it can be changed
    for (const Type::Field& field : message.type().fields) {
        if (!field.type->is(typeOf<Time>())) continue;
        Time& time = *reinterpret_cast<Time*>(static_cast<std::byte*>(const_cast<void*>(copy.data())) + field.offset);
        time = time + span;
    }
    return copy;
}

}  // namespace

void LinkEnd::describe(Class<LinkEnd>& c) {
    c.help("Half of a partitions.Link, which makes it.");
    c.inner();
    c.port("outer", &LinkEnd::outer_, {.name = "partitions.Messages", .mates = {"*"}}, "The link's port")
        .member()
        .invoke = &LinkEnd::depart;
    c.port("inner", &LinkEnd::inner_, {.name = "partitions.Packed", .message = &typeOf<std::string>()},
           &LinkEnd::arrive, "To the other half")
        .hidden();
}

Duration LinkEnd::latency() const {
    const auto* const link = dynamic_cast<const Link*>(parent());
    if (link == nullptr) throw Error("only a partitions.Link has such ends");
    return link->latency();
}

MemberRef LinkEnd::neighbour() const {
    return outer_.isConnected() ? outer_.wires().front()->to() : MemberRef();
}

void LinkEnd::check() const {
    latency();
    const MemberRef near = neighbour();
    const MemberRef far = static_cast<const LinkEnd&>(*inner_.wires().front()->to().node).neighbour();
    if (near.node == nullptr) return;  // like an open line, it loses what arrives
    const PortKind& kind = near.member->portKind;
    if (kind.message == nullptr || kind.multiplicity != 1) {
        throw Error(
            fmt::format("the link '{}' cannot carry {}, since {} is a shared medium or exchanges no messages; "
                        "put it between two gateways",
                        parent()->path(), kind.name, near.path()));
    }
    if (far.node != nullptr && !kind.accepts(far.member->portKind))
        throw Error(
            fmt::format("the link '{}' joins {} and {}, which do not mate", parent()->path(), near.path(), far.path()));
}

Value LinkEnd::depart(const Member& /*port*/, Node& node, const Value& message) {
    auto& self = static_cast<LinkEnd&>(node);
    self.send(self.inner_, packValue(withTimesShifted(message, self.latency())), self.latency());
    return {};
}

void LinkEnd::arrive(MessagePort& /*port*/, const std::string& packed) {
    if (outer_.isConnected()) send(outer_, unpackValue(packed, neighbour().member->portKind.message));
}

void Link::describe(Class<Link>& c) {
    c.help("Carries messages between its ports 'a' and 'b' with a latency, which gives a cut there its lookahead.");
    c.parameter("latency", &Link::latency_, "How long a message takes; times in it move by as much")
        .above(0)
        .fixed()
        .required();
}

void Link::prepare() {
    for (const std::string side : {"a", "b"}) {
        database().create<LinkEnd>(*this, side + "End");
        database().prepare(database().create<Port>(*this, side, {{"of", side + "End:outer"}}));
    }
    database().connect("aEnd:inner", "bEnd:inner", this);
}

}  // namespace vtb::partitions
