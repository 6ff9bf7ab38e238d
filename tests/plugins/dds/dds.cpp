#include <simulate.hpp>

#include <vtb/dds/dds.hpp>

#include <fmt/core.h>

#include <deque>
#include <thread>

using namespace vtb;
using namespace vtb::test;

namespace {

std::string modelText(const std::string& name, const std::string& tag, const std::string& body) {
    return fmt::format("<Model format='1' name='{}' stop='1 s'><dds.Network {}/>{}</Model>", name,
                       tag.empty() ? "" : "tag='" + tag + "'", body);
}

/// A publishing and a subscribing simulation in this process.
class Pair {
public:
    Pair(const std::string& writing, const std::string& reading, const std::string& tag = dds::uniqueTag())
        : reader(runtime(), Document::parse(modelText("reader", tag, reading), "reader.xml")),
          writer(runtime(), Document::parse(modelText("writer", tag, writing), "writer.xml")) {}

    /// Runs the writer, and then the reader until that property has come to that number.
    bool deliver(const std::string& path, double number, int milliseconds = 10'000) {
        reader.start();
        writer.run();
        for (int i = 0; i < milliseconds && realAt(reader, path) < number; ++i) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            reader.runUntil(reader.now() + 10_us);
        }
        return realAt(reader, path) == number;
    }
    Array column(const std::string& path) const { return reader.database().property(path).get().as<Array>(); }

    Simulation reader;
    Simulation writer;
};

std::string ballsWith(const std::string& columns, const std::string& type) {
    return fmt::format(
        "<entities.World name='w'><entities.Component name='P' columns='{}'/>"
        "<entities.Type name='balls' components='P' {}/></entities.World>",
        columns, type);
}
const char* const threeBalls = "initial='3' values='P.x = index + 1'";
const char* const publishBalls = "<dds.Publisher of='w/balls' topic='balls' durable='true' awaits='1'/>";
const char* const takeBalls = "<dds.Subscriber name='s' into='w/balls' topic='balls' durable='true'/>";

const char* const plainReader = R"(
#include "entities.h"
#include <dds/dds.h>
#include <stdio.h>
int main(void) {
    dds_entity_t participant = dds_create_participant(0, NULL, NULL);
    dds_entity_t topic = dds_create_topic(participant, &vtb_balls_desc, "balls", NULL, NULL);
    dds_qos_t* qos = dds_create_qos();
    dds_qset_reliability(qos, DDS_RELIABILITY_RELIABLE, DDS_SECS(1));
    dds_qset_durability(qos, DDS_DURABILITY_TRANSIENT_LOCAL);
    dds_entity_t reader = dds_create_reader(participant, topic, qos, NULL);
    for (int i = 0; i < 2000; ++i, dds_sleepfor(DDS_MSECS(10))) {
        void* samples[1] = {NULL};
        dds_sample_info_t info;
        if (dds_take(reader, samples, &info, 1, 1) <= 0 || !info.valid_data) continue;
        const vtb_balls* balls = samples[0];
        printf("%s", balls->source);
        for (unsigned k = 0; k < balls->ids._length; ++k) printf(" %d:%g", (int)balls->ids._buffer[k], balls->P_x._buffer[k]);
        return dds_delete(participant);
    }
    return 1;
})";

}  // namespace

TEST_CASE("properties cross with their units converted") {
    Pair pair(
        R"(<signal.Step name="s" at="500 ms" before="1" after="2" unit="km"/>
                 <dds.Publisher of="s:out" topic="a" depth="0" durable="true" awaits="1"/>)",
        R"(<signal.Constant name="c" unit="m"/><dds.Subscriber name="s" into="c:value" topic="a" depth="0" durable="true"/>)");
    CHECK(pair.deliver("s:received", 2));
    CHECK(realAt(pair.reader, "c:out") == 2000);
}

TEST_CASE("the messages of a port cross") {
    Pair pair(
        R"(<can.Bus name="bus"/><can.Source name="source" frame="123#AB" period="100 ms" count="4"/><can.Gateway name="g"/>
                 <dds.Publisher name="p" topic="can" depth="0" durable="true" awaits="1"/>
                 <Connector from="source:can" to="bus:nodes"/><Connector from="g:can" to="bus:nodes"/><Connector from="g:far" to="p:port"/>)",
        R"(<can.Bus name="bus"/><can.Controller name="sink" filters="123:7FF"/><can.Gateway name="g"/>
                 <dds.Subscriber name="s" topic="can" depth="0" durable="true"/>
                 <Connector from="sink:can" to="bus:nodes"/><Connector from="g:can" to="bus:nodes"/><Connector from="g:far" to="s:port"/>)");
    CHECK(pair.deliver("sink:received", 4));
}

