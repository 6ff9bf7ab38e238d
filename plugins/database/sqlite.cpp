#include "conditions.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace vtb::database {
namespace {

std::string quotedName(std::string_view name) {
    std::string text = "`";  // unlike double quotes, these never turn an unknown name into a text
    for (const char c : name) text.append(c == '`' ? 2 : 1, c);
    return text + '`';
}

std::string quotedNames(const std::vector<std::string>& names) {
    std::vector<std::string> quoted;
    std::ranges::transform(names, std::back_inserter(quoted), quotedName);
    return join(quoted, ", ");
}

std::string placeholders(std::size_t count) {
    return join(std::vector<std::string>(count, "?"), ", ");
}

Datum datumAt(sqlite3_stmt* statement, int column) {
    switch (sqlite3_column_type(statement, column)) {
        case SQLITE_NULL: return {};
        case SQLITE_INTEGER: return Datum::ofInteger(sqlite3_column_int64(statement, column));
        case SQLITE_FLOAT: return Datum::ofReal(sqlite3_column_double(statement, column));
        default: {
            const auto* const text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
            return Datum::ofText({text, static_cast<std::size_t>(sqlite3_column_bytes(statement, column))});
        }
    }
}

/// An SQL function that leaves all but texts as they are.
template <Datum (*convert)(const Datum&)>
void convertText(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
    const bool isText = sqlite3_value_type(*arguments) == SQLITE_TEXT;
    const Datum result =
        isText ? convert(Datum::ofText(reinterpret_cast<const char*>(sqlite3_value_text(*arguments)))) : Datum();
    if (!isText || result.form == Datum::Form::Text) {
        sqlite3_result_value(context, *arguments);
    } else if (result.form == Datum::Form::Integer) {
        sqlite3_result_int64(context, result.integer);
    } else if (result.form == Datum::Form::Real) {
        sqlite3_result_double(context, result.real);
    }
}

class Sqlite final : public Store {
public:
    Sqlite(const std::string& file, bool forWriting, Duration timeout) : file_(file) {
        const std::filesystem::path path = std::filesystem::absolute(file);  // so that it is no URI and not ":memory:"
        std::error_code reportedBelow;
        if (forWriting) std::filesystem::create_directories(path.parent_path(), reportedBelow);
        sqlite3* handle = nullptr;
        const int status =
            sqlite3_open_v2(path.c_str(), &handle,
                            forWriting ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY, nullptr);
        connection_.reset(handle);
        require(status);
        require(sqlite3_create_function(handle, "vtb_number", 1, SQLITE_UTF8, nullptr, &convertText<numberIn>, nullptr,
                                        nullptr));
        require(sqlite3_create_function(handle, "vtb_time", 1, SQLITE_UTF8, nullptr, &convertText<timeKey>, nullptr,
                                        nullptr));
        sqlite3_busy_timeout(handle, static_cast<int>(timeout.ns / 1'000'000));
    }

    void check(const std::string& table, const std::vector<std::string>& columns) override {
        const std::vector<std::string> known = columnsOf(table);
        if (known.empty())
            requireName("table", table, texts("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"), file_);
        for (const std::string& column : columns) {
            if (!holdsName(known, column)) requireName("column", column, known, fmt::format("the table '{}'", table));
        }
        hasRowIds_ =
            !run("SELECT 1 FROM pragma_table_list(?) WHERE type = 'table' AND NOT wr", {Datum::ofText(table)}).empty();
    }

    std::string select(const Query& query) override {
        const std::string time = quotedName(query.columns.front());
        std::string source = fmt::format("FROM main.{} WHERE {} IS NOT NULL", quotedName(query.table), time);
        for (const Condition& condition : query.conditions) source += " AND " + sqlOf(condition, query.table);
        const std::string tieBreak = hasRowIds_ ? "_rowid_" : quotedNames(query.columns);
        page_ = query.page;
        pageSql_ = fmt::format("SELECT {0} {1} AND {2} >= ? ORDER BY {2}, {3} LIMIT ? OFFSET ?",
                               quotedNames(query.columns), source, time, tieBreak);
        if (sortsEachPage() || holdsText(query.table, time)) sortAside(query, source, tieBreak);
        return {};
    }

