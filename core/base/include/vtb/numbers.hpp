#pragma once

#include <vtb/type.hpp>

#include <optional>
#include <string_view>

/// The numbers that a value consists of, as results, plots and formulas name them: `position.x`, `x[2]`.
namespace vtb {

/// The letters of a vector's or quaternion's components; otherwise none.
std::string_view componentsOf(const Type& type);
/// How many numbers every value of this type is: one, a vector's or quaternion's, or none.
std::size_t numberCount(const Type& type);
/// Which number of a vector, quaternion or array ".x" or "[2]" names.
std::optional<std::size_t> partNamed(std::string_view suffix, const Type& type);
/// NaN if `object` is null, has no such number, or is a time that never comes.
double numberOf(const Type& type, const void* object, std::size_t part = 0);

}  // namespace vtb
