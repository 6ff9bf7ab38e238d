// Entity types, and how their entities travel as batches.
#include "classes.hpp"
#include "program.hpp"

#include <vtb/connector.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>

namespace vtb::entities {
namespace {

constexpr unsigned ownBits = 48;
constexpr EntityId ownMask = (EntityId{1} << ownBits) - 1;

/// Copies `count` cells, and converts their unit.
class Transfer {
public:
    Transfer(const Batch::Column& from, const ColumnRef& to, std::size_t rows) : from_(from), to_(to) {
        if (from.type != to.type().name)
            throw Error(fmt::format("{} arrives as {}, but is of type {} here", from.name, from.type, to.type().name));
        if (from.data.size() != rows * to.type().size)
            throw Error(fmt::format("{} arrives as {} bytes, for {} entities", from.name, from.data.size(), rows));
        const Unit& unit = to.member->format.unit;
        if (from.unit.empty() || unit.empty() || from.unit == unit.symbol()) return;
        if (!Unit(from.unit).convertsTo(unit))
            throw Error(
                fmt::format("{} arrives in {}, which does not convert to {}", from.name, from.unit, unit.symbol()));
        conversion_ = Unit(from.unit).conversionTo(unit);
        if (!conversion_.isIdentity() && to.type().kind != Kind::Real && to.type().kind != Kind::Vector)
            throw Error(fmt::format("{} arrives in {}, and its type cannot be converted to {}", from.name, from.unit,
                                    unit.symbol()));
    }

    void copy(std::size_t firstRow, const Rows& rows) const {
        if (!rows.has(*to_.table)) return;
        const std::size_t size = to_.type().size;
        std::uint8_t* const cells = rows.cells(to_);
        std::memcpy(cells, from_.data.data() + (firstRow * size), rows.size() * size);
        if (conversion_.isIdentity()) return;
        for (double& number : std::span(reinterpret_cast<double*>(cells), rows.size() * size / sizeof(double)))
            number = conversion_(number);
    }

private:
    const Batch::Column& from_;
    ColumnRef to_;
    Conversion conversion_;
};

std::vector<Transfer> transfersOf(const Batch& batch, const std::vector<ColumnRef>& columns) {
    std::vector<Transfer> transfers;
    for (const ColumnRef& column : columns) {
        for (const Batch::Column& given : batch.columns) {
            if (given.name == column.name()) transfers.emplace_back(given, column, batch.ids.size());
        }
    }
    return transfers;
}

std::vector<Rows> rowsOfType(World& world, std::int64_t type) {
    std::vector<Rows> found;
    for (std::size_t i = 0; i < world.groups().size(); ++i) {
        if (world.groups()[i].type == type) found.emplace_back(world, i);
    }
    return found;
}

bool areInOrder(const std::vector<Rows>& groups, std::span<const EntityId> ids) {
    EntityId differences = 0;
    for (const Rows& rows : groups) {
        if (rows.size() > ids.size()) return false;
        const EntityId* const own = rows.ids().data();
        for (std::size_t row = 0; row < rows.size(); ++row) differences |= own[row] ^ ids[row];
        ids = ids.subspan(rows.size());
    }
    return ids.empty() && (differences & ownMask) == 0;
}

std::unordered_map<EntityId, std::size_t> rowsById(const std::vector<EntityId>& ids) {
    std::unordered_map<EntityId, std::size_t> rows(ids.size());
    for (const EntityId id : ids) {
        if (!rows.emplace(id & ownMask, rows.size()).second)
            throw Error(fmt::format("the id {} arrives twice, as far as its low {} bits go", id & ownMask, ownBits));
    }
    return rows;
}

class Export final : public TaskStep {
public:
    static void describe(Class<Export>& c) {
        c.help(
            "Offers the entities of a type to a type of another world. As a task's outputs are, they are a period "
            "old.");
        c.reference("type", &Export::type_, "The entity type").required().fixed();
        c.output("out", &Export::out_, "Its entities, for an entities.Type's 'in'").hidden();
    }
    void calculate(Duration /*step*/) override {}
    EntityType* exported() const { return type_.target(); }

private:
    void load() override {
        const EntityType* const type = type_.target();
        if (type != nullptr) out_.edit([&](Batch& batch) { fill(batch, type->rows(), columnsOf(type->components())); });
    }

