#include <simulate.hpp>

#include <vtb/child_process.hpp>

#include <arpa/inet.h>
#include <mongoc/mongoc.h>

using namespace vtb;
using namespace vtb::test;

namespace {

std::string freePort() {
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    REQUIRE(bind(probe, reinterpret_cast<sockaddr*>(&address), size) == 0);
    getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size);
    close(probe);
    return std::to_string(ntohs(address.sin_port));
}

/// A mongod of the test's own, on loopback.
class Server : public Scratch {
public:
    Server()
        : process({.command = {toolFolder("mongodb") + "/bin/mongod", "--dbpath", folder_.path(), "--bind_ip",
                               "127.0.0.1", "--port", port_, "--nounixsocket", "--wiredTigerCacheSizeGB", "0.25"}}) {
        for (int i = 0; i < 1200 && process.output().find("Waiting for connections") == std::string::npos; ++i)
            REQUIRE_MESSAGE(!process.waitFor(std::chrono::milliseconds(50)), process.output());
    }

    std::string uri() const { return "mongodb://127.0.0.1:" + port_ + "/lab"; }
    std::string source(const std::string& attributes) const {
        return "<database.Source name='s' uri='" + uri() + "' " + attributes + "/>";
    }

    /// Runs a command in JSON, and returns the reply.
    std::string command(const std::string& json) const {
        mongoc_init();
        mongoc_client_t* const client = mongoc_client_new(uri().c_str());
        bson_error_t error{};
        bson_t* const request = bson_new_from_json(reinterpret_cast<const std::uint8_t*>(json.c_str()), -1, &error);
        REQUIRE(request != nullptr);
        bson_t reply;
        CHECK(mongoc_client_command_simple(client, "lab", request, nullptr, &reply, &error));
        char* const text = bson_as_relaxed_extended_json(&reply, nullptr);
        std::string result = text;
        bson_free(text);
        bson_destroy(&reply);
        bson_destroy(request);
        mongoc_client_destroy(client);
        return result;
    }

private:
    TemporaryFolder folder_;
    std::string port_ = freePort();

public:
    ChildProcess process;
};

bool lacksMongo() {
    if (toolFolder("mongodb").empty()) skip("mongodb from conda-forge");
    return toolFolder("mongodb").empty();
}

}  // namespace

TEST_CASE("MongoDB is a source, read in pages with bound values, and a sink") {
    if (lacksMongo()) return;
    const Server server;
    server.command(R"({"insert": "log", "documents": [
        {"time": {"$date": "2024-03-01T00:00:02Z"}, "place": "a", "air": {"T": 30.5}},
        {"time": {"$date": "2024-03-01T00:00:00Z"}, "place": "a", "air": {"T": 10}},
        {"time": {"$date": "2024-03-01T00:00:01Z"}, "place": "a", "air": {"T": 21}},
        {"time": {"$date": "2024-03-01T00:00:01Z"}, "place": "a", "air": {"T": 20}},
        {"time": {"$date": "2024-03-01T00:00:01Z"}, "place": "b", "air": {"T": -1}}, {"place": "a"}]})");
    for (const int page : {1, 2, 1000}) {
        const Document model =
            modelOf(server.source("table='log' columns='air.T' where='place = :p and air.T > 0' p='a' "
                                  "page='" +
                                  std::to_string(page) + "'") +
                    "<Set path=':stop' value='3'/>");
        Simulation simulation(runtime(), model);
        CHECK(sample(simulation, "s:air.T", 1_s, 3_s) == Array{10, 20, 30.5, 30.5});
        CHECK(realAt(simulation, "s:played") == 4);
        CHECK(realAt(simulation, "s:pages") == (4 / page) + 1);
        checkTimeTravel(model, {1_s});
    }
    const auto start = [&](const std::string& attributes) {
        Simulation(runtime(), modelOf(server.source(attributes))).start();
    };
    CHECK_ERROR(start(R"(table='log' columns='air.T' where='place = :p' p='{"$ne": 1}')"), "no row of 'log'");
    CHECK_ERROR(start("table='logs' columns='air.T'"), "has no collection 'logs'; did you mean 'log'?");
    CHECK_ERROR(start("table='log' columns='plaec[text]'"), "has no field 'plaec'; did you mean 'place'?");

    Simulation reading(runtime(), modelOf(server.source("table='log' columns='air.T' page='1'")));
    reading.start();
    server.command(R"({"drop": "log"})");
    CHECK_ERROR(reading.runUntil(Time() + 3_s), "s at 1 s: the database 'lab' has no collection 'log'");

    server.model("m.xml", "<signal.Step name='x' at='1.5' before='1' after='2'/><database.Sink uri='" + server.uri() +
                              "' table='r' select='x:out' run='one'/>");
    CHECK(shell(server, "vtb run m.xml --until 2").status == 0);
    CHECK(shell(server, "vtb run m.xml --until 2 --set x:after=3").status == 0);
    CHECK_CONTAINS(
        server.command(R"({"find": "r", "projection": {"_id": 0}})"),
        R"([ { "run" : "one", "time" : 0.0, "x:out" : 1.0 }, { "run" : "one", "time" : 1.5, "x:out" : 3.0 } ])");
}

