#include "store.hpp"

#include <fmt/core.h>

namespace vtb::database {

void requireName(std::string_view kind, const std::string& name, const std::vector<std::string>& known,
                 const std::string& place) {
    NearestName nearest(name);
    for (const std::string& each : known) {
        if (each == name) return;
        nearest.consider(each);
    }
    throw Error(fmt::format("{} has no {} '{}'{}", place, kind, name, nearest.hint()));
}

void Condition::refuse(std::string_view held) const {
    throw Error(fmt::format(
        "in 'where': '{}' holds {}, which cannot be ordered against {}", column, held,
        values.front().form == Datum::Form::Text ? "the text '" + values.front().text + "'" : std::string("a number")));
}

void Client::describe(Class<Client>& c) {
    c.help("Works on a table of an SQLite file, or a collection of MongoDB.");
    c.parameter("uri", &Client::uri_, "Instead of a file: mongodb://HOST:PORT/DATABASE").fixed();
    c.parameter("table", &Client::table_, "The table, view or collection").fixed().required();
    c.parameter("timeout", &Client::timeout_, "How long to wait for the database").above(0).atMost(1e6).fixed();
}

void Client::validate() {
    if (uri_->empty() == get("file").as<std::string>().empty())
        throw Error("give either 'file', for SQLite, or 'uri', for MongoDB");
    if (!uri_->empty()) mongoPlace(*uri_);
}

bool Client::sharesCollectionWith(const Client& other) const {
    try {
        return !uri_->empty() && *table_ == *other.table_ && mongoPlace(*uri_) == mongoPlace(*other.uri_);
    } catch (const Error&) {
        return false;  // a file, or an address that its node refuses
    }
}

std::unique_ptr<Store> Client::open(const std::string& file, bool forWriting) const {
    return file.empty() ? openMongo(*uri_, *timeout_) : openSqlite(file, forWriting, *timeout_);
}

}  // namespace vtb::database

VTB_PLUGIN(database, VTB_VERSION, plugin, "mediation") {
    plugin.add<vtb::database::Client>("Client");
    vtb::database::addSource(plugin);
    vtb::database::addSink(plugin);
}
