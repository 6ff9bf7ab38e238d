// Entities in one process, from one process to another, and a model in two partitions.
#include "bench.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/child_process.hpp>
#include <vtb/entities/entities.hpp>
#include <vtb/simulation.hpp>

#include <dds/dds.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <numeric>
#include <thread>

namespace bench {
namespace {

using vtb::Vector3;

constexpr int framesInWindow = 20;
constexpr vtb::Duration frame{15'625'000};  // a 64th of a second, so that sums are exact
constexpr std::size_t sentEntities = 250'000;

[[gnu::noinline]] void moveAll(std::span<Vector3> at, std::span<const Vector3> speed, double dt) {
    for (std::size_t i = 0; i < at.size(); ++i)
        at[i] = {at[i].x + (speed[i].x * dt), at[i].y + (speed[i].y * dt), at[i].z + (speed[i].z * dt)};
}

class Mover final : public vtb::entities::System {
public:
    static void describe(vtb::Class<Mover>& c) {
        c.change("reads").initially("Velocity");
        c.change("updates").initially("Position");
    }
    void apply(const vtb::entities::Rows& rows) override {
        moveAll(rows.write<Vector3>("Position.at"), rows.read<Vector3>("Velocity.of"), rows.dt());
    }
};

vtb::Document worldOf(std::size_t count, const std::string& inside, const std::string& beside = {}) {
    return vtb::Document::parse(fmt::format(R"(<Model format="1"><entities.World name="w" period="64 Hz">
        <entities.Component name="Position" columns="at:vector[m]"/><entities.Component name="Velocity" columns="of:vector[m/s]=1,2,3"/>
        <entities.Type name="t" components="Position Velocity" initial="{}"/>{}</entities.World>{}</Model>)",
                                            count, inside, beside),
                                "bench.xml");
}

double sumOf(std::span<const Vector3> places) {
    return std::accumulate(places.begin(), places.end(), 0.0,
                           [](double sum, const Vector3& at) { return sum + at.x + at.y + at.z; });
}

const std::vector<Vector3>& placesIn(const vtb::Simulation& simulation) {
    return *static_cast<const std::vector<Vector3>*>(simulation.database().property("w/Position:at").data());
}

Measurement entitiesInVtb(std::size_t count) {
    vtb::Runtime runtime;
    runtime.load("entities");
    runtime.add<Mover>("bench.Mover");
    vtb::Simulation simulation(runtime, worldOf(count, "<bench.Mover/>"));
    const Measurement best = bestWindow([&](int window) {
        simulation.runUntil(vtb::Time() + (frame * window * framesInWindow));
        return count * window * framesInWindow;
    });
    return {best.cost, sumOf(placesIn(simulation))};
}

Measurement entitiesInArrays(std::size_t count) {
    std::vector<Vector3> at(count);
    const std::vector<Vector3> speed(count, {1, 2, 3});
    const Measurement best = bestWindow([&](int window) {
        for (int i = 0; i < framesInWindow; ++i) moveAll(at, speed, vtb::seconds(frame));
        return count * window * framesInWindow;
    });
    return {best.cost, sumOf(at)};
}

/// Forks a reader, and times frames one by one: from before each is sent until the reader says that it has applied it.
/// `makeReader` and `makeWriter` return a function that handles the next frame; the reader's returns a checksum.
template <class MakeReader, class MakeWriter>
Measurement timeFrames(MakeReader makeReader, MakeWriter makeWriter) {
    constexpr int windows = 5;
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) throw vtb::Error("there is no socket pair");
    const std::string tag = fmt::format("bench-{}", getpid());
    const pid_t reader = fork();
    close(ends[reader == 0 ? 0 : 1]);
    if (reader == 0) {
        alarm(120);
        auto take = makeReader(tag);
        for (int i = 0; i < (windows + 1) * framesInWindow; ++i) {
            const double last = take();
            if (write(ends[1], &last, sizeof last) < 0) break;
        }
        _exit(0);
    }
    auto send = makeWriter(tag);
    double last = 0;
    const Measurement best = bestWindow(
        [&](int window) {
            for (int i = 0; i < framesInWindow; ++i) {
                send(((window - 1) * framesInWindow) + i);
                if (read(ends[0], &last, sizeof last) != sizeof last) throw vtb::Error("the reader has gone");
            }
            return window * framesInWindow;
        },
        windows);
    waitpid(reader, nullptr, 0);
    return {best.cost / 1e6, last};
}

