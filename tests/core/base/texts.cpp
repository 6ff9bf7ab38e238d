#include <support.hpp>

#include <vtb/bytes.hpp>
#include <vtb/escape.hpp>
#include <vtb/expression.hpp>
#include <vtb/numbers.hpp>
#include <vtb/text.hpp>

#include <cmath>

using namespace vtb;
using namespace vtb::test;

TEST_CASE("text stays text in markup, terminals, shells and URIs") {
    CHECK(escapeMarkup("<a b='c'>&\"\x01\xff") == "&lt;a b=&#39;c&#39;&gt;&amp;&quot;\ufffd\ufffd");
    CHECK(printable("\u00e9\t\x1b[2J\x7f\xc2\x9b\xff") == "\u00e9\t\\x1b[2J\\x7f\\xc2\\x9b\\xff");
    CHECK(shellCommand({"a=1", "", "it's $x"}) == R"(a=1 '' 'it'\''s $x')");
    CHECK(percentEncode("/a b&\u00e9:~") == "/a%20b%26%C3%A9:~");
    CHECK(percentDecode("a%20b%c3%A9 100% %zz %4") == "a b\u00e9 100% %zz %4");
}

TEST_CASE("whole numbers are read whole or not at all") {
    CHECK(parseWhole("0x1F") == 31);
    CHECK(parseWhole("1f", 16) == 31);
    CHECK(parseWhole("18446744073709551615") == std::numeric_limits<std::uint64_t>::max());
    for (const char* text : {"", "0x", "-1", "1.5", "1f", " 1", "18446744073709551616"}) CHECK_FALSE(parseWhole(text));
}

TEST_CASE("dates are read with their zones") {
    constexpr std::int64_t billennium = 1'000'000'000'000'000'000;
    CHECK(parseTimestamp("2001-09-09T01:46:40Z") == billennium);
    CHECK(parseTimestamp("2001-09-09 03:46:40.000+02:00") == billennium);
    CHECK(parseTimestamp("1970-01-02") == 86'400'000'000'000);
    for (const char* text : {"2030-02-31T12:00:00Z", "2030-02-01T12:00:00 junk Z", "01/02/2030"})
        CHECK_FALSE(parseTimestamp(text));
}

TEST_CASE("a suffix names one number of a value") {
    const Quaternion turn{1, 2, 3, 4};
    CHECK(numberOf(typeOf<Quaternion>(), &turn, partNamed(".y", typeOf<Quaternion>()).value_or(9)) == 3);
    const std::vector<int> counts{5, 6};
    const Type& list = typeOf<std::vector<int>>();
    CHECK(numberOf(list, &counts, partNamed("[1]", list).value_or(9)) == 6);
    CHECK(std::isnan(numberOf(list, &counts, 2)));
    for (const char* suffix : {"[abc]", "[-1]", "[0.5]", ".x"}) CHECK_FALSE(partNamed(suffix, list));
    CHECK_FALSE(partNamed(".w", typeOf<Vector3>()));
}

TEST_CASE("bytes are little-endian, and are never read past their end") {
    ByteWriter out;
    out.put(std::uint16_t{0x0102});
    out.count(300);
    out.text("ab");
    CHECK(out.bytes == "\x02\x01\xac\x02\x02\x61\x62");
    ByteReader in(std::string_view(out.bytes).substr(0, 6));
    CHECK(in.get<std::uint16_t>() == 0x0102);
    CHECK(in.number() == 300);
    CHECK_ERROR(in.text(), "damaged");
}

TEST_CASE("formulas have the operators and functions that the manual lists") {
    const auto valueOf = [](const char* text) { return Expression(text).evaluate(); };
    CHECK(valueOf("-2^2 + 2 * 3") == 2);
    CHECK(valueOf("not 2 < 1") == 1);
    CHECK(valueOf("not 0 < 2") == 1);
    CHECK(valueOf("not (0 < 2)") == 0);
    CHECK(valueOf("1 or 0 and 0 ? 5 : 6") == 5);
    CHECK(valueOf("mod(-1, 3) + sign(-4) + abs(-1) + floor(1.5) + ceil(1.5) + round(2.5)") == 8);
    CHECK(valueOf("min(3, 1, 2) + max(3, 1, 2) + sum(1, 2, 3) + avg(1, 2, 3)") == 12);
    CHECK(valueOf("sqrt(4) + ln(exp(1)) + log2(8) + log10(100) + pow(2, 3) + hypot(3, 4)") == doctest::Approx(21));
    CHECK(valueOf("asin(sin(1)) + acos(cos(1)) + atan(tan(1)) + 4 * atan2(1, 1) / pi") == doctest::Approx(4));
    CHECK(valueOf("cosh(1)^2 - sinh(1)^2 + tanh(0)") == doctest::Approx(1));
}
