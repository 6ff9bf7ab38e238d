#include "raw.hpp"

using namespace vtb;
using namespace vtb::test;

TEST_CASE("options that cannot be served are refused before anything listens") {
    const Scratch scratch;
    scratch.write("model.xml", rampModel);
    const auto refusalOf = [&](const std::string& options) {
        const Outcome outcome = shell(scratch, "vtb run model.xml " + options);
        CHECK(outcome.status == 2);
        return outcome.err;
    };
    CHECK_CONTAINS(refusalOf("--serve 0.0.0.0:0"), "it needs a token");
    CHECK_CONTAINS(refusalOf("--serve localhost"), "has no port");
    CHECK_CONTAINS(refusalOf("--serve 127.0.0.1:70000"), "is no address");
    CHECK_CONTAINS(refusalOf("--paused"), "--paused needs --serve");
    CHECK_CONTAINS(refusalOf("--serve 0 --token a --viewer-token a"), "a token of its own");
    CHECK_CONTAINS(refusalOf("--serve 0 --tls-cert model.xml"), "holds no certificate");
    CHECK_CONTAINS(refusalOf("--serve 0 --run-ahead 0"), "--run-ahead");
    CHECK_CONTAINS(refusalOf("--serve 0 --verify"), "cannot go with --verify");
    CHECK_CONTAINS(refusalOf("--serve 0 --start-points ."), "holds no snapshots");
    const Receiver taken;
    CHECK_CONTAINS(refusalOf("--serve " + taken.url.substr(7)), "Address already in use");
}

TEST_CASE("a token gives a role, and a viewer changes nothing") {
    const ServedRun run(rampModel, {"--paused", "--token", "big secret", "--viewer-token", "look"});
    CHECK(RawSocket(run.url + "/ws").closure() == "this server needs a token");
    CHECK(RawSocket(run.url + "/ws?token=big").closure() == "that token is wrong");
    CHECK(RawSocket(run.url + "/ws?token=big%20secret").messages("hello").at(0)["role"] == "instructor");
    CHECK(http("GET", run.url + "/ngsi-ld/v1/entities?type=Gain").status == 401);
    CHECK(http("GET", run.url + "/report?token=look").status == 403);

    Visitor viewer(run.url + "/?token=look", {.role = "instructor"});
    viewer.done(viewer.watch({"g:k"}));
    CHECK(viewer.present().hello.role == "viewer");
    CHECK_FALSE(viewer.present().values.at("g:k").writable);
    CHECK_CONTAINS(viewer.answer(viewer.post({Command::set("g:k", 1)})).error, "a viewer cannot change");
    CHECK_CONTAINS(viewer.answer(viewer.post({Command::remove("g")})).error, "a viewer cannot change");
    CHECK_CONTAINS(viewer.answer(viewer.run()).error, "only an instructor");
    const live::Headers bearer{{"authorization", "Bearer look"}};
    const Json gain = Json::parse(http("GET", run.url + "/ngsi-ld/v1/entities?type=Gain", {}, bearer).body).at(0);
    const std::string entity = run.url + "/ngsi-ld/v1/entities/" + gain["id"].get<std::string>();
    CHECK(http("PATCH", entity + "/attrs", R"({"k":1})", bearer).status == 403);
    CHECK(http("DELETE", entity, {}, bearer).status == 403);
    CHECK(viewer.number("g:k") == 3);

    const ServedRun shown(rampModel, {"--paused", "--read-only"});
    CHECK(RawSocket(shown.url + "/ws").messages("hello").at(0)["role"] == "viewer");
}

