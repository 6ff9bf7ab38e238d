#pragma once

#include <vtb/bytes.hpp>
#include <vtb/model.hpp>

/// How snapshots and journals hold values: little-endian bytes, beside a description of their type.
namespace vtb {

/// The type that a value had when it was stored. With it, a value can be skipped, or read into a type that has
/// since gained, lost or widened fields.
struct Schema {
    static Schema of(const Type& type);
    static Schema read(ByteReader& in, int depth = 0);
    void write(ByteWriter& out) const;

    /// Its bytes can be copied into an object of that type as they are.
    bool isPlainly(const Type& type) const {
        return type.plain && kind == type.kind && size == type.size && isSigned == type.isSigned;
    }

    /// Though it is plain, not all bytes are a value of it.
    bool hasInvalidBytes() const { return kind == Kind::Boolean || kind == Kind::Period; }

    Kind kind = Kind::None;
    std::uint8_t size = 0;  ///< Of a plain value; otherwise 0.
    bool isSigned = false;
    std::string field;          ///< Its name, inside a record.
    std::vector<Schema> parts;  ///< The fields of a record, or the element of an array.
};

/// Turns the id that a node had when it was stored into the one that it has now. Null if they are the same.
using IdMap = std::function<NodeId(NodeId)>;

bool containsReferences(const Type& type);
void pack(ByteWriter& out, const Type& type, const void* object);
/// Throws if the types do not fit.
void unpack(ByteReader& in, const Schema& schema, const Type& type, void* object, const IdMap& ids);
Value unpack(std::string_view bytes, const Schema& schema, const Type& type, const IdMap& ids = {});
/// Reads past one value, and returns its bytes.
std::string_view takePacked(ByteReader& in, const Schema& schema);

/// With its schema.
void writeValue(ByteWriter& out, const Value& value);
/// An array or a record stays packed, until `resolve` is told its C++ type.
Value readValue(ByteReader& in);
bool isPacked(const Value& value);
/// Unpacks it as `type`, which may be null for a value that needs none, and maps the references in it.
Value resolve(const Value& value, const Type* type, const IdMap& ids = {});

void writeOverrides(ByteWriter& out, const std::vector<Override>& overrides);
std::vector<Override> readOverrides(ByteReader& in);

/// CRC-32, as zlib has it.
std::uint32_t checksum(std::string_view bytes);
/// Whether a regular file starts with these bytes.
bool fileStartsWith(const std::string& file, std::string_view bytes);

}  // namespace vtb
