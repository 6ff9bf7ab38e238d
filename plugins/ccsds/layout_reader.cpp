#include "layout.hpp"

#include <vtb/document.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::ccsds {
namespace {

using Names = std::initializer_list<std::string_view>;

class LayoutReader {
public:
    explicit LayoutReader(const std::string& file) : document_(Document::read(file)) {}

    PacketLayouts read() {
        const Element& root = document_.root();
        expect(root, {"Packets"}, {"errorControl"});
        const ValueFormat errorControl{.type = &typeOf<int>(), .choices = {{"none", 0}, {"crc16", 1}}};
        layouts_.hasErrorControl = valueOf(root, "errorControl", errorControl, 0).as<int>() != 0;
        for (const Element* child = root.firstChild(); child != nullptr; child = child->nextSibling())
            readPacket(*child);
        return std::move(layouts_);
    }

private:
    [[noreturn]] void refuse(std::string_view piece, const std::string& reason) const {
        throw Error(document_.locate(piece), reason);
    }

    void expectName(std::string_view name, Names allowed, const char* what) const {
        if (std::ranges::find(allowed, name) != allowed.end()) return;
        refuse(name,
               fmt::format("'{}' is no {} here; use {}", name, what, join({allowed.begin(), allowed.end()}, ", ")));
    }
    void expect(const Element& element, Names tags, Names attributes) const {
        expectName(element.tag(), tags, "element");
        for (const ElementAttribute& attribute : element.attributes())
            expectName(attribute.name, attributes, "attribute");
    }

    /// Without `otherwise`, the attribute is required.
    Value valueOf(const Element& element, std::string_view name, const ValueFormat& format,
                  Value otherwise = {}) const {
        const std::optional<std::string_view> text = element.attribute(name);
        if (!text && otherwise.empty()) refuse(element.tag(), fmt::format("<{}> needs '{}'", element.tag(), name));
        try {
            return text ? format.parse(*text) : std::move(otherwise);
        } catch (const Error& error) {
            refuse(element.tag(), fmt::format("{}: {}", name, error.message()));
        }
    }
    std::string textOf(const Element& element, std::string_view name, Value otherwise = "") const {
        return std::string(
            trim(valueOf(element, name, {&typeOf<std::string>()}, std::move(otherwise)).as<std::string>()));
    }

    template <class Layout>
    std::string nameOf(const Element& element, const std::vector<Layout>& earlier) const {
        std::string name = textOf(element, "name", {});
        if (name.empty() || name.find_first_of(" \t/:*=;{}") != std::string::npos)
            refuse(element.tag(), fmt::format("the name '{}' must be one word, without any of / : * = ; {{ }}", name));
        if (std::ranges::find(earlier, name, &Layout::name) != earlier.end())
            refuse(element.tag(), fmt::format("the name '{}' is given twice", name));
        return name;
    }

    void readPacket(const Element& element) {
        expect(element, {"Telecommand", "Telemetry"}, {"name", "apid", "secondaryHeader", "help"});
        PacketLayout packet{.name = nameOf(element, layouts_.packets), .help = textOf(element, "help")};
        const ValueFormat apid{.type = &typeOf<int>(), .lowest = {0}, .highest = {PrimaryHeader::idleApid - 1}};
        packet.header.isTelecommand = element.tag() == "Telecommand";
        packet.header.apid = valueOf(element, "apid", apid).as<unsigned>();
        packet.header.hasSecondaryHeader = valueOf(element, "secondaryHeader", {&typeOf<bool>()}, false).as<bool>();
        std::size_t bits = 0;
        for (const Element* child = element.firstChild(); child != nullptr; child = child->nextSibling()) {
            FieldLayout field = readField(*child, packet);
            field.firstBit = std::exchange(bits, bits + field.bits);
            if (child->tag() == "Field") packet.fields.push_back(std::move(field));
            packet.header.dataSize = ((bits + 7) / 8) + (layouts_.hasErrorControl ? 2 : 0);
            if (packet.header.dataSize > PrimaryHeader::longestData)
                refuse(child->tag(), fmt::format("'{}' is longer than a space packet's 65536 bytes", packet.name));
        }
        if (bits == 0 && layouts_.hasErrorControl) packet.header.dataSize = 2;
        for (const PacketLayout& other : layouts_.packets) {
            if (!areConfusable(packet, other)) continue;
            refuse(element.tag(),
                   fmt::format("'{}' cannot be told from '{}'; give it another APID, or give both a field "
                               "in one place with differing values",
                               packet.name, other.name));
        }
        layouts_.packets.push_back(std::move(packet));
    }

