#include <simulate.hpp>

#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <random>

using namespace vtb;
using namespace vtb::test;

namespace {

/// Its events, hash and checks.
std::string outcomeIn(const std::string& summary) {
    return summary.substr(summary.find("\"events\""));
}

/// Returns the rows.
std::string checkSameDistributed(const Scratch& scratch, const std::string& arguments, int status = 0) {
    const Outcome one = shell(scratch, "vtb run " + arguments + " --out one.csv --summary one.json");
    const Outcome many = shell(scratch, "vtb run " + arguments + " --out many.csv --summary many.json --distributed");
    REQUIRE_MESSAGE(one.status == status, one.err);
    REQUIRE_MESSAGE(many.status == status, many.err);
    CHECK(scratch.read("many.csv") == scratch.read("one.csv"));
    CHECK(outcomeIn(scratch.read("many.json")) == outcomeIn(scratch.read("one.json")));
    return scratch.read("many.csv");
}

std::string withinModel(const std::string& file, const std::string& more) {
    std::string text = readFile(sourceFolder() + "/models/" + file);
    return text.insert(text.find("</Model>"), more);
}

const char* const loop = R"(
    <partitions.Partition name="a"><signal.Noise name="noise" period="3 ms" sigma="1"/><signal.Sum name="sum"/>
      <signal.Step name="step" at="25500 us" before="1" after="-2"/><signal.Gain name="gain" k="-3"/></partitions.Partition>
    <partitions.Partition name="b"><signal.Integrator name="x" period="60 Hz" initial="5"/>
      <signal.Integrator name="y" period="7 ms"/><signal.Delay name="late" delay="2 ms"/></partitions.Partition>
    <Connector from="b/x:out" to="a/gain:in"/><Connector from="a/gain:out" to="a/sum:a"/><Connector from="a/step:out" to="a/sum:b"/>
    <Connector from="a/sum:out" to="b/x:in"/><Connector from="a/noise:out" to="b/late:in"/><Connector from="b/late:out" to="b/y:in"/>)";

std::string uniqueName() {
    return fmt::format("test-{}", std::random_device()());
}

/// Runs the radar's partitions in three network namespaces on a bridge, inside a namespace of the test's own. Each
/// drops a tenth of its packets. `meanwhile` finds their process ids in $ships, $planes and $radar.
Outcome runInNamespaces(const Scratch& scratch, const std::string& options, const std::string& meanwhile) {
    scratch.write("radar.xml", withinModel("radar.xml", R"(<partitions.Settings timeout="4 s"/>
        <dds.Network interface="wire" peers="10.0.0.1 10.0.0.2 10.0.0.3"/>)"));
    scratch.write("machine.sh", R"(
        until ip link show wire >/dev/null 2>&1; do sleep 0.05; done
        ip link set lo up; ip address add 10.0.0.$1/24 dev wire; ip link set wire up
        nft 'add table ip t; add chain ip t c { type filter hook input priority 0; }'
        nft 'add rule ip t c udp dport > 0 numgen random mod 10 == 0 counter drop'
        vtb run radar.xml --partition $2 --out $2.csv $3 2>$2.err & echo $! >$2.pid
        wait $!; echo $? >$2.status; nft list ruleset >$2.rules)");
    scratch.write("lab.sh", fmt::format(R"(
        ip link add name hub type bridge; ip link set hub up; n=0
        for name in ships planes radar; do
            n=$((n + 1)); unshare -n bash machine.sh $n $name '{}' &
            while [ $(readlink /proc/$!/ns/net) = $(readlink /proc/$$/ns/net) ]; do sleep 0.01; done
            ip link add name port$n type veth peer name wire netns $!; ip link set port$n master hub up
            until [ -s $name.pid ]; do sleep 0.05; done; declare $name=$(cat $name.pid)
        done
        {}
        wait)",
                                        options, meanwhile));
    return shell(scratch, "PATH=$PATH:/usr/sbin timeout 200 unshare -rn bash lab.sh");
}

