#pragma once

#include <vtb/plugin.hpp>

#include <optional>

namespace vtb::database {

/// A value as a database holds it.
struct Datum {
    enum class Form : std::uint8_t { Null, Integer, Real, Text, Date, Boolean };

    Form form = Form::Null;
    std::int64_t integer = 0;  ///< Of a date: milliseconds since 1970.
    double real = 0;
    std::string text;

    static Datum ofInteger(std::int64_t number) { return {Form::Integer, number}; }
    static Datum ofReal(double number) { return std::isnan(number) ? Datum() : Datum{Form::Real, 0, number}; }
    static Datum ofText(std::string_view words) { return {Form::Text, 0, 0, std::string(words)}; }
    double number() const { return form == Form::Real ? real : static_cast<double>(integer); }

    static void describe(Record<Datum>& r) {
        r.name("database.Datum").field("form", &Datum::form).field("integer", &Datum::integer);
        r.field("real", &Datum::real).field("text", &Datum::text);
    }
};

using Tuple = std::vector<Datum>;

enum class Relation : std::uint8_t { Equal, Unequal, AtMost, AtLeast, Below, Above };

struct Condition {
    std::string column;
    Relation relation = Relation::Equal;
    /// For equality, any of them may match a cell of its own form, as 7 or "7". Otherwise only the first counts.
    Tuple values;

    bool orders() const { return relation > Relation::Unequal; }
    /// For a column whose values cannot be ordered against this one. `held` is such as "numbers".
    [[noreturn]] void refuse(std::string_view held) const;
};

/// The rows of a table that meet all the conditions and have a time, by time and then as they were stored.
struct Query {
    std::string table;
    std::vector<std::string> columns;  ///< The first is the time.
    std::vector<Condition> conditions;
    std::int64_t page = 0;
};

/// An open database. Values reach it only as bound parameters, and names only quoted. Failures throw.
class Store {
public:
    Store() = default;
    virtual ~Store() = default;
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;

    /// Throws, with the nearest name, unless the table has those columns.
    virtual void check(const std::string& table, const std::vector<std::string>& columns) = 0;
    /// Readies the query for `read`, and throws if it would be misread. Returns a warning, or no text.
    virtual std::string select(const Query& query) = 0;
    /// A page of the rows whose time is at least `from`, or of all if that is null, without the first `skip`.
    virtual std::vector<Tuple> read(const Datum& from, std::int64_t skip) = 0;

    /// The first two columns are "run" and "time". The table is made or widened as needed.
    virtual void append(const std::string& table, const std::vector<std::string>& columns,
                        const std::vector<Tuple>& rows) = 0;
    virtual void discardAfter(const std::string& table, const std::string& run, double time) = 0;
};

std::unique_ptr<Store> openSqlite(const std::string& file, bool forWriting, Duration timeout);
std::unique_ptr<Store> openMongo(const std::string& uri, Duration timeout);
/// The servers and the database, however the address spells them. It opens nothing, and throws if that is malformed.
std::string mongoPlace(const std::string& uri);

/// Throws, with the nearest name, unless `name` is among `known`. `kind` is such as "table".
void requireName(std::string_view kind, const std::string& name, const std::vector<std::string>& known,
                 const std::string& place);

/// What sources and sinks share: where the database is.
class Client : public Component {
public:
    static void describe(Class<Client>& c);
    void validate() override;
    /// Whether both name the same collection of MongoDB.
    bool sharesCollectionWith(const Client& other) const;

protected:
    Client() = default;

    std::unique_ptr<Store> open(const std::string& file, bool forWriting) const;
    const std::string& table() const { return *table_; }

private:
    Parameter<std::string> uri_;
    Parameter<std::string> table_;
    Parameter<Duration> timeout_{Duration{10'000'000'000}};
};

void addSource(Plugin& plugin);
void addSink(Plugin& plugin);

}  // namespace vtb::database
