#include "parts.hpp"

#include <vtb/table.hpp>

using namespace vtb;
using namespace vtb::test;

TEST_CASE_FIXTURE(Parts, "a class inherits its base's members and defaults") {
    Sensor& a = sensor("a");
    CHECK(a.classInfo().inherits(*catalog.get("Part")));
    CHECK(a.classInfo().member("mass").defaultValue == Value(2.0));
    a.set("mass", 5);
    CHECK(*a.mass == 5);
    CHECK(a.call("load", 1.5) == Value(6.5));
    CHECK_ERROR(a.set("mass", 0), "a:mass: 0 is out of range; it must be above 0 kg");
    CHECK_ERROR(a.set("mass", "heavy"), "type real");
    CHECK_ERROR(a.get("mas"), "did you mean 'mass'?");
    CHECK_ERROR(catalog.get("Sensr"), "did you mean 'Sensor'?");
    Database::markRunning(a);
    CHECK_ERROR(a.set("serial", "x"), "is fixed");
}

TEST_CASE_FIXTURE(Parts, "a class can be made at run time") {
    ClassBuilder builder("Pump", catalog.get("Part"));
    builder.add(Role::Output, "flow", typeOf<double>(), "").unit("km").initially(3);
    builder.add(Role::Parameter, "maker", typeOf<std::string>(), "")
        .initially("a name that is too long to be stored in place");
    builder.addPort("link", {.name = "Link"}, "");
    builder.addMethod("twice", &typeOf<double>(), "", [](Node&, const Value& x) { return Value(2 * x.as<double>()); });
    builder.change("mass").initially(7.0);
    catalog.add(builder.finish());

    Node& pump = database.create(root, "Pump", "p");
    const Sensor& a = sensor("a");
    database.connect("p:flow", "a:m");
    database.connect("p:link", "a:link");
    CHECK(*a.m == 3000);
    pump.field<Output<double>>("flow") = 4;
    CHECK(*a.m == 4000);
    CHECK(pump.get("mass") == Value(7.0));
    CHECK(pump.get("maker").as<std::string>().starts_with("a name"));
    CHECK(pump.call("twice", 4) == Value(8.0));
    CHECK_ERROR(pump.field<Output<int>>("flow"), "holds real");

    ClassBuilder clashing("Bad", catalog.get("Part"));
    clashing.add(Role::State, "mass", typeOf<int>(), "");
    CHECK_ERROR(clashing.finish(), "two members called 'mass'");
}

TEST_CASE_FIXTURE(Parts, "nodes form an ordered tree with paths") {
    Node& group = database.create<Node>(root, "bay 1");
    Sensor& inner = sensor("a/b", &group);
    Sensor& after = sensor("z");
    CHECK(inner.path() == R"(bay\ 1/a\/b)");
    CHECK(&database.resolveNode(inner.path(), root) == &inner);
    CHECK(&database.resolveNode("../../z", inner) == &after);
    CHECK(group.precedes(inner));
    CHECK(inner.precedes(after));
    CHECK_FALSE(after.precedes(inner));
    CHECK(database.create<Part>(root).name() == "Part1");
    CHECK(database.create<Part>(root).name() == "Part2");
    CHECK_ERROR(sensor("z"), "is taken");
    CHECK_ERROR(database.resolveNode("bay1", root), "did you mean 'bay 1'?");
    CHECK_ERROR(database.create<Part>(root, "bad", {{"mass", -1}}), "out of range");
    CHECK(root.findChild("bad") == nullptr);
}

TEST_CASE_FIXTURE(Parts, "many siblings are found by name while they come and go") {
    for (int i = 0; i < 500; ++i) database.create<Node>(root, std::to_string(i));
    for (int i = 0; i < 500; i += 3) database.remove(*root.findChild(std::to_string(i)));
    database.collectGarbage();
    for (int i = 0; i < 500; ++i) CHECK((root.findChild(std::to_string(i)) == nullptr) == (i % 3 == 0));
}

TEST_CASE_FIXTURE(Parts, "patterns find properties in model order") {
    Node& group = database.create<Node>(root, "g");
    sensor("b", &sensor("a", &group));
    sensor("c");
    const auto paths = [&](const char* pattern) {
        Texts found;
        for (const Selection& each : database.select(pattern, root)) found.push_back(each.path);
        return found;
    };
    CHECK(paths("**:km") == Texts{"g/a:km", "g/a/b:km", "c:km"});
    CHECK(paths("g/*:km") == Texts{"g/a:km"});
    CHECK(paths("g/**/b:k*") == Texts{"g/a/b:km", "g/a/b:kelvin"});
    CHECK(paths("c") == Texts{"c:km", "c:celsius", "c:count", "c:place"});
    CHECK(paths("c:mass") == Texts{"c:mass"});
    CHECK_ERROR(paths("c:kn"), "did you mean 'km'?");
    CHECK_ERROR(paths("x*:km"), "finds nothing");
}

TEST_CASE_FIXTURE(Parts, "a UUID is given or follows from the path") {
    Parts other;
    Sensor& a = sensor("a");
    CHECK(a.uuid() == other.sensor("a").uuid());
    CHECK(a.uuid() != sensor("b").uuid());
    const Uuid given = Uuid::parse("123e4567-e89b-12d3-a456-426614174000");
    database.setUuid(a, given);
    CHECK(database.find(given) == &a);
    CHECK_ERROR(database.setUuid(sensor("c"), given), "is taken by 'a'");
}