Measurement ddsInVtb() {
    vtb::Runtime runtime;
    const auto open = [&](const std::string& tag, std::size_t count, const std::string& end) {
        auto simulation = std::make_shared<vtb::Simulation>(
            runtime, worldOf(count, "<entities.Type name='guests' components='Position'/>",
                             fmt::format("<dds.Network tag='{}'/>{}", tag, end)));
        simulation->start();
        return simulation;
    };
    return timeFrames(
        [&](const std::string& tag) {
            return [simulation = open(
                        tag, 0,
                        "<dds.Subscriber name='s' into='w/guests' type='Position' topic='frames' durable='true'/>")] {
                const vtb::Property& received = simulation->database().property("s:received");
                for (const vtb::Value before = received.get(); received.get() == before; simulation->runUntil({}))
                    std::this_thread::sleep_for(std::chrono::microseconds(50));
                return placesIn(*simulation).at(sentEntities - 1).x;
            };
        },
        [&](const std::string& tag) {
            return [simulation = open(
                        tag, sentEntities,
                        "<dds.Publisher of='w/Position' topic='frames' period='64 Hz' durable='true' awaits='1'/>")](
                       int number) {
                const_cast<Vector3&>(placesIn(*simulation).back()).x = number;
                simulation->runUntil(vtb::Time() + (frame * (number + 1)));  // it publishes as it leaves an instant
            };
        });
}

struct BareFrame {
    dds_sequence_t ids;
    dds_sequence_t places;
};

dds_entity_t bareEndpoint(const std::string& tag, bool writes) {
    constexpr std::uint32_t wide =
        std::uint32_t{DDS_OP_ADR} | std::uint32_t{DDS_OP_TYPE_SEQ} | std::uint32_t{DDS_OP_SUBTYPE_8BY};
    const std::array<std::uint32_t, 5> steps{wide, offsetof(BareFrame, ids), wide, offsetof(BareFrame, places),
                                             DDS_OP_RTS};
    const dds_topic_descriptor_t type{
        sizeof(BareFrame), alignof(BareFrame), 0, 0, "Frame", nullptr, 3, steps.data(), ""};
    dds_create_domain(0,
                      fmt::format(R"(<General><Interfaces><NetworkInterface name="lo" multicast="false"/></Interfaces>
        <AllowMulticast>false</AllowMulticast><MaxMessageSize>65500B</MaxMessageSize><FragmentSize>64000B</FragmentSize></General>
        <Discovery><Tag>{}</Tag><ParticipantIndex>auto</ParticipantIndex><Peers><Peer Address="127.0.0.1"/></Peers></Discovery>
        <Internal><SocketReceiveBufferSize max="4MiB"/></Internal>)",
                                  tag)
                          .c_str());
    const dds_entity_t participant = dds_create_participant(0, nullptr, nullptr);
    const dds_entity_t topic = dds_create_topic(participant, &type, "frames", nullptr, nullptr);
    const std::unique_ptr<dds_qos_t, void (*)(dds_qos_t*)> qos(dds_create_qos(), &dds_delete_qos);
    dds_qset_reliability(qos.get(), DDS_RELIABILITY_RELIABLE, DDS_SECS(10));
    dds_qset_durability(qos.get(), DDS_DURABILITY_TRANSIENT_LOCAL);
    return (writes ? dds_create_writer : dds_create_reader)(participant, topic, qos.get(), nullptr);
}

Measurement ddsInCyclone() {
    std::vector<std::int64_t> ids(sentEntities);
    std::vector<Vector3> places(sentEntities);
    BareFrame sample{};
    return timeFrames(
        [&](const std::string& tag) {
            const dds_entity_t reader = bareEndpoint(tag, false);
            const dds_entity_t waiter = dds_create_waitset(dds_get_participant(reader));
            dds_waitset_attach(waiter, dds_create_readcondition(reader, DDS_ANY_STATE), 0);
            return [&, reader, waiter] {
                void* into = &sample;
                for (dds_sample_info_t info{}; dds_take(reader, &into, &info, 1, 1) <= 0;)
                    dds_waitset_wait(waiter, nullptr, 0, DDS_SECS(1));
                std::copy_n(reinterpret_cast<const std::int64_t*>(sample.ids._buffer), sentEntities, ids.begin());
                std::copy_n(reinterpret_cast<const Vector3*>(sample.places._buffer), sentEntities, places.begin());
                return places.back().x;
            };
        },
        [&](const std::string& tag) {
            sample = {{sentEntities, sentEntities, reinterpret_cast<std::uint8_t*>(ids.data()), false},
                      {3 * sentEntities, 3 * sentEntities, reinterpret_cast<std::uint8_t*>(places.data()), false}};
            return [&, writer = bareEndpoint(tag, true)](int number) {
                places.back().x = number;
                dds_write(writer, &sample);
            };
        });
}

