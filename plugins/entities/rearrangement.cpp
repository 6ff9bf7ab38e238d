// How a world makes, deletes and recomposes entities.
#include "classes.hpp"
#include "program.hpp"

#include <fmt/core.h>

#include <cstring>
#include <map>
#include <numeric>
#include <unordered_map>

namespace vtb::entities {

/// Plans each new group as stretches of old rows and of newborns, and then copies every column stretch by stretch.
class World::Rearrangement {
public:
    Rearrangement(World& world, const Changes& changes) : world_(world), nextId_(*world.nextId_) {
        for (const Changes::Recomposition& each : changes.recomposed) {
            Fate& fate = fates_[each.id];
            fate.added = (fate.added | each.added) & ~each.removed;
            fate.removed = (fate.removed | each.removed) & ~each.added;
        }
        for (const EntityId id : changes.deleted) fates_[id].deleted = true;
        for (const Changes::Birth& birth : changes.born) {
            if (birth.parent >= 0) fates_[birth.parent];
        }
        for (std::size_t group = 0; group < world.groups().size(); ++group) planGroup(group);
        for (const Changes::Birth& birth : changes.born) planBirth(birth);
    }

    void apply() {
        std::vector<Group> groups;
        std::int64_t total = 0;
        for (const auto& [key, stretches] : plan_) {
            Group& group = groups.emplace_back(Group{key.first, key.second});
            for (const Stretch& stretch : stretches) group.count += static_cast<std::int64_t>(stretch.count);
            total += group.count;
        }
        if (total > mostEntities) throw Error(fmt::format("a world holds at most {} entities", mostEntities));
        for (ComponentTable* table : world_.componentsIn(touched_)) {
            for (const Member* column : table->columns()) moveColumn({table, column});
            table->rowIds() = idsWith(table->bit());
        }
        std::vector<EntityId> ids = idsWith(0);
        *static_cast<std::vector<EntityId>*>(world_.ids_.workingData()) = std::move(ids);
        world_.groups_ = groups;
        world_.nextId_ = nextId_;
        giveFirstValues();
        world_.ids_.notify();
        world_.count_ = total;
        for (ComponentTable* table : world_.componentsIn(touched_)) table->announceRows();
        for (EntityType* type : world_.types_) {
            type->count_ = std::accumulate(groups.begin(), groups.end(), std::int64_t{0},
                                           [&](std::int64_t sum, const Group& group) {
                                               return sum + (group.type == type->index_ ? group.count : 0);
                                           });
        }
    }

private:
    struct Stretch {
        std::optional<Rows> from;  // their old rows, or those of their parent
        std::size_t count = 0;
        EntityId firstId = -1;  // of newborns
    };
    struct Fate {
        ComponentSet added = 0;
        ComponentSet removed = 0;
        bool deleted = false;
        std::optional<Rows> row;
    };

    void planGroup(std::size_t index) {
        const Group& group = world_.groups()[index];
        const Rows rows(world_, index);
        std::size_t kept = 0;
        const auto keepUpTo = [&](std::size_t end) {
            if (end > kept) plan_[{group.type, group.components}].push_back({rows.part(kept, end - kept), end - kept});
            kept = end + 1;
        };
        for (std::size_t row = 0; row < rows.size() && !fates_.empty(); ++row) {
            const auto found = fates_.find(rows.ids()[row]);
            if (found == fates_.end()) continue;
            Fate& fate = found->second;
            fate.row = rows.part(row, 1);
            const ComponentSet components = (group.components | fate.added) & ~fate.removed;
            if (!fate.deleted && components == group.components) continue;
            keepUpTo(row);
            touched_ |= group.components | components;
            if (!fate.deleted) plan_[{group.type, components}].push_back({fate.row, 1});
        }
        keepUpTo(rows.size());
    }

    void planBirth(const Changes::Birth& birth) {
        if (birth.count == 0) return;
        if (birth.count > static_cast<std::size_t>(mostEntities))
            throw Error(fmt::format("a world holds at most {} entities", mostEntities));
        const bool inherits = birth.parent >= 0 && birth.count == 1;
        const EntityId first =
            birth.firstId >= 0 ? birth.firstId : std::exchange(nextId_, nextId_ + static_cast<EntityId>(birth.count));
        plan_[{birth.type->index_, birth.type->set_}].push_back(
            {inherits ? fates_[birth.parent].row : std::nullopt, birth.count, first});
        touched_ |= birth.type->set_;
    }

    template <class Visit>
    void forEachWith(ComponentSet set, Visit visit) const {
        for (const auto& [key, stretches] : plan_) {
            if ((key.second & set) != set) continue;
            for (const Stretch& stretch : stretches) visit(stretch);
        }
    }

    std::vector<EntityId> idsWith(ComponentSet set) const {
        std::vector<EntityId> ids;
        forEachWith(set, [&](const Stretch& stretch) {
            if (stretch.firstId < 0 && stretch.from) {
                ids.insert(ids.end(), stretch.from->ids().begin(), stretch.from->ids().end());
            } else {
                ids.resize(ids.size() + stretch.count);
                std::iota(ids.end() - static_cast<std::ptrdiff_t>(stretch.count), ids.end(), stretch.firstId);
            }
        });
        return ids;
    }

    void moveColumn(const ColumnRef& column) {
        const std::size_t size = column.type().size;
        Bytes blank(size);
        column.table->defaultOf(*column.member).assignTo(column.type(), blank.data());
        moved_.clear();
        forEachWith(column.table->bit(), [&](const Stretch& stretch) {
            if (stretch.from && stretch.from->has(*column.table)) {
                const std::uint8_t* const cells = stretch.from->cells(column);
                moved_.insert(moved_.end(), cells, cells + (stretch.count * size));
            } else {
                for (std::size_t i = 0; i < stretch.count; ++i) moved_.insert(moved_.end(), blank.begin(), blank.end());
            }
        });
        void* const array = column.table->property(*column.member).workingData();
        column.member->type().resize(array, moved_.size() / size);
        if (!moved_.empty()) std::memcpy(column.member->type().at(array, 0), moved_.data(), moved_.size());
    }

    void giveFirstValues() {
        std::size_t group = 0;
        for (const auto& [key, stretches] : plan_) {
            const Rows rows(world_, group++);
            EntityType& type = *world_.types_[key.first];
            std::size_t row = 0;
            bool begun = false;
            for (const Stretch& stretch : stretches) {
                const Rows some = rows.part(std::exchange(row, row + stretch.count), stretch.count);
                if (stretch.firstId < 0 || type.program_->empty()) continue;
                if (!std::exchange(begun, true)) type.program_->begin(world_.now(), type.random_.bits());
                type.program_->run(some);
            }
        }
    }

    World& world_;
    EntityId nextId_;
    std::unordered_map<EntityId, Fate> fates_;
    std::map<std::pair<std::int64_t, ComponentSet>, std::vector<Stretch>> plan_;  // by type and components
    ComponentSet touched_ = 0;
    Bytes moved_;
};

void World::change(const Changes& changes) {
    if (!changes.empty()) Rearrangement(*this, changes).apply();
}

}  // namespace vtb::entities
