#include "raw.hpp"

#include <vtb/escape.hpp>

#include <fmt/core.h>

#include <filesystem>

using namespace vtb;
using namespace vtb::literals;
using namespace vtb::test;

namespace {

class Twin : public ServedRun {
public:
    using ServedRun::ServedRun;

    live::Response call(const std::string& method, const std::string& path, const std::string& body = {},
                        const live::Headers& headers = {}) const {
        return http(method, url + "/ngsi-ld/v1" + path, body, headers);
    }
    Json get(const std::string& path) const { return Json::parse(call("GET", path).body); }
    std::string idOf(const std::string& type) const { return get("/entities?type=" + type).at(0)["id"]; }
    Json valueOf(const std::string& type, const std::string& name) const {
        return get("/entities?options=keyValues&type=" + type).at(0)[name];
    }
    Texts names(const std::string& q) const {
        Texts found;
        for (const Json& entity : get("/entities?options=keyValues&q=" + percentEncode(q)))
            found.push_back(entity["name"]);
        return found;
    }
};

std::string subscriptionTo(const std::string& uri, const std::string& more = {}) {
    return fmt::format(R"({{"type":"Subscription","entities":[{{"type":"Gain"}}],"watchedAttributes":["out"],{}
                           "notification":{{"endpoint":{{"uri":"{}"}}}}}})",
                       more, uri);
}

/// Keeps entities and one subscription, and notifies of every write with all that it holds, as a broker does.
class MockBroker {
public:
    Json attribute(const std::string& type, const std::string& name) {
        const std::scoped_lock lock(mutex_);
        for (const Json& entity : entities_) {
            if (entity["type"] == type) return entity.value(name, Json::object()).value("value", Json());
        }
        return {};
    }
    void write(const std::string& type, const std::string& name, double value) {
        const std::scoped_lock lock(mutex_);
        for (Json& entity : entities_) {
            if (entity["type"] != type) continue;
            entity[name] = {{"type", "Property"}, {"value", value}};
            notify(entity);
        }
    }
    /// As if it had been started afresh.
    void fail(bool fails) {
        const std::scoped_lock lock(mutex_);
        entities_.clear();
        endpoint_.clear();
        fails_ = fails;
    }
    bool isSubscribed() {
        const std::scoped_lock lock(mutex_);
        return !endpoint_.empty();
    }

    std::atomic<int> undelivered = 0;
    std::atomic<std::size_t> largestBatch = 0;

private:
    void notify(const Json& entity) {
        if (endpoint_.empty()) return;
        ++undelivered;
        outbox_.emplace_back(endpoint_, Json{{"type", "Notification"}, {"data", {entity}}}.dump());
        if (outbox_.size() == 1) deliver();
    }
    void deliver() {
        server.network.fetch(live::Url::parse(outbox_.front().first), {"POST", {}, {}, outbox_.front().second},
                             [this](const live::Response&) {
                                 const std::scoped_lock lock(mutex_);
                                 outbox_.erase(outbox_.begin());
                                 --undelivered;
                                 if (!outbox_.empty()) deliver();
                             });
    }
    live::Response answer(const live::Request& request) {
        const std::scoped_lock lock(mutex_);
        if (fails_) return {503, {}, "down"};
        const Json body = request.body.empty() ? Json() : Json::parse(request.body);
        if (request.target == "/ngsi-ld/v1/entityOperations/upsert?options=update") {
            largestBatch = std::max(largestBatch.load(), body.size());
            for (const Json& entity : body) {
                entities_[entity["id"].get<std::string>()].update(entity);
                notify(entities_[entity["id"].get<std::string>()]);
            }
        } else if (request.target == "/ngsi-ld/v1/entityOperations/delete") {
            for (const Json& id : body) entities_.erase(id.get<std::string>());
        } else if (request.target.starts_with("/ngsi-ld/v1/subscriptions")) {
            endpoint_ = request.method == "POST" ? body["notification"]["endpoint"]["uri"].get<std::string>() : "";
        } else {
            return {404};
        }
        return {204};
    }

