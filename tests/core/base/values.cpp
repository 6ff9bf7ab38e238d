#include <support.hpp>
#include <vtb/expression.hpp>
#include <vtb/path.hpp>
#include <vtb/uuid.hpp>
#include <vtb/value_format.hpp>

#include <cmath>

using namespace vtb;
using namespace vtb::literals;

namespace {

struct Packet {
    std::uint16_t id = 0;
    Bytes data;
    static void describe(Record<Packet>& r) { r.name("Packet").field("id", &Packet::id).field("data", &Packet::data); }
};

template <class T>
void checkText(const char* typed, const T& expected, const char* unit = "") {
    const ValueFormat format{.type = &typeOf<T>(), .unit = Unit(unit)};
    CAPTURE(std::string(typed));
    CHECK(format.parse(typed) == Value(expected));
    CHECK(format.parse(format.format(expected)) == Value(expected));
}

}  // namespace

TEST_CASE("every kind of value is read from text and written back") {
    checkText("TRUE", true);
    checkText("-42", -42);
    checkText("0x1F", 31);
    checkText("1e3", 1000);
    checkText("9007199254740993", std::int64_t{9'007'199'254'740'993});
    checkText("2.5 km", 2500.0, "m");
    checkText(" a <b> ", std::string(" a <b> "));
    checkText("15 us", 15_us);
    checkText("29.97 Hz", Period(100'000'000'000, 2997));
    checkText("1 2 3 km", Vector3{1000, 2000, 3000}, "m");
    checkText("[0, 1, 0, 0]", Quaternion{0, 1, 0, 0});
    checkText("1,2,3.5", Array{1, 2, 3.5});
    checkText("1 2; 3 4", std::vector<Array>{{1, 2}, {3, 4}});
    checkText("01 fe 0x2A beef", Bytes{1, 0xfe, 0x2a, 0xbe, 0xef});
    checkText("id=7; data=0a 0b", Packet{7, {10, 11}});
}

TEST_CASE("wrong text for a value says why") {
    const auto parse = [](const Type& type, const char* text) { return ValueFormat{.type = &type}.parse(text); };
    CHECK_ERROR(parse(typeOf<bool>(), "maybe"), "neither true nor false");
    CHECK_ERROR(parse(typeOf<int>(), "1.5"), "not a whole number");
    CHECK_ERROR(parse(typeOf<Vector3>(), "1 2"), "has 2 numbers");
    CHECK_ERROR(parse(typeOf<Array>(), "1,5 2,5"), "mixes commas and spaces");
    CHECK_ERROR(parse(typeOf<Bytes>(), "xyz"), "hexadecimal");
}

TEST_CASE("ranges and choices are checked") {
    const ValueFormat length{.type = &typeOf<double>(), .unit = Unit("m"), .lowest = {0, false}, .highest = {2}};
    CHECK(length.parse("200 cm") == Value(2.0));
    CHECK_ERROR(length.parse("0"), "it must be above 0 m and at most 2 m");
    const ValueFormat mode{.type = &typeOf<int>(), .choices = {{"idle", 1}, {"active", 5}}};
    CHECK(mode.parse("active") == Value(5));
    CHECK(mode.format(1) == "idle");
    CHECK_ERROR(mode.parse("actve"), "did you mean 'active'?");
    CHECK_ERROR(mode.parse("2"), "one of idle, active");
}

TEST_CASE("values convert only where nothing is lost") {
    CHECK(Value(3).as<double>() == 3);
    CHECK(Value(3.0).as<std::uint8_t>() == 3);
    CHECK(Value(-3).as<std::int8_t>() == -3);
    CHECK_ERROR(Value(256).as<std::uint8_t>(), "out of range");
    CHECK_ERROR(Value(-1).as<std::uint32_t>(), "out of range");
    CHECK_ERROR(Value("3").as<double>(), "type real, not text");
    CHECK_ERROR(Value().as<Packet>(), "type Packet, not none");
}

TEST_CASE("equal values have equal digests") {
    CHECK(Value(std::nan("")) == Value(std::nan("")));
    CHECK(Value(Packet{1, {2}}).digest() == Value(Packet{1, {2}}).digest());
    CHECK(Value(Packet{1, {2}}).digest() != Value(Packet{1, {3}}).digest());
    CHECK_FALSE(Value(Packet{1, {2}}) == Value(Packet{1, {3}}));
}

TEST_CASE("paths are cut at unescaped separators") {
    Path path(R"(a\/b/../c\:d\ e:body.r[1])");
    CHECK(unescapeName(path.takeStep().value_or("")) == "a/b");
    CHECK(path.takeStep() == "..");
    CHECK(unescapeName(path.takeStep().value_or("")) == "c:d e");
    CHECK_FALSE(path.takeStep().has_value());
    CHECK(path.member() == "body.r[1]");
    CHECK(escapeName(R"(a/b:c*d e\)") == R"(a\/b\:c\*d\ e\\)");
    CHECK(splitPaths(R"( a\ b:x  p:m[1, 2] c )") == std::vector<std::string_view>{R"(a\ b:x)", "p:m[1, 2]", "c"});
}

TEST_CASE("a star matches within one name") {
    CHECK(matchesName("*", "pump"));
    CHECK(matchesName("p*p*", "pump2"));
    CHECK_FALSE(matchesName("p*p", "pump2"));
    CHECK(matchesName(R"(a\*)", "a*"));
    CHECK_FALSE(matchesName(R"(a\*)", "ab"));
}

TEST_CASE("derived UUIDs are those of RFC 4122 version 5") {
    // From Python's uuid.uuid5(uuid.NAMESPACE_DNS, "python.org").
    CHECK(Uuid::parse("{6BA7B810-9dad-11d1-80b4-00c04fd430c8}").derive("python.org").toString() ==
          "886313e1-3b8a-5372-9b90-0c9aee199e5d");
    CHECK_ERROR(Uuid::parse("1234"), "not a UUID");
}

TEST_CASE("the nearest name is offered only when it is near") {
    const auto nearest = [](const char* typed) {
        NearestName search(typed);
        for (const char* name : {"in", "out", "period", "k"}) search.consider(name);
        return search.best();
    };
    CHECK(nearest("peroid") == "period");
    CHECK(nearest("OUT") == "out");
    CHECK(nearest("temperature").empty());
}

TEST_CASE("an expression finds its operands") {
    Expression formula("abs({room:T} - limit) < 0.5 and not (limit == 1e3) ? floor(2.5) * pi : {room:T}");
    REQUIRE(formula.operands() == test::Texts{"{room:T}", "limit"});
    formula.values()[0] = 293;
    formula.values()[1] = 293.25;
    CHECK(formula.evaluate() == 2 * std::acos(-1.0));
    formula.values()[1] = 300;
    CHECK(formula.evaluate() == 293);
    CHECK_ERROR(Expression("a +"), "'a +' is not a formula");
    CHECK_ERROR(Expression("a = 1"), "compare with '=='");
    CHECK_ERROR(Expression("tank:out > 2"), "write a path in braces");
    CHECK_ERROR(Expression("{tank:out} > 2.5 m"), "numbers take no unit");
    for (const char* chain : {"10 < x < 20", "a >= (b + 1) >= c", "a == b == c", "min(1, 0 < x <= 2)"})
        CHECK_ERROR(Expression{chain}, "chains comparisons");
    CHECK(Expression("1 < 2 and 3 > 2 && (1 < 2) == (2 < 3) ? max(1 < 0, 2 > 1) : 1 > 0").evaluate() == 1);
    for (const char* foreign : {"a > 0 AND a < 2", "(a) Or b", "a xor b", "NOT a", "NOT({a:b})"})
        CHECK_ERROR(Expression{foreign}, "is no operator; write 'and'");
    CHECK(Expression("AND + NOT * xor").operands().size() == 3);
    CHECK_ERROR(Expression("1 <> 2"), "write '!='");
    CHECK_ERROR(Expression("a >> 2"), "cannot be shifted");
    CHECK_ERROR(Expression("1,5"), "decimal points");
    CHECK_ERROR(Expression("sine(a)"), "sine");
}