TEST_CASE("MongoDB's Booleans can be filtered, and what it would misread or spoil is refused") {
    if (lacksMongo()) return;
    const Server server;
    std::string many = R"({"time": 0, "ok": false, "v": 1, "text": "3"})";
    for (int i = 1; i < 12; ++i) many += R"(, {"ok": true, "v": 2, "time": )" + std::to_string(i) + "}";
    server.command(R"({"insert": "log", "documents": [)" + many + "]}");
    server.command(R"({"insert": "mixed", "documents": [{"time": 0, "v": 1}, {"time": "1", "v": 2}]})");
    server.command(R"({"insert": "texts", "documents": [{"time": "2", "v": 1}, {"time": "10", "v": 2}]})");
    const auto played = [&](const std::string& attributes) {
        return sample(server.source("columns='v' " + attributes), "s:played", 20_s, 20_s).back();
    };
    CHECK(played("table='log' where='ok = true'") == 11);
    CHECK(played("table='log' where='ok != true'") == 1);
    CHECK_ERROR(played("table='log' where='text > 1'"), "'text' holds texts, which cannot be ordered against a number");
    CHECK_ERROR(played("table='mixed'"), "'time' holds numbers and texts");
    CHECK_ERROR(played("table='texts'"), "'10' sorts before '2'");

    server.model("m.xml", server.source("table='log' columns='v' page='1'"));
    CHECK_CONTAINS(shell(server, "vtb run m.xml --until 1").err, R"(give it the index {"time": 1, "_id": 1})");
    server.command(R"({"createIndexes": "log", "indexes": [{"key": {"time": 1, "_id": 1}, "name": "pages"}]})");
    CHECK(shell(server, "vtb run m.xml --until 1").err.find("warning") == std::string::npos);

    const std::string x = "<signal.Constant name='x' value='1'/>";
    const std::string sink = "<database.Sink table='log' select='x:out' uri='" + server.uri() + "'/>";
    CHECK_CONTAINS(findingsIn(modelOf(x + sink + server.source("table='log' columns='v'"))),
                   "s reads the collection 'log'");
    CHECK_CONTAINS(findingsIn(modelOf(x + sink + sink)), "writes the collection 'log' too");
    CHECK_ERROR(sample(x + sink, "x:out", 1_s, 1_s), "holds something other than results");
}

TEST_CASE("a MongoDB that goes away or hangs ends the run with status 3, and the results so far are kept") {
    if (lacksMongo()) return;
    for (const auto& [signal, node] : std::vector<std::pair<std::string, std::string>>{
             {"KILL", "Source table='log' columns='v' page='1'"},
             {"STOP", "Source table='log' columns='v' page='1'"},
             {"KILL", "Sink table='r' select='x:out' every='1' batch='1'"}}) {
        const Server server;
        server.command(R"({"insert": "log", "documents": [{"time": 0, "v": 1}, {"time": 3, "v": 2}]})");
        server.write("vandal.sh", "while read v t h; do [ $v = step ] && kill -" + signal + " " +
                                      std::to_string(server.process.id()) + " && sleep 1; echo done; done");
        server.model("m.xml", "<database." + node + " name='s' timeout='3 s' uri='" + server.uri() +
                                  "'/><signal.Constant name='x' value='4'/>"
                                  "<process.Stepped period='2.5' program='sh' file='vandal.sh'/>");
        const Outcome outcome = shell(server, "vtb run m.xml --until 4 --record x:out --every 1 --out r.csv");
        CHECK(outcome.status == 3);
        CHECK_CONTAINS(outcome.err, "s at 3 s: MongoDB, database 'lab': ");
        CHECK(server.read("r.csv").starts_with("time,x:out\n0,4\n1,4\n2,4\n"));
    }
}

TEST_CASE("a malformed address of MongoDB is refused without connecting") {
    const auto refusal = [](const std::string& uri) {
        return findingsIn(modelOf("<database.Source table='t' columns='v' uri='" + uri + "'/>"));
    };
    CHECK_CONTAINS(refusal("127.0.0.1"), "write mongodb://HOST:PORT/DATABASE");
    CHECK_CONTAINS(refusal("mongodb://127.0.0.1"), "the database is missing");
}
