#include "ngsi.hpp"

#include "limits.hpp"
#include "secrets.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

namespace vtb::live {
namespace {

constexpr std::string_view apiRoot = "/ngsi-ld/v1";
constexpr std::size_t usualPage = 20;
constexpr std::size_t largestPage = 1000;

Response problemResponse(const Problem& problem) {
    return {problem.status, {{"content-type", "application/json"}}, textOf(problem.json())};
}

[[noreturn]] void refuseRoute() {
    throw Problem(404, "ResourceNotFound", "this server has no such operation");
}

[[noreturn]] void refuseMethod(const std::string& method) {
    throw Problem(405, "OperationNotSupported", fmt::format("{:.16} is not answered here", method));
}

Json bodyOf(const Request& request) {
    if (request.method != "POST" && request.method != "PATCH") return {};
    const std::string type = lowerCase(request.header("content-type"));
    const bool isLinkedData = type.starts_with("application/ld+json");
    if (!isLinkedData && !type.starts_with("application/json") && !type.starts_with("application/merge-patch+json"))
        throw Problem(415, "InvalidRequest", "the Content-Type must be application/json or application/ld+json");
    Json body;
    try {
        body = parseJson(request.body);
    } catch (const Error& error) {
        throw Problem(400, "InvalidRequest", error.what());
    }
    if (isLinkedData && request.headers.contains("link"))
        throw Error("with application/ld+json the context is in the body, and not in a Link header");
    for (const Json& part : body.is_array() ? std::span(body.get_ref<Json::array_t&>()) : std::span(&body, 1)) {
        if (!part.is_object() || part.contains("@context") == isLinkedData) continue;
        throw Error(isLinkedData ? "with application/ld+json the body needs an '@context'"
                                 : "with application/json the context is in a Link header, and not in the body");
    }
    return body;
}

bool prefersLinkedData(const Request& request) {
    const std::string accepted = lowerCase(request.header("accept"));
    return accepted.find("application/ld+json") < accepted.find("application/json");
}

std::vector<std::string> listOf(const Target& target, const std::string& key) {
    const std::string text = target.value(key);
    const std::vector<std::string_view> parts = split(text, ",");
    return {parts.begin(), parts.end()};
}

std::size_t countOf(const Target& target, const std::string& key, std::size_t usual, std::size_t most) {
    if (!target.query.contains(key)) return usual;
    const double number = parseNumber(target.value(key)).value_or(-1);
    if (number < 0 || number > static_cast<double>(most) || number != std::floor(number))
        throw Error(fmt::format("'{}' must be a whole number from 0 to {}", key, most));
    return static_cast<std::size_t>(number);
}

/// The part of a list that `limit` and `offset` ask for.
struct Paging {
    explicit Paging(const Target& target)
        : offset(countOf(target, "offset", 0, std::numeric_limits<int>::max())),
          limit(countOf(target, "limit", usualPage, largestPage)),
          counts(target.value("count") == "true") {}

    /// Counts one more, and says whether it is on the page.
    bool takes() {
        ++count;
        return count > offset && count <= offset + limit;
    }
    Headers headers() const { return counts ? Headers{{"NGSILD-Results-Count", std::to_string(count)}} : Headers(); }

