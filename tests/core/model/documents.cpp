#include <simulate.hpp>

#include <fmt/core.h>

#include <random>

using namespace vtb;
using namespace vtb::test;

namespace {

constexpr std::string_view untidy =
    "<?xml version='1.0'?>\r\n<!-- top </x> -->\r\n<Model  format = '1' >\r\n"
    "\t<a k='1 &gt; 0' name=\"x>y\"/> <!-- beside a -->\r\n"
    "\t<!-- above b -->\r\n"
    "\t<unknown.B><![CDATA[ </b> ]]><?pi </b> ?><c></c></unknown.B >\r\n"
    "</Model>\r\n<!-- end -->";

void collect(const Element& element, std::vector<const Element*>& all) {
    all.push_back(&element);
    for (const Element* child = element.firstChild(); child != nullptr; child = child->nextSibling())
        collect(*child, all);
}

/// What the document means, without how it is written.
std::string meaningOf(const Element& element) {
    std::string text = "(" + std::string(element.tag());
    for (const ElementAttribute& attribute : element.attributes())
        text += fmt::format(" {}=[{}]", attribute.name, attribute.value);
    for (const Element* child = element.firstChild(); child != nullptr; child = child->nextSibling())
        text += meaningOf(*child);
    return text + ")";
}

void editAtRandom(Document& document, std::mt19937& random) {
    std::vector<const Element*> all;
    collect(document.root(), all);
    const Element& one = *all[random() % all.size()];
    const Element& other = *all[random() % all.size()];
    const std::string name(1, static_cast<char>('i' + (random() % 4)));
    constexpr std::array values{"10 ms", "a<b & \"c\" 'd'", "two\nlines\t\u00e4\u20ac", ""};
    errorOf([&] {  // an impossible move is refused, and must change nothing
        switch (random() % 6) {
            case 0: document.removeAttribute(one, name); break;
            case 1: document.insert(one, "<n a='1'><m/></n>", random() % 2 == 0 ? one.firstChild() : nullptr); break;
            case 2: document.remove(one); break;
            case 3: document.move(one, other, random() % 2 == 0 ? other.firstChild() : nullptr); break;
            default: document.setAttribute(one, name, values.at(random() % values.size()));
        }
    });
}

std::string utf16(std::string_view latin1, bool bigEndian) {
    std::string bytes;
    for (const char c : latin1) bytes += bigEndian ? std::string{'\0', c} : std::string{c, '\0'};
    return bytes;
}

}  // namespace

TEST_CASE("an edit changes only its own text") {
    Document document = Document::parse(std::string(untidy), "m.xml");
    CHECK(document.text() == untidy);
    const Element& a = *document.root().firstChild();
    const Element& b = *a.nextSibling();
    CHECK(a.attribute("k") == "1 > 0");
    CHECK(document.locate(b.tag()).line == 6);
    document.beginGroup();
    document.setAttribute(a, "k", "it's");
    document.removeAttribute(a, "name");
    document.insert(document.root(), "<new/>", &b);
    document.remove(b);
    document.setAttribute(document.insert(a, "<inner/>"), "v", "<");
    document.endGroup();
    CHECK(document.text() ==
          "<?xml version='1.0'?>\r\n<!-- top </x> -->\r\n<Model  format = '1' >\r\n"
          "\t<a k='it&apos;s'>\r\n\t  <inner v=\"&lt;\"/>\r\n\t</a> <!-- beside a -->\r\n"
          "\t<new/>\r\n\t<!-- above b -->\r\n</Model>\r\n<!-- end -->");
    CHECK(document.undo());
    CHECK(document.text() == untidy);
    CHECK_FALSE(document.undo());
}

TEST_CASE_FIXTURE(Scratch, "load and save and load again gives the same model through random edits") {
    for (unsigned seed = 1; seed <= 30; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        Document document = Document::read(write("m.xml", untidy));
        for (int edit = 0; edit < 60; ++edit) editAtRandom(document, random);
        document.save(path("edited.xml"));
        const Document again = Document::read(path("edited.xml"));
        CHECK(meaningOf(again.root()) == meaningOf(document.root()));
        CHECK(again.text() == document.text());
        while (document.undo()) {
        }
        CHECK(document.text() == untidy);
        while (document.redo()) {
        }
        CHECK(document.text() == again.text());
    }
}

TEST_CASE_FIXTURE(Scratch, "every common encoding is read and is kept on saving") {
    const std::string latin1 = "<Model name=\"K\xfchler\"/>\r\n";
    const std::string utf8 = "<Model name=\"K\u00fchler\"/>";
    for (const std::string& bytes :
         {utf8, "\xef\xbb\xbf" + utf8, latin1, R"(<?xml version="1.0" encoding="ISO-8859-1"?>)" + latin1,
          R"(<?xml version="1.0" encoding="UTF-8"?>)" + latin1, R"(<?xml version="1.0" encoding="UTF-16"?>)" + utf8,
          "\xff\xfe" + utf16(latin1, false), "\xfe\xff" + utf16(latin1, true), utf16(latin1, false)}) {
        Document document = Document::read(write("m.xml", bytes));
        CHECK(document.root().attribute("name") == "K\u00fchler");
        document.save(path("m.xml"));
        CHECK(read("m.xml") == bytes);
        document.setAttribute(document.root(), "name", "\u03a9");
        document.save(path("m.xml"));
        CHECK(Document::read(path("m.xml")).root().attribute("name") == "\u03a9");
    }
}

TEST_CASE("malformed XML is refused with its line") {
    const auto parse = [](const std::string& text) { return Document::parse(text, "m.xml"); };
    CHECK_ERROR(parse("<Model>\n<a>\n</b></Model>"), "m.xml:3: malformed XML");
    CHECK_ERROR(parse("<Model>\n<a/>\n"), "the file ends before every element is closed");
    CHECK_ERROR(parse("<Model>\n<a k=1/></Model>"), "m.xml:2: malformed XML");
    CHECK_ERROR(parse("<Model>\r<a k='1' k='2'/></Model>"), "m.xml:2: malformed XML: the attribute 'k' is given twice");
    CHECK_ERROR(parse("<Model/>\n<Model/>"), "m.xml:2: malformed XML: there is a second root element");
    CHECK_ERROR(parse("time,x"), "text outside the root");
    CHECK_ERROR(parse(""), "m.xml:1: malformed XML: there is no element");
    std::string deep;
    for (int i = 0; i < 100'000; ++i) deep += "<a>";
    for (int i = 0; i < 100'000; ++i) deep += "</a>";
    CHECK_ERROR(parse(deep), "deeper than the limit of 500");
}
