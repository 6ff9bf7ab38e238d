// Components, and the views of their columns.
#include "classes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::entities {
namespace {

bool isWordCharacter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

void checkWord(const std::string& name) {
    if (identifierOf(name) == name) return;
    throw Error(
        fmt::format("'{}' cannot name a component or column, since formulas, C++ and IDL use it: take "
                    "letters, digits and '_', with a letter first",
                    name));
}

void checkLength(const ColumnRef& column) {
    const std::size_t length = column.member->type().length(column.table->property(*column.member).data());
    if (length == column.table->rowCount()) return;
    throw Error(
        fmt::format("the column {} needs a value for each of its {} entities, but is given {}; the world's "
                    "'set' changes one entity",
                    column.name(), column.table->rowCount(), length));
}

}  // namespace

std::string identifierOf(std::string_view name) {
    std::string word(name);
    std::replace_if(word.begin(), word.end(), [](char c) { return !isWordCharacter(c); }, '_');
    return word.empty() || word[0] <= '9' || word[0] == '_' ? "n" + word : word;
}

void ComponentTable::describe(Class<ComponentTable>& c) {
    c.help("Plain data that entities can have: a table with a row for each that has it. Without columns it is a tag.");
    c.change("rows").hidden().atMost(0);
    c.change("ids").fixed();
}

void ComponentTable::prepare() {
    if (World::around(*this).components().size() == World::mostComponents && bit_ == 0)
        throw Error(fmt::format("a world has at most {} components", World::mostComponents));
    if (bit_ == 0) throw Error("a component cannot be added to a world that is running");
    checkWord(name());
    for (const Member* column : columns()) {
        checkWord(column->name);
        const Kind kind = column->type().element->kind;
        if (kind == Kind::Real || kind == Kind::Integer || kind == Kind::Boolean || kind == Kind::Vector ||
            kind == Kind::Quaternion)
            continue;
        throw Error(
            fmt::format("the column '{}' is of type {}, but a component is plain data: real, integer, boolean, "
                        "vector or quaternion",
                        column->name, column->type().element->name));
    }
}

void ComponentTable::validate() {
    for (const Member* column : columns()) checkLength({this, column});
}

std::size_t ComponentTable::addRows(std::size_t /*count*/) {
    throw Error("a component's rows come with its entities: call an entity type's 'create'");
}

bool ComponentTable::removeRow(RowId /*id*/) {
    throw Error("a component's rows go with its entities: call the world's 'delete' or 'remove'");
}

std::optional<std::size_t> ComponentTable::rowOf(RowId id) const {
    for (std::size_t row = 0; row < rowCount(); ++row) {
        if (idOf(row) == id) return row;
    }
    return {};
}

std::string ColumnRef::name() const {
    return table->name() + "." + member->name;
}

std::uint8_t* ColumnRef::cells(std::size_t row) const {
    checkLength(*this);
    return static_cast<std::uint8_t*>(member->type().at(table->property(*member).workingData(), row));
}

std::string ColumnRef::idlName() const {
    return table->name() + "_" + member->name;
}

// FNV-1a, within the 28 bits of a member id and above those that every sample has. Booleans have ids of their
// own, since Cyclone silently drops a whole sample in which a member has another size.
std::uint32_t ColumnRef::idlId() const {
    std::uint32_t hash = 2'166'136'261U;
    for (const char c : idlName() + (type().kind == Kind::Boolean ? ":boolean" : ""))
        hash = (hash ^ static_cast<std::uint8_t>(c)) * 16'777'619U;
    return (hash & 0x0fff'ffffU) | 0x100U;
}

std::vector<ColumnRef> columnsOf(std::span<ComponentTable* const> components) {
    std::vector<ColumnRef> columns;
    for (ComponentTable* table : components) {
        for (const Member* member : table->columns()) columns.push_back({table, member});
    }
    return columns;
}

Rows::Rows(World& world, std::size_t group, System* system) : world_(&world), system_(system), group_(group) {
    std::size_t before = 0;
    for (std::size_t i = 0; i < group; ++i) before += world.groups()[i].count;
    if (before > world.ids_->size() ||
        static_cast<std::size_t>(world.groups()[group].count) > world.ids_->size() - before)
        throw Error("the world's 'ids' or 'groups' have been overwritten");
    ids_ = std::span(*world.ids_).subspan(before, world.groups()[group].count);
}

Rows Rows::part(std::size_t first, std::size_t count) const {
    Rows some = *this;
    some.first_ += first;
    some.ids_ = ids_.subspan(first, count);
    return some;
}

bool Rows::has(const ComponentTable& component) const {
    return (world_->groups()[group_].components & component.bit()) != 0;
}

double Rows::dt() const {
    return system_ != nullptr ? seconds(system_->now() - *system_->lastRun_) : 0;
}

std::uint8_t* Rows::cells(const ColumnRef& column) const {
    if (!has(*column.table)) throw Error(fmt::format("these entities have no {}", column.table->name()));
    std::size_t row = first_;
    for (const Group& group : std::span(world_->groups()).first(group_))
        row += (group.components & column.table->bit()) != 0 ? group.count : 0;
    if (row + size() > column.table->rowCount())
        throw Error(fmt::format("the 'ids' of {} have been overwritten", column.table->name()));
    return column.cells(row);
}

std::uint8_t* Rows::cellsOf(std::string_view name, const Type& type, bool writes) const {
    const ColumnRef column = world_->column(name);
    if (!column.type().is(type))
        throw Error(fmt::format("{} is of type {}, not {}", name, column.type().name, type.name));
    if (system_ != nullptr && ((writes ? system_->written() : system_->read()) & column.table->bit()) == 0) {
        throw Error(fmt::format("it {0} {1}, so list {2} in its '{0}' or 'updates'", writes ? "writes" : "reads", name,
                                column.table->name()));
    }
    return cells(column);
}

Changes& Rows::changes() const {
    if (system_ == nullptr) throw Error("outside a system, give such changes to World::change");
    return system_->changes_;
}

void Rows::erase(std::size_t row) const {
    changes().deleted.push_back(ids_[row]);
}
void Rows::add(std::size_t row, const ComponentTable& component) const {
    if (!has(component)) changes().recomposed.push_back({.id = ids_[row], .added = component.bit()});
}
void Rows::remove(std::size_t row, const ComponentTable& component) const {
    if (has(component)) changes().recomposed.push_back({.id = ids_[row], .removed = component.bit()});
}
void Rows::create(std::size_t parentRow, const EntityType& type) const {
    changes().born.push_back({.type = &type, .parent = ids_[parentRow]});
}

void fill(Batch& batch, const std::vector<Rows>& rows, const std::vector<ColumnRef>& columns) {
    batch.ids.clear();
    for (const Rows& some : rows) batch.ids.insert(batch.ids.end(), some.ids().begin(), some.ids().end());
    batch.columns.resize(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
        Batch::Column& copy = batch.columns[i];
        copy.name = columns[i].name();
        copy.type = columns[i].type().name;
        copy.unit = columns[i].member->format.unit.symbol();
        copy.data.clear();
        for (const Rows& some : rows) {
            const std::uint8_t* const cells = some.cells(columns[i]);
            copy.data.insert(copy.data.end(), cells, cells + (some.size() * columns[i].type().size));
        }
    }
}

}  // namespace vtb::entities
