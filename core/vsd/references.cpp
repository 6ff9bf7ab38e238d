// The part of Database that keeps references true.
#include "node_extras.hpp"

#include <vtb/database.hpp>
#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb {
namespace {

using NodeIds = std::vector<NodeId>;

/// Valid while the value lives.
std::span<const NodeId> idsIn(const Value& value) {
    if (value.kind() != Kind::Reference) return value.as<NodeIds>();
    return {static_cast<const NodeId*>(value.data()), value.as<NodeId>() ? 1U : 0U};
}
std::span<const NodeId> idsIn(Value&&) = delete;

}  // namespace

void Database::checkReferences(const Property& holder, const Value& value) const {
    for (const NodeId id : idsIn(value)) {
        const Node* const target = find(id);
        if (target == nullptr) throw Error("that node has been deleted");
        if (!holder.member().refersTo(*target)) {
            throw Error(
                fmt::format("it cannot refer to '{}', which is a {}", target->path(), target->classInfo().name()));
        }
        if (holder.member().owning && target->parent() != &holder.owner()) {
            throw Error(fmt::format("it owns what it refers to, so '{}' must be a child of its node", target->path()));
        }
    }
}

void Database::referencesChanged(Property& holder, const Value& before, bool deleteOwned) {
    const Value value = holder.get();
    const std::span<const NodeId> now = idsIn(value);
    for (const NodeId id : now) {
        if (Node* target = find(id); target != nullptr && holder.owner().alive_)
            target->extras().referrers.push_back(&holder);
    }
    for (const NodeId id : idsIn(before)) {
        Node* const target = find(id);
        if (target == nullptr) continue;
        std::vector<Property*>& referrers = target->extras().referrers;
        const auto entry = std::find(referrers.begin(), referrers.end(), &holder);
        if (entry != referrers.end()) referrers.erase(entry);
        if (deleteOwned && holder.member().owning && std::find(now.begin(), now.end(), id) == now.end())
            remove(*target);
    }
}

void Database::dropReferences(Node& node) {
    for (const Member& member : node.classInfo().members()) {
        if (!member.holdsReferences()) continue;
        Property& holder = node.property(member);
        const Value value = holder.get();
        for (const NodeId id : idsIn(value)) {
            if (Node* target = find(id)) std::erase(target->extras().referrers, &holder);
        }
    }
    if (!node.extras_) return;
    for (Property* holder : std::exchange(node.extras_->referrers, {})) {
        const Value value = holder->get();
        NodeIds ids(idsIn(value).begin(), idsIn(value).end());
        if (!holder->owner().alive_ || std::erase(ids, node.id()) == 0) continue;
        holder->publish(holder->member().type().kind == Kind::Reference ? Value(NodeId()) : Value(ids));
    }
}

Value Database::parse(const Member& member, std::string_view text, Node& start) const {
    if (member.format.type == nullptr) throw Error(fmt::format("'{}' takes no value", member.name));
    if (!member.holdsReferences()) return member.format.parse(text);
    if (member.type().kind == Kind::Reference) return trim(text).empty() ? NodeId() : resolveNode(text, start).id();
    NodeIds ids;
    for (const std::string_view path : splitPaths(text)) ids.push_back(resolveNode(path, start).id());
    return ids;
}

std::string Database::format(const Member& member, const Value& value) const {
    if (!member.holdsReferences()) return member.format.format(value);
    std::vector<std::string> paths;
    for (const NodeId id : idsIn(value)) {
        if (const Node* target = find(id)) paths.push_back(target == root_ ? "/" : target->path());
    }
    return join(paths, " ");
}

}  // namespace vtb