TEST_CASE_FIXTURE(Parts, "subscribers hear of changes in order and not of equal values") {
    Sensor& a = sensor("a");
    std::string heard;
    const Subscription first = a.wear.onChange([&](double) { heard += "1"; });
    const Subscription second = a.wear.subscribe([&](Property&) { heard += "2"; });
    const Subscription event = a.alarm.onChange([&](int code) { heard += std::to_string(code); });
    a.wear = 1;
    a.wear = 1;
    a.set("wear", 1);
    a.alarm.emit(7);
    a.alarm.emit(7);
    CHECK(heard == "1277");
}

TEST_CASE_FIXTURE(Parts, "subscribers can come and go inside a notification") {
    Sensor& a = sensor("a");
    std::string heard;
    std::array<Subscription, 4> held;
    held[0] = a.wear.onChange([&, tag = std::string(40, '0')](double) {
        held[0].cancel();
        held[1].cancel();
        held[3] = a.wear.onChange([&](double) { heard += "3"; });
        heard += tag[0];
    });
    held[1] = a.wear.onChange([&](double) { heard += "1"; });
    held[2] = a.wear.onChange([&](double) { heard += "2"; });
    a.wear = 1;
    a.wear = 2;
    CHECK(heard == "0223");
}

TEST_CASE_FIXTURE(Parts, "a node can be deleted inside its own notification") {
    Sensor& a = sensor("a");
    int later = 0;
    const Subscription first = a.wear.onChange([&](double) { database.remove(a); });
    const Subscription second = a.wear.onChange([&](double) { ++later; });
    a.wear = 1;
    database.collectGarbage();
    CHECK(later == 0);
    CHECK_FALSE(second.isActive());
    CHECK(root.firstChild() == nullptr);
}

TEST_CASE_FIXTURE(Parts, "subscribers that feed each other are stopped by name") {
    Sensor& a = sensor("a");
    const Subscription loop = a.wear.onChange([&](double wear) { a.wear = wear + 1; });
    CHECK_ERROR(a.wear = 1, "a:wear");
}

TEST_CASE_FIXTURE(Parts, "creation and deletion are announced") {
    Texts heard;
    const Subscription made = database.onCreate([&](const Node& node) { heard.push_back("+" + node.path()); });
    const Subscription gone = database.onDelete([&](const Node& node) { heard.push_back("-" + node.path()); });
    Sensor& a = sensor("a");
    const NodeId inner = sensor("b", &a).id();
    database.remove(a);
    database.remove(a);
    CHECK(heard == Texts{"+a", "+a/b", "-a/b", "-a"});
    sensor("c");
    sensor("d");
    CHECK(database.find(inner) == nullptr);
}

TEST_CASE_FIXTURE(Parts, "references empty with a notification when their target is deleted") {
    Sensor& a = sensor("a");
    Sensor& b = sensor("b");
    Sensor& c = sensor("c");
    a.set("next", b.id());
    a.set("others", std::vector{b.id(), c.id(), b.id()});
    c.set("next", a.id());
    CHECK(a.next.target() == &b);
    CHECK_ERROR(a.set("next", root.id()), "cannot refer to");
    int heard = 0;
    const Subscription single = a.next.subscribe([&](Property&) { ++heard; });
    const Subscription list = a.others.subscribe([&](Property&) { ++heard; });
    database.remove(b);
    CHECK(heard == 2);
    CHECK(a.next.target() == nullptr);
    CHECK(a.others.targets() == std::vector<Node*>{&c});
    database.remove(c);
    database.collectGarbage();
    database.remove(a);  // c, which referred to it, is gone
}

TEST_CASE_FIXTURE(Parts, "an owning reference deletes what it lets go of") {
    Sensor& a = sensor("a");
    const NodeId first = sensor("first", &a).id();
    const NodeId second = sensor("second", &a).id();
    const NodeId third = sensor("third", &a).id();
    a.set("core", first);
    a.set("core", NodeId());
    a.set("spares", std::vector{second, third});
    a.set("spares", std::vector{third});
    CHECK(a.children() == std::vector{database.find(third)});
    CHECK_ERROR(a.set("core", sensor("stranger").id()), "must be a child");
}

TEST_CASE_FIXTURE(Parts, "a table holds a million rows as typed columns") {
    auto& table = database.create<Table>(
        root, "boids", {{"columns", "position:vector[m] age:integer alive:boolean"}, {"rows", 1'000'000}});
    database.prepare(table);
    CHECK(table.get("count") == Value(1'000'000));
    const Member& position = table.classInfo().member("position");
    CHECK(position.format.unit.symbol() == "m");
    CHECK(table.columns().size() == 3);

    table.column<Vector3>("position").back() = {1, 2, 3};
    const Table::RowId last = table.idOf(999'999);
    const Table::RowId removed = table.idOf(5);
    int heard = 0;
    const Subscription watch = table.property("age").subscribe([&](Property&) { ++heard; });
    CHECK(table.removeRow(removed));
    CHECK_FALSE(table.removeRow(removed));
    CHECK(table.rowOf(last) == 5);
    CHECK(table.cell(position, 5) == Value(Vector3{1, 2, 3}));
    CHECK(table.idOf(table.addRows(1)) != removed);
    CHECK_FALSE(table.rowOf(removed).has_value());
    table.setCell(table.classInfo().member("age"), 0, 4);
    table.setCell(table.classInfo().member("age"), 0, 4);
    CHECK(heard == 3);
    CHECK_ERROR(table.cell(position, 1'000'000), "has no row");
    CHECK_ERROR(database.create<Table>(root, "bad", {{"columns", "x:reel"}}), "did you mean 'real'?");
}

TEST_CASE("Philox gives the known answers of Random123") {
    using Block = std::array<std::uint32_t, 4>;
    CHECK(philox({0, 0, 0, 0}, {0, 0}) == Block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
    CHECK(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}) ==
          Block{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}