    std::mutex mutex_;
    Json entities_ = Json::object();
    std::string endpoint_;
    std::vector<std::pair<std::string, std::string>> outbox_;
    bool fails_ = false;

public:
    Receiver server{[this](const live::Request& request) { return answer(request); }};
};

}  // namespace

TEST_CASE("each node is an entity") {
    const Twin twin(
        R"(<Model stop="1 s"><signal.Constant name="c" value="2" unit="K" uuid="6ba7b810-9dad-11d1-80b4-00c04fd430c8"/></Model>)");
    const std::string id = "urn:ngsi-ld:Constant:6ba7b810-9dad-11d1-80b4-00c04fd430c8";
    live::Response response =
        twin.call("GET", "/entities/urn%3Angsi-ld%3AConstant%3A6ba7b810-9dad-11d1-80b4-00c04fd430c8");
    const Json entity = Json::parse(response.body);
    CHECK((entity["id"] == id && entity["type"] == "Constant"));
    CHECK(entity["name"] == Json::parse(R"({"type":"Property","value":"c"})"));
    CHECK(entity["out"] == Json::parse(R"({"type":"Property","value":2,"unit":{"type":"Property","value":"K"}})"));
    CHECK(entity["parent"] == Json{{"type", "Relationship"}, {"object", twin.idOf("Model")}});
    CHECK_CONTAINS(response.headers["link"], "json-ld#context");
    CHECK(twin.get("/entities/" + id + "?options=keyValues&attrs=out") ==
          Json{{"id", id}, {"type", "Constant"}, {"out", 2}});
    response = twin.call("GET", "/entities/" + id, {}, {{"accept", "application/ld+json, application/json"}});
    CHECK(
        (Json::parse(response.body).contains("@context") && response.headers["content-type"] == "application/ld+json"));
    CHECK(twin.get("/entities/urn:x:y")["type"] == "https://uri.etsi.org/ngsi-ld/errors/ResourceNotFound");
}

TEST_CASE("entities are queried, in pages") {
    const Twin twin(rampModel);
    CHECK(twin.names("out>2") == Texts{"g"});
    CHECK(twin.names("out>=2") == Texts{"c", "g"});
    CHECK(twin.names("out==0..2;name!=\"c\"") == Texts{"i"});
    CHECK(twin.names("(k|period);out<1|name==\"low\",\"none\"") == Texts{"i", "low"});
    CHECK(twin.names("name~=^fi.*t$") == Texts{"first"});
    CHECK(twin.get("/entities?idPattern=:Ga.n:").size() == 1);
    live::Response page = twin.call("GET", "/entities?attrs=out&limit=1&offset=1&count=true");
    CHECK(page.headers["ngsild-results-count"] == "3");
    CHECK(Json::parse(page.body).at(0)["type"] == "Gain");
    for (const char* query : {"", "?type=Gain&limit=1001", "?q=k%3E", "?q=(k", "?idPattern=(a)"})
        CHECK(twin.get(std::string("/entities") + query)["type"] ==
              "https://uri.etsi.org/ngsi-ld/errors/BadRequestData");
}

