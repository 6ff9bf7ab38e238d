#pragma once

#include <vtb/value.hpp>

namespace vtb {

/// A value as bytes, with a description of its type, as journals hold it.
std::string packValue(const Value& value);
/// Reads it as `type`, which may have gained, lost or widened fields; null will do for anything but a record. Throws
/// if the bytes are damaged or of another type.
Value unpackValue(std::string_view bytes, const Type* type);

/// The same for a large object, with no copy in between. `bytes` is replaced, and keeps its memory.
void packObject(const Type& type, const void* object, std::string& bytes);
void unpackObject(std::string_view bytes, const Type& type, void* object);

}  // namespace vtb
