#include <vtb/class.hpp>
#include <vtb/connector.hpp>
#include <vtb/database.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb {
namespace {

struct PlannedWire {
    MemberRef from;
    MemberRef to;
    Conversion conversion;
};

struct Part {
    std::string name;
    std::string mate;
    Endpoint end;
};

/// Follows Ports to a bundle or a single member, where that is what they stand for.
Endpoint simplified(const Endpoint& end) {
    if (end.port == nullptr) return end;
    const Port& origin = end.port->origin();
    const std::vector<MemberRef> members = origin.targets();
    return members.size() == 1 ? Endpoint{.member = members.front()} : Endpoint{.port = &origin};
}

bool isBundle(const Endpoint& end) {
    return end.port != nullptr ? end.port->isBundle() : end.member.member->role == Role::Bundle;
}

std::vector<Part> partsOf(const Endpoint& bundle) {
    std::vector<Part> parts;
    if (bundle.port != nullptr) {
        for (const Node* child : bundle.port->children()) {
            if (const auto* port = dynamic_cast<const Port*>(child))
                parts.push_back({port->name(), port->mate(), {.port = port}});
        }
        return parts;
    }
    Node* const node = bundle.member.node;
    for (const BundlePart& part : bundle.member.member->parts) {
        parts.push_back({part.name,
                         part.mate.empty() ? part.name : part.mate,
                         {.member = {node, &node->classInfo().member(part.member)}}});
    }
    return parts;
}

std::string describePort(const MemberRef& end) {
    const Member& member = *end.member;
    if (member.role == Role::MessagePort || member.role == Role::Bundle)
        return fmt::format("{} ({})", end.path(), member.portKind.name);
    return fmt::format("{} ({})", end.path(), roleName(member.role));
}

/// Works out the wires of a connection, and refuses a wrong one before anything is touched.
class Planner {
public:
    explicit Planner(const Connector& connector) : connector_(connector) {}

    std::vector<PlannedWire> plan(const Endpoint& from, const Endpoint& to) {
        join(from, to, false);
        return std::move(wires_);
    }

private:
    void join(const Endpoint& first, const Endpoint& second, bool eitherWay) {
        const Endpoint from = simplified(first);
        const Endpoint to = simplified(second);
        if (isBundle(from) != isBundle(to)) throw refusal(from.path(), to.path(), "only one of them is a bundle");
        if (isBundle(from)) {
            joinBundles(from, to);
        } else if (from.port == nullptr && to.port == nullptr) {
            joinMembers(from.member, to.member, eitherWay);
        } else {
            for (const MemberRef& a : from.members()) {
                for (const MemberRef& b : to.members()) joinMembers(a, b, eitherWay);
            }
        }
    }

    void joinBundles(const Endpoint& from, const Endpoint& to) {
        if (from.port == nullptr && to.port == nullptr) checkKinds(from.member, to.member);
        const std::vector<Part> ours = partsOf(from);
        const std::vector<Part> theirs = partsOf(to);
        for (const Part& part : ours) {
            const auto mate =
                std::find_if(theirs.begin(), theirs.end(), [&](const Part& other) { return other.name == part.mate; });
            if (mate == theirs.end()) {
                throw refusal(from.path(), to.path(),
                              fmt::format("the second has no part '{}' for the part '{}'", part.mate, part.name));
            }
            join(part.end, mate->end, true);
        }
        if (ours.size() != theirs.size()) throw refusal(from.path(), to.path(), "the second has more parts");
    }

    void joinMembers(const MemberRef& a, const MemberRef& b, bool eitherWay) {
        for (const MemberRef* end : {&a, &b}) {
            if (!end->member->isPort())
                throw refusal(a, b, fmt::format("a {} is not a port", roleName(end->member->role)));
        }
        const Role first = a.member->role;
        const Role second = b.member->role;
        if (first == Role::MessagePort && second == Role::MessagePort) {
            joinMessages(a, b);
        } else if (first == Role::Output && second == Role::Input) {
            joinSignal(a, b);
        } else if (first == Role::Input && second == Role::Output) {
            if (!eitherWay)
                throw refusal(a, b, "a connector leads from an output to an input, so swap 'from' and 'to'");
            joinSignal(b, a);
        } else {
            throw refusal(
                a, b,
                first == second ? "a connector leads from an output to an input" : "signals and messages do not mix");
        }
    }

    static void checkKinds(const MemberRef& a, const MemberRef& b) {
        if (a == b) throw refusal(a, b, "they are the same port");
        if (!a.member->portKind.accepts(b.member->portKind)) throw refusal(a, b, "these kinds of port do not mate");
    }

