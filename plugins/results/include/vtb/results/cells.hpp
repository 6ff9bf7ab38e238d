#pragma once

#include <vtb/plugin.hpp>

/// Reads the values that a ResultWriter is given.
namespace vtb::results {

/// How many numbers a value of this type is: one, a vector's or quaternion's, or none.
VTB_EXPORT std::size_t numberCount(const Type& type);
/// One of them; NaN if `object` is null, or a time that never comes.
VTB_EXPORT double numberOf(const Type& type, const void* object, std::size_t component = 0);
/// For a value that is no number.
VTB_EXPORT std::string textOf(const Member& member, const void* object);

}  // namespace vtb::results