bool hasNamespaces(const Scratch& scratch) {
    return shell(scratch, "PATH=$PATH:/usr/sbin unshare -rn nft add table ip t").status == 0;
}

/// They are the rows of a run in one process that stops where they do.
void checkKept(const Scratch& scratch, const std::string& rows) {
    const std::vector<std::string_view> lines = split(rows, "\n");
    REQUIRE(lines.size() > 2);
    CHECK(lines.size() < 122);
    CHECK(rows == shell(scratch, fmt::format("vtb run radar.xml --out - --until {}", split(lines.back(), ",")[0])).out);
}

}  // namespace

TEST_CASE("the radar model gives the same rows, checks and hash distributed, also when it is broken") {
    const Scratch scratch;
    CHECK(split(checkSameDistributed(scratch, "$SOURCE/models/radar.xml"), "\n").size() == 122);
    checkSameDistributed(scratch, "$SOURCE/models/radar.xml --set radar/scope/detect:reach=10000 --until 20", 1);
}

TEST_CASE("signals cross where they leave or enter a task, with initial values and actions") {
    const Scratch scratch;
    scratch.model("m.xml", std::string(loop) + R"(<scenario.Action at="100 ms" set="a/gain:k" value="-1"/>)");
    CHECK_CONTAINS(checkSameDistributed(scratch, "m.xml --until 0.3 --record 'b/x:in **:out'"), "\n0,-14,");
}

TEST_CASE("an FMU crosses") {
    const Scratch scratch;
    scratch.write(
        "heater.xml",
        withinModel("heater.xml",
                    R"(<partitions.Partition name="control"/><partitions.Partition name="plant" nodes="room"/>)"));
    shell(scratch, "ln -s $SOURCE/models/lib lib");
    checkSameDistributed(scratch, "heater.xml");
}

TEST_CASE("serial and CAN traffic crosses links, and idle time is leapt over") {
    const Scratch scratch;
    // By its lookahead alone this run would need 10^9 meetings.
    scratch.model("m.xml", R"(
        <partitions.Partition name="a"><serial.Uart name="uart" message="ping" period="300 s"/><can.Bus name="bus"/>
          <can.Source name="source" frame="123#AB" period="400 s"/><can.Gateway name="gate"/>
          <Connector from="source:can" to="bus:nodes"/><Connector from="gate:can" to="bus:nodes"/></partitions.Partition>
        <partitions.Partition name="b"><serial.Uart name="uart" echo="true"/><can.Bus name="bus"/>
          <can.Controller name="sink"/><can.Gateway name="gate"/>
          <Connector from="sink:can" to="bus:nodes"/><Connector from="gate:can" to="bus:nodes"/></partitions.Partition>
        <partitions.Link name="line" latency="1 us"/><partitions.Link name="trunk" latency="2 ms"/>
        <Connector from="a/uart:uart" to="line:a"/><Connector from="line:b" to="b/uart:uart"/>
        <Connector from="a/gate:far" to="trunk:a"/><Connector from="trunk:b" to="b/gate:far"/>)");
    const std::string rows =
        checkSameDistributed(scratch, "m.xml --until 1000 --record 'a/uart:lastArrival a/uart:line b/sink:received'");
    CHECK_CONTAINS(rows, ",ping,3\n");
}

