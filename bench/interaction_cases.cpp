// From a client's command to its effect at that client, on loopback, with the server in a process of its own.
#include "../plugins/live/network.hpp"
#include "bench.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/child_process.hpp>
#include <vtb/live/client.hpp>
#include <vtb/plugins.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <future>
#include <mutex>
#include <thread>

namespace bench {
namespace {

namespace live = vtb::live;
using nlohmann::json;

constexpr std::chrono::seconds patience(60);
constexpr std::chrono::microseconds displayFrame(11'111);
constexpr int components = 100;
constexpr int attributes = 50;

class Twin {
public:
    explicit Twin(std::vector<std::string> words) : program_({.command = commandWith(std::move(words))}) {
        const std::string opening = "serving at ";
        while (program_.output().find("/\n") == std::string::npos) {
            if (program_.waitFor(std::chrono::milliseconds(5))) throw std::runtime_error(program_.output());
        }
        url = program_.output().substr(program_.output().find(opening) + opening.size());
        url.resize(url.find("/\n"));
    }

    std::string call(const std::string& method, const std::string& path, const std::string& body = {}) {
        std::promise<live::Response> done;
        network.fetch(live::Url::parse(url + "/ngsi-ld/v1" + path),
                      {method, {}, {{"content-type", "application/json"}}, body},
                      [&](const live::Response& response) { done.set_value(response); });
        const live::Response response = done.get_future().get();
        if (!response.isSuccess() || response.status == 207) throw std::runtime_error(response.body);
        return response.body;
    }

    std::string url;
    live::Network network;

private:
    static std::vector<std::string> commandWith(std::vector<std::string> words) {
        words.insert(words.begin(), {vtb::installationFolder() + "/bin/vtb", "run", "--serve", "127.0.0.1:0"});
        return words;
    }

    vtb::ChildProcess program_;
};

/// In milliseconds, with a frame of the display between one round and the next.
Measurement percentile99(int rounds, const std::function<void(int)>& round) {
    std::vector<double> times;
    for (int i = -10; i < rounds; ++i) {
        std::this_thread::sleep_for(displayFrame);
        const double time = nanosecondsOf([&] { round(i + 10); }) / 1e6;
        if (i >= 0) times.push_back(time);
    }
    std::ranges::sort(times);
    return {times[(times.size() * 99 / 100) - 1]};
}

void hear(live::Client& client, const std::function<bool(const live::News&)>& suffices) {
    while (client.wait(patience)) {
        const live::News news = client.take();
        for (const live::Reply& reply : news.replies) {
            if (!reply.error.empty()) throw std::runtime_error(reply.error);
        }
        if (suffices(news)) return;
    }
    throw std::runtime_error("the server does not answer");
}

Twin lab() {
    return Twin({VTB_SOURCE_FOLDER "/models/training.xml", "--set", "lab/sink:opening=1"});
}

/// The valve is shut and opened a little in turn, so that the tank neither fills nor empties.
/// Each flow tells which command it answers.
bool answers(int round, double flow) {
    return (flow > 1e-6) == (round % 2 != 0);
}

Measurement valveOverWebSocket() {
    const Twin twin = lab();
    live::Client client(twin.url);
    client.watch({"lab/*:flow", "lab/tank:level"});
    client.followStages();
    return percentile99(500, [&](int round) {
        client.post({vtb::Command::set("lab/valve:turns", 1.0 * (round % 2))});
        hear(client, [&](const live::News& news) {
            return std::ranges::any_of(news.readings, [&](const live::Readings& each) {
                const auto flow = each.values.find("lab/valve:flow");
                return flow != each.values.end() && answers(round, flow->second.value.as<double>());
            });
        });
    });
}

Measurement valveOverNgsi() {
    Twin twin = lab();
    const std::string valve = json::parse(twin.call("GET", "/entities?q=name==valve")).at(0)["id"];
    std::atomic<double> flow = 1;
    const auto notified = [&](const live::Request& request, const live::Respond& respond) {
        const json notification = json::parse(request.body);
        for (const json& entity : notification["data"]) {
            if (entity["id"] == valve) flow = entity["flow"]["value"].get<double>();
        }
        flow.notify_one();
        respond({204});
    };
    const std::string own = twin.network.listen({.address = {"127.0.0.1", "0"}, .onRequest = notified}).text();
    twin.call("POST", "/subscriptions",
              fmt::format(R"({{"type":"Subscription","entities":[{{"type":"Component"}},{{"type":"Route"}}],
                  "watchedAttributes":["flow"],"notification":{{"attributes":["flow"],"endpoint":{{"uri":"http://{}/"}}}}}})",
                          own));
    const Measurement result = percentile99(500, [&](int round) {
        twin.call("PATCH", "/entities/" + valve + "/attrs",
                  fmt::format(R"({{"turns":{{"type":"Property","value":{}}}}})", round % 2));
        for (double seen = flow; !answers(round, seen); seen = flow) flow.wait(seen);
    });
    twin.network.stop();
    return result;
}