TEST_CASE("older and newer versions of a component interoperate") {
    SUBCASE("the reader is newer") {
        Pair pair(ballsWith("x:real[km]", threeBalls) + publishBalls,
                  ballsWith("mass:real=7 x:real[m]", "") + takeBalls);
        REQUIRE(pair.deliver("s:received", 1));
        CHECK(pair.column("w/P:x") == Array{1000, 2000, 3000});
        CHECK(pair.column("w/P:mass") == Array{7, 7, 7});
    }
    SUBCASE("the writer is newer, and publishes the component") {
        Pair pair(ballsWith("on:boolean at:vector x:real", threeBalls) +
                      "<dds.Publisher of='w/P' type='balls' topic='balls' durable='true' awaits='1'/>",
                  ballsWith("x:real", "") + takeBalls);
        REQUIRE(pair.deliver("s:received", 1));
        CHECK(pair.column("w/P:x") == Array{1, 2, 3});
    }
    SUBCASE("a column of another type is refused") {
        Pair pair(ballsWith("x:integer", threeBalls) + publishBalls, ballsWith("x:real", "") + takeBalls);
        CHECK(pair.deliver("s:refused", 1));
        CHECK(pair.column("w/P:x").empty());
    }
    SUBCASE("so is an integer for a boolean") {
        Pair pair(ballsWith("x:integer", threeBalls) + publishBalls, ballsWith("x:boolean", "") + takeBalls);
        CHECK(pair.deliver("s:refused", 1));
    }
    SUBCASE("and a boolean for an integer") {
        Pair pair(ballsWith("x:boolean", threeBalls) + publishBalls, ballsWith("x:integer", "") + takeBalls);
        CHECK(pair.deliver("s:refused", 1));
    }
}

TEST_CASE("a column goes into a column that has as many entities") {
    const std::string writing =
        ballsWith("x:real[km]", threeBalls) + "<dds.Publisher of='w/P:x' topic='x' durable='true' awaits='1'/>";
    const std::string take = "<dds.Subscriber name='s' into='w/P:x' topic='x' durable='true'/>";
    Pair fitting(writing, ballsWith("x:real[m]", "initial='3'") + take);
    CHECK(fitting.deliver("s:received", 1));
    CHECK(fitting.column("w/P:x") == Array{1000, 2000, 3000});
    Pair longer(writing, ballsWith("x:real[m]=5", "initial='4'") + take);
    CHECK(longer.deliver("s:refused", 1));
    CHECK(longer.column("w/P:x") == Array{5, 5, 5, 5});
}

TEST_CASE("two runs on one machine do not hear each other without a tag") {
    Pair pair(ballsWith("x:real", threeBalls) +
                  "<dds.Publisher of='w/balls' topic='balls' durable='true' awaits='1' timeout='1500 ms'/>",
              ballsWith("x:real", "") + takeBalls, "");
    CHECK_ERROR(pair.deliver("s:received", 1), "the topic 'balls' has 0 of 1 subscribers after 1.5 s");
}

TEST_CASE("two separately written shapes models exchange their entities, and each replays from its journal") {
    const Scratch scratch;
    const std::string tag = dds::uniqueTag();
    const auto write = [&](const std::string& own, const std::string& other, const std::string& columns,
                           const std::string& more) {
        scratch.write(own + ".xml", modelText(own, tag,
                                              fmt::format(R"(<Pacing/>
            <entities.World name="w" period="50 Hz"><entities.Component name="Position" columns="{2}"/>
              <entities.Type name="{0}" components="Position" {3}/><entities.Type name="{1}" components="Position"/>
              <entities.System name="sum" reads="Position" runs="data" do="total += Position.x"/></entities.World>
            <dds.Publisher of="w/{0}" topic="{0}" period="50 Hz" awaits="1"/><dds.Subscriber into="w/{1}" topic="{1}"/>)",
                                                          own, other, columns, more)));
    };
    write("circles", "squares", "x:real[m] z:real[m]", "initial='5' values='Position.x = 2'");
    write("squares", "circles", "x:real[cm]", "initial='3' values='Position.x = 100'");
    const Outcome check = shell(scratch, "vtb check circles.xml squares.xml");
    CHECK(check.status == 0);
    CHECK_CONTAINS(check.err, "the publisher has no Position.z, so that takes its default");
    const Outcome run = shell(scratch, R"(for m in circles squares; do
        vtb run $m.xml --record 'w:count w/sum:total' --every 1 --out $m.csv --journal $m.journal & done; wait
        vtb run circles.xml --record 'w:count w/sum:total' --every 1 --out again.csv --replay circles.journal)");
    INFO(run.err);
    CHECK_CONTAINS(scratch.read("circles.csv"), "\n1,8,13\n");
    CHECK_CONTAINS(scratch.read("squares.csv"), "\n1,8,1300\n");
    CHECK(scratch.read("again.csv") == scratch.read("circles.csv"));
}

