#include "conditions.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>
#include <mongoc/mongoc.h>

#include <algorithm>
#include <mutex>
#include <set>

namespace vtb::database {
namespace {

/// bson_t without the attribute of its typedef, which templates cannot take.
using BareBson = _bson_t;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// Is built value by value, so no text is ever read as a query.
class Bson {
public:
    Bson() : document_(bson_new(), &bson_destroy) {}

    const bson_t* get() const { return document_.get(); }
    Bson&& with(const std::string& key, const Datum& datum) {
        bson_t* const to = target();
        switch (datum.form) {
            case Datum::Form::Null: bson_append_null(to, key.c_str(), -1); break;
            case Datum::Form::Integer: bson_append_int64(to, key.c_str(), -1, datum.integer); break;
            case Datum::Form::Real: bson_append_double(to, key.c_str(), -1, datum.real); break;
            case Datum::Form::Boolean: bson_append_bool(to, key.c_str(), -1, datum.integer != 0); break;
            case Datum::Form::Date: bson_append_date_time(to, key.c_str(), -1, datum.integer); break;
            case Datum::Form::Text:
                bson_append_utf8(to, key.c_str(), -1, datum.text.data(), static_cast<int>(datum.text.size()));
        }
        return std::move(*this);
    }
    Bson&& with(const std::string& key, const Bson& inner) {
        bson_append_document(target(), key.c_str(), -1, inner.get());
        return std::move(*this);
    }
    template <class Item>
    Bson&& withList(const std::string& key, const std::vector<Item>& items) {
        Bson list;
        for (std::size_t i = 0; i < items.size(); ++i) list.with(std::to_string(i), items[i]);
        bson_append_array(target(), key.c_str(), -1, list.get());
        return std::move(*this);
    }

private:
    bson_t* target() { return document_.get(); }

    Owned<BareBson> document_;
};

/// A name with dots is one field, as a sink writes it, or else a path into nested documents.
Datum fieldOf(const bson_t* document, const std::string& name) {
    bson_iter_t top;
    bson_iter_t field;
    if (!bson_iter_init_find(&field, document, name.c_str()) &&
        !(bson_iter_init(&top, document) && bson_iter_find_descendant(&top, name.c_str(), &field)))
        return {};
    switch (bson_iter_type(&field)) {
        case BSON_TYPE_NULL: return {};
        case BSON_TYPE_BOOL:
        case BSON_TYPE_INT32:
        case BSON_TYPE_INT64: return Datum::ofInteger(bson_iter_as_int64(&field));
        case BSON_TYPE_DOUBLE: return Datum::ofReal(bson_iter_double(&field));
        case BSON_TYPE_DATE_TIME: return {Datum::Form::Date, bson_iter_date_time(&field)};
        case BSON_TYPE_UTF8: return Datum::ofText(bson_iter_utf8(&field, nullptr));
        default: throw Error(fmt::format("the field '{}' is not a double, integer, Boolean, text or date", name));
    }
}

Owned<mongoc_uri_t> parseUri(const std::string& text) {
    static std::once_flag initialised;
    std::call_once(initialised, [] {
        mongoc_init();
        mongoc_log_set_handler(nullptr, nullptr);
    });
    bson_error_t error;
    Owned<mongoc_uri_t> uri(mongoc_uri_new_with_error(text.c_str(), &error), &mongoc_uri_destroy);
    if (!uri || mongoc_uri_get_database(uri.get()) == nullptr) {
        throw Error(fmt::format("in 'uri': {}; write mongodb://HOST:PORT/DATABASE",
                                uri ? "the database is missing" : static_cast<const char*>(error.message)));
    }
    return uri;
}

class Mongo final : public Store {
public:
    Mongo(const std::string& text, Duration timeout) {
        const Owned<mongoc_uri_t> uri = parseUri(text);
        const auto milliseconds = static_cast<std::int32_t>(std::max<std::int64_t>(timeout.ns / 1'000'000, 1));
        for (const char* option :
             {MONGOC_URI_CONNECTTIMEOUTMS, MONGOC_URI_SOCKETTIMEOUTMS, MONGOC_URI_SERVERSELECTIONTIMEOUTMS})
            mongoc_uri_set_option_as_int32(uri.get(), option, milliseconds);
        name_ = mongoc_uri_get_database(uri.get());
        bson_error_t error;
        client_.reset(mongoc_client_new_from_uri_with_error(uri.get(), &error));
        require(client_ != nullptr, error);
        require(mongoc_client_command_simple(client_.get(), name_.c_str(),
                                             Bson().with("ping", Datum::ofInteger(1)).get(), nullptr, nullptr, &error),
                error);
    }

