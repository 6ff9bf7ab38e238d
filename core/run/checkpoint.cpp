#include "checkpoint.hpp"

#include "snapshot_access.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb {
namespace {

/// How one stored member is copied.
struct Copy {
    std::uint32_t offset = 0;     ///< Of the published copy, inside the node.
    std::uint32_t plainSize = 0;  ///< Of all its copies, if their bytes can be copied as they are; otherwise 0.
    const StoredMember* stored = nullptr;
    const Member* member = nullptr;  ///< Null if the class no longer has it.
};

/// The copies for the nodes of one class.
struct Plan {
    const ClassInfo* info = nullptr;
    std::vector<Copy> copies;
    std::size_t plainSize = 0;
    bool hasDigest = false;
};

Plan planFor(const StoredClass& stored, Node* node) {
    Plan plan{node != nullptr ? &node->classInfo() : nullptr};
    plan.hasDigest = stored.isComponent && dynamic_cast<Component*>(node) != nullptr;
    plan.plainSize = stored.isComponent ? sizeof(std::uint64_t) : 0;
    for (const StoredMember& each : stored.members) {
        if (each.storage < Storage::OneCopy) continue;
        const Member* const member = node != nullptr ? plan.info->findMember(each.name) : nullptr;
        Copy& copy =
            plan.copies.emplace_back(Copy{0, 0, &each, member != nullptr && member->isProperty() ? member : nullptr});
        const bool two = each.storage == Storage::TwoCopies;
        if (copy.member != nullptr) {
            copy.offset = member->offset + sizeof(Property);
            const bool alike = each.schema.isPlainly(member->type()) && two == node->property(*member).isLatched();
            const bool needsCheck = !stored.info && each.schema.hasInvalidBytes();  // it comes from a file
            if (alike && !needsCheck && member->type().kind != Kind::Reference)
                copy.plainSize = each.schema.size * (two ? 2 : 1);
        }
        plan.plainSize += copy.plainSize;
    }
    return plan;
}

/// Sizes that the compiler knows need no call.
[[gnu::always_inline]] inline void copyBytes(void* to, const void* from, std::size_t size) {
    if (size == 8) [[likely]] {
        std::memcpy(to, from, 8);
    } else if (size == 16) {
        std::memcpy(to, from, 16);
    } else {
        std::memcpy(to, from, size);
    }
}

/// Nodes are walked faster than memory comes, so it is asked for well ahead.
[[gnu::always_inline]] inline void prefetchAhead(const std::vector<Node*>& nodes, std::size_t at, const Plan& plan) {
    constexpr std::size_t distance = 12;
    if (at + distance >= nodes.size() || plan.copies.empty() || nodes[at + distance] == nullptr) return;
    // As a number, because it may run beyond a node of another class.
    const auto address = reinterpret_cast<std::uintptr_t>(nodes[at + distance]);
    const std::size_t end = std::min<std::size_t>(plan.copies.back().offset + 64, 1024);
    for (std::size_t offset = sizeof(Node); offset < end; offset += 64)
        __builtin_prefetch(std::bit_cast<void*>(address + offset));
}

/// Collects small pieces in a block that stays in the cache, because appending each to a string is slow.
class Gatherer {
public:
    Gatherer(ByteWriter& out, std::size_t largestPiece) : out_(out), block_(largestPiece + blockSize) {}

    void write(Node& node, const Plan& plan) {
        char* at = block_.data() + filled_;
        const auto* const bytes = reinterpret_cast<const std::byte*>(&node);
        if (plan.hasDigest) {
            std::memcpy(at, &SnapshotAccess::eventDigest(static_cast<Component&>(node)), sizeof(std::uint64_t));
            at += sizeof(std::uint64_t);
        }
        for (const Copy& copy : plan.copies) {
            if (copy.plainSize != 0) [[likely]] {
                copyBytes(at, bytes + copy.offset, copy.plainSize);
                at += copy.plainSize;
            } else {
                at = packAfter(at, copy, bytes + copy.offset);
            }
        }
        filled_ = static_cast<std::size_t>(at - block_.data());
        if (filled_ >= blockSize) flush();
    }
    void flush() { out_.bytes.append(block_.data(), std::exchange(filled_, 0)); }

private:
    static constexpr std::size_t blockSize = 8192;