    std::vector<Tuple> read(const Datum& from, std::int64_t skip) override {
        const Datum earliest = Datum::ofReal(-std::numeric_limits<double>::infinity());
        Tuple bound = bound_;
        bound.insert(bound.end(), {from.form == Datum::Form::Null ? earliest : timeKey(from), Datum::ofInteger(page_),
                                   Datum::ofInteger(skip)});
        return run(pageSql_, bound);
    }

    void append(const std::string& table, const std::vector<std::string>& columns,
                const std::vector<Tuple>& rows) override {
        run("BEGIN IMMEDIATE");  // if it fails, closing the connection takes the batch back
        run(fmt::format("CREATE TABLE IF NOT EXISTS {} (run TEXT, time REAL)", quotedName(table)));
        const std::vector<std::string> known = columnsOf(table);
        std::set<std::string> distinct;
        for (const std::string& column : columns) {
            if (!distinct.insert(lowerCase(column)).second)
                throw Error(fmt::format("SQLite cannot tell '{}' from a column that differs only in case", column));
            if (!holdsName(known, column))
                run(fmt::format("ALTER TABLE {} ADD COLUMN {}", quotedName(table), quotedName(column)));
        }
        const Statement insert = compile(fmt::format("INSERT INTO {} ({}) VALUES ({})", quotedName(table),
                                                     quotedNames(columns), placeholders(columns.size())));
        for (const Tuple& row : rows) execute(insert.get(), row);
        run("COMMIT");
    }

    void discardAfter(const std::string& table, const std::string& runName, double time) override {
        const std::vector<std::string> known = columnsOf(table);
        if (known.empty()) return;
        if (!holdsName(known, "run") || !holdsName(known, "time"))
            throw Error(
                fmt::format("{}: the table '{}' holds something other than results; name another", file_, table));
        run(fmt::format("DELETE FROM {} WHERE run = ? AND time > ?", quotedName(table)),
            {Datum::ofText(runName), Datum::ofReal(time)});
    }

private:
    using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

    bool anyRow(const std::string& table, const std::string& test) {
        return !run(fmt::format("SELECT 1 FROM main.{} WHERE {} LIMIT 1", quotedName(table), test)).empty();
    }
    /// Texts sort after all numbers, so an index can answer this.
    bool holdsText(const std::string& table, const std::string& column) { return anyRow(table, column + " >= ''"); }

    /// Adds its values to `bound_`. A + keeps SQLite from converting them to the column's type, which would make 007
    /// '7'.
    std::string sqlOf(const Condition& condition, const std::string& table) {
        constexpr std::array operators{"IN", "NOT IN", "<=", ">=", "<", ">"};
        const char* const relation = operators.at(static_cast<std::size_t>(condition.relation));
        const std::string column = quotedName(condition.column);
        const Tuple& values = condition.values;
        if (condition.orders()) {
            const bool isText = values.front().form == Datum::Form::Text;
            const std::string number = fmt::format("vtb_number({})", column);
            if (isText && anyRow(table, number + " IS NOT NULL")) condition.refuse("numbers");
            bound_.push_back(values.front());
            return fmt::format("{} {} ?", !isText && holdsText(table, column) ? number : column, relation);
        }
        const auto test = [&](std::string_view sign) {
            bound_.insert(bound_.end(), values.begin(), values.end());
            return fmt::format("{}{} {} ({})", sign, column, relation, placeholders(values.size()));
        };
        if (values.size() == 1) return test("");
        const std::string indexed = condition.relation == Relation::Equal ? test("") + " AND " : "";
        return indexed + test("+");
    }

    bool sortsEachPage() {
        return std::ranges::any_of(run("EXPLAIN QUERY PLAN " + pageSql_, bound_), [](const Tuple& step) {
            return step.back().text == "USE TEMP B-TREE FOR ORDER BY";
        });
    }