    static bool areConfusable(const PacketLayout& one, const PacketLayout& other) {
        if (one.header.isTelecommand != other.header.isTelecommand || one.header.apid != other.header.apid)
            return false;
        for (const FieldLayout& a : one.fields) {
            for (const FieldLayout& b : other.fields) {
                if (a.constant && b.constant && a.firstBit == b.firstBit && a.bits == b.bits &&
                    a.constant != b.constant)
                    return false;
            }
        }
        return true;
    }

    FieldLayout readField(const Element& element, const PacketLayout& packet) const {
        expectName(element.tag(), {"Field", "Spare"}, "element");
        if (element.firstChild() != nullptr) refuse(element.firstChild()->tag(), "a field cannot hold elements");
        if (element.tag() == "Spare") {
            expect(element, {"Spare"}, {"bits"});
            const ValueFormat bits{.type = &typeOf<int>(), .lowest = {1}, .highest = {8 * PrimaryHeader::longestData}};
            return {.bits = valueOf(element, "bits", bits).as<unsigned>()};
        }
        expect(element, {"Field"}, {"name", "type", "unit", "scale", "offset", "labels", "value", "help"});
        FieldLayout field{.name = nameOf(element, packet.fields), .help = textOf(element, "help")};
        try {
            readType(lowerCase(textOf(element, "type", {})), field);
            field.unit = Unit::parse(textOf(element, "unit"));
            field.scale = valueOf(element, "scale", {&typeOf<double>(), field.unit, true}, 1.0).as<double>();
            field.offset = valueOf(element, "offset", {&typeOf<double>(), field.unit}, 0.0).as<double>();
            if (field.scale == 0 || !std::isfinite(field.scale + field.offset))
                throw Error("scale and offset must be finite, and the scale not 0");
            readLabels(textOf(element, "labels"), field);
            if (element.attribute("value")) {
                const Type& type =
                    field.coding == FieldLayout::Coding::Float ? typeOf<double>() : typeOf<std::int64_t>();
                field.constant =
                    field.rawOf(valueOf(element, "value", {&type, field.unit, false, field.labels}).as<double>());
            }
        } catch (const Error& error) {
            refuse(element.tag(), error.message());
        }
        return field;
    }

    static void readType(const std::string& type, FieldLayout& field) {
        using enum FieldLayout::Coding;
        const std::string_view word = std::string_view(type).substr(0, type.find_first_of("0123456789"));
        const std::uint64_t bits = parseWhole(type.substr(word.size())).value_or(0);
        field.coding = word == "float" ? Float : word == "int" ? Signed : Unsigned;
        const bool isKnown = field.coding == Float ? bits == 32 || bits == 64
                                                   : (word == "int" || word == "uint") && bits >= 1 && bits <= 64;
        if (!isKnown)
            throw Error(fmt::format("'{}' is no type; use uint1 to uint64, int1 to int64, float32 or float64", type));
        field.bits = static_cast<unsigned>(bits);
    }

    static void readLabels(const std::string& text, FieldLayout& field) {
        for (const std::string_view label : split(text, " \t\r\n,;")) {
            if (field.coding == FieldLayout::Coding::Float || field.scale != 1 || field.offset != 0 ||
                !field.unit.empty())
                throw Error("only a plain integer can have labels");
            const std::size_t equals = label.find('=');
            Choice choice{std::string(label.substr(0, equals)),
                          field.labels.empty() ? 0 : field.labels.back().value + 1};
            if (equals != std::string_view::npos)
                choice.value = ValueFormat{&typeOf<std::int64_t>()}.parse(label.substr(equals + 1)).as<std::int64_t>();
            field.rawOf(static_cast<double>(choice.value));
            field.labels.push_back(std::move(choice));
        }
    }

    Document document_;
    PacketLayouts layouts_;
};

}  // namespace

PacketLayouts readPacketLayouts(const std::string& file) {
    return LayoutReader(file).read();
}

}  // namespace vtb::ccsds
