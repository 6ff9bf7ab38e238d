#include "structure.hpp"

#include "snapshot_access.hpp"

#include <vtb/catalog.hpp>
#include <vtb/connector.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <unordered_set>

namespace vtb {
namespace {

Node* childFor(const Layout& layout, std::size_t node, const Node& parent) {
    return SnapshotAccess::findChild(parent, layout.nameOf(node), layout.classOf(node).name == "Port");
}

bool isOfClass(const Node& node, const StoredClass& type) {
    if (node.classInfo().name() == type.name) return true;
    const std::shared_ptr<const ClassInfo> renamed = node.database().catalog().find(type.name);
    return renamed && renamed->name() == node.classInfo().name();
}

void checkVersion(const ClassInfo& present, const StoredClass& stored) {
    if (stored.version <= present.version()) return;
    throw Error(fmt::format("it holds version {} of {}, but version {} is installed", stored.version, stored.name,
                            present.version()));
}

bool hasEmptyReference(Node& node) {
    return std::ranges::any_of(node.classInfo().members(), [&](const Member& member) {
        return member.holdsReferences() &&
               member.type().equal(node.property(member).data(), member.defaultValue.data());
    });
}

/// The nodes that are not among `known`, without their descendants.
std::vector<Node*> nodesBeside(const std::vector<Node*>& known) {
    const std::unordered_set<const Node*> wanted(known.begin(), known.end());
    std::vector<Node*> others;
    for (const Node* parent : known) {
        for (Node* child = parent != nullptr ? parent->firstChild() : nullptr; child != nullptr;
             child = child->nextSibling()) {
            if (!wanted.contains(child)) others.push_back(child);
        }
    }
    return others;
}

class StructureBuilder {
public:
    /// Without a scheduler it builds an origin, and starts nothing.
    StructureBuilder(Database& database, Scheduler* scheduler, const Checkpoint& checkpoint,
                     const OtherObservers& others)
        : database_(database),
          scheduler_(scheduler),
          checkpoint_(checkpoint),
          layout_(*checkpoint.layout),
          others_(others),
          nodes_(layout_.nodes.size()) {
        nodes_.front() = &database.root();
    }

    Binding build() {
        if (scheduler_ == nullptr) {
            assignConstants(database_.root(), 0);
        } else {
            findSurvivors();
        }
        while (addMissing()) {
        }
        removeOthers(false);
        arrange();
        if (scheduler_ != nullptr) SnapshotAccess::activateAll(*scheduler_);
        return {checkpoint_.layout, nodes_, false};
    }

private:
    bool isLeftOut(std::size_t node) const {
        const bool isOther = layout_.classOf(node).isObserver && !layout_.nodes[node].madeInRun &&
                             others_.contains(layout_.pathOf(node));
        return isOther || (nodes_[layout_.nodes[node].parent] == nullptr && isLeftOut(layout_.nodes[node].parent));
    }

    Node* findMade(std::size_t node) const {
        Node* const found = childFor(layout_, node, *nodes_[layout_.nodes[node].parent]);
        return found != nullptr && isOfClass(*found, layout_.classOf(node)) ? found : nullptr;
    }

    void findSurvivors() {
        for (std::size_t i = 1; i < nodes_.size(); ++i) {
            if (!layout_.nodes[i].madeInRun && nodes_[layout_.nodes[i].parent] != nullptr && !isLeftOut(i))
                nodes_[i] = findMade(i);
        }
        // Broken connections go first, to free their ports. Other nodes stay until the new ones, which may look for
        // them, are prepared.
        removeOthers(true);
    }

    void removeOthers(bool onlyConnectors) {
        std::vector<Node*> doomed;
        for (Node* top : nodesBeside(nodes_)) {
            if (top->classInfo().isObserver() && others_.contains(top->path())) continue;
            for (Node* node = top; node != nullptr; node = onlyConnectors ? node->nextUnder(*top) : nullptr) {
                if (!onlyConnectors || dynamic_cast<Connector*>(node) != nullptr) doomed.push_back(node);
            }
        }
        for (Node* node : doomed) database_.remove(*node);
    }