    /// Sorts the rows once, into a temporary table from which the pages are then read.
    void sortAside(const Query& query, const std::string& source, const std::string& tieBreak) {
        std::vector<std::string> names;
        names.reserve(query.columns.size());
        for (std::size_t i = 0; i < query.columns.size(); ++i) names.push_back(fmt::format("c{}", i));
        run(fmt::format("CREATE TEMP TABLE vtb_sorted (key, {})", join(names, ", ")));
        run(fmt::format("INSERT INTO temp.vtb_sorted SELECT vtb_time({}), {} {} ORDER BY 1, {}",
                        quotedName(query.columns.front()), quotedNames(query.columns), source, tieBreak),
            std::exchange(bound_, {}));
        run("CREATE INDEX temp.vtb_sorted_key ON vtb_sorted (key)");
        for (const std::string& odd : texts("SELECT key FROM temp.vtb_sorted WHERE key >= '' LIMIT 1"))
            refuseTime(odd, "a row's time");
        pageSql_ = fmt::format("SELECT {} FROM temp.vtb_sorted WHERE key >= ? ORDER BY key, _rowid_ LIMIT ? OFFSET ?",
                               join(names, ", "));
    }

    static bool holdsName(const std::vector<std::string>& names, const std::string& name) {
        return std::ranges::any_of(names, [&](const std::string& each) { return lowerCase(each) == lowerCase(name); });
    }

    void require(int status) const {
        if (status != SQLITE_OK && status != SQLITE_DONE)
            throw Error(fmt::format("{}: {}", file_, sqlite3_errmsg(connection_.get())));
    }

    Statement compile(const std::string& sql) {
        int moved = 0;
        sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
        if (moved != 0) throw Error(file_ + " has been deleted or replaced", ErrorCode::RunFailed);
        sqlite3_stmt* statement = nullptr;
        require(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr));
        return {statement, &sqlite3_finalize};
    }

    std::vector<Tuple> execute(sqlite3_stmt* statement, const Tuple& bound) {
        int place = 0;
        for (const Datum& datum : bound) {
            ++place;
            if (datum.form == Datum::Form::Text) {
                require(
                    sqlite3_bind_text64(statement, place, datum.text.data(), datum.text.size(), nullptr, SQLITE_UTF8));
            } else if (datum.form == Datum::Form::Real) {
                require(sqlite3_bind_double(statement, place, datum.real));
            } else {
                require(datum.form == Datum::Form::Null ? sqlite3_bind_null(statement, place)
                                                        : sqlite3_bind_int64(statement, place, datum.integer));
            }
        }
        std::vector<Tuple> rows;
        int status = sqlite3_step(statement);
        for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
            Tuple& row = rows.emplace_back();
            for (int column = 0; column < sqlite3_column_count(statement); ++column)
                row.push_back(datumAt(statement, column));
        }
        require(status);
        sqlite3_reset(statement);
        return rows;
    }

    std::vector<Tuple> run(const std::string& sql, const Tuple& bound = {}) {
        return execute(compile(sql).get(), bound);
    }

    std::vector<std::string> texts(const std::string& sql, const Tuple& bound = {}) {
        std::vector<std::string> found;
        for (const Tuple& row : run(sql, bound)) found.push_back(row.front().text);
        return found;
    }

    std::vector<std::string> columnsOf(const std::string& table) {
        return texts("SELECT name FROM pragma_table_xinfo(?)", {Datum::ofText(table)});
    }

    std::string file_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, &sqlite3_close};
    bool hasRowIds_ = false;
    std::string pageSql_;  // takes `bound_`, then the first time, the limit and the offset
    Tuple bound_;
    std::int64_t page_ = 0;
};

}  // namespace

std::unique_ptr<Store> openSqlite(const std::string& file, bool forWriting, Duration timeout) {
    return std::make_unique<Sqlite>(file, forWriting, timeout);
}

}  // namespace vtb::database