TEST_CASE("entities are patched, made and deleted by commands") {
    const Twin twin(rampModel);
    const std::string gain = "/entities/" + twin.idOf("Gain");
    CHECK(twin.call("PATCH", gain + "/attrs", R"({"k":{"type":"Property","value":4}})").status == 204);
    CHECK(twin.valueOf("Gain", "out") == 8);
    CHECK(twin.call("PATCH", gain + "/attrs/k", R"({"value":5})").status == 204);
    const live::Response partly =
        twin.call("POST", gain + "/attrs", R"({"k":{"value":6},"out":{"value":1},"kk":{"value":1}})");
    CHECK(partly.status == 207);
    CHECK(Json::parse(partly.body)["notUpdated"].size() == 2);
    CHECK(twin.valueOf("Gain", "out") == 12);
    CHECK(twin.call("PATCH", gain + "/attrs", twin.call("GET", gain).body).status == 204);
    CHECK(twin.call("PATCH", gain + "/attrs", R"({"k":{"value":"much"}})").status == 400);
    CHECK_CONTAINS(twin.call("PATCH", gain + "/attrs", R"({"k":{"value":null}})").body, "cannot be null");
    CHECK_CONTAINS(twin.call("PATCH", gain + "/attrs", "{").body, "errors/InvalidRequest");
    CHECK(twin.call("PATCH", gain + "/attrs", R"({"k":1,"@context":"x"})").status == 400);
    CHECK(twin.call("PATCH", gain + "/attrs", R"({"k":1})", {{"content-type", "application/ld+json"}}).status == 400);
    CHECK(twin.call("PATCH", gain + "/attrs", R"({"k":1})", {{"content-type", "text/plain"}}).status == 415);

    const std::string step =
        R"({"id":"urn:ngsi-ld:Step:mine","type":"Step","before":{"type":"Property","value":7},"at":9})";
    live::Response made = twin.call("POST", "/entities", step);
    CHECK((made.status == 201 && made.headers["location"] == "/ngsi-ld/v1/entities/urn:ngsi-ld:Step:mine"));
    CHECK(twin.get("/entities/urn:ngsi-ld:Step:mine")["out"]["value"] == 7);
    CHECK(twin.call("POST", "/entities", step).status == 409);
    CHECK(twin.call("DELETE", "/entities/urn:ngsi-ld:Step:mine").status == 204);
    CHECK(twin.call("DELETE", "/entities/urn:ngsi-ld:Step:mine").status == 404);

    const std::string upsert = "/entityOperations/upsert?options=update";
    const auto setting = [&](const std::string& type, const std::string& attributes) {
        return fmt::format(R"({{"id":"{}","type":"{}",{}}})", twin.idOf(type), type, attributes);
    };
    CHECK(twin.call("POST", upsert, "[" + setting("Gain", R"("k":2)") + "," + setting("Constant", R"("value":5)") + "]")
              .status == 204);
    CHECK(twin.valueOf("Gain", "out") == 10);
    CHECK(twin.call("POST", upsert, "[" + step + "]").body == R"(["urn:ngsi-ld:Step:mine"])");
    const Json mixed =
        Json::parse(twin.call("POST", upsert,
                              "[" + setting("Gain", R"("k":"much")") + "," + setting("Constant", R"("value":1)") + "]")
                        .body);
    CHECK(mixed["success"] == Json{twin.idOf("Constant")});
    CHECK(mixed["errors"][0]["entityId"] == twin.idOf("Gain"));
    CHECK(twin.valueOf("Gain", "out") == 2);
}

TEST_CASE("subscribers are notified of what they watch") {
    const Twin twin(rampModel);
    Receiver receiver;
    const std::string wanted = subscriptionTo(receiver.url + "/hook", R"("id":"urn:s:1","q":"out>10",)");
    CHECK(twin.call("POST", "/subscriptions", wanted).headers["location"] == "/ngsi-ld/v1/subscriptions/urn:s:1");
    CHECK(twin.call("POST", "/subscriptions", wanted).status == 409);
    const auto setGain = [&](int k) {
        twin.call("PATCH", "/entities/" + twin.idOf("Gain") + "/attrs", fmt::format(R"({{"k":{}}})", k));
    };
    setGain(4);
    setGain(6);
    await([&] { return !receiver.requests().empty(); });
    CHECK(receiver.requests().at(0).target == "/hook?subscriptionId=urn:s:1");
    const Json notification = Json::parse(receiver.requests().at(0).body);
    CHECK((notification["type"] == "Notification" && notification["subscriptionId"] == "urn:s:1"));
    CHECK(notification["data"].at(0)["out"]["value"] == 12);

    CHECK(twin.call("PATCH", "/subscriptions/urn:s:1", R"({"entities":[{"type":"Integrator"}]})").status == 204);
    setGain(7);
    Visitor client(twin.url);
    client.runTo(1_s);
    await([&] { return receiver.requests().size() == 2; });
    CHECK(Json::parse(receiver.requests().at(1).body)["data"].at(0)["out"]["value"] == 14);
    CHECK(twin.get("/subscriptions").at(0)["notification"]["timesSent"] == 2);
    CHECK(twin.get("/subscriptions?role=viewer").empty());
    CHECK(twin.call("DELETE", "/subscriptions/urn:s:1").status == 204);
    CHECK(twin.call("GET", "/subscriptions/urn:s:1").status == 404);
}

