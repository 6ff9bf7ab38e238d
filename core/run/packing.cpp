#include "packing.hpp"

#include <vtb/packed.hpp>

#include <fmt/core.h>
#include <boost/crc.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <numeric>

namespace vtb {
namespace {

/// A schema, and a value's bytes.
struct PackedValue {
    std::string bytes;

    static void describe(Record<PackedValue>& r) { r.name("stored value").field("bytes", &PackedValue::bytes); }
};

/// The C++ type for a kind that has only one; null for the others.
const Type* onlyTypeOf(Kind kind) {
    switch (kind) {
        case Kind::Boolean: return &typeOf<bool>();
        case Kind::Integer:
        case Kind::Enumeration: return &typeOf<std::int64_t>();
        case Kind::Real: return &typeOf<double>();
        case Kind::Time: return &typeOf<Duration>();
        case Kind::Reference: return &typeOf<NodeId>();
        case Kind::Text: return &typeOf<std::string>();
        case Kind::Period: return &typeOf<Period>();
        case Kind::Vector: return &typeOf<Vector3>();
        case Kind::Quaternion: return &typeOf<Quaternion>();
        case Kind::Bytes: return &typeOf<Bytes>();
        default: return nullptr;
    }
}

bool isWhole(Kind kind) {
    return kind == Kind::Integer || kind == Kind::Enumeration;
}

/// Takes so many plain values, and refuses bytes that are no value of their kind.
std::string_view takePlain(ByteReader& in, const Schema& schema, std::size_t count = 1) {
    const std::string_view bytes = in.take(count * schema.size);
    for (ByteReader each(bytes); schema.hasInvalidBytes() && !each.rest().empty();) {
        if (schema.kind == Kind::Boolean) {
            each.choice(true);
            continue;
        }
        const auto [numerator, denominator] = each.get<std::array<std::int64_t, 2>>();
        const bool isInRange = denominator > 0 && (numerator == 0 || numerator >= denominator);
        if (!isInRange || std::gcd(numerator, denominator) != 1) ByteReader::refuse();
    }
    return bytes;
}

void unpackNumber(ByteReader& in, const Schema& schema, const Type& type, void* object) {
    Type stored;
    stored.kind = schema.kind;
    stored.size = schema.size;
    stored.isSigned = schema.isSigned;
    Value::copyOf(stored, takePlain(in, schema).data()).assignTo(type, object);
}

void unpackElements(ByteReader& in, const Schema& element, const Type& type, void* array, const IdMap& ids) {
    const std::size_t count = in.count();
    type.resize(array, count);
    if (count != 0 && element.isPlainly(*type.element) && element.kind != Kind::Reference) {
        std::memcpy(type.at(array, 0), takePlain(in, element, count).data(), count * element.size);
        return;
    }
    for (std::size_t i = 0; i < count; ++i) unpack(in, element, *type.element, type.at(array, i), ids);
}

}  // namespace

Schema Schema::of(const Type& type) {
    Schema schema{type.kind, static_cast<std::uint8_t>(type.plain ? type.size : 0), type.isSigned};
    if (type.element != nullptr) schema.parts.push_back(of(*type.element));
    for (const Type::Field& field : type.fields) schema.parts.emplace_back(of(*field.type)).field = field.name;
    return schema;
}

void Schema::write(ByteWriter& out) const {
    out.put(kind);
    out.put(size);
    out.put(isSigned);
    out.text(field);
    out.count(parts.size());
    for (const Schema& part : parts) part.write(out);
}

Schema Schema::read(ByteReader& in, int depth) {
    constexpr int deepest = 64;
    Schema schema{in.choice(Kind::Record), in.get<std::uint8_t>(), in.choice(true), std::string(in.text())};
    for (std::size_t left = depth < deepest ? in.count() : 0; left > 0; --left)
        schema.parts.push_back(read(in, depth + 1));
    const Type* const type = onlyTypeOf(schema.kind);
    const bool sized = isWhole(schema.kind) ? schema.size >= 1 && schema.size <= 8
                                            : schema.size == (type != nullptr && type->plain ? type->size : 0);
    const bool hasElement = schema.kind == Kind::Array || schema.kind == Kind::Bytes;
    if (!sized || (hasElement && schema.parts.size() != 1)) ByteReader::refuse();
    return schema;
}

bool containsReferences(const Type& type) {
    if (type.element != nullptr) return containsReferences(*type.element);
    return type.kind == Kind::Reference ||
           std::any_of(type.fields.begin(), type.fields.end(),
                       [](const Type::Field& field) { return containsReferences(*field.type); });
}

void pack(ByteWriter& out, const Type& type, const void* object) {
    if (type.plain) {
        out.bytes.append(static_cast<const char*>(object), type.size);
    } else if (type.kind == Kind::Text) {
        out.text(*static_cast<const std::string*>(object));
    } else if (type.element != nullptr) {
        const std::size_t count = type.length(object);
        out.count(count);
        if (type.element->plain && count != 0) {
            out.bytes.append(static_cast<const char*>(type.elements(object)), count * type.element->size);
            return;
        }
        for (std::size_t i = 0; i < count; ++i) pack(out, *type.element, type.at(object, i));
    } else {
        for (const Type::Field& field : type.fields)
            pack(out, *field.type, static_cast<const std::byte*>(object) + field.offset);
        if (type.fields.empty()) out.put('\0');  // so that every value has a byte
    }
}

void unpack(ByteReader& in, const Schema& schema, const Type& type, void* object, const IdMap& ids) {
    if (schema.isPlainly(type)) {
        std::memcpy(object, takePlain(in, schema).data(), type.size);
        if (type.kind == Kind::Reference && ids) *static_cast<NodeId*>(object) = ids(*static_cast<NodeId*>(object));
    } else if (type.isNumber() && schema.kind > Kind::None && schema.kind < Kind::Reference) {
        unpackNumber(in, schema, type, object);
    } else if (type.element != nullptr && (schema.kind == Kind::Array || schema.kind == Kind::Bytes)) {
        unpackElements(in, schema.parts.front(), type, object, ids);
    } else if (type.kind != schema.kind) {
        throw Error(fmt::format("it was stored as another type, which does not convert to {}", type.name));
    } else if (type.kind == Kind::Text) {
        *static_cast<std::string*>(object) = in.text();
    } else {
        if (schema.parts.empty()) in.take(1);
        for (const Schema& part : schema.parts) {
            const auto field = std::find_if(type.fields.begin(), type.fields.end(),
                                            [&](const Type::Field& each) { return each.name == part.field; });
            if (field == type.fields.end()) {
                takePacked(in, part);
            } else {
                unpack(in, part, *field->type, static_cast<std::byte*>(object) + field->offset, ids);
            }
        }
    }
}

Value unpack(std::string_view bytes, const Schema& schema, const Type& type, const IdMap& ids) {
    std::vector<std::uint64_t> memory((type.size + 7) / 8);
    type.construct(memory.data());
    const std::unique_ptr<void, void (*)(void*)> object(memory.data(), type.destroy);
    ByteReader in(bytes);
    unpack(in, schema, type, object.get(), ids);
    return Value::copyOf(type, object.get());
}

std::string_view takePacked(ByteReader& in, const Schema& schema) {
    const std::string_view start = in.rest();
    if (schema.size != 0) return in.take(schema.size);
    if (schema.kind == Kind::Text) {
        in.text();
    } else if (schema.kind == Kind::Array || schema.kind == Kind::Bytes) {
        const std::size_t count = in.count();
        const Schema& element = schema.parts.front();
        in.take(count * element.size);
        for (std::size_t i = 0; i < count && element.size == 0; ++i) takePacked(in, element);
    } else if (schema.kind == Kind::Record) {
        if (schema.parts.empty()) in.take(1);
        for (const Schema& part : schema.parts) takePacked(in, part);
    }
    return start.substr(0, start.size() - in.rest().size());
}

bool isPacked(const Value& value) {
    return value.kind() == Kind::Record && value.type().is(typeOf<PackedValue>());
}

void writeValue(ByteWriter& out, const Value& value) {
    if (isPacked(value)) {
        out.bytes += value.as<PackedValue>().bytes;
    } else if (value.empty()) {
        Schema().write(out);
    } else {
        Schema::of(value.type()).write(out);
        pack(out, value.type(), value.data());
    }
}

Value readValue(ByteReader& in) {
    const std::string_view start = in.rest();
    const Schema schema = Schema::read(in);
    const std::string_view bytes = takePacked(in, schema);
    if (schema.kind == Kind::None) return {};
    if (const Type* type = onlyTypeOf(schema.kind)) return unpack(bytes, schema, *type);
    return PackedValue{std::string(start.substr(0, start.size() - in.rest().size()))};
}

Value resolve(const Value& value, const Type* type, const IdMap& ids) {
    if (!isPacked(value)) {
        if (!ids || value.empty() || !containsReferences(value.type())) return value;
        ByteWriter out;
        pack(out, value.type(), value.data());
        return unpack(out.bytes, Schema::of(value.type()), value.type(), ids);
    }
    ByteReader in(value.as<PackedValue>().bytes);
    const Schema schema = Schema::read(in);
    const Type* const element = schema.kind == Kind::Array ? onlyTypeOf(schema.parts.front().kind) : nullptr;
    if (type == nullptr && element == nullptr)
        throw Error("a stored record cannot be read for a port that names no type of message");
    return unpack(in.rest(), schema, type != nullptr ? *type : arrayTypeOf(*element), ids);
}

std::string packValue(const Value& value) {
    ByteWriter out;
    writeValue(out, value);
    return std::move(out.bytes);
}

Value unpackValue(std::string_view bytes, const Type* type) {
    ByteReader in(bytes);
    return resolve(readValue(in), type);
}

void packObject(const Type& type, const void* object, std::string& bytes) {
    ByteWriter out{std::move(bytes)};
    out.bytes.clear();
    Schema::of(type).write(out);
    pack(out, type, object);
    bytes = std::move(out.bytes);
}

void unpackObject(std::string_view bytes, const Type& type, void* object) {
    ByteReader in(bytes);
    const Schema schema = Schema::read(in);
    unpack(in, schema, type, object, {});
}

void writeOverrides(ByteWriter& out, const std::vector<Override>& overrides) {
    out.count(overrides.size());
    for (const Override& each : overrides) {
        out.text(each.path);
        out.text(each.text);
    }
}

std::vector<Override> readOverrides(ByteReader& in) {
    std::vector<Override> overrides(in.count());
    for (Override& each : overrides) {
        each.path = in.text();
        each.text = in.text();
        each.origin = "the saved run's " + each.path + "=" + each.text;
    }
    return overrides;
}

std::uint32_t checksum(std::string_view bytes) {
    boost::crc_32_type crc;
    crc.process_bytes(bytes.data(), bytes.size());
    return crc.checksum();
}

bool fileStartsWith(const std::string& file, std::string_view bytes) {
    std::error_code absent;
    std::string start(bytes.size(), '\0');
    return std::filesystem::is_regular_file(file, absent) &&
           std::ifstream(file, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size())) &&
           start == bytes;
}

}  // namespace vtb