    void assignConstants(Node& node, std::size_t index) {
        const Layout::Constants constants = layout_.constantsOf(index);
        for (const auto& [stored, bytes] : constants.values) {
            const Member* const member = node.classInfo().findMember(stored->name);
            if (member != nullptr && member->isProperty())
                node.property(*member).publish(unpack(bytes, stored->schema, member->type()));
        }
        if (constants.uuid) database_.setUuid(node, *constants.uuid);
        if (constants.scopesUuids) Database::scopeUuids(node);
    }

    Node& create(std::size_t index, Node& parent) {
        const StoredClass& stored = layout_.classOf(index);
        const std::shared_ptr<const ClassInfo> type = stored.info ? stored.info : database_.catalog().get(stored.name);
        checkVersion(*type, stored);
        std::vector<Setting> shaping;
        for (const auto& [each, bytes] : layout_.constantsOf(index).values) {
            const Member* const member = type->needsShaping() ? type->findMember(each->name) : nullptr;
            if (member != nullptr && member->shaping)
                shaping.push_back({member->name, unpack(bytes, each->schema, member->type())});
        }
        if (Node* namesake = childFor(layout_, index, parent)) database_.remove(*namesake);
        return database_.create(parent, type, layout_.nameOf(index), shaping);
    }

    /// One round: a derived node, and whatever is under it, can be found only once its maker is prepared.
    bool addMissing() {
        std::vector<Node*> made(nodes_.size());
        std::vector<std::size_t> order;
        bool found = false;
        for (std::size_t i = 1; i < nodes_.size(); ++i) {
            const StoredNode& stored = layout_.nodes[i];
            if (nodes_[i] != nullptr || nodes_[stored.parent] == nullptr || isLeftOut(i)) continue;
            if (!stored.derived && (stored.madeInRun || scheduler_ == nullptr)) {
                nodes_[i] = made[i] = &create(i, *nodes_[stored.parent]);
                if (stored.preparedAs != 0) order.push_back(i);
            } else if (stored.derived && hasPrepared_) {
                nodes_[i] = findMade(i);
            }
            if (nodes_[i] != nullptr) assignConstants(*nodes_[i], i);
            found = found || nodes_[i] != nullptr;
        }
        if (found) restoreValues(checkpoint_, made, Binding(checkpoint_.layout, nodes_, false).idMap());
        std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
            return layout_.nodes[a].preparedAs < layout_.nodes[b].preparedAs;
        });
        std::size_t sizeWhenBound = database_.size();
        for (const std::size_t i : order) {
            if (database_.size() != sizeWhenBound && hasEmptyReference(*nodes_[i])) {
                bindDerived(made);
                sizeWhenBound = database_.size();
            }
            database_.prepare(*nodes_[i]);
            made[i] = nullptr;
        }
        if (scheduler_ != nullptr) SnapshotAccess::activateAll(*scheduler_);
        return !std::exchange(hasPrepared_, true) || found;
    }

    /// Lets the nodes that are yet to be prepared refer to those that others have made as they prepared.
    void bindDerived(const std::vector<Node*>& unprepared) {
        for (std::size_t i = 1; i < nodes_.size(); ++i) {
            const StoredNode& stored = layout_.nodes[i];
            if (!stored.derived || nodes_[i] != nullptr || nodes_[stored.parent] == nullptr || isLeftOut(i)) continue;
            nodes_[i] = findMade(i);
            if (nodes_[i] != nullptr) assignConstants(*nodes_[i], i);
        }
        restoreValues(checkpoint_, unprepared, Binding(checkpoint_.layout, nodes_, false).idMap());
    }

    void arrange() {
        std::vector<const Node*> lastChild(nodes_.size());
        for (std::size_t i = 1; i < nodes_.size(); ++i) {
            if (nodes_[i] == nullptr && isLeftOut(i)) continue;
            if (nodes_[i] == nullptr || !nodes_[i]->isAlive())
                throw Error(fmt::format("'{}' cannot be made again", layout_.pathOf(i)));
            const Node* const before = std::exchange(lastChild[layout_.nodes[i].parent], nodes_[i]);
            if (before != nullptr && !before->precedes(*nodes_[i])) SnapshotAccess::moveToEnd(*nodes_[i]);
        }
    }

    Database& database_;
    Scheduler* scheduler_;
    const Checkpoint& checkpoint_;
    const Layout& layout_;
    const OtherObservers& others_;
    std::vector<Node*> nodes_;
    bool hasPrepared_ = false;
};