TEST_CASE("units, quotes and dates are read as clients write them") {
    const Receiver receiver;
    const Twin twin(rampModel);
    const std::string value = "/entities/" + twin.idOf("Constant") + "/attrs/value";
    CHECK(twin.call("PATCH", value, R"({"type":"Property","value":2,"unitCode":"KMT"})").status == 204);
    CHECK(twin.valueOf("Constant", "out") == 2000);
    CHECK(twin.call("PATCH", value, R"({"value":50,"unit":{"type":"Property","value":"cm"}})").status == 204);
    CHECK(twin.valueOf("Constant", "out") == 0.5);
    CHECK(twin.call("PATCH", value, R"({"value":1,"unitCode":"CEL"})").status == 400);
    CHECK_CONTAINS(twin.call("PATCH", value, R"({"value":1,"unitCode":"XYZ"})").body, "'XYZ' is not known");
    CHECK(twin.get("/entities?q=name=='g'").size() == 1);
    const auto expiring = [&](const std::string& date) {
        return twin.call("POST", "/subscriptions", subscriptionTo(receiver.url, R"("expiresAt":")" + date + "\","))
            .status;
    };
    for (const char* date : {"2150-01-31T12:00:00Z", "2150-01-31T12:00:00.000Z", "2150-01-31T12:00:00+01:00"})
        CHECK(expiring(date) == 201);
    for (const char* date :
         {"2150-02-31T12:00:00Z", "2150-01-31T12:00:00 junk Z", "2020-01-31T12:00:00Z", "2191-01-01T00:00:00Z"})
        CHECK(expiring(date) == 400);
}

TEST_CASE("notifications go only to hosts that the operator allows") {
    const Receiver allowed;
    const Receiver other;
    const Twin twin(rampModel, {"--paused", "--notify-hosts", allowed.url.substr(7)});
    CHECK_CONTAINS(twin.call("POST", "/subscriptions", subscriptionTo(other.url)).body, "may not go to");
    CHECK(twin.call("POST", "/subscriptions", subscriptionTo(allowed.url + "@" + other.url.substr(7))).status == 400);
    CHECK(twin.call("POST", "/subscriptions", subscriptionTo(allowed.url, R"("id":"urn:s:1",)")).status == 201);
    CHECK_CONTAINS(twin.call("PATCH", "/subscriptions/urn:s:1", subscriptionTo(other.url)).body, "may not go to");
}

TEST_CASE("ngsijs queries, patches and is notified") {
    const std::string folder = buildFolder() + "/tests/plugins/live/ngsijs";
    if (!std::filesystem::exists(folder + "/node_modules/ngsijs")) return skip("ngsijs, which npm installs");
    const Twin twin(rampModel);
    const Outcome outcome = shell(twin, fmt::format("node '{}/visit.js' {}", folder, twin.url));
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    const Json seen = Json::parse(outcome.out);
    CHECK((seen["count"] == 1 && seen["gain"]["out"]["value"] == 6));
    CHECK(seen["notification"]["data"][0]["out"] == 20);
    CHECK(seen["entity"]["k"] == 10);
    CHECK(seen["listed"].size() == 1);
    CHECK(seen["missing"] == "NotFound");
    CHECK(twin.get("/subscriptions").empty());
}

