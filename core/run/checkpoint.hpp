#pragma once

#include "layout.hpp"

#include <vtb/driven_scheduler.hpp>

namespace vtb {

/// The state of every node at one time.
struct Checkpoint {
    Time time() const { return agenda.now; }
    /// Bytes of memory, without the layout.
    std::size_t size() const;
    /// Shows `visit(node, member, bytes)` the published copy of each value that is not constant.
    void forEachValue(const std::function<void(std::size_t, const StoredMember&, std::string_view)>& visit) const;

    std::shared_ptr<const Layout> layout;
    /// For each node: a component's digest of events, then its members' copies.
    std::string values;
    std::vector<std::pair<std::uint32_t, PrivateState>> privateStates;  ///< By the node's index, rising.
    Agenda agenda;
    std::size_t journalAt = 0;  ///< How much of the journal had been applied.
};

/// Of nodes that have not started. The binding must be native.
std::shared_ptr<Checkpoint> takeValues(const Binding& binding);
/// Null if a node cannot save now.
std::shared_ptr<Checkpoint> takeCheckpoint(const Binding& binding, Scheduler& scheduler);

/// Writes into those of `nodes` that are not null, and notifies nobody.
void restoreValues(const Checkpoint& checkpoint, const std::vector<Node*>& nodes, const IdMap& ids);
/// The values, then the agenda, then private state.
void restoreCheckpoint(const Checkpoint& checkpoint, const Binding& binding, Scheduler& scheduler);

}  // namespace vtb