    [[gnu::noinline]] char* packAfter(const char* end, const Copy& copy, const std::byte* copies) {
        filled_ = static_cast<std::size_t>(end - block_.data());
        flush();
        const Type& type = copy.member->type();
        pack(out_, type, copies);
        if (copy.stored->storage == Storage::TwoCopies) pack(out_, type, copies + type.size);
        return block_.data();
    }

    ByteWriter& out_;
    std::vector<char> block_;
    std::size_t filled_ = 0;
};

[[gnu::noinline]] void restoreMember(ByteReader& in, const Copy& copy, Node* node, const IdMap& ids) {
    const Schema& schema = copy.stored->schema;
    const bool two = copy.stored->storage == Storage::TwoCopies;
    if (copy.member == nullptr) {
        for (int i = two ? 2 : 1; i > 0; --i) takePacked(in, schema);
        return;
    }
    Property& property = node->property(*copy.member);
    const Type& type = copy.member->type();
    const Value before = copy.member->holdsReferences() ? Value::copyOf(type, property.data()) : Value();
    try {
        unpack(in, schema, type, SnapshotAccess::copiesOf(property), ids);
        if (two && property.isLatched()) {
            unpack(in, schema, type, property.workingData(), ids);
        } else if (two) {
            takePacked(in, schema);
        } else {
            property.latch();
        }
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", property.path(), error.what()));
    }
    if (!before.empty()) SnapshotAccess::referencesRestored(property, before);
}

/// A port that names no type may still carry one that its sender or receiver describes elsewhere.
Value valueOfEvent(const Value& stored, const Member& member, const Node* source, const IdMap& ids) {
    if (member.format.type != nullptr || !isPacked(stored) || source == nullptr)
        return resolve(stored, member.format.type, ids);
    for (const Member& other : source->classInfo().members()) {
        if (other.role == Role::MessagePort && other.format.type != nullptr)
            return resolve(stored, other.format.type, ids);
    }
    return resolve(stored, nullptr, ids);
}

/// In terms of the bound nodes and their classes.
Agenda translate(Agenda agenda, const Binding& binding, const IdMap& ids) {
    const Database& database = binding.nodes.front()->database();
    std::vector<const StoredClass*> classBySlot;
    for (std::size_t i = 0; i < binding.nodes.size(); ++i) {
        if (binding.nodes[i] == nullptr) continue;
        const std::size_t slot = binding.nodes[i]->id().slot;
        if (slot >= classBySlot.size()) classBySlot.resize(2 * (slot + 1));
        classBySlot[slot] = &binding.layout->classOf(i);
    }
    for (Agenda::Pending& event : agenda.events) {
        event.source = ids(event.source);
        event.target = ids(event.target);
        const Node* const target = database.find(event.target);
        if (target == nullptr) continue;
        const std::vector<StoredMember>& stored = classBySlot[event.target.slot]->members;
        if (event.member >= stored.size()) ByteReader::refuse();
        const Member* const member = target->classInfo().findMember(stored[event.member].name);
        if (member == nullptr || member->invoke == nullptr) {
            throw Error(fmt::format("an event waits for '{}', which {} no longer has", stored[event.member].name,
                                    target->path()));
        }
        event.member = member->index;
        event.value = valueOfEvent(event.value, *member, database.find(event.source), ids);
    }
    for (auto* list : {&agenda.runners, &agenda.tasks}) {
        for (Agenda::Waiting& each : *list) each.node = ids(each.node);
    }
    std::transform(agenda.sampling.begin(), agenda.sampling.end(), agenda.sampling.begin(), ids);
    return agenda;
}

template <class Hook>
auto callStateHook(const Node& node, Time time, Hook hook) {
    try {
        return hook();
    } catch (const Error& error) {
        throw Error(fmt::format("{} at {}: {}", node.path(), toString(time), error.what()), error.code());
    }
}

}  // namespace

std::size_t Checkpoint::size() const {
    std::size_t bytes = sizeof(Checkpoint) + values.capacity() + (agenda.events.capacity() * sizeof(Agenda::Pending));
    for (const auto& [node, state] : privateStates) bytes += sizeof state + state.bytes.capacity();
    return bytes;
}

void Checkpoint::forEachValue(
    const std::function<void(std::size_t, const StoredMember&, std::string_view)>& visit) const {
    ByteReader in(values);
    for (std::size_t node = 0; node < layout->nodes.size(); ++node) {
        if (layout->classOf(node).isComponent) in.take(sizeof(std::uint64_t));
        for (const StoredMember& member : layout->classOf(node).members) {
            if (member.storage >= Storage::OneCopy) visit(node, member, takePacked(in, member.schema));
            if (member.storage == Storage::TwoCopies) takePacked(in, member.schema);
        }
    }
}