    Reference<EntityType> type_;
    Output<Batch> out_;
};

}  // namespace

EntityType::EntityType() = default;
EntityType::~EntityType() = default;

void EntityType::describe(Class<EntityType>& c) {
    c.help("A kind of entity: the components that it starts with, and their first values.");
    c.parameter("components", &EntityType::components_, "Names of the world's components").fixed().required();
    c.parameter("initial", &EntityType::initial_, "How many there are at the start")
        .atLeast(0)
        .atMost(static_cast<double>(World::mostEntities))
        .fixed();
    c.parameter("values", &EntityType::values_, "Formulas for a new entity, such as 'Position.x = 10 * random'")
        .fixed();
    c.input("in", &EntityType::in_, "From an entities.Export: its entities then mirror those").hidden();
    c.output("count", &EntityType::count_, "How many there are");
    c.random("random", &EntityType::random_);
    c.method("create", &EntityType::create, "Makes so many entities, and returns the first id");
    c.feedThrough({"in"}, {}, &EntityType::hear);
}

World& EntityType::world() const {
    return World::around(*this);
}

void EntityType::prepare() {
    if (std::find(world().types().begin(), world().types().end(), this) == world().types().end())
        throw Error("an entity type cannot be added to a world that is running");
    set_ = world().setOf(*components_);
    tables_ = world().componentsIn(set_);
    program_ = std::make_unique<Program>(*values_);
    if (!program_->inputs().empty())
        throw Error(fmt::format("'{}' is neither a column, such as Position.x, nor t, id, index or random",
                                program_->inputs()[0].name));
    if (!program_->outputs().empty() || program_->restructures()) throw Error("'values' can only assign to columns");
    program_->bind(world(), {set_, "'components'"}, {set_, "'components'"});
    if (in_.isDriven()) checkMirroring();
}

void EntityType::checkMirroring() const {
    if (*initial_ != 0) throw Error("a type that mirrors other entities cannot have 'initial' ones");
    const auto* const source = dynamic_cast<const Export*>(database().wireInto(in_)->from().node);
    EntityType* const original = source != nullptr ? source->exported() : nullptr;
    if (original == nullptr) return;
    database().prepare(*original);
    Batch none;
    fill(none, {}, columnsOf(original->components()));
    const std::vector<ColumnRef> own = columnsOf(tables_);
    if (!transfersOf(none, own).empty() || own.empty()) return;
    log(Severity::Warning, fmt::format("'{}' shares no column with '{}', which it mirrors, so all keep their defaults; "
                                       "columns match by COMPONENT.COLUMN",
                                       path(), original->path()));
}

std::vector<Rows> EntityType::rows() const {
    std::vector<Rows> found;
    for (std::size_t i = 0; i < world().groups().size(); ++i) {
        const Group& group = world().groups()[i];
        if (group.type == index_ && (group.components & set_) == set_) found.emplace_back(world(), i);
    }
    return found;
}

EntityId EntityType::create(std::int64_t count) {
    if (count < 0) throw Error("the number of entities cannot be negative");
    const EntityId first = *world().nextId_;
    world().change({.born = {{this, static_cast<std::size_t>(count)}}});
    world().announce(set_);
    return first;
}

void EntityType::hear() {
    if (in_.isDriven() && (!in_->ids.empty() || *count_ != 0)) receive(*in_);
}

void EntityType::adoptIds(const std::vector<EntityId>& ids) {
    auto unmatched = rowsById(ids);
    Changes changes;
    for (const Rows& rows : rowsOfType(world(), index_)) {
        for (const EntityId id : rows.ids()) {
            if (id <= ownMask || unmatched.erase(id & ownMask) == 0) changes.deleted.push_back(id);
        }
    }
    for (const EntityId id : ids) {
        if (!unmatched.contains(id & ownMask)) continue;
        const EntityId own = (id & ownMask) | ((index_ + 1) << ownBits);
        Changes::Birth* const last = changes.born.empty() ? nullptr : &changes.born.back();
        if (last != nullptr && last->firstId + static_cast<EntityId>(last->count) == own) {
            ++last->count;
        } else {
            changes.born.push_back({.type = this, .firstId = own});
        }
    }
    world().change(changes);
}

void EntityType::receive(const Batch& batch) {
    const std::vector<Transfer> transfers = transfersOf(batch, columnsOf(tables_));
    bool inOrder = areInOrder(rowsOfType(world(), index_), batch.ids);
    if (!inOrder) {
        adoptIds(batch.ids);
        inOrder = areInOrder(rowsOfType(world(), index_), batch.ids);
    }
    const auto rowOfId = rowsById(inOrder ? std::vector<EntityId>() : batch.ids);
    std::size_t done = 0;
    for (const Rows& rows : rowsOfType(world(), index_)) {
        for (const Transfer& transfer : transfers) {
            if (inOrder) transfer.copy(done, rows);
            for (std::size_t row = 0; !inOrder && row < rows.size(); ++row)
                transfer.copy(rowOfId.at(rows.ids()[row] & ownMask), rows.part(row, 1));
        }
        done += rows.size();
    }
    world().announce(set_);
}

void addExport(Plugin& plugin) {
    plugin.add<Export>("Export");
}

}  // namespace vtb::entities
