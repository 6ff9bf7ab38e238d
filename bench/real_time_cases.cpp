#include "bench.hpp"

#include <vtb/pacer.hpp>
#include <vtb/simulation.hpp>

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <future>
#include <stdexcept>
#include <thread>

namespace bench {
namespace {

using namespace vtb::literals;
using WallClock = std::chrono::steady_clock;

constexpr int pacedTicks = 3000;
constexpr int roundTrips = 20'000;
constexpr int soakFrames = 600'000;

double microsecondsSince(WallClock::time_point time) {
    return std::chrono::duration<double, std::micro>(WallClock::now() - time).count();
}

Measurement quantileOf(std::vector<double> samples, double share) {
    std::sort(samples.begin(), samples.end());
    return {samples.at(static_cast<std::size_t>(share * static_cast<double>(samples.size()))),
            static_cast<double>(samples.size())};
}

vtb::Document pacedModel(const std::string& body) {
    return vtb::Document::parse("<Model format='1' stop='1 h'><Pacing/>" + body + "</Model>", "bench.xml");
}

/// From each deadline to the moment at which the task's output is seen.
Measurement pacedLateness() {
    vtb::Runtime runtime;
    vtb::Simulation simulation(runtime, pacedModel("<signal.Noise name='n' period='1 ms'/>"));
    simulation.start();
    std::vector<double> lateness;
    lateness.reserve(pacedTicks);
    WallClock::time_point start;
    const vtb::Subscription watch = simulation.database().property("n:out").subscribe([&](vtb::Property&) {
        lateness.push_back(microsecondsSince(start + std::chrono::nanoseconds(simulation.now().ns)));
    });
    start = WallClock::now();
    simulation.runUntil(vtb::Time() + (1_ms * pacedTicks));
    return quantileOf(lateness, 0.99);
}

Measurement bareLateness() {
    std::vector<double> lateness;
    lateness.reserve(pacedTicks);
    WallClock::time_point deadline = WallClock::now();
    while (lateness.size() < pacedTicks) {
        deadline += std::chrono::milliseconds(1);
        const std::int64_t ns = deadline.time_since_epoch().count();
        const timespec time{ns / 1'000'000'000, ns % 1'000'000'000};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, nullptr);
        lateness.push_back(microsecondsSince(deadline));
    }
    return quantileOf(lateness, 0.99);
}

std::string processorUse() {
    const auto percentOf = [](Measurement (*work)()) {
        const std::clock_t before = std::clock();
        const double wall = nanosecondsOf(work);
        return 100 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / (wall / 1e9);
    };
    return fmt::format("  share of a core: vtb {:.1f} %, bare {:.1f} %", percentOf(pacedLateness),
                       percentOf(bareLateness));
}

/// A blocking socket on loopback.
class BenchSocket {
public:
    explicit BenchSocket(int descriptor) : descriptor_(descriptor) {
        const int on = 1;
        const timeval patience{20, 0};
        setsockopt(descriptor_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        setsockopt(descriptor_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    }
    BenchSocket(int type, int port) : BenchSocket(socket(AF_INET, type, 0)) {
        sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
        auto* const general = reinterpret_cast<sockaddr*>(&address);
        socklen_t size = sizeof address;
        if ((port != 0 ? connect(descriptor_, general, size) : bind(descriptor_, general, size)) != 0)
            throw std::runtime_error("cannot open a socket");
        getsockname(descriptor_, general, &size);
        port_ = ntohs(address.sin_port);
    }
    ~BenchSocket() { close(descriptor_); }
    BenchSocket(const BenchSocket&) = delete;
    BenchSocket& operator=(const BenchSocket&) = delete;

    int descriptor() const { return descriptor_; }
    int port() const { return port_; }
    void put(std::string_view bytes) const { send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL); }
    std::string get(std::size_t size) const {
        std::string bytes(size, 0);
        bytes.resize(std::max<ssize_t>(recv(descriptor_, bytes.data(), size, MSG_WAITALL), 0));
        return bytes;
    }

private:
    int descriptor_;
    int port_ = 0;
};

/// Over UDP a message is one number; over TCP an SSDTP2 frame, whose first byte a router removes.
Measurement medianRoundTrip(int type, int port, bool routed) {
    const BenchSocket client(type, port);
    std::vector<double> times;
    for (int i = 0; i < roundTrips; ++i) {  // from 0, which a signal bridge sends as its link comes up
        const double number = i;
        std::string message(reinterpret_cast<const char*>(&number), sizeof number);
        std::string expected = message;
        if (type == SOCK_STREAM) {
            message.insert(0, std::string(11, 0) + "\x09\x01");
            expected = routed ? std::string(11, 0) + "\x08" + expected : message;
        }
        const WallClock::time_point sent = WallClock::now();
        client.put(message);
        if (client.get(expected.size()) != expected) throw std::runtime_error("the echo is wrong");
        times.push_back(microsecondsSince(sent));
    }
    return quantileOf(times, 0.5);
}

/// Runs the model, paced, for as long as `client(port of 'a', port of 'b')` takes.
template <class Client>
auto besideModel(const std::string& body, const Client& client) {
    vtb::Runtime runtime;
    vtb::Simulation simulation(runtime, pacedModel(body));
    simulation.start();
    const auto portOf = [&](const std::string& name) {
        vtb::Node* const node = simulation.database().root().findChild(name);
        return node != nullptr ? node->get("port").as<int>() : 0;
    };
    auto result = std::async(std::launch::async, [&, a = portOf("a"), b = portOf("b")] {
        const std::shared_ptr<void> ending(nullptr, [&](void*) { simulation.interrupt(); });
        return client(a, b);
    });
    simulation.run();
    return result.get();
}

Measurement signalEcho() {
    return besideModel(R"(<bridge.Signals name="a" listen="0" inputs="in" outputs="out"/><signal.Gain name="g" k="1"/>
                          <Connector from="a:out" to="g:in"/><Connector from="g:out" to="a:in"/>)",
                       [](int port, int) { return medianRoundTrip(SOCK_DGRAM, port, false); });
}

Measurement spaceWireEcho() {
    return besideModel(R"(<bridge.SpaceWire name="a" listen="0"/><spacewire.Router name="r" ports="1"/>
                          <Connector from="a:spw" to="r:port1"/>)",
                       [](int port, int) { return medianRoundTrip(SOCK_STREAM, port, true); });
}

