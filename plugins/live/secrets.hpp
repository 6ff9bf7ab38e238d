#pragma once

#include <string>
#include <string_view>

namespace vtb::live {

/// Hexadecimal digits that nobody can guess.
std::string randomKey();
/// Takes a time that does not depend on where they differ.
bool isSameSecret(std::string_view a, std::string_view b);

}  // namespace vtb::live