Twin plantIn(const vtb::TemporaryFolder& folder) {
    std::string model = R"(<Model stop="1 h">)";
    for (int i = 0; i < components; ++i) model += fmt::format(R"(<signal.Join name="c{}" size="{}"/>)", i, attributes);
    vtb::writeFileAtomically(folder.path() + "/plant.xml", model + "</Model>");
    return Twin({folder.path() + "/plant.xml"});
}

constexpr int batchRounds = 100;

double settingFor(int round, int attribute) {
    return (round % 2) + (0.125 * attribute);
}

Measurement batchOverWebSocket() {
    const vtb::TemporaryFolder folder;
    const Twin twin = plantIn(folder);
    std::array<std::vector<vtb::Command>, 2> batches;
    for (int round = 0; round < 2; ++round) {
        for (int i = 0; i < components * attributes; ++i) {
            const std::string path = fmt::format("c{}:in{}", i / attributes, 1 + (i % attributes));
            batches.at(round).push_back(vtb::Command::set(path, settingFor(round, i)));
        }
    }
    live::Client client(twin.url);
    return percentile99(batchRounds, [&](int round) {
        client.post(batches.at(round % 2));
        hear(client, [](const live::News& news) { return !news.replies.empty(); });
    });
}

Measurement batchOverNgsi() {
    const vtb::TemporaryFolder folder;
    Twin twin = plantIn(folder);
    json entities = json::parse(twin.call("GET", "/entities?type=Join&attrs=name&limit=1000"));
    std::array<std::string, 2> bodies;
    for (int round = 0; round < 2; ++round) {
        for (int i = 0; i < components * attributes; ++i) {
            json& entity = entities.at(i / attributes);
            entity.erase("name");
            entity[fmt::format("in{}", 1 + (i % attributes))] = {{"type", "Property"}, {"value", settingFor(round, i)}};
        }
        bodies.at(round) = entities.dump();
    }
    return percentile99(batchRounds, [&](int round) {
        twin.call("POST", "/entityOperations/upsert?options=update", bodies.at(round % 2));
    });
}

/// Milliseconds from one stage to the next at a client, at full speed, once the flocks have formed.
Measurement streamOfBirds() {
    constexpr std::size_t birds = 100'000;
    const std::string scattered =
        "sky/birds:values=Position.at.x = 300 * random - 150; Position.at.y = 300 * random - 150; "
        "Position.at.z = 3 + 9 * random; Velocity.of.x = 8 * random - 4; Velocity.of.y = 8 * random - 4";
    const Twin twin({std::string(VTB_SOURCE_FOLDER) + "/models/boids.xml", "--paused", "--set",
                     fmt::format("sky/birds:initial={}", birds), "--set", "sky/flock:low=-150 -150 3", "--set",
                     "sky/flock:high=150 150 12", "--set", scattered});
    live::Client client(twin.url);
    client.followStages(120);
    client.setSpeed(0);
    client.run();
    int stages = 0;
    const auto hearUntil = [&](double time) {
        hear(client, [&](const live::News& news) {
            for (const vtb::scene::Stage& stage : news.stages) stages += stage.crowds.at(0).ids.size() == birds ? 1 : 0;
            return !news.stages.empty() && seconds(news.stages.back().time) >= time;
        });
    };
    hearUntil(5);
    stages = 0;
    const double time = nanosecondsOf([&] { hearUntil(9); });
    return {time / 1e6 / stages};
}

std::vector<Case> interactionCases() {
    const auto within = [](const char* name, Measurement (*measure)(), double most) {
        return Case{name,
                    "ms",
                    measure,
                    {},
                    fmt::format("{} ms at the 99th percentile", most),
                    [most](const std::vector<double>&) { return most; }};
    };
    return {within("interaction/valve-ws", &valveOverWebSocket, 11),
            within("interaction/valve-ngsi", &valveOverNgsi, 11),
            within("interaction/batch-ws", &batchOverWebSocket, 20),
            within("interaction/batch-ngsi", &batchOverNgsi, 20),
            {"agents/stream", "ms", &streamOfBirds, {}, "10 Hz at a client", [](const auto&) { return 100.0; }}};
}

const CaseList interactionList(&interactionCases);

}  // namespace
}  // namespace bench