class OriginComparison {
public:
    OriginComparison(Database& database, const Checkpoint& origin)
        : origin_(origin), layout_(*origin.layout), nodes_(layout_.nodes.size()) {
        nodes_.front() = &database.root();
    }

    OtherObservers run() {
        matchNodes();
        for (const Node* extra : nodesBeside(nodes_))
            differ(extra->path(), extra->classInfo().isObserver(), "this model has '{}', which its model lacks");
        ids_ = Binding(origin_.layout, nodes_, false).idMap();
        for (std::size_t i = 0; i < nodes_.size(); ++i) {
            for (const auto& [stored, bytes] : layout_.constantsOf(i).values) compare(i, *stored, bytes);
        }
        origin_.forEachValue([this](std::size_t node, const StoredMember& stored, std::string_view bytes) {
            compare(node, stored, bytes);
        });
        return others_;
    }

private:
    [[noreturn]] void refuse(const std::string& difference) const {
        throw Error(fmt::format("it is a snapshot of another model, '{}': {}", layout_.nameOf(0), difference));
    }

    void differ(const std::string& path, bool isObserver, std::string_view wording) {
        if (!isObserver) refuse(fmt::format(fmt::runtime(wording), path));
        others_.insert(path);
    }

    void matchNodes() {
        std::vector<const Node*> lastChild(nodes_.size());
        for (std::size_t i = 1; i < nodes_.size(); ++i) {
            const StoredClass& type = layout_.classOf(i);
            const Node* const parent = nodes_[layout_.nodes[i].parent];
            if (parent == nullptr) continue;
            Node* const node = childFor(layout_, i, *parent);
            if (node == nullptr) {
                differ(layout_.pathOf(i), type.isObserver, "its model has '{}', which this one lacks");
                continue;
            }
            if (!isOfClass(*node, type))
                refuse(fmt::format("'{}' is a {} there, but a {} here", node->path(), type.name,
                                   node->classInfo().name()));
            checkVersion(node->classInfo(), type);
            nodes_[i] = node;
            const Node* const before =
                type.isObserver ? nullptr : std::exchange(lastChild[layout_.nodes[i].parent], node);
            if (before != nullptr && !before->precedes(*node))
                refuse(fmt::format("'{}' comes after '{}' there", node->path(), before->path()));
        }
    }

    void compare(std::size_t index, const StoredMember& stored, std::string_view bytes) {
        Node* const node = nodes_[index];
        const Member* const member = node != nullptr ? node->classInfo().findMember(stored.name) : nullptr;
        if (member == nullptr || member->textUse == TextUse::OutputFile || layout_.classOf(index).name == "Include")
            return;
        const bool isGiven = member->role == Role::Parameter || member->takesStartValue ||
                             (member->role == Role::Input && !node->property(*member).isDriven());
        if (!isGiven) return;
        Value theirs = unpack(bytes, stored.schema, member->type(), ids_);
        Value ours = Value::copyOf(member->type(), node->property(*member).data());
        if (member->textUse == TextUse::InputFile) {  // a model may have moved with its files
            for (Value* file : {&theirs, &ours})
                *file = std::filesystem::path(file->as<std::string>()).filename().string();
        }
        if (theirs == ours) return;
        if (node->classInfo().isObserver()) {
            others_.insert(node->path());
            return;
        }
        refuse(fmt::format("{}:{} starts as '{}' there, but as '{}' here", node->path(), member->name,
                           node->database().format(*member, theirs), node->database().format(*member, ours)));
    }

    const Checkpoint& origin_;
    const Layout& layout_;
    std::vector<Node*> nodes_;
    IdMap ids_;
    OtherObservers others_;
};

}  // namespace

void buildOrigin(Database& database, const Checkpoint& origin) {
    const OtherObservers none;
    const Binding binding = StructureBuilder(database, nullptr, origin, none).build();
    restoreValues(origin, binding.nodes, binding.idMap());
}

OtherObservers compareWithOrigin(Database& database, const Checkpoint& origin) {
    return OriginComparison(database, origin).run();
}

Binding editStructure(Database& database, Scheduler& scheduler, const Checkpoint& checkpoint,
                      const OtherObservers& others) {
    return StructureBuilder(database, &scheduler, checkpoint, others).build();
}

}  // namespace vtb
