#include "run_difference.hpp"

#include "snapshot_access.hpp"

#include <vtb/digest.hpp>

#include <fmt/core.h>

namespace vtb {
namespace {

/// The lower, the likelier that the node is the cause rather than a victim.
enum class Blame : std::uint8_t { OwnDoing, Structure, FromOthers, None };

struct Finding {
    Blame blame = Blame::None;
    std::string what;
};

/// For each node's slot, a digest of the pending events that it has scheduled.
std::vector<std::uint64_t> scheduledBy(Simulation& simulation) {
    std::vector<std::uint64_t> digests;
    for (const Agenda::Pending& event : SnapshotAccess::agenda(simulation.scheduler()).events) {
        if (!event.source) continue;
        if (event.source.slot >= digests.size()) digests.resize(event.source.slot + 1);
        digests[event.source.slot] +=
            Digest().add(static_cast<std::uint64_t>(event.time.ns)).add(event.member).add(event.value.digest()).value();
    }
    return digests;
}

/// Empty if both hold the same, in the copy that the node works on or else in the published one.
std::string compareMember(Node& first, Node& second, const Member& member, bool working) {
    const auto objectOf = [&](Node& node) {
        Property& property = node.property(member);
        return working ? property.workingData() : property.data();
    };
    if (!member.holdsReferences() &&
        Digest().add(member.type(), objectOf(first)).value() == Digest().add(member.type(), objectOf(second)).value())
        return {};
    const auto textOf = [&](Node& node) {
        constexpr std::size_t longest = 200;
        const std::string text = node.database().format(member, Value::copyOf(member.type(), objectOf(node)));
        return text.size() > longest && !member.holdsReferences() ? text.substr(0, longest) + "..." : text;
    };
    if (member.holdsReferences() && textOf(first) == textOf(second)) return {};
    return fmt::format("'{}' is {} in the first run, but {} in the second", member.name, textOf(first), textOf(second));
}

Finding compareNodes(Node& first, Node& second, bool scheduledAlike) {
    std::string own = scheduledAlike ? "" : "it has scheduled other events in the second run";
    std::string given;
    std::string loaded;
    const std::span<const Member> members = first.classInfo().members();
    for (auto member = members.rbegin(); member != members.rend(); ++member) {
        if (!member->isProperty() || member->unhashed || member->role == Role::Event || member->fixed) continue;
        const std::string published = compareMember(first, second, *member, false);
        const std::string working =
            first.property(*member).isLatched() ? compareMember(first, second, *member, true) : published;
        if (!published.empty()) (member->isComputed() ? own : given) = published;
        if (!working.empty()) (member->isComputed() ? own : loaded) = working;
    }
    const auto* const component = dynamic_cast<const Component*>(&first);
    if (component != nullptr && component->eventDigest() != static_cast<const Component&>(second).eventDigest()) {
        loaded = "it has received other events in the second run";
    }
    if (!own.empty()) return {loaded.empty() ? Blame::OwnDoing : Blame::FromOthers, own};
    if (given.empty() && loaded.empty()) return {};
    return {Blame::FromOthers, loaded.empty() ? given : loaded};
}

}  // namespace

std::optional<Difference> findDifference(Simulation& first, Simulation& second) {
    const std::vector<std::uint64_t> ours = scheduledBy(first);
    const std::vector<std::uint64_t> theirs = scheduledBy(second);
    const auto digestOf = [](const std::vector<std::uint64_t>& digests, const Node& node) {
        return node.id().slot < digests.size() ? digests[node.id().slot] : 0;
    };
    Finding worst;
    const Node* culprit = nullptr;
    Node* a = &first.database().root();
    Node* b = &second.database().root();
    for (; (a != nullptr || b != nullptr) && worst.blame > Blame::Structure;
         a = a->nextUnder(first.database().root()), b = b->nextUnder(second.database().root())) {
        if (a == nullptr || b == nullptr || a->name() != b->name() || a->classInfo().name() != b->classInfo().name() ||
            a->classInfo().members().size() != b->classInfo().members().size()) {
            worst = {Blame::Structure, "the two runs have different nodes here"};
            culprit = a != nullptr ? a : b;
            break;
        }
        Finding found = compareNodes(*a, *b, digestOf(ours, *a) == digestOf(theirs, *b));
        if (found.blame >= worst.blame) continue;
        worst = std::move(found);
        culprit = a;
    }
    if (culprit == nullptr) return std::nullopt;
    return Difference{culprit->path(), first.now(),
                      fmt::format("{} differs at {}: {}", culprit->path(), toString(first.now()), worst.what)};
}

}  // namespace vtb