TEST_CASE("off loopback, every client needs the token, and nobody is notified unless the operator says so") {
    const Scratch scratch;
    if (shell(scratch, "PATH=$PATH:/usr/sbin unshare -rn ip link set lo up").status != 0)
        return skip("network namespaces");
    scratch.write("model.xml", rampModel);
    scratch.write("lab.sh", R"(ip link set lo up
        VTB_TOKEN=secret vtb run model.xml --serve 0.0.0.0:8080 --paused 2>log &
        until grep -q 'in the clear' log; do sleep 0.05; done
        ask() {
            exec 3<>/dev/tcp/127.0.0.1/8080
            printf '%s HTTP/1.0\r\nHost: %s\r\nContent-Type: application/json\r\nContent-Length: %s\r\n\r\n%s' \
                "$1" "$2" "${#3}" "$3" >&3
            cat <&3
        }
        ask 'GET /ngsi-ld/v1/types' 192.0.2.1 >without
        ask 'GET /ngsi-ld/v1/types?token=secret' 192.0.2.1 >with
        ask 'GET /ngsi-ld/v1/types?token=secret' rebound.example >rebound
        ask 'POST /ngsi-ld/v1/subscriptions?token=secret' 192.0.2.1 '{"type":"Subscription","watchedAttributes":["out"],
            "notification":{"endpoint":{"uri":"http://127.0.0.1:8080/"}}}' >subscribed
        kill $!; wait)");
    shell(scratch, "PATH=$PATH:/usr/sbin timeout 100 unshare -rn bash lab.sh");
    CHECK_CONTAINS(scratch.read("without"), "HTTP/1.1 401");
    CHECK_CONTAINS(scratch.read("with"), "Integrator");
    CHECK_CONTAINS(scratch.read("rebound"), "HTTP/1.1 403");
    CHECK_CONTAINS(scratch.read("subscribed"), "notifications may not go to 127.0.0.1:8080");
}

TEST_CASE("Host and Origin are checked") {
    const ServedRun run(rampModel,
                        {"--paused", "--allow-hosts", "Twin.example", "--allow-origins", "https://lab.example"});
    const std::string types = run.url + "/ngsi-ld/v1/types";
    CHECK(http("GET", types, {}, {{"host", "rebound.example"}}).status == 403);
    CHECK(http("GET", types, {}, {{"host", "127.0.0.1.example"}}).status == 403);
    CHECK(http("GET", types, {}, {{"host", "twin.example:80"}}).status == 200);
    CHECK(http("GET", types, {}, {{"host", "localhost:1"}}).status == 200);
    for (const char* origin : {"http://other.example", "null", "http://127.0.0.1:1", "http://lab.example"}) {
        CHECK(http("GET", types, {}, {{"origin", origin}}).status == 403);
        CHECK_CONTAINS(RawSocket(run.url + "/ws", {{"origin", origin}}).closure(), "that origin may not connect");
    }
    CHECK(RawSocket(run.url + "/ws", {{"origin", run.url}}).closure().empty());
    CHECK(http("OPTIONS", types, {}, {{"origin", "https://lab.example"}}).headers["access-control-allow-origin"] ==
          "https://lab.example");
}

TEST_CASE("TLS serves clients that trust its certificate") {
    if (findProgram("openssl").empty()) return skip("openssl");
    ServedRun run;
    REQUIRE(shell(run,
                  "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem "
                  "-subj /CN=test -addext subjectAltName=IP:127.0.0.1")
                .status == 0);
    run.start(rampModel, {"--paused", "--tls-cert", "cert.pem", "--tls-key", "key.pem"});
    CHECK(run.url.starts_with("https://"));
    Visitor client(run.url, {.certificate = run.path("cert.pem")});
    client.done(client.watch({"g:out"}));
    CHECK(client.number("g:out") == 6);
    CHECK_CONTAINS(RawSocket(run.url + "/ws").closure(), "certificate verify failed");
    const std::string other = "https://localhost" + run.url.substr(run.url.rfind(':'));
    Visitor misled(other, {.certificate = run.path("cert.pem")});
    CHECK_CONTAINS(misled.answer(misled.pause()).error, "certificate verify failed");
    CHECK_CONTAINS(
        shell(run, R"(printf 'GET /ngsi-ld/v1/types HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' | )"
                   "openssl s_client -quiet -verify_return_error -CAfile cert.pem -connect " +
                       run.url.substr(8))
            .out,
        "Integrator");
}