    void check(const std::string& table, const std::vector<std::string>& columns) override {
        const Owned<mongoc_database_t> database(mongoc_client_get_database(client_.get(), name_.c_str()),
                                                &mongoc_database_destroy);
        bson_error_t error;
        const Owned<char*> list(mongoc_database_get_collection_names_with_opts(database.get(), nullptr, &error),
                                &bson_strfreev);
        require(list != nullptr, error);
        std::vector<std::string> names;
        for (char** name = list.get(); *name != nullptr; ++name) names.emplace_back(*name);
        requireName("collection", table, names, fmt::format("the database '{}'", name_));

        std::vector<std::string> fields;
        const Bson one = Bson().with("limit", Datum::ofInteger(1));
        find(table, Bson(), one, [&](const bson_t* document) {
            bson_iter_t field;
            bson_iter_init(&field, document);
            while (bson_iter_next(&field)) fields.emplace_back(bson_iter_key(&field));
        });
        for (const std::string& column : columns) {
            bool found = fields.empty() || std::ranges::find(fields, column) != fields.end();
            if (!found && !column.starts_with('$'))
                find(table, test(column, "$ne", {}), one, [&](const bson_t*) { found = true; });
            if (!found) requireName("field", column, fields, fmt::format("the collection '{}'", table));
        }
    }

    std::string select(const Query& query) override {
        query_ = query;
        for (const Condition& condition : query.conditions) {
            if (!condition.orders()) continue;
            const char* const wanted = condition.values.front().form == Datum::Form::Text ? "texts" : "numbers";
            for (const std::string& kind : kindsIn(condition.column, false)) {
                if (kind != wanted) condition.refuse(kind);
            }
        }
        checkTimes();
        constexpr std::int64_t fewPages = 10;
        const std::int64_t count = mongoc_collection_estimated_document_count(collection(query.table).get(), nullptr,
                                                                              nullptr, nullptr, nullptr);
        if (count <= fewPages * query.page || hasIndexForPages()) return {};
        return fmt::format("each page searches all {} documents of '{}'; give it the index {{\"{}\": 1, \"_id\": 1}}",
                           count, query.table, query.columns.front());
    }

    std::vector<Tuple> read(const Datum& from, std::int64_t skip) override {
        const Datum rising = Datum::ofInteger(1);
        const Bson options = Bson()
                                 .with("sort", Bson().with(query_.columns.front(), rising).with("_id", rising))
                                 .with("skip", Datum::ofInteger(skip))
                                 .with("limit", Datum::ofInteger(query_.page));
        std::vector<Tuple> rows;
        find(query_.table, filterFrom(from), options, [&](const bson_t* document) {
            Tuple& row = rows.emplace_back();
            for (const std::string& column : query_.columns) row.push_back(fieldOf(document, column));
        });
        if (std::cmp_less(rows.size(), query_.page)) check(query_.table, {});  // a dropped collection reads as empty
        return rows;
    }

    void append(const std::string& table, const std::vector<std::string>& columns,
                const std::vector<Tuple>& rows) override {
        std::vector<Bson> documents(rows.size());
        std::vector<const BareBson*> list;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            for (std::size_t k = 0; k < columns.size(); ++k) documents[i].with(columns[k], rows[i][k]);
            list.push_back(documents[i].get());
        }
        bson_error_t error;
        require(
            mongoc_collection_insert_many(collection(table).get(), list.data(), list.size(), nullptr, nullptr, &error),
            error);
    }

    void discardAfter(const std::string& table, const std::string& run, double time) override {
        if (anyDocument(table, test("run", "$eq", {})))
            throw Error(fmt::format("the collection '{}' holds something other than results; name another", table));
        const Bson stale = test("time", "$gt", Datum::ofReal(time)).with("run", Datum::ofText(run));
        bson_error_t error;
        require(mongoc_collection_delete_many(collection(table).get(), stale.get(), nullptr, nullptr, &error), error);
    }

private:
    static Bson test(const std::string& field, const char* relation, const Datum& value) {
        return Bson().with(field, Bson().with(relation, value));
    }

    Bson filterFrom(const Datum& from) const {
        constexpr std::array operators{"$in", "$nin", "$lte", "$gte", "$lt", "$gt"};
        std::vector<Bson> tests;
        tests.push_back(test(query_.columns.front(), from.form == Datum::Form::Null ? "$ne" : "$gte", from));
        for (const auto& [column, relation, values] : query_.conditions) {
            const char* const name = operators.at(static_cast<std::size_t>(relation));
            tests.push_back(relation <= Relation::Unequal ? Bson(Bson().with(column, Bson().withList(name, values)))
                                                          : test(column, name, values.front()));
            if (relation == Relation::Unequal) tests.push_back(test(column, "$ne", {}));  // as in SQL
        }
        return Bson().withList("$and", tests);
    }

