// Requests to a served run, which the harness starts anew for each input.
#include "../../plugins/live/network.hpp"
#include "loopback.hpp"

#include <vtb/run_option.hpp>

#include <future>
#include <thread>

namespace vtb::fuzz {
namespace {

constexpr const char* servedModel = R"(<Model format="1" name="m" stop="2 s">
    <signal.Constant name="c" value="2" unit="m"/><signal.Integrator name="i" period="500 ms"/>
    <signal.Gain name="g" k="3" unit="m" uuid="11111111-1111-4111-8111-111111111111"/><scene.Visitor name="v"/>
    <Table name="t" columns="p:vector[m] n:text" rows="2"/><Connector from="c:out" to="g:in"/></Model>)";

/// An instructor's connection to a run.
struct Visit {
    /// Takes what the server says of a request. It catches any exception, so others than Error show only here.
    void hear(std::string_view answer, bool isRefusal) {
        if (isRefusal) refusal = answer;
        if (answer.find("\":\"[json.exception.") != std::string_view::npos) stray = answer;
    }

    Loopback sink{SOCK_STREAM};  ///< The only place where notifications may go. It refuses them.
    std::string origin;
    std::string refusal;
    std::string stray;
    live::Network network;
    std::shared_ptr<live::Socket> socket;
};

/// Calls `ask` on a thread of its own, and then ends the run.
void visitRun(const std::function<void(Visit&)>& ask) {
    Runtime& runtime = runtimeWith({"signal", "scene", "live"});
    Simulation run(runtime, Document::parse(servedModel, "served.xml"));
    std::promise<void> opened;
    std::promise<void> closed;
    Visit visit;
    const RunRequest request{
        .options = {
            {"--serve", "127.0.0.1:0"}, {"--notify-hosts", visit.sink.address()}, {"--paused", ""}, {"--stay", ""}}};
    const auto server = runtime.extension<RunOption>("--serve HOST:PORT")->attach(run, request, "");
    const live::SocketEvents events{[&](const std::shared_ptr<live::Socket>& socket) {
                                        visit.socket = socket;
                                        opened.set_value();
                                    },
                                    [&](std::string_view text, bool binary) {
                                        if (!binary) visit.hear(text, text.find("\"error\":") != std::string::npos);
                                        return true;
                                    },
                                    [&](const std::string&) { closed.set_value(); }};
    {
        std::jthread client;
        const Listener listener = run.onLog([&](const Diagnostic& line) {
            const std::string opening = "serving at ";
            if (client.joinable() || !line.message.starts_with(opening)) return;
            visit.origin = line.message.substr(opening.size(), line.message.size() - opening.size() - 1);
            client = std::jthread([&] {
                visit.network.connect(live::Url::parse(visit.origin + "/ws"), {}, events);
                opened.get_future().wait();
                ask(visit);
                visit.socket->sendText(R"({"type":"end"})");
                closed.get_future().wait();
                visit.network.stop();
            });
        });
        server->run();
    }
    require(visit.stray.empty(), "the server throws only Error: " + visit.stray);
    if (!visit.refusal.empty()) throw Error(visit.refusal);
}

/// A message on each line.
void takeWebSocket(std::string_view input) {
    visitRun([&](Visit& visit) {
        while (!input.empty()) {
            std::string message(takePiece(input, '\n'));
            // Beast hangs up on text that is no UTF-8, and JSON's escapes give any character.
            for (char& byte : message) byte = static_cast<char>(byte & 0x7F);
            visit.socket->sendText(message);
        }
    });
}

Texts webSocketSamples() {
    return {
        R"({"id":1,"type":"watch","paths":["**:*","g:k"],"rate":30}
{"type":"structure"}
{"type":"tables","tables":[{"path":"t","columns":["p"]}],"rate":10}
{"type":"stages","rate":30,"window":2}
{"type":"seen"}
{"type":"presence","position":[1,2,3]})",
        R"({"id":2,"type":"commands","commands":[{"path":"g:k","value":4},{"path":"c:value","value":"3 mm"}],"merge":true}
{"type":"commands","commands":[{"action":"create","path":"h","value":"signal.Gain","attributes":{"k":"2"}}],"at":0}
{"type":"commands","commands":[{"action":"connect","path":"i:out","value":"h:in"}]}
{"type":"commands","commands":[{"action":"remove","path":"h"}]})",
        R"({"type":"save","name":"a"}
{"type":"step"}
{"type":"speed","factor":0}
{"type":"run","until":1}
{"type":"pause"}
{"type":"rewind","time":0,"retry":true}
{"type":"restore","name":"a"}
{"id":3,"type":"report"})"};
}

/// A request on each line: the method, the path after /ngsi-ld/v1 and the body, with a space between them.
void takeNgsiLd(std::string_view input) {
    visitRun([&](Visit& visit) {
        while (!input.empty()) {
            std::string_view line = takePiece(input, '\n');
            const std::string method(takePiece(line, ' '));
            const std::string path(takePiece(line, ' '));
            if (method != "GET" && method != "POST" && method != "PATCH" && method != "PUT" && method != "DELETE")
                continue;
            std::string body(line);
            if (const std::size_t at = body.find("SINK"); at != std::string::npos)
                body.replace(at, 4, visit.sink.address());
            live::Url url = live::Url::parse(visit.origin);
            url.target = "/ngsi-ld/v1" + path;
            const auto done = std::make_shared<std::promise<void>>();
            visit.network.fetch(url, {method, {}, {{"content-type", "application/json"}}, body},
                                [&visit, done](const live::Response& response) {
                                    visit.hear(response.body, !response.isSuccess());
                                    if (response.status == 500) visit.stray = response.body;
                                    done->set_value();
                                });
            done->get_future().wait();
        }
    });
}

Texts ngsiLdSamples() {
    const std::string subscribing =
        R"(POST /subscriptions {"id":"urn:s:1","type":"Subscription","entities":[{"type":"Gain"}],"q":"k>1",)"
        R"("watchedAttributes":["k"],"throttling":1,"notification":{"endpoint":{"uri":"http://SINK/"}}}
PATCH /subscriptions/urn:s:1 {"entities":[{"type":"Integrator","idPattern":".*"}]}
GET /subscriptions)";
    const std::string querying =
        "GET /entities?type=Gain&q=(k%3E2;k==1..5)|name==%22a%22,%22g%22&idPattern=^urn.*1$&limit=5&offset=0\nGET "
        "/types";
    const std::string gain = "urn:ngsi-ld:Gain:11111111-1111-4111-8111-111111111111";
    return {querying, "GET /entities/" + gain + "?attrs=k,out&options=keyValues",
            "PATCH /entities/" + gain + R"(/attrs {"k":{"type":"Property","value":4}})",
            R"(POST /entityOperations/upsert [{"id":"urn:ngsi-ld:Step:a","type":"Step","before":{"value":7},"at":9}]
DELETE /entities/urn:ngsi-ld:Step:a)",
            subscribing};
}

}  // namespace

void addLiveTargets(Targets& targets) {
    targets["websocket"] = {takeWebSocket, webSocketSamples};
    targets["ngsi-ld"] = {takeNgsiLd, ngsiLdSamples};
}

}  // namespace vtb::fuzz
