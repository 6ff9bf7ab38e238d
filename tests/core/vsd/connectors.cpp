#include "parts.hpp"

using namespace vtb;
using namespace vtb::test;

namespace {
struct Pair : Parts {
    Sensor& a = sensor("a");
    Sensor& b = sensor("b");
    Sensor& c = sensor("c");
};
}  // namespace

TEST_CASE_FIXTURE(Pair, "a connector converts units and types") {
    a.km = 1.5;
    database.connect("a:km", "b:m");
    database.connect("a:km", "b:plain");
    database.connect("a:celsius", "b:kelvin");
    database.connect("a:celsius", "b:rise");
    database.connect("a:count", "c:plain");
    database.connect("a:place", "b:target");
    CHECK(*b.m == 1500);
    a.celsius = 20;
    a.count = 3;
    a.place = {1, 2, 3};
    CHECK(*b.plain == 1.5);
    CHECK(*b.kelvin == 293.15);
    CHECK(*b.rise == 20);
    CHECK(*c.plain == 3);
    CHECK(*b.target == Vector3{1000, 2000, 3000});
}

TEST_CASE_FIXTURE(Pair, "a wrong connection is refused as it is made") {
    database.connect("a:km", "b:m");
    database.connect("a:plug", "b:strip");
    database.connect("c:plug", "b:strip");
    const std::size_t size = database.size();
    CHECK_ERROR(database.connect("a:km", "b:s"), "cannot connect a:km to b:s: km does not convert to s");
    CHECK_ERROR(database.connect("c:km", "b:m"), "b:m is already driven by a:km");
    CHECK_ERROR(database.connect("b:s", "a:km"), "swap 'from' and 'to'");
    CHECK_ERROR(database.connect("a:km", "b:km"), "from an output to an input");
    CHECK_ERROR(database.connect("a:km", "b:flag"), "one gives real, the other takes boolean");
    CHECK_ERROR(database.connect("a:km", "b:mass"), "a parameter is not a port");
    CHECK_ERROR(database.connect("a:km", "b:plug"), "signals and messages do not mix");
    CHECK_ERROR(database.connect("b:plug", "a:link"),
                "b:plug (Plug) to a:link (Link): these kinds of port do not mate");
    CHECK_ERROR(database.connect("a:plug", "c:strip"), "a:plug takes 1 connector, and is connected to b:strip");
    CHECK_ERROR(database.connect("a:dock", "b:link"), "only one of them is a bundle");
    CHECK(database.size() == size);
    CHECK(b.strip.wires().size() == 2);
}

TEST_CASE_FIXTURE(Pair, "a connected input cannot be set and holds once it is disconnected") {
    Connector& connector = database.connect("a:km", "b:m");
    a.km = 1;
    CHECK_ERROR(b.set("m", 5), "is connected");
    database.remove(connector);
    a.km = 2;
    CHECK(*b.m == 1000);
    b.set("m", 5);
    CHECK(*b.m == 5);
}

TEST_CASE_FIXTURE(Pair, "deleting a node deletes the connectors that end on it") {
    database.connect("a:km", "b:m");
    database.connect("a:link", "b:link");
    database.connect("c:km", "a:m", &root);
    database.remove(a);
    database.collectGarbage();
    CHECK(root.children() == std::vector<Node*>{&b, &c});
    CHECK_FALSE(b.link.isConnected());
    CHECK_FALSE(b.m.isDriven());
    c.km = 1;
}

TEST_CASE_FIXTURE(Pair, "a wire can be tapped and intercepted") {
    Wire& wire = database.connect("a:km", "b:m").wires().front();
    Array seen;
    Subscription fault = wire.intercept([](Value& value) {
        value = value.as<double>() + 1;
        return value.as<double>() < 10;
    });
    const Subscription tap = wire.tap([&](const Value& value) { seen.push_back(value.as<double>()); });
    a.km = 2;
    a.km = 20;
    CHECK(*b.m == 3000);
    fault.cancel();
    wire.refresh();
    CHECK(*b.m == 20'000);
    wire.inject(0.5);
    CHECK(*b.m == 500);
    CHECK(seen == Array{3, 20});
}

TEST_CASE_FIXTURE(Pair, "bundles connect part by part or not at all") {
    Connector& dock = database.connect("a:dock", "b:dock");
    a.km = 1;
    b.km = 2;
    CHECK(*a.m == 2000);
    CHECK(*b.m == 1000);
    CHECK(a.link.isConnected());
    CHECK_ERROR(database.connect("c:dock", "b:dock"), "already driven");
    CHECK_FALSE(c.m.isDriven());
    database.remove(dock);
    database.connect("c:dock", "b:dock");
    CHECK(*c.m == 2000);
}

TEST_CASE_FIXTURE(Pair, "a Port offers children's ports as its parent's") {
    Node& box = database.create<Node>(root, "box");
    const Sensor& x = sensor("x", &box);
    Sensor& y = sensor("y", &box);
    database.create<Port>(box, "x", {{"of", "x:plain y:plain"}});
    Node& bundle = database.create<Port>(box, "dock");
    database.create<Port>(bundle, "tx", {{"of", "y:km"}, {"mate", "rx"}});
    database.create<Port>(bundle, "rx", {{"of", "y:m"}, {"mate", "tx"}});
    database.create<Port>(bundle, "data", {{"of", "y:link"}});
    database.connect("a:km", "box:x");
    database.connect("box:dock", "b:dock");
    a.km = 4;
    y.km = 5;
    CHECK(*x.plain == 4);
    CHECK(*y.plain == 4);
    CHECK(*b.m == 5000);
    CHECK_ERROR(database.prepare(database.create<Port>(box, "loop", {{"of", ":loop"}})), "stands for itself");
}