    bool anyDocument(const std::string& table, const Bson& filter) const {
        bool found = false;
        find(table, filter, Bson().with("limit", Datum::ofInteger(1)), [&](const bson_t*) { found = true; });
        return found;
    }

    /// Which of numbers, texts and dates the field holds. MongoDB compares none of them with another.
    std::vector<std::string> kindsIn(const std::string& field, bool onlySelected) const {
        std::vector<std::string> kinds;
        for (const auto& [type, kind] : {std::pair("number", "numbers"), {"string", "texts"}, {"date", "dates"}}) {
            Bson filter = onlySelected ? filterFrom({}) : Bson();
            filter.with(field, Bson().with("$type", Datum::ofText(type)));
            if (anyDocument(query_.table, filter)) kinds.emplace_back(kind);
        }
        return kinds;
    }

    void checkTimes() const {
        const std::string& field = query_.columns.front();
        const std::vector<std::string> kinds = kindsIn(field, true);
        if (kinds.size() > 1)
            throw Error(fmt::format("'{}' holds {}; store all times in one way", field, join(kinds, " and ")));
        if (kinds.empty() || kinds.front() != "texts") return;
        std::optional<Datum> last;
        find(query_.table, filterFrom({}), Bson().with("sort", Bson().with(field, Datum::ofInteger(1))),
             [&](const bson_t* document) {
                 const Datum time = fieldOf(document, field);
                 const Datum key = timeKey(time);
                 if (key.form == Datum::Form::Text || key.form == Datum::Form::Null)
                     refuseTime(time.text, "a row's time");
                 if (last && last->text != time.text && magnitudeOf(key) <= magnitudeOf(timeKey(*last))) {
                     throw Error(fmt::format("'{}' holds texts, and '{}' sorts before '{}'; store numbers or dates",
                                             field, last->text, time.text));
                 }
                 last = time;
             });
    }

    /// Only an index that has the time and then _id spares the server sorting for each page.
    bool hasIndexForPages() const {
        const Owned<mongoc_collection_t> source = collection(query_.table);
        const Owned<mongoc_cursor_t> indexes(mongoc_collection_find_indexes_with_opts(source.get(), nullptr),
                                             &mongoc_cursor_destroy);
        for (const bson_t* index = nullptr; mongoc_cursor_next(indexes.get(), &index);) {
            bson_iter_t key;
            bson_iter_t field;
            if (bson_iter_init_find(&key, index, "key") && bson_iter_recurse(&key, &field) &&
                bson_iter_find(&field, query_.columns.front().c_str()) && bson_iter_next(&field) &&
                std::string_view(bson_iter_key(&field)) == "_id")
                return true;
        }
        return false;
    }

    void require(bool succeeded, const bson_error_t& error) const {
        if (succeeded) return;
        throw Error(fmt::format("MongoDB, database '{}': {}", name_, static_cast<const char*>(error.message)),
                    ErrorCode::RunFailed);
    }

    Owned<mongoc_collection_t> collection(const std::string& table) const {
        return {mongoc_client_get_collection(client_.get(), name_.c_str(), table.c_str()), &mongoc_collection_destroy};
    }

    void find(const std::string& table, const Bson& filter, const Bson& options,
              const std::function<void(const BareBson*)>& take) const {
        const Owned<mongoc_collection_t> source = collection(table);
        const Owned<mongoc_cursor_t> cursor(
            mongoc_collection_find_with_opts(source.get(), filter.get(), options.get(), nullptr),
            &mongoc_cursor_destroy);
        for (const bson_t* document = nullptr; mongoc_cursor_next(cursor.get(), &document);) take(document);
        bson_error_t error;
        require(!mongoc_cursor_error(cursor.get(), &error), error);
    }

    std::string name_;
    Query query_;
    Owned<mongoc_client_t> client_{nullptr, &mongoc_client_destroy};
};

}  // namespace

std::string mongoPlace(const std::string& uri) {
    const Owned<mongoc_uri_t> parsed = parseUri(uri);
    std::set<std::string> servers;
    if (const char* const service = mongoc_uri_get_srv_hostname(parsed.get())) servers.insert(service);
    for (const mongoc_host_list_t* each = mongoc_uri_get_hosts(parsed.get()); each != nullptr; each = each->next) {
        const std::string host = lowerCase(static_cast<const char*>(each->host));
        servers.insert(fmt::format("{}:{}", host == "localhost" ? "127.0.0.1" : host, each->port));
    }
    return join({servers.begin(), servers.end()}, ",") + "/" + mongoc_uri_get_database(parsed.get());
}

std::unique_ptr<Store> openMongo(const std::string& uri, Duration timeout) {
    return std::make_unique<Mongo>(uri, timeout);
}

}  // namespace vtb::database