TEST_CASE("no route lets a client name a file, load code or start a program") {
    const ServedRun run(R"(<Model stop="9 s"><scene.Look name="look"/><signal.Constant name="c"/>
        <scenario.Action name="act" at="5 s" set="c:value" value="1"/></Model>)");
    Visitor client(run.url);
    for (const Command& command :
         {Command::set("look:file", "model.xml"), Command::set("act:value", "model.xml"),
          Command::set("act:set", "look:file"), Command::call("act:arm"),
          Command::create("p", "process.Stepped", {{"file", "model.xml"}}),
          Command::create("p", "fmi.Fmu", {{"file", "x.fmu"}}),
          Command::create("p", "Include", {{"file", "model.xml"}}),
          Command::create("p", "signal.Table", {{"file", "model.xml"}}),
          Command::create("p", "can.Logger", {{"file", "made"}}),
          Command::create("p", "scene.Look", {{"file", "model.xml"}}),
          Command::create("p", "scenario.Action", {{"set", "look:file"}, {"value", "model.xml"}}),
          Command::create("p", "scenario.Fault", {{"port", "look:file"}, {"value", "model.xml"}})}) {
        const std::string error = client.answer(client.post({command})).error;
        CHECK_MESSAGE((error.starts_with("no client may") || error.ends_with("own business")), command.path, ": ",
                      error);
    }
    CHECK_CONTAINS(
        client.answer(client.post({Command::create("p", "scene.Look"), Command::set("p:file", "model.xml")})).error,
        "there is no node 'p'");

    const std::string entities = run.url + "/ngsi-ld/v1/entities";
    const std::string look = Json::parse(http("GET", entities + "?type=Look").body).at(0)["id"];
    CHECK_CONTAINS(http("PATCH", entities + "/" + look + "/attrs", R"({"file":"model.xml"})").body, "no client may");
    CHECK_CONTAINS(http("POST", entities, R"({"id":"urn:a:b","type":"Table","file":"model.xml"})").body,
                   "no client may");
    CHECK_CONTAINS(http("POST", entities, R"({"id":"urn:a:b","type":"process.Stepped"})").body, "no client may");
    CHECK(run.list() == Texts{"model.xml"});
    for (const char* path : {"/model.xml", "/../model.xml", "/%2e%2e/%2e%2e/bin/vtb"})
        CHECK(http("GET", run.url + path).status == 404);
}

