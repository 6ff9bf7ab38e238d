#pragma once

#include <vtb/port.hpp>

#include <optional>

namespace vtb {

/// Holds up to millions of light entities, one to a row. Each column is a state property that is an array, so it is
/// listed, read and subscribed to like any other. Rows move when others are removed; their ids stay.
class Table : public Node {
public:
    using RowId = std::int64_t;

    static void describe(Class<Table>& c);
    void prepare() override;

    std::size_t rowCount() const { return ids_->size(); }
    /// Appends rows of default values, and returns the index of the first.
    virtual std::size_t addRows(std::size_t count);
    /// Moves the last row into its place. False if there is no such row.
    virtual bool removeRow(RowId id);
    RowId idOf(std::size_t row) const { return ids_->at(row); }
    /// Nothing once that row is removed; an id is never used again.
    virtual std::optional<std::size_t> rowOf(RowId id) const;

    std::vector<const Member*> columns() const;
    /// What a new row holds there.
    Value defaultOf(const Member& column) const;
    /// Valid until rows are added or removed. After writing, call `property(name).notify()`.
    template <ValueType T>
    std::span<T> column(std::string_view name) {
        return *static_cast<std::vector<T>*>(field<State<std::vector<T>>>(name).workingData());
    }
    Value cell(const Member& column, std::size_t row);
    void setCell(const Member& column, std::size_t row, const Value& value);

protected:
    /// For a class that arranges and numbers its rows itself. It overrides the three virtual functions above.
    std::vector<RowId>& rowIds() { return *static_cast<std::vector<RowId>*>(ids_.workingData()); }
    void announceRows();

private:
    void* cellAddress(const Member& column, std::size_t row);

    Parameter<std::string> columns_;
    Parameter<std::int64_t> initialRows_;
    State<std::int64_t> count_;
    State<std::vector<RowId>> ids_;
    State<std::vector<std::int64_t>> rowOfSlot_;  // an id is a slot and, above it, how often that was reused
    State<std::vector<RowId>> freeIds_;
};

}  // namespace vtb
