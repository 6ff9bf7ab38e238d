#include "endpoint.hpp"

#include <vtb/packed.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <cstring>

namespace vtb::dds {
namespace {

Content::Form formOf(const Type& type) {
    const Type& single = type.kind == Kind::Array ? *type.element : type;
    switch (single.kind) {
        case Kind::Real:
        case Kind::Vector:
        case Kind::Quaternion: return Content::Form::Reals;
        case Kind::Boolean: return Content::Form::Booleans;
        case Kind::Integer:
        case Kind::Enumeration:
        case Kind::Time: return &single == &type || single.size == 8 ? Content::Form::Integers : Content::Form::Packed;
        case Kind::Text: return &single == &type ? Content::Form::Text : Content::Form::Packed;
        case Kind::Bytes: return &single == &type ? Content::Form::Bytes : Content::Form::Packed;
        default: return Content::Form::Packed;
    }
}

Bytes bytesAt(const void* data, std::size_t size) {
    return {static_cast<const std::uint8_t*>(data), static_cast<const std::uint8_t*>(data) + size};
}

}  // namespace

Content Content::ofEntities(const Node& named, std::span<entities::ComponentTable* const> components) {
    Content content;
    content.wire = {"vtb::" + entities::identifierOf(named.name()),
                    {{WireType::firstSequenceId, WireType::Element::Integer}}};
    content.columns = entities::columnsOf(components);
    for (const entities::ColumnRef& column : content.columns) {
        for (const WireType::Sequence& earlier : content.wire.sequences) {
            if (earlier.id == column.idlId())
                throw Error(fmt::format("{} has the IDL member id of another column; rename it", column.name()));
        }
        content.wire.sequences.push_back({column.idlId(), WireType::elementOf(column.type())});
        content.fields.push_back({column.name(), column.type().name, column.member->format.unit});
    }
    return content;
}

Content Content::ofValue(const Type& type, const Unit& unit) {
    constexpr std::array names{"Reals", "Integers", "Booleans", "Text", "Bytes", "Packed"};
    const Form form = formOf(type);
    const auto element = form <= Form::Booleans ? static_cast<WireType::Element>(form) : WireType::Element::Octet;
    return {.wire = {std::string("vtb_value::") + names.at(static_cast<std::size_t>(form)),
                     {{WireType::firstSequenceId, element}}},
            .fields = {{"value", type.name, unit}},
            .valueType = &type,
            .form = form};
}

std::string Content::units() const {
    std::string text;
    for (const Field& field : fields) text += fmt::format("{}:{}[{}];", field.name, field.type, field.unit.symbol());
    return text;
}

std::vector<Content::Field> Content::fieldsAsIn(std::string_view units) const {
    std::vector<Field> sent = fields;
    for (const std::string_view entry : split(units, ";")) {
        const std::vector<std::string_view> parts = split(entry, ":[]");
        for (Field& field : sent) {
            if (parts.size() >= 2 && parts[0] == field.name)
                field = {field.name, std::string(parts[1]), Unit(parts.size() > 2 ? parts[2] : "")};
        }
    }
    return sent;
}

Bytes Content::encode(const Value& value) const {
    if (form == Form::Packed || form == Form::Text) {
        const std::string text = form == Form::Text ? value.as<std::string>() : packValue(value);
        return bytesAt(text.data(), text.size());
    }
    const Type& type = *valueType;
    if (type.element != nullptr)
        return bytesAt(type.elements(value.data()), type.length(value.data()) * type.element->size);
    if (form == Form::Booleans) return {static_cast<std::uint8_t>(value.as<bool>())};
    return bytesAt(value.data(), value.type().size);
}

Value Content::decode(std::span<const std::uint8_t> bytes, const Unit& sentIn) const {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (form == Form::Packed) return unpackValue(text, valueType);
    if (form == Form::Text) return text;
    const Type& type =
        form == Form::Integers && valueType->kind <= Kind::Enumeration ? typeOf<std::int64_t>() : *valueType;
    const std::size_t size = type.element != nullptr ? type.element->size : type.size;
    if (type.element != nullptr ? bytes.size() % size != 0 : bytes.size() != size)
        throw Error(fmt::format("a sample of {} bytes is no {}", bytes.size(), type.name));
    std::array<std::uint64_t, 4> memory{};
    type.construct(memory.data());
    const std::unique_ptr<void, void (*)(void*)> object(memory.data(), type.destroy);
    if (type.element != nullptr) type.resize(object.get(), bytes.size() / size);
    void* const numbers = type.element != nullptr ? type.at(object.get(), 0) : object.get();
    if (!bytes.empty()) std::memcpy(numbers, bytes.data(), bytes.size());
    const Unit& unit = fields[0].unit;
    if (!sentIn.empty() && !unit.empty() && sentIn.symbol() != unit.symbol()) {
        const Conversion conversion = sentIn.conversionTo(unit);
        if (form != Form::Reals && !conversion.isIdentity())
            throw Error(fmt::format("it arrives in {}, and its type cannot be converted to {}", sentIn.symbol(),
                                    unit.symbol()));
        for (double& number :
             std::span(static_cast<double*>(numbers), form == Form::Reals ? bytes.size() / sizeof(double) : 0))
            number = conversion(number);
    }
    return Value::copyOf(type, object.get());
}

}  // namespace vtb::dds