TEST_CASE("a model is mirrored into a broker in batches, both ways, without echo") {
    MockBroker broker;
    std::string model = rampModel;
    for (int i = 0; i < 150; ++i) model.insert(model.rfind('<'), "<Node/>");
    Twin twin(model, {"--paused", "--mirror", broker.server.url, "--mirror-every", "10 ms"});
    await([&] { return broker.isSubscribed(); });
    CHECK(broker.attribute("Gain", "out") == 6);
    CHECK(broker.largestBatch == 100);

    Visitor client(twin.url);
    for (int k = 4; k <= 20; ++k) client.done(client.post({Command::set("g:k", k)}));
    await([&] { return broker.attribute("Gain", "out") == 40 && broker.undelivered == 0; });
    const std::size_t before = broker.server.requests().size();
    broker.write("Constant", "value", 5);
    await([&] { return broker.attribute("Gain", "out") == 100 && broker.undelivered == 0; });
    const std::vector<live::Request> requests = broker.server.requests();
    for (const live::Request& request : std::span(requests).subspan(before)) {
        for (const Json& entity : Json::parse(request.body)) CHECK_FALSE(entity.contains("value"));
    }
    Texts fromBroker;
    for (const Json& entry : Json::parse(client.done(client.request(R"({"type":"report"})")).value)) {
        if (entry["who"] == "broker") fromBroker.push_back(entry["text"]);
    }
    CHECK(fromBroker == Texts{"set c:value to 5"});

    client.done(client.post({Command::remove("low"), Command::remove("i")}));
    await([&] { return broker.attribute("Integrator", "out").is_null(); });
    broker.fail(true);
    client.done(client.post({Command::set("g:k", 1)}));
    await([&] { return twin.program->output().find("cannot mirror into") != std::string::npos; });
    broker.fail(false);
    await([&] { return broker.attribute("Constant", "value") == 5 && broker.isSubscribed(); });
    client.request(R"({"type":"end"})");
    CHECK(twin.finish() == 0);
    CHECK_FALSE(broker.isSubscribed());
}

TEST_CASE("viewers cannot take the subscriptions that an instructor needs") {
    const Twin twin(rampModel);
    const Receiver receiver;
    for (const std::string role : {"viewer", "trainee"}) {
        for (int i = 0; i <= 64; ++i)
            CHECK(twin.call("POST", "/subscriptions?role=" + role, subscriptionTo(receiver.url)).status ==
                  (i < 64 ? 201 : 403));
    }
    CHECK(twin.call("POST", "/subscriptions", subscriptionTo(receiver.url)).status == 201);
}

TEST_CASE("after a rewind, the broker's write counts, and it gets the model's values again") {
    MockBroker broker;
    const Twin twin(rampModel, {"--paused", "--mirror", broker.server.url, "--mirror-every", "10 ms"});
    await([&] { return broker.isSubscribed(); });
    Visitor client(twin.url);
    client.runTo(5_s);
    client.done(client.post({Command::set("g:k", 4)}));
    await([&] { return broker.attribute("Gain", "k") == 4 && broker.undelivered == 0; });
    client.done(client.rewind(Time() + 1_s));
    broker.write("Constant", "value", 5);
    await([&] { return broker.attribute("Gain", "out") == 15; });
    CHECK(broker.attribute("Gain", "k") == 3);
    CHECK(twin.valueOf("Constant", "value") == 5);
}

TEST_CASE("the mirror warns if the broker does not answer at the end") {
    live::Network silent;
    std::vector<live::Respond> unanswered;
    const live::Authority address = silent.listen(
        {.address = {"127.0.0.1", "0"},
         .onRequest = [&](const live::Request&, const live::Respond& respond) { unanswered.push_back(respond); }});
    Twin twin(rampModel, {"--mirror", "http://" + address.text(), "--until", "10 ms"});
    twin.finish();
    silent.stop();
    CHECK_CONTAINS(twin.program->output(), "may lack the last values");
}
