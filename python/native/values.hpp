#pragma once

#include "binding.hpp"

namespace vtb::python {

/// Times are seconds, an enumeration is its name, a reference its path, a record a dict, and numbers in bulk an array.
py::object toPython(const Value& value, const Member& member, const Database* database);
py::object toPython(const void* object, const Type& type);
/// One array, with NaN for an empty value, if they are numbers; otherwise a list.
py::object toPython(const std::vector<Value>& values, const Member& member, const Database& database);
/// Bytes that are not UTF-8 are replaced.
py::str toPython(std::string_view text);

/// Text stays text, for a command to read. Throws if the member's type cannot hold the object.
Value toValue(py::handle object, const Member& member);

Time toTime(double seconds);

}  // namespace vtb::python