    std::size_t offset;
    std::size_t limit;
    bool counts;
    std::size_t count = 0;
};

Headers locationOf(std::string_view kind, const std::string& id) {
    return {{"location", fmt::format("{}/{}/{}", apiRoot, kind, percentEncode(id))}};
}

}  // namespace

bool Ngsi::Call::hasOption(std::string_view option) const {
    return std::ranges::count(listOf(target, "options"), option) != 0 || target.value("format") == option;
}

Response Ngsi::asProblem(const Response& refusal) {
    Response response = problemResponse({refusal.status, "InvalidRequest", std::string(trim(refusal.body))});
    response.headers.insert(refusal.headers.begin(), refusal.headers.end());
    return response;
}

void Ngsi::take(const Caller& caller, const Request& request, const Respond& respond) {
    const auto call = std::make_shared<Call>(Call{caller, request.method, {}, Target::parse(request.target)});
    try {
        const std::string_view path = std::string_view(request.target).substr(0, request.target.find('?'));
        if (!path.starts_with(std::string(apiRoot) + "/")) refuseRoute();
        for (const std::string_view step : split(path.substr(apiRoot.size()), "/"))
            call->steps.push_back(percentDecode(step));
        if (call->steps.empty()) refuseRoute();
        call->body = bodyOf(request);
    } catch (const Error& error) {
        return respond(problemResponse(Problem::of(error)));
    }
    served_.driver.post([this, call, respond, inBody = prefersLinkedData(request)] {
        const auto made = std::make_shared<Answer>();
        try {
            served_.refresh();
            *made = answer(*call);
        } catch (const std::exception& error) {
            return respond(problemResponse(Problem::of(error)));
        }
        served_.network.post([call, made, respond, inBody] {
            if (made->body.is_null()) return respond({made->status, made->headers});
            const bool hasContext = inBody && made->status == 200;
            Json& body = made->body;
            for (Json& part : body.is_array() ? std::span(body.get_ref<Json::array_t&>()) : std::span(&body, 1)) {
                if (hasContext) part["@context"] = coreContext;
            }
            made->headers.merge(contextHeaders(hasContext));
            respond({made->status, made->headers, textOf(body)});
        });
    });
}

Ngsi::Answer Ngsi::answer(const Call& call) {
    const std::string& kind = call.steps.front();
    if (kind == "subscriptions") return onSubscriptions(call);
    if (served_.driver.phase() == Phase::Failed) throw Problem(503, "InternalError", "this run has failed");
    if (kind == "entityOperations" && call.steps.size() == 2) return batch(call);
    if (kind == "types" && call.steps.size() == 1) return types(call);
    if (kind != "entities") refuseRoute();
    if (call.steps.size() > 1) return onEntity(call);
    if (call.method == "GET") return query(call);
    if (call.method != "POST") refuseMethod(call.method);
    entities_.create(call.caller, call.body);
    return {201, {}, locationOf("entities", textIn(call.body, "id"))};
}

const Entities::Entity& Ngsi::entityOf(const Caller& caller, const std::string& id) {
    const Entities::Entity* const entity = entities_.find(caller.rank, id);
    if (entity == nullptr) throw Problem(404, "ResourceNotFound", "there is no entity " + id);
    return *entity;
}

void Ngsi::apply(const Caller& caller, std::vector<Command> commands) {
    if (commands.size() > limits::commandsInBatch)
        throw Error(fmt::format("a request may set {} attributes", limits::commandsInBatch));
    const CommandResult result = served_.apply(caller, std::move(commands));
    if (!result.error.empty()) throw Error(result.error);
}

void Ngsi::remove(const Caller& caller, const std::string& id) {
    const Node& node = *entityOf(caller, id).node;
    if (dynamic_cast<const Port*>(&node) != nullptr) throw Error("a Port cannot be deleted");
    const Command command = Command::remove(node.path());
    served_.guard.admitEdit(caller.rank, command);
    apply(caller, {command});
}

Ngsi::Answer Ngsi::onEntity(const Call& call) {
    const Entities::Entity& entity = entityOf(call.caller, call.steps[1]);
    if (call.steps.size() == 2 && call.method == "GET") {
        const bool keyValues = call.hasOption("keyValues") || call.hasOption("simplified");
        return {200, entities_.render(call.caller.rank, entity, listOf(call.target, "attrs"), keyValues)};
    }
    if (call.steps.size() == 2 && call.method == "DELETE") {
        remove(call.caller, call.steps[1]);
        return {};
    }
    if (call.steps.size() > 4 || (call.steps.size() > 2 && call.steps[2] != "attrs")) refuseRoute();
    if (call.method != "PATCH" && (call.method != "POST" || call.steps.size() != 3)) refuseMethod(call.method);
    if (call.steps.size() < 4) return update(call, entity, call.body);
    apply(call.caller, {entities_.setting(call.caller.rank, entity, call.steps[3], call.body)});
    return {};
}

Ngsi::Answer Ngsi::query(const Call& call) {
    const Target& target = call.target;
    const std::array filters{"type", "id", "idPattern", "attrs", "q"};
    if (std::ranges::all_of(filters, [&](const char* key) { return target.value(key).empty(); }))
        throw Error("a query needs one of type, id, idPattern, attrs and q; attrs=name finds all");
    if (target.query.contains("georel")) throw Error("nodes have no place on the earth, so there is no 'georel'");
    const Rank rank = call.caller.rank;
    const std::vector<std::string> typeList = listOf(target, "type");
    const std::vector<std::string> ids = listOf(target, "id");
    const std::vector<std::string> names = listOf(target, "attrs");
    const Pattern idPattern(target.value("idPattern"));
    const Query condition(target.value("q"));
    const bool keyValues = call.hasOption("keyValues") || call.hasOption("simplified");
    Paging paging(target);
    Json list = Json::array();
    for (const Entities::Entity& entity : entities_.all()) {
        const auto lookup = [&](const std::string& name) { return entities_.plainValue(rank, entity, name); };
        const auto isPresent = [&](const std::string& name) { return !lookup(name).is_null(); };
        const bool fits = (typeList.empty() || std::ranges::count(typeList, entity.type) != 0) &&
                          (ids.empty() || std::ranges::count(ids, entity.id) != 0) &&
                          served_.guard.sees(rank, *entity.node) && idPattern.finds(entity.id) &&
                          (names.empty() || std::ranges::any_of(names, isPresent)) && condition.fits(lookup);
        if (fits && paging.takes()) list.push_back(entities_.render(rank, entity, names, keyValues));
    }
    return {200, std::move(list), paging.headers()};
}

Ngsi::Answer Ngsi::types(const Call& call) {
    if (call.method != "GET") refuseMethod(call.method);
    std::set<std::string> names;
    for (const Entities::Entity& entity : entities_.all()) {
        if (served_.guard.sees(call.caller.rank, *entity.node)) names.insert(entity.type);
    }
    Json json = Json::object();
    json["id"] = "urn:ngsi-ld:EntityTypeList:" + randomKey();
    json["type"] = "EntityTypeList";
    json["typeList"] = names;
    return {200, std::move(json)};
}

Ngsi::Change Ngsi::changeOf(const Caller& caller, const Entities::Entity& entity, const Json& attributes) {
    if (!attributes.is_object()) throw Error("the attributes must be a JSON object");
    if (caller.rank == Rank::Viewer) throw Forbidden("a viewer cannot change the run");
    Change change;
    for (const auto& [name, given] : attributes.items()) {
        if (isEntityKey(name)) continue;
        const Json& content = contentOf(given);
        try {
            change.commands.push_back(entities_.setting(caller.rank, entity, name, given));
        } catch (const Error& error) {
            // A client that sends an entity back whole has not asked to change what it may not.
            if (entities_.plainValue(caller.rank, entity, name) != content) {
                change.refused.emplace_back(name, Problem::of(error));
                served_.noteRefusal(caller, entity.node->path() + ":" + name, error);
                continue;
            }
        }
        change.updated.push_back(name);
    }
    return change;
}

Ngsi::Answer Ngsi::update(const Call& call, const Entities::Entity& entity, const Json& attributes) {
    Change change = changeOf(call.caller, entity, attributes);
    if (call.hasOption("noOverwrite")) {
        for (const std::string& name : std::exchange(change.updated, {}))
            change.refused.emplace_back(name, Problem(409, "AlreadyExists", "it exists, and is not to be overwritten"));
        change.commands.clear();
    }
    apply(call.caller, std::move(change.commands));
    if (change.refused.empty()) return {};
    Json json = Json::object();
    json["updated"] = change.updated;
    for (const auto& [name, problem] : change.refused) {
        Json& entry = json["notUpdated"].emplace_back();
        entry["attributeName"] = name;
        entry["reason"] = problem.what();
    }
    return {207, std::move(json)};
}

Ngsi::Answer Ngsi::batch(const Call& call) {
    const std::string& operation = call.steps[1];
    const bool makes = operation == "create" || operation == "upsert";
    if (!makes && operation != "update" && operation != "delete") refuseRoute();
    if (call.method != "POST") refuseMethod(call.method);
    if (!call.body.is_array() || call.body.empty() || call.body.size() > largestPage)
        throw Error(fmt::format("a batch is a list of 1 to {} entities", largestPage));
    if (call.caller.rank == Rank::Viewer) throw Forbidden("a viewer cannot change the run");

    std::vector<std::string> made;
    Json outcome{{"success", Json::array()}, {"errors", Json::array()}};
    const auto attempt = [&](const std::string& id, const std::function<void()>& work) {
        try {
            work();
        } catch (const Error& error) {
            outcome["errors"].push_back({{"entityId", id}, {"error", Problem::of(error).json()}});
        }
    };
    std::vector<std::pair<std::string, std::vector<Command>>> changes;
    for (const Json& given : call.body) {
        const Json& idGiven = given.is_string() ? given : fieldOf(given, "id");
        const std::string id = idGiven.is_string() ? idGiven.get<std::string>() : "";
        attempt(id, [&] {
            if (operation == "delete") {
                remove(call.caller, id);
            } else if (operation == "create" || (makes && entities_.find(call.caller.rank, id) == nullptr)) {
                entities_.create(call.caller, given);
                made.push_back(id);
            } else {
                Change change = changeOf(call.caller, entityOf(call.caller, id), given);
                if (!change.refused.empty()) throw Problem(change.refused.front().second);
                changes.emplace_back(id, std::move(change.commands));
                return;
            }
            outcome["success"].push_back(id);
        });
    }

    // All go at one instant. Only if that is refused must each entity be tried alone.
    std::vector<Command> together;
    for (const auto& [id, commands] : changes) together.insert(together.end(), commands.begin(), commands.end());
    const bool isApplied =
        together.size() <= limits::commandsInBatch && served_.apply(call.caller, std::move(together)).error.empty();
    for (auto& change : changes) {
        attempt(change.first, [&] {
            if (!isApplied) apply(call.caller, std::move(change.second));
            outcome["success"].push_back(change.first);
        });
    }
    if (!outcome["errors"].empty()) return {207, std::move(outcome)};
    return made.empty() ? Answer() : Answer{201, made};
}

Ngsi::Answer Ngsi::onSubscriptions(const Call& call) {
    const Rank rank = call.caller.rank;
    if (call.steps.size() > 2) refuseRoute();
    if (call.steps.size() == 1 && call.method == "POST")
        return {201, {}, locationOf("subscriptions", subscriptions_.add(rank, call.body))};
    if (call.steps.size() == 1 && call.method == "GET") {
        Paging paging(call.target);
        Json list = Json::array();
        for (const Json& each : subscriptions_.list(rank)) {
            if (paging.takes()) list.push_back(each);
        }
        return {200, std::move(list), paging.headers()};
    }
    if (call.steps.size() == 1) refuseMethod(call.method);
    if (call.method == "GET") return {200, subscriptions_.get(rank, call.steps[1])};
    if (call.method == "PATCH") {
        subscriptions_.change(rank, call.steps[1], call.body);
    } else if (call.method == "DELETE") {
        subscriptions_.remove(rank, call.steps[1]);
    } else {
        refuseMethod(call.method);
    }
    return {};
}

}  // namespace vtb::live
