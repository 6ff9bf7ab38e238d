#pragma once

#include "packing.hpp"

namespace vtb {

/// Where a snapshot keeps a member's value.
enum class Storage : std::uint8_t {
    Nowhere,
    Constant,  ///< With the layout: it is fixed for the node's life.
    OneCopy,
    TwoCopies,  ///< The published one, then the one that a task works on.
};

struct StoredMember {
    std::string name;
    Storage storage = Storage::Nowhere;
    bool isInputFile = false;
    Schema schema;
};

struct StoredClass {
    std::string name;
    int version = 1;
    bool isComponent = false;
    bool isObserver = false;
    std::vector<StoredMember> members;
    std::shared_ptr<const ClassInfo> info;  ///< Null if it was read from a file.
};

struct StoredNode {
    std::uint32_t parent = 0;
    std::uint32_t type = 0;
    NodeId id;
    std::uint64_t preparedAs = 0;
    std::size_t constantsAt = 0;
    bool derived = false;    ///< Another node makes it as that is prepared or initialised.
    bool madeInRun = false;  ///< It was not there once time 0 had settled.
};

/// What stays the same for as long as no node comes or goes: the tree, the classes and the fixed parameters. Snapshots
/// share it.
struct Layout {
    struct Constants {
        std::string_view name;
        std::optional<Uuid> uuid;
        bool scopesUuids = false;
        std::vector<std::pair<const StoredMember*, std::string_view>> values;
    };

    const StoredClass& classOf(std::size_t node) const { return classes[nodes[node].type]; }
    std::string_view nameOf(std::size_t node) const;
    std::string pathOf(std::size_t node) const;
    Constants constantsOf(std::size_t node) const;
    std::size_t size() const { return constants.size() + (nodes.size() * sizeof(StoredNode)); }

    std::vector<StoredClass> classes;
    std::vector<StoredNode> nodes;  ///< In model order.
    std::string constants;
};

/// A layout, and the nodes of one database that it stands for. Valid until a node comes or goes.
struct Binding {
    Binding(std::shared_ptr<const Layout> stored, std::vector<Node*> present, bool native);

    /// Lets what is stored find the nodes.
    IdMap idMap() const;

    std::shared_ptr<const Layout> layout;
    std::vector<Node*> nodes;          ///< Null for an observer that this model lacks.
    bool isNative;                     ///< The layout was taken from these very nodes.
    std::vector<std::uint32_t> types;  ///< The nodes' classes again, side by side, which is faster to walk.
    std::vector<std::uint32_t> withStateHooks;
};

/// Nodes that were prepared after the first `preparedAtStart` count as made in the run.
Binding takeLayout(Database& database, std::uint64_t preparedAtStart);

}  // namespace vtb
