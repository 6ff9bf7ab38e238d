#include <vtb/class.hpp>
#include <vtb/table.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <map>

namespace vtb {
namespace {

constexpr Table::RowId slotCount = Table::RowId{1} << 32U;
constexpr double mostRows = 1e8;

std::size_t slotOf(Table::RowId id) {
    return static_cast<std::size_t>(id % slotCount);
}

template <class T>
std::vector<T>& contentOf(State<std::vector<T>>& state) {
    return *static_cast<std::vector<T>*>(state.workingData());
}

using Defaults = std::map<std::string, Value, std::less<>>;

void addColumns(Shape& shape) {
    const auto defaults = std::make_shared<Defaults>();
    for (const std::string_view column : split(shape.text("columns"))) {
        const std::size_t equals = column.find('=');
        const std::vector<std::string_view> parts = split(column.substr(0, equals), ":[]");
        if (parts.size() != 2 && parts.size() != 3)
            throw Error(fmt::format("'{}' is not NAME:TYPE or NAME:TYPE[UNIT], with =DEFAULT if need be", column));
        const ValueFormat cell{&typeNamed(parts[1]), Unit::parse(parts.size() == 3 ? parts[2] : "")};
        shape.add(Role::State, parts[0], arrayTypeOf(*cell.type), "A column").unit(cell.unit);
        if (equals != std::string_view::npos) defaults->emplace(parts[0], cell.parse(column.substr(equals + 1)));
    }
    shape.share(defaults);
}

}  // namespace

void Table::describe(Class<Table>& c) {
    c.help("Holds many light entities as typed columns.");
    c.parameter("columns", &Table::columns_,
                "NAME:TYPE[UNIT]=DEFAULT for each, such as 'position:vector[m] age:integer=1'")
        .shaping();
    c.parameter("rows", &Table::initialRows_, "Rows at the start").atLeast(0).atMost(mostRows).fixed();
    c.state("count", &Table::count_, "Rows now");
    c.state("ids", &Table::ids_, "Each row's lasting id");
    c.state("rowOfSlot", &Table::rowOfSlot_, "Finds a row by its id").hidden();
    c.state("freeIds", &Table::freeIds_, "Ids for new rows").hidden();
    c.shape(&addColumns);
}

void Table::prepare() {
    const auto wanted = static_cast<std::size_t>(*initialRows_);
    if (wanted > rowCount()) addRows(wanted - rowCount());
}

std::vector<const Member*> Table::columns() const {
    std::vector<const Member*> list;
    for (const Member& member : classInfo().members().subspan(freeIds_.member().index + 1)) {
        if (member.role == Role::State && member.type().element != nullptr) list.push_back(&member);
    }
    return list;
}

Value Table::defaultOf(const Member& column) const {
    const auto& defaults = classInfo().shared<Defaults>();
    if (const auto given = defaults.find(column.name); given != defaults.end()) return given->second;
    const Type& type = *column.type().element;
    std::vector<std::uint64_t> memory((type.size + 7) / 8);
    type.construct(memory.data());
    const std::unique_ptr<void, void (*)(void*)> blank(memory.data(), type.destroy);
    return Value::copyOf(type, blank.get());
}

std::size_t Table::addRows(std::size_t count) {
    std::vector<RowId>& ids = contentOf(ids_);
    std::vector<RowId>& freeIds = contentOf(freeIds_);
    std::vector<std::int64_t>& rowOfSlot = contentOf(rowOfSlot_);
    const std::size_t first = ids.size();
    if (static_cast<double>(first) + static_cast<double>(count) > mostRows)
        throw Error(fmt::format("a table holds at most {:.0f} rows", mostRows));
    for (std::size_t row = first; row < first + count; ++row) {
        if (freeIds.empty()) {
            freeIds.push_back(static_cast<RowId>(rowOfSlot.size()));
            rowOfSlot.emplace_back();
        }
        ids.push_back(freeIds.back());
        freeIds.pop_back();
        rowOfSlot[slotOf(ids.back())] = static_cast<std::int64_t>(row);
    }
    for (const Member* column : columns()) {
        const Type& type = column->type();
        void* const array = property(*column).workingData();
        type.resize(array, ids.size());
        if (!classInfo().shared<Defaults>().contains(column->name)) continue;
        const Value initial = defaultOf(*column);
        for (std::size_t row = first; row < ids.size(); ++row) initial.assignTo(*type.element, type.at(array, row));
    }
    announceRows();
    return first;
}

bool Table::removeRow(RowId id) {
    const std::optional<std::size_t> row = rowOf(id);
    if (!row) return false;
    std::vector<RowId>& ids = contentOf(ids_);
    const std::size_t last = ids.size() - 1;
    for (const Member* column : columns()) {
        column->type().element->assign(cellAddress(*column, *row), cellAddress(*column, last));
        column->type().resize(property(*column).workingData(), last);
    }
    ids[*row] = ids[last];
    contentOf(rowOfSlot_)[slotOf(ids[last])] = static_cast<std::int64_t>(*row);
    ids.pop_back();
    contentOf(freeIds_).push_back(id + slotCount);
    announceRows();
    return true;
}

std::optional<std::size_t> Table::rowOf(RowId id) const {
    if (id < 0 || slotOf(id) >= rowOfSlot_->size()) return std::nullopt;
    const auto row = static_cast<std::size_t>((*rowOfSlot_)[slotOf(id)]);
    return row < rowCount() && (*ids_)[row] == id ? std::optional(row) : std::nullopt;
}

void* Table::cellAddress(const Member& column, std::size_t row) {
    void* const array = property(column).workingData();
    if (column.type().element == nullptr || row >= column.type().length(array)) {
        throw Error(fmt::format("{} has no row {}", property(column).path(), row));
    }
    return column.type().at(array, row);
}

Value Table::cell(const Member& column, std::size_t row) {
    const void* const address = cellAddress(column, row);
    return Value::copyOf(*column.type().element, address);
}

void Table::setCell(const Member& column, std::size_t row, const Value& value) {
    const Value before = cell(column, row);
    value.assignTo(*column.type().element, cellAddress(column, row));
    if (!(cell(column, row) == before)) property(column).notify();
}

void Table::announceRows() {
    count_ = static_cast<std::int64_t>(rowCount());
    ids_.notify();
    for (const Member* column : columns()) property(*column).notify();
}

}  // namespace vtb
