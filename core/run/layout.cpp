#include "layout.hpp"

#include "snapshot_access.hpp"

#include <vtb/path.hpp>

#include <unordered_map>

namespace vtb {
namespace {

constexpr std::uint8_t hasUuid = 1;
constexpr std::uint8_t scopesUuids = 2;

Storage storageOf(const Member& member, Node& node) {
    if (!member.isProperty() || (member.role == Role::Parameter && member.unhashed && !member.shaping))
        return Storage::Nowhere;
    // A reference is emptied when its target goes, even a fixed one.
    if (member.role == Role::Parameter && member.fixed && !containsReferences(member.type())) return Storage::Constant;
    return node.property(member).isLatched() ? Storage::TwoCopies : Storage::OneCopy;
}

StoredClass storedClassOf(Node& node) {
    const ClassInfo& info = node.classInfo();
    StoredClass stored{info.name(), info.version(), dynamic_cast<Component*>(&node) != nullptr, info.isObserver()};
    stored.info = info.shared_from_this();
    for (const Member& member : info.members()) {
        const Storage storage = storageOf(member, node);
        stored.members.push_back({member.name, storage,
                                  member.textUse == TextUse::InputFile && storage == Storage::Constant,
                                  storage != Storage::Nowhere ? Schema::of(member.type()) : Schema()});
    }
    return stored;
}

void writeConstants(ByteWriter& out, Node& node, const StoredClass& type) {
    const Uuid* const uuid = SnapshotAccess::givenUuid(node);
    out.text(node.name());
    out.put(static_cast<std::uint8_t>((uuid != nullptr ? hasUuid : 0) |
                                      (SnapshotAccess::scopesUuids(node) ? scopesUuids : 0)));
    if (uuid != nullptr) out.put(*uuid);
    for (const Member& member : node.classInfo().members()) {
        if (type.members[member.index].storage == Storage::Constant)
            pack(out, member.type(), node.property(member).data());
    }
}

}  // namespace

std::string_view Layout::nameOf(std::size_t node) const {
    return ByteReader(std::string_view(constants).substr(nodes[node].constantsAt)).text();
}

std::string Layout::pathOf(std::size_t node) const {
    if (node == 0) return {};
    const std::size_t parent = nodes[node].parent;
    return (parent != 0 ? pathOf(parent) + "/" : "") + escapeName(nameOf(node));
}

Layout::Constants Layout::constantsOf(std::size_t node) const {
    ByteReader in(std::string_view(constants).substr(nodes[node].constantsAt));
    Constants found{in.text()};
    const auto flags = in.get<std::uint8_t>();
    if ((flags & hasUuid) != 0) found.uuid = in.get<Uuid>();
    found.scopesUuids = (flags & scopesUuids) != 0;
    for (const StoredMember& member : classOf(node).members) {
        if (member.storage == Storage::Constant) found.values.emplace_back(&member, takePacked(in, member.schema));
    }
    return found;
}

Binding::Binding(std::shared_ptr<const Layout> stored, std::vector<Node*> present, bool native)
    : layout(std::move(stored)), nodes(std::move(present)), isNative(native) {
    types.reserve(nodes.size());
    for (std::uint32_t i = 0; i < nodes.size(); ++i) {
        types.push_back(layout->nodes[i].type);
        if (nodes[i] != nullptr && nodes[i]->classInfo().hasStateHooks()) withStateHooks.push_back(i);
    }
}

IdMap Binding::idMap() const {
    if (isNative) return {};
    const auto ids = std::make_shared<std::unordered_map<std::uint64_t, NodeId>>(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (nodes[i] != nullptr) ids->emplace(std::bit_cast<std::uint64_t>(layout->nodes[i].id), nodes[i]->id());
    }
    return [ids](NodeId id) {
        const auto found = ids->find(std::bit_cast<std::uint64_t>(id));
        return found != ids->end() ? found->second : NodeId();
    };
}

Binding takeLayout(Database& database, std::uint64_t preparedAtStart) {
    const auto layout = std::make_shared<Layout>();
    std::vector<Node*> nodes;
    layout->nodes.reserve(database.size());
    nodes.reserve(database.size());
    std::unordered_map<const ClassInfo*, std::uint32_t> types;
    std::vector<std::uint32_t> ancestors{0};
    ByteWriter constants;
    for (Node* node = &database.root(); node != nullptr; node = node->nextUnder(database.root())) {
        const auto [type, isNew] = types.try_emplace(&node->classInfo(), static_cast<std::uint32_t>(types.size()));
        if (isNew) layout->classes.push_back(storedClassOf(*node));
        while (ancestors.size() > 1 && nodes[ancestors.back()] != node->parent()) ancestors.pop_back();
        const std::uint64_t preparedAs = SnapshotAccess::preparedAs(*node);
        layout->nodes.push_back({ancestors.back(), type->second, node->id(), preparedAs, constants.bytes.size(),
                                 SnapshotAccess::isDerived(*node), preparedAs > preparedAtStart});
        ancestors.push_back(static_cast<std::uint32_t>(nodes.size()));
        nodes.push_back(node);
        writeConstants(constants, *node, layout->classes[type->second]);
    }
    layout->constants = std::move(constants.bytes);
    return {layout, std::move(nodes), true};
}

}  // namespace vtb