Measurement bareEcho(int type) {
    const BenchSocket server(type, 0);
    listen(server.descriptor(), 1);
    const std::jthread echo([&] {
        const BenchSocket line(type == SOCK_STREAM ? accept(server.descriptor(), nullptr, nullptr)
                                                   : dup(server.descriptor()));
        std::array<char, 64> bytes{};
        for (int i = 0; i < roundTrips; ++i) {
            sockaddr sender{};
            socklen_t size = sizeof sender;
            const ssize_t count = recvfrom(line.descriptor(), bytes.data(), bytes.size(), 0, &sender, &size);
            if (count <= 0) return;
            sendto(line.descriptor(), bytes.data(), count, 0, size != 0 ? &sender : nullptr, size);
        }
    });
    return medianRoundTrip(type, server.port(), false);
}

/// Numbered frames go in by one bridge, over a bus of 1 Mbit/s, and out by another.
std::string canSoak() {
    const auto lineOf = [](int number) { return fmt::format("t1233{:06X}\r", number); };
    const auto client = [&](int inPort, int outPort) {
        const BenchSocket out(SOCK_STREAM, outPort);
        const BenchSocket in(SOCK_STREAM, inPort);
        for (const BenchSocket* each : {&out, &in}) {
            each->put("O\r");
            each->get(1);
        }
        const WallClock::time_point start = WallClock::now();
        const std::jthread sender([&] {
            for (int i = 0; i < soakFrames; ++i) {
                std::this_thread::sleep_until(start + (i * std::chrono::microseconds(100)));
                in.put(lineOf(i));
            }
        });
        for (int i = 0; i < soakFrames; ++i) {
            if (out.get(12) != lineOf(i))
                throw std::runtime_error(fmt::format("CAN frame {} is lost or out of order", i));
        }
        return fmt::format("  CAN: {} frames in {:.2f} s, none lost or reordered", soakFrames,
                           microsecondsSince(start) / 1e6);
    };
    return besideModel(R"(<can.Bus name="bus" bitrate="1 Mbit/s"/>
        <bridge.Can name="a" protocol="slcan" listen="0"/><Connector from="a:can" to="bus:nodes"/>
        <bridge.Can name="b" protocol="slcan" listen="0"/><Connector from="b:can" to="bus:nodes"/>)",
                       client);
}

std::vector<Case> realTimeCases() {
    const auto twice = [](const std::vector<double>& peers) { return 2 * peers[0]; };
    return {{"pacing",
             "us",
             pacedLateness,
             {{"bare", bareLateness}},
             "no worse than bare",
             [](const auto& peers) { return peers[0]; },
             processorUse},
            {"bridge", "us", signalEcho, {{"bare", [] { return bareEcho(SOCK_DGRAM); }}}, "2x bare", twice},
            {"bridge/spw",
             "us",
             spaceWireEcho,
             {{"bare", [] { return bareEcho(SOCK_STREAM); }}},
             "2x bare",
             twice,
             canSoak}};
}

const CaseList realTimeList(&realTimeCases);

}  // namespace
}  // namespace bench