TEST_CASE("cuts with no lookahead, and other ties between partitions, are refused") {
    const auto findings = [](const std::string& a, const std::string& b, const std::string& more) {
        return findingsIn(
            modelOf(fmt::format("<partitions.Partition name='a'>{}</partitions.Partition><partitions.Partition "
                                "name='b'>{}</partitions.Partition>{}",
                                a, b, more)));
    };
    const std::string gain = "<signal.Gain name='g'/>";
    const std::string uart = "<serial.Uart name='u'/>";
    CHECK_CONTAINS(findings(gain, gain, "<Connector name='c' from='a/g:out' to='b/g:in'/>"),
                   "the connector 'c' from a/g:out to b/g:in joins the partitions 'a' and 'b' with no lookahead");
    CHECK_CONTAINS(findings(uart, uart, "<Connector from='a/u:uart' to='b/u:uart'/>"), "put a partitions.Link");
    CHECK_CONTAINS(findings(gain, "<scenario.Action name='act' at='1' set='../a/g:k' value='2'/>", ""),
                   "'b/act' of the partition 'b' works directly on 'a/g'");
    CHECK_CONTAINS(findings(gain, "", "<partitions.Partition name='c' nodes='a'/>"), "is in two partitions");
    CHECK_CONTAINS(findings("<can.Bus name='bus'/>", "<can.Controller name='c'/>",
                            "<partitions.Link name='l' latency='1 ms'/><Connector from='a/bus:nodes' "
                            "to='l:a'/><Connector from='l:b' to='b/c:can'/>"),
                   "put it between two gateways");
}