/// The cost is the program's wall time in seconds, start-up included, and the result its hash.
Measurement timeProgram(const std::string& model, std::vector<std::string> options) {
    const vtb::TemporaryFolder folder;
    vtb::writeFileAtomically(folder.path() + "/model.xml", model);
    options.insert(options.begin(), {vtb::installationFolder() + "/bin/vtb", "run", folder.path() + "/model.xml"});
    std::string output;
    const double time = nanosecondsOf([&] {
        const vtb::ChildProcess program({.command = options});
        if (!program.waitFor(std::chrono::minutes(10)) || program.status() != 0)
            throw vtb::Error(fmt::format("the run {}: {}", program.fate(), program.output()));
        output = program.output();
    });
    return {time / 1e9, static_cast<double>(std::stoull(output.substr(output.find("hash ") + 5, 12), nullptr, 16))};
}

/// Two swarms, each of which is drawn to the other's centre.
Measurement swarms(const std::vector<std::string>& options) {
    std::string model = "<Model format='1' stop='2 s'>";
    for (const auto& [own, other] : {std::pair("a", "b"), std::pair("b", "a")}) {
        model += fmt::format(R"xml(<partitions.Partition name="{0}"><entities.World name="w" period="10 ms">
            <entities.Component name="P" columns="x:real"/><entities.Type components="P" initial="100000" values="P.x = random"/>
            <entities.System name="s" updates="P" do="P.x += dt * (sin(aim - P.x) + exp(-P.x * P.x)); centre += P.x / 100000"/></entities.World>
            <signal.Integrator name="aim" period="10 ms"/><Connector from="w/s:centre" to="aim:in"/>
            </partitions.Partition><Connector from="{0}/aim:out" to="{1}/w/s:aim"/>)xml",
                             own, other);
    }
    return timeProgram(model + "</Model>", options);
}

/// Ten seconds at 60 Hz of one world's entities, mirrored in another. Each frame carries them all.
Measurement mirror(const std::vector<std::string>& options) {
    constexpr double frames = 600;
    const Measurement run = timeProgram(R"(<Model format="1" stop="10 s"><partitions.Partition name="a">
        <entities.World name="w" period="60 Hz"><entities.Component name="P" columns="at:vector[m]"/>
        <entities.Component name="Lead"/><entities.Type name="t" components="P" initial="250000"/>
        <entities.System runs="start" reads="P" do="add Lead if id == 249999"/>
        <entities.System reads="Lead" updates="P" do="P.at.x = t"/></entities.World>
        <entities.Export name="e" type="w/t" period="60 Hz"/></partitions.Partition>
        <partitions.Partition name="b"><entities.World name="w"><entities.Component name="P" columns="at:vector[m]"/>
        <entities.Type name="t" components="P"/></entities.World></partitions.Partition>
        <Connector from="a/e:out" to="b/w/t:in"/></Model>)",
                                        options);
    return {1e3 * run.cost / frames, run.result};
}

std::vector<Case> scaleCases() {
    std::vector<Case> cases;
    for (const std::size_t count : {250'000, 1'000'000}) {
        cases.push_back({fmt::format("entities/{}", count),
                         "ns",
                         [=] { return entitiesInVtb(count); },
                         {{"bare", [=] { return entitiesInArrays(count); }}},
                         "1.2x bare",
                         [](const auto& peers) { return 1.2 * peers[0]; }});
    }
    cases.push_back(
        {"dds", "ms", ddsInVtb, {{"bare", ddsInCyclone}}, "2x bare", [](const auto& peers) { return 2 * peers[0]; }});
    cases.push_back({"partitions",
                     "s",
                     [] { return swarms({"--distributed"}); },
                     {{"single", [] { return swarms({}); }}},
                     "1.6x faster",
                     [](const auto& peers) { return peers[0] / 1.6; }});
    cases.push_back({"mirror",
                     "ms",
                     [] { return mirror({"--distributed"}); },
                     {{"single", [] { return mirror({}); }}},
                     "60 frames a second",
                     [](const auto&) { return 1e3 / 60; }});
    return cases;
}

const CaseList scaleList(&scaleCases);

}  // namespace
}  // namespace bench