TEST_CASE("vtb check A B verifies topics, types, units and qualities of service") {
    const Scratch scratch;
    const auto refusal = [&](const std::string& columns, const std::string& attributes, const std::string& tag = "t") {
        scratch.write("a.xml", modelText("a", "t",
                                         ballsWith("x:real[m]", "") +
                                             "<dds.Publisher of='w/balls' topic='balls' reliable='false'/>"));
        scratch.write(
            "b.xml",
            modelText("b", tag, ballsWith(columns, "") + "<dds.Subscriber into='w/balls' " + attributes + "/>"));
        const Outcome outcome = shell(scratch, "vtb check a.xml b.xml");
        return outcome.status == 2 ? outcome.err : fmt::format("status {}", outcome.status);
    };
    const std::string fitting = "topic='balls' reliable='false'";
    CHECK(refusal("x:real[km]", fitting) == "status 0");
    CHECK(refusal("x:real[m]", "topic='bals'") == "status 0");
    CHECK_CONTAINS(shell(scratch, "vtb check a.xml b.xml").err, "a.xml publishes no such topic; did you mean 'balls'?");
    CHECK_CONTAINS(refusal("x:real[kg]", fitting), "P.x is in kg, but is sent in m");
    CHECK_CONTAINS(refusal("x:integer", fitting), "P.x is of type integer, but is sent as real");
    CHECK_CONTAINS(refusal("x:real", fitting + " type='cubes'"), "takes the type vtb::cubes");
    CHECK_CONTAINS(refusal("x:real", "topic='balls'"), "offers best effort");
    CHECK_CONTAINS(refusal("x:real", fitting + " durable='true'"), "keeps none");
    CHECK_CONTAINS(refusal("x:real", fitting + " deadline='1 s'"), "a deadline of 1 s");
    CHECK_CONTAINS(refusal("x:real", fitting, "u"), "with the tag 't', but b.xml");
    CHECK_CONTAINS(refusal("x:real", fitting, ""), "no other model can hear it");
    CHECK_CONTAINS(refusal("x:real", fitting, "t' interface='wire' peers='rig"),
                   "on the interface 'lo', but b.xml is on 'wire'");
}

TEST_CASE("wrong networks and endpoints are refused") {
    CHECK_CONTAINS(findingsIn(modelOf("<dds.Network interface='eth0'/>")), "'interface' and 'peers' go together");
    CHECK_CONTAINS(findingsIn(modelOf("<dds.Network tag='a&lt;b'/>")), "can have only letters");
    CHECK_CONTAINS(findingsIn(modelOf("<dds.Publisher topic='a' of=':seed'/>")), "needs a dds.Network");
    CHECK_CONTAINS(findingsIn(modelOf("<dds.Network/><dds.Publisher topic='a b' of=':seed'/>")), "no name of a topic");
    CHECK_CONTAINS(findingsIn(modelOf("<dds.Network/><dds.Subscriber topic='a' into=':stop'/>")),
                   "cannot be set during a run");
    CHECK_CONTAINS(findingsIn(modelOf("<dds.Network/>" + ballsWith("x:real", threeBalls) + takeBalls)),
                   "cannot have 'initial' entities");
    CHECK_ERROR(dds::Broadcast({.interface = "nosuch0", .peers = {"127.0.0.1"}}, "a"),
                "this machine has no network interface 'nosuch0'");
}

TEST_CASE("plain Cyclone DDS programs read the entities, from the present IDL and from an older one") {
    const Scratch scratch;
    if (shell(scratch, "command -v idlc").status != 0) return skip("idlc, of cyclonedds-tools");
    const std::string tag = dds::uniqueTag();
    scratch.write("older.xml", modelText("older", tag, ballsWith("x:real[m]", "")));
    scratch.write(
        "newer.xml",
        modelText("newer", tag,
                  "<Pacing/>" + ballsWith("mass:real[kg] x:real[m] at:vector n:integer on:boolean", threeBalls) +
                      "<dds.Publisher of='w/balls' topic='balls' durable='true' awaits='2' timeout='20 s'/>"));
    scratch.write("reader.c", plainReader);
    const Outcome outcome = shell(scratch, fmt::format(R"(
        for v in older newer; do
            vtb generate $v.xml $v && (cd $v && idlc generated/entities.idl && cc -I. ../reader.c entities.c -lddsc -o reader) || exit
        done
        for v in older newer; do
            CYCLONEDDS_URI='<General><Interfaces><NetworkInterface name="lo" multicast="false"/></Interfaces>
                <AllowMulticast>false</AllowMulticast></General><Discovery><Tag>{}</Tag><ParticipantIndex>auto</ParticipantIndex>
                <MaxAutoParticipantIndex>40</MaxAutoParticipantIndex><Peers><Peer Address="127.0.0.1"/></Peers></Discovery>' $v/reader >$v.txt &
        done
        vtb run newer.xml; wait)",
                                                       tag));
    INFO(outcome.err);
    CHECK(scratch.read("newer.txt") == "newer 0:1 1:2 2:3");
    CHECK(scratch.read("older.txt") == "newer 0:1 1:2 2:3");
}

TEST_CASE("a machine takes 40 participants in a domain, and the next is told so") {
    const std::string text = fmt::format(
        "<Model><dds.Network domain='77' tag='{}'/><signal.Constant name='c'/><dds.Publisher of='c:out' "
        "topic='t'/></Model>",
        dds::uniqueTag());
    std::deque<Simulation> runs;
    const auto join = [&] { runs.emplace_back(runtime(), Document::parse(text, "one.xml")).start(); };
    for (int i = 0; i < 40; ++i) join();
    CHECK_ERROR(join(), "40 processes");
}