TEST_CASE("the flagship's computers run apart from its physics once links lie between") {
    const Scratch scratch;
    shell(scratch, "ln -s $SOURCE/models/lib $SOURCE/models/spacecraft.packets .");
    scratch.write("computers.xml", withinModel("spacecraft.xml", R"(<partitions.Partition name="physics"/>
        <partitions.Partition name="computer" nodes="world/craft/b/module/obc"/>)"));
    const Outcome refusal = shell(scratch, "vtb run computers.xml --distributed");
    CHECK(refusal.status == 2);
    CHECK_CONTAINS(refusal.err,
                   "world/craft/b/module/obc:powered joins the partitions 'physics' and 'computer' with no lookahead");

    checkSameDistributed(scratch, "$SOURCE/models/spacecraft-distributed.xml");
    const Outcome late = shell(scratch,
                               "vtb run $SOURCE/models/spacecraft-distributed.xml --until 10 "
                               "--set mission/world/craft/b/module/obc/canLink:latency=20");
    CHECK(late.status == 1);
    CHECK_CONTAINS(late.err, "detumbles");
}

TEST_CASE("a fault that takes a cut's lookahead away is refused") {
    const auto findings = [](const std::string& port) {
        return findingsIn(modelOf(fmt::format("{}<scenario.Fault name='f' port='{}' kind='stuck'/>", loop, port)));
    };
    CHECK_CONTAINS(findings("b/x:in"), "to b/x:in has no lookahead, since the fault 'f'");
    CHECK_CONTAINS(findings("b/x:out"), "the fault 'f' can stand only on its input");
}

TEST_CASE("a cut that loses its lookahead during the run fails it") {
    const Scratch scratch;
    scratch.model("m.xml",
                  std::string(loop) + R"(<partitions.Partition name="c"><signal.Integrator name="z" period="1 ms"/>
        <scenario.Action when="{z:in} > 100" set="g:k" value="2"/><signal.Gain name="g"/></partitions.Partition>
        <Connector from="a/sum:out" to="c/z:in"/>)");
    const Outcome outcome = shell(scratch, "vtb run m.xml --until 1 --distributed");
    CHECK(outcome.status == 3);
    CHECK_CONTAINS(outcome.err, "to c/z:in has no lookahead");
}

TEST_CASE("a fault on the input of a cut gives the same rows and hash") {
    const Scratch scratch;
    for (const char* kind : {"offset", "stuck", "noise"}) {
        scratch.model("m.xml",
                      fmt::format("{}<scenario.Fault port='a/gain:in' kind='{}' value='1' start='30 ms' end='60 ms'/>",
                                  loop, kind));
        checkSameDistributed(scratch, "m.xml --until 0.1 --record '**:out'");
    }
}

TEST_CASE("one partition alone can be paced") {
    const Scratch scratch;
    scratch.model("m.xml", loop);
    const Outcome outcome =
        shell(scratch, fmt::format("{0} --partition a --realtime & {0} --partition b; echo $?; wait $!; echo $?",
                                   "vtb run m.xml --until 0.1 --partition-run " + uniqueName()));
    CHECK_MESSAGE(outcome.out == "0\n0\n", outcome.err);
}

TEST_CASE("a paced distributed run hands its options on, and reports and records its lateness") {
    const Scratch scratch;
    scratch.model("m.xml", loop);
    const Outcome outcome = shell(scratch, R"(
        vtb run m.xml --until 2 --distributed --realtime --overrun slip --tolerance 5ms --priority 1 --lock-memory \
            --record pacing:maxLateness --every 2 --out late.csv &
        until grep -sah partition=b $(printf '/proc/%s/cmdline ' $(cat /proc/$!/task/*/children)) >child || ! kill -0 $!; do sleep 0.05; done
        tr '\0' ' ' <child; wait $!)");
    CHECK_MESSAGE(outcome.status == 0, outcome.err);
    CHECK_CONTAINS(outcome.out, "--overrun=slip --tolerance=5000000 ns --priority=1 --lock-memory");
    CHECK_CONTAINS(outcome.err, " ms late, with ");
    CHECK_CONTAINS(scratch.read("late.csv"), "\n2,");
    CHECK(!scratch.read("late.csv").ends_with("\n2,0\n"));
}

TEST_CASE("a node that ends the run between two meetings ends it for all") {
    const Scratch scratch;
    scratch.write("ender.cpp", R"(#include <vtb/plugin.hpp>
        struct Ender : vtb::TaskStep {
            void calculate(vtb::Duration) override { requestStop("enough"); }
        };
        VTB_PLUGIN(ender, "1", plugin) { plugin.add<Ender>("Ender"); })");
    scratch.model("m.xml", std::string(loop) + R"(<partitions.Partition name="c"><ender.Ender name="e" period="55 ms"/>
        </partitions.Partition><scenario.Check always="{b/x:out} &lt; 9"/>)");
    const Outcome outcome = shell(scratch, R"(
        c++ -shared -fPIC ender.cpp -o ender.so $(PKG_CONFIG_PATH=$BUILD/lib/pkgconfig pkg-config --cflags --libs vtb)
        export VTB_PLUGIN_PATH=$PWD
        vtb run m.xml --until 1 -q --out one.csv && vtb run m.xml --until 1 --out many.csv --distributed)");
    CHECK_CONTAINS(outcome.err, "completed at 0.055 s (c/e: enough)");
    CHECK_CONTAINS(outcome.err, "1 of 1 checks passed");
    CHECK(scratch.read("many.csv") == scratch.read("one.csv"));
}

TEST_CASE("wrong options are refused") {
    const Scratch scratch;
    scratch.model("m.xml", loop);
    CHECK_CONTAINS(shell(scratch, "vtb run m.xml --until 1 --partition c").err, "no partition 'c', but a, b");
    CHECK_CONTAINS(shell(scratch, "vtb run m.xml --until 1 --distributed --save s").err,
                   "--save needs the whole model in one process");
    CHECK_CONTAINS(shell(scratch, "vtb run m.xml --until 1 --distributed --spy b/x").err,
                   "--spy needs the whole model");
    CHECK_CONTAINS(shell(scratch, "vtb run $SOURCE/models/shapes.xml --distributed").err, "nothing to distribute");
}

TEST_CASE("a partition that joins with another model is refused, and one that never joins is named") {
    const Scratch scratch;
    scratch.model("m.xml", std::string(loop) + "<partitions.Settings name='s'/>");
    const std::string run = "vtb run m.xml --until 1 --partition-run " + uniqueName();
    const Outcome mixed = shell(
        scratch, fmt::format("{0} --partition a --set a/gain:k=1 & {0} --partition b; echo $?; wait $!; echo $?", run));
    CHECK(mixed.out == "2\n2\n");
    CHECK_CONTAINS(mixed.err, "the partition 'a' has joined with another model than 'b' has");
    CHECK_CONTAINS(mixed.err, "give each run its own --partition-run NAME");
    const Outcome alone = shell(scratch, run + " --partition a --set s:joinTimeout=0.3");
    CHECK(alone.status == 3);
    CHECK_CONTAINS(alone.err, "the partition 'b' has not joined within 0.3 s");
}

TEST_CASE("two distributed runs on one machine do not hear each other") {
    const Scratch scratch;
    scratch.model("m.xml", loop);
    const Outcome outcome =
        shell(scratch, R"(for s in 1 2; do vtb run m.xml --until 1 --seed $s --distributed --out $s.csv & done; wait
        for s in 1 2; do vtb run m.xml --until 1 --seed $s --out - | cmp - $s.csv || exit; done)");
    CHECK_MESSAGE(outcome.status == 0, outcome.err);
}

TEST_CASE("in free mode a cut needs no lookahead, and data is delivered as it comes") {
    const Scratch scratch;
    scratch.model("m.xml", R"(<partitions.Settings mode="free"/>
        <partitions.Partition name="a"><signal.Step name="s" at="100 ms" before="1" after="2"/></partitions.Partition>
        <partitions.Partition name="b"><signal.Gain name="g" k="10"/></partitions.Partition><Connector from="a/s:out" to="b/g:in"/>)");
    const Outcome outcome =
        shell(scratch, "vtb run m.xml --until 2 --realtime --distributed --record b/g:out --every 2 --out -");
    CHECK_MESSAGE(outcome.out == "time,b/g:out\n0,10\n2,20\n", outcome.err);
}

TEST_CASE("a partition that hangs is named") {
    const Scratch scratch;
    scratch.model(
        "m.xml",
        std::string(loop) +
            "<partitions.Settings timeout='2 s'/><serial.Uart name='u' message='up' period='50 ms' log='true'/>"
            "<serial.Uart name='v' log='true'/><Connector from='u:uart' to='v:uart'/>");
    const Outcome outcome = shell(scratch, fmt::format(R"(run='vtb run m.xml --until 100 --realtime --partition-run {}'
        $run --partition a --out a.csv 2>a.err & a=$!
        $run --partition b & b=$!
        until grep -q up a.err || ! kill -0 $a; do sleep 0.1; done
        kill -STOP $b; wait $a; echo $?; kill -KILL $b)",
                                                       uniqueName()));
    CHECK(outcome.out == "3\n");
    CHECK_CONTAINS(scratch.read("a.err"), "the partition 'b' has been silent for 2 s");
    CHECK(split(scratch.read("a.csv"), "\n").size() > 2);
}

TEST_CASE("three partitions in network namespaces give the same rows with packet loss") {
    const Scratch scratch;
    if (!hasNamespaces(scratch)) return skip("network namespaces and nft, of nftables");
    const Outcome outcome = runInNamespaces(scratch, "--until 30", "");
    const std::string whole = shell(scratch, "vtb run radar.xml --until 30 --out -").out;
    for (const std::string name : {"ships", "planes", "radar"}) {
        INFO(outcome.err, scratch.read(name + ".err"));
        CHECK(scratch.read(name + ".status") == "0\n");
        CHECK(scratch.read(name + ".csv") == whole);
        CHECK_CONTAINS(scratch.read(name + ".rules"), "counter packets");
        CHECK(scratch.read(name + ".rules").find("counter packets 0 ") == std::string::npos);
    }
}

TEST_CASE("when one of three partitions in network namespaces is killed, the others name it and keep their results") {
    const Scratch scratch;
    if (!hasNamespaces(scratch)) return skip("network namespaces and nft, of nftables");
    const Outcome outcome = runInNamespaces(scratch, "--realtime=2", "sleep 8; kill -KILL $planes");
    for (const std::string name : {"ships", "radar"}) {
        INFO(outcome.err);
        CHECK(scratch.read(name + ".status") == "3\n");
        CHECK_CONTAINS(scratch.read(name + ".err"), "the partition 'planes' has been silent for 4 s");
        checkKept(scratch, scratch.read(name + ".csv"));
    }
}
