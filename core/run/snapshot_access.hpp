#pragma once

#include <vtb/driven_scheduler.hpp>

namespace vtb {

/// What snapshots need of the layers below, and nobody else should use.
struct SnapshotAccess {
    static bool isDerived(const Node& node) { return node.derived_; }
    static std::uint64_t preparedAs(const Node& node) { return node.preparedAs_; }
    static std::uint64_t preparedCount(const Database& database) { return database.prepared_; }
    static Node* findChild(const Node& parent, std::string_view name, bool port) {
        return parent.findChild(name, port);
    }
    static const Uuid* givenUuid(const Node& node) { return Database::givenUuid(node); }
    static bool scopesUuids(const Node& node) { return Database::scopesUuids(node); }
    static void moveToEnd(Node& node) { Database::moveToEnd(node); }
    static std::byte* copiesOf(Property& property) { return static_cast<std::byte*>(property.publishedData()); }
    static void referencesRestored(Property& holder, const Value& before) {
        holder.owner().database().referencesChanged(holder, before, false);
    }
    static std::uint64_t& eventDigest(Component& component) { return component.eventDigest_; }

    static Agenda agenda(Scheduler& scheduler) { return scheduler.agenda(); }
    static void restore(Scheduler& scheduler, const Agenda& agenda) { scheduler.restore(agenda); }
    static void activateAll(Scheduler& scheduler) { scheduler.activateAll(); }
    static void restart(Scheduler& scheduler, Component& component) { scheduler.restart(component); }
    static void reset(Scheduler& scheduler) { scheduler.reset(); }
};

}  // namespace vtb