    void joinMessages(const MemberRef& a, const MemberRef& b) {
        checkKinds(a, b);
        const Type* const sent = a.member->portKind.message;
        const Type* const received = b.member->portKind.message;
        if (sent != nullptr && received != nullptr && !sent->is(*received)) {
            throw refusal(a, b, fmt::format("one carries {}, the other {}", sent->name, received->name));
        }
        for (const MemberRef& end : {a, b}) {
            const std::span<Wire* const> present = end.node->messagePort(*end.member).wires();
            const auto planned =
                std::count_if(wires_.begin(), wires_.end(), [&](const PlannedWire& wire) { return wire.from == end; });
            const std::size_t most = end.member->portKind.multiplicity;
            if (present.size() + static_cast<std::size_t>(planned) < most) continue;
            throw refusal(a, b,
                          fmt::format("{} takes {} connector{}{}", end.path(), most, most == 1 ? "" : "s",
                                      present.empty() ? "" : ", and is connected to " + present.back()->to().path()));
        }
        const auto ours = a.node->messagePort(*a.member).wires();
        const auto theirs = b.node->messagePort(*b.member).wires();
        for (const Wire* wire : ours.size() < theirs.size() ? ours : theirs) {
            if (wire->to() == a || wire->to() == b) throw refusal(a, b, "they are connected already");
        }
        wires_.push_back({a, b, {}});
        wires_.push_back({b, a, {}});
    }

    void joinSignal(const MemberRef& from, const MemberRef& to) {
        const Type& sent = from.member->type();
        const Type& received = to.member->type();
        const bool widens = sent.isNumber() && (received.kind == Kind::Real ||
                                                (received.kind == Kind::Integer && sent.kind <= Kind::Enumeration));
        if (!widens && !sent.is(received) && (sent.kind != received.kind || !sent.isNumber())) {
            throw refusal(from, to, fmt::format("one gives {}, the other takes {}", sent.name, received.name));
        }
        const bool planned =
            std::any_of(wires_.begin(), wires_.end(), [&](const PlannedWire& wire) { return wire.to == to; });
        if (planned || to.property().isDriven()) {
            const Wire* const present = to.node->database().wireInto(to.property());
            throw refusal(from, to,
                          fmt::format("{} is already driven{}; an input takes one output, so combine them in a block",
                                      to.path(), present != nullptr ? " by " + present->from().path() : ""));
        }
        const Conversion conversion = conversionFor(from, to);
        if (!conversion.isIdentity() && received.kind != Kind::Real && received.kind != Kind::Vector &&
            !received.is(typeOf<Array>())) {
            throw refusal(from, to,
                          fmt::format("their units differ, and a value of type {} cannot be converted", received.name));
        }
        wires_.push_back({from, to, conversion});
    }

    Conversion conversionFor(const MemberRef& from, const MemberRef& to) const {
        const ValueFormat& source = from.member->format;
        const ValueFormat& target = to.member->format;
        if (source.unit.empty() || target.unit.empty()) return {};
        if (source.unit.symbol() != target.unit.symbol() && (!source.unit.definition() || !target.unit.definition())) {
            connector_.log(
                Severity::Warning,
                fmt::format("{} is in {} and {} in {}, which are not both defined; the number passes as it is",
                            from.path(), source.unit.symbol(), to.path(), target.unit.symbol()));
            return {};
        }
        try {
            return source.unit.conversionTo(target.unit, source.difference || target.difference);
        } catch (const Error& error) {
            throw refusal(from.path(), to.path(), error.what());
        }
    }

    static Error refusal(const std::string& from, const std::string& to, const std::string& reason) {
        return Error(fmt::format("cannot connect {} to {}: {}", from, to, reason));
    }
    static Error refusal(const MemberRef& from, const MemberRef& to, const std::string& reason) {
        return refusal(describePort(from), describePort(to), reason);
    }

    const Connector& connector_;
    std::vector<PlannedWire> wires_;
};

}  // namespace

void Connector::describe(Class<Connector>& c) {
    c.help("Joins an output to an input and converts the unit; or joins two message ports, or two bundles.");
    c.parameter("from", &Connector::from_, "An output, message port or bundle").paths().fixed().required();
    c.parameter("to", &Connector::to_, "An input, message port or bundle").paths().fixed().required();
}

void Connector::prepare() {
    Database& model = database();
    std::string unknown;
    const auto resolve = [&](const std::string& path) {
        try {
            return model.resolveEndpoint(path, *parent());
        } catch (const Error& error) {
            unknown.append(unknown.empty() ? "" : "\n").append(error.what());
            return Endpoint();
        }
    };
    const Endpoint from = resolve(*from_);
    const Endpoint to = resolve(*to_);
    if (!unknown.empty()) throw Error(unknown);
    const std::vector<PlannedWire> plan = Planner(*this).plan(from, to);
    if (plan.size() > 1) several_ = std::make_unique<Wire[]>(plan.size());  // NOLINT(modernize-avoid-c-arrays)
    count_ = plan.size();
    for (std::size_t i = 0; i < count_; ++i) wires()[i].join(*this, plan[i].from, plan[i].to, plan[i].conversion);
    model.connectionChanged(*this, true);
    for (Wire& wire : wires()) wire.refresh();
}

void Connector::removing() {
    if (count_ == 0) return;
    for (Wire& wire : wires()) wire.part();
    database().connectionChanged(*this, false);
}

}  // namespace vtb