TEST_CASE("bad requests get errors, and the limits hold") {
    const ServedRun run(rampModel);
    RawSocket raw(run.url + "/ws");
    for (const std::string& text : {std::string("{"), std::string("[1]"), std::string(100'000, '[')}) raw.send(text);
    CHECK_CONTAINS(raw.refusalOf(R"({"type":"dance"})"), "there is no request 'dance'");
    CHECK_CONTAINS(raw.messages("reply").at(0)["error"], "this is no JSON");
    CHECK_CONTAINS(raw.messages("reply").at(2)["error"], "may nest 32 levels");
    CHECK_CONTAINS(raw.refusalOf(R"({"type":"watch","paths":"g:out"})"), "'paths' must be a list of texts");
    CHECK_CONTAINS(raw.refusalOf(R"({"type":"commands","commands":[{"path":"g:k","value":[1]}]})"),
                   "no value of type real");
    CHECK_CONTAINS(raw.refusalOf(R"({"type":"commands","commands":[7]})"), "needs a 'path'");
    CHECK(raw.ask(R"({"type":"rewind","time":1e300})").contains("error"));
    CHECK_CONTAINS(raw.refusalOf(R"({"type":"rewind"})"), "needs a 'time'");
    CHECK_CONTAINS(raw.refusalOf(R"({"paths":[]})"), "needs a 'type'");
    raw.send(std::string(5 << 20, ' '));
    await([&] { return !raw.closure().empty(); });
    CHECK(http("POST", run.url + "/ngsi-ld/v1/entities", std::string(5 << 20, ' ')).status == 413);
    CHECK(http("GET", run.url + "/", {}, {{"x", std::string(20'000, 'x')}}).status == 431);

    live::Network network;
    std::atomic<int> opened = 0;
    std::atomic<int> refused = 0;
    for (int i = 0; i < 260; ++i) {
        network.connect(live::Url::parse(run.url + "/ws"), {},
                        {[&](const auto&) { ++opened; }, [](std::string_view, bool) { return true; },
                         [&](const std::string& why) { refused += why == "this server takes 256 clients" ? 1 : 0; }});
        await([&] { return opened + refused > i; });
    }
    CHECK((opened >= 255 && opened <= 256));
    network.stop();
}

TEST_CASE("batches, the nodes that clients make, and connections are bounded") {
    const ServedRun run(rampModel);
    RawSocket raw(run.url + "/ws");
    int made = 0;
    const auto creating = [&](int count) {
        Json commands = Json::array();
        for (int i = 0; i < count; ++i)
            commands.push_back({{"action", "create"}, {"path", "n" + std::to_string(made++)}, {"value", "Node"}});
        return raw.refusalOf(Json{{"type", "commands"}, {"commands", commands}}.dump());
    };
    CHECK_CONTAINS(creating(20'001), "20000");
    for (int i = 0; i < 5; ++i) CHECK(creating(20'000) == "it was not refused");
    CHECK_CONTAINS(creating(1), "clients may make 100000 nodes");

    const std::string port = run.url.substr(run.url.rfind(':') + 1);
    // With the WebSocket, the last of these is the 513th. Reading ends at once where the server has hung up.
    const Outcome flood = shell(run, "for i in $(seq 512); do exec {last}<>/dev/tcp/127.0.0.1/" + port +
                                         "; done; read -t 20 -u $last; echo $?");
    CHECK(flood.out == "1\n");
    CHECK_FALSE(raw.ask(R"({"type":"pause"})").contains("error"));
}

TEST_CASE("no client can give a real that is not a finite number") {
    const ServedRun run(R"(<Model stop="9 s"><signal.Gain name="g"/><scene.Look name="box"/></Model>)");
    RawSocket raw(run.url + "/ws");
    const auto refusalOf = [&](const std::string& command) {
        return raw.refusalOf(R"({"type":"commands","commands":[)" + command + "]}");
    };
    CHECK_CONTAINS(refusalOf(R"({"path":"g:k","value":null})"), "no value of type real");
    CHECK_CONTAINS(refusalOf(R"({"path":"g:k","value":true})"), "no value of type real");
    CHECK_CONTAINS(refusalOf(R"({"path":"box:at","value":[0,null,0]})"), "no value of type real");
    CHECK_CONTAINS(refusalOf(R"({"path":"g:k","value":"inf"})"), "only finite");
    CHECK_CONTAINS(refusalOf(R"({"path":"box:at","value":"0 -inf 0"})"), "only finite");
    CHECK_CONTAINS(refusalOf(R"({"action":"create","path":"h","value":"signal.Gain","attributes":{"k":"inf"}})"),
                   "only finite");
    const std::string entities = run.url + "/ngsi-ld/v1/entities";
    const std::string gain = Json::parse(http("GET", entities + "?type=Gain").body).at(0)["id"];
    CHECK_CONTAINS(http("PATCH", entities + "/" + gain + "/attrs/k", R"({"value":"inf"})").body, "only finite");
}

TEST_CASE("a flood of requests is read no faster than the limit") {
    const ServedRun run(rampModel);
    RawSocket raw(run.url + "/ws");
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < 4000; ++i) raw.send(R"({"type":"seen"})");
    CHECK_FALSE(raw.ask(R"({"type":"pause"})").contains("error"));
    // 2,000 go at once, and the rest take a second. A busy machine only makes it longer.
    CHECK(std::chrono::steady_clock::now() - start > std::chrono::milliseconds(900));
}

TEST_CASE("a client that does not read its replies is dropped") {
    const ServedRun run(rampModel);
    RawSocket instructor(run.url + "/ws");
    RawSocket deaf(run.url + "/ws");
    const auto clients = [&] { return instructor.messages("status").back()["clients"].size(); };
    await([&] { return clients() == 2; });
    deaf.stopReading();
    // Each reply repeats the id. The sockets' own buffers take some of them.
    const std::string request = R"({"type":"pause","id":")" + std::string(1 << 20, 'x') + R"("})";
    int sent = 0;
    await([&] {
        if (deaf.hasSentAll() && ++sent < 128) deaf.send(request);
        return clients() == 1;
    });
    CHECK(sent >= 64);
}