std::shared_ptr<Checkpoint> takeValues(const Binding& binding) {
    const Layout& layout = *binding.layout;
    std::vector<Plan> plans(layout.classes.size());
    std::size_t total = 0;
    std::size_t largest = 0;
    for (std::size_t i = 0; i < binding.nodes.size(); ++i) {
        Plan& plan = plans[binding.types[i]];
        if (plan.info == nullptr) plan = planFor(layout.classOf(i), binding.nodes[i]);
        total += plan.plainSize;
        largest = std::max(largest, plan.plainSize);
    }
    ByteWriter out;
    out.bytes.reserve(total);
    Gatherer gatherer(out, largest);
    for (std::size_t i = 0; i < binding.nodes.size(); ++i) {
        const Plan& plan = plans[binding.types[i]];
        prefetchAhead(binding.nodes, i, plan);
        gatherer.write(*binding.nodes[i], plan);
    }
    gatherer.flush();
    out.bytes.shrink_to_fit();
    return std::make_shared<Checkpoint>(Checkpoint{binding.layout, std::move(out.bytes)});
}

std::shared_ptr<Checkpoint> takeCheckpoint(const Binding& binding, Scheduler& scheduler) {
    const auto repeats = [](const StoredClass& type) { return type.info->persistence() == Persistence::Repeats; };
    if (std::any_of(binding.layout->classes.begin(), binding.layout->classes.end(), repeats)) return nullptr;
    std::vector<std::pair<std::uint32_t, PrivateState>> privateStates;
    for (const std::uint32_t i : binding.withStateHooks) {
        Node& node = *binding.nodes[i];
        PrivateState& state = privateStates.emplace_back(i, PrivateState{node.classInfo().version()}).second;
        if (!callStateHook(node, scheduler.now(), [&] { return node.saveState(state); })) return nullptr;
    }
    std::shared_ptr<Checkpoint> checkpoint = takeValues(binding);
    checkpoint->privateStates = std::move(privateStates);
    checkpoint->agenda = SnapshotAccess::agenda(scheduler);
    return checkpoint;
}

void restoreValues(const Checkpoint& checkpoint, const std::vector<Node*>& nodes, const IdMap& ids) {
    const Layout& layout = *checkpoint.layout;
    std::vector<std::optional<Plan>> plans(layout.classes.size());
    ByteReader in(checkpoint.values);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        Node* const node = nodes[i];
        const StoredClass& type = layout.classOf(i);
        std::optional<Plan>& plan = plans[layout.nodes[i].type];
        if (!plan || plan->info != (node != nullptr ? &node->classInfo() : nullptr)) plan = planFor(type, node);
        prefetchAhead(nodes, i, *plan);
        const auto digest = type.isComponent ? in.get<std::uint64_t>() : 0;
        if (plan->hasDigest) SnapshotAccess::eventDigest(static_cast<Component&>(*node)) = digest;
        for (const Copy& copy : plan->copies) {
            if (copy.plainSize != 0) [[likely]] {
                copyBytes(reinterpret_cast<std::byte*>(node) + copy.offset, in.take(copy.plainSize).data(),
                          copy.plainSize);
            } else {
                restoreMember(in, copy, node, ids);
            }
        }
    }
}

void restoreCheckpoint(const Checkpoint& checkpoint, const Binding& binding, Scheduler& scheduler) {
    const IdMap ids = binding.idMap();
    restoreValues(checkpoint, binding.nodes, ids);
    if (ids) {
        SnapshotAccess::restore(scheduler, translate(checkpoint.agenda, binding, ids));
    } else {
        SnapshotAccess::restore(scheduler, checkpoint.agenda);
    }
    auto saved = checkpoint.privateStates.begin();
    for (const std::uint32_t i : binding.withStateHooks) {
        while (saved != checkpoint.privateStates.end() && saved->first < i) ++saved;
        const PrivateState none{checkpoint.layout->classOf(i).version};  // its class had no hooks then
        const PrivateState& state = saved != checkpoint.privateStates.end() && saved->first == i ? saved->second : none;
        callStateHook(*binding.nodes[i], checkpoint.time(), [&] { binding.nodes[i]->restoreState(state); });
    }
}

}  // namespace vtb
