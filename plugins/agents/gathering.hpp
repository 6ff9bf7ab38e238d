#pragma once

#include <vtb/entities/entities.hpp>

#include <fmt/core.h>

namespace vtb::agents {

/// A system whose entities act on each other, so that it needs all its groups at once.
class Gathering : public entities::System {
public:
    void begin() override {
        groups_ = world().rowsWith(read() | written(), this);
        isDone_ = false;
    }
    /// All the work is done with the first group.
    void apply(const entities::Rows& /*rows*/) final {
        if (!std::exchange(isDone_, true)) applyToAll();
    }

protected:
    virtual void applyToAll() = 0;

    const std::vector<entities::Rows>& groups() const { return groups_; }

    /// Throws, naming the parameter, unless the column is of that type and unit, and in a declared component.
    template <class T>
    void checkColumn(std::string_view parameter, bool writes, std::string_view unit = {}) {
        const entities::ColumnRef column = world().column(get(parameter).as<std::string>());
        const Unit& has = column.member->format.unit;
        if (!column.type().is(typeOf<T>()) || (!has.empty() && has.symbol() != unit)) {
            throw Error(fmt::format("'{}' needs a column of type {}{}, which {} is not", parameter, typeOf<T>().name,
                                    unit.empty() ? "" : fmt::format(" in {}", unit), column.name()));
        }
        if ((column.table->bit() & (writes ? read() & written() : read())) == 0) {
            throw Error(fmt::format("it uses {}, so list {} in its {}", column.name(), column.table->name(),
                                    writes ? "'updates'" : "'reads' or 'updates'"));
        }
    }

    template <class T>
    void gather(const std::string& column, std::vector<T>& cells) const {
        cells.clear();
        for (const entities::Rows& rows : groups_) {
            const std::span<const T> part = rows.read<T>(column);
            cells.insert(cells.end(), part.begin(), part.end());
        }
    }

    template <class T>
    void scatter(const std::vector<T>& cells, const std::string& column) const {
        auto next = cells.begin();
        for (const entities::Rows& rows : groups_) {
            std::copy_n(next, rows.size(), rows.write<T>(column).begin());
            next += static_cast<std::ptrdiff_t>(rows.size());
        }
    }

private:
    std::vector<entities::Rows> groups_;
    bool isDone_ = false;
};

void addSteering(Plugin& plugin);
void addPairing(Plugin& plugin);

}  // namespace vtb::agents
