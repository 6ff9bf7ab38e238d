#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vtb {

/// Cuts a program's arguments at white space outside single or double quotes. Nothing else is special, and nothing is
/// expanded. Throws if a quote is not closed.
std::vector<std::string> splitWords(std::string_view text);

}  // namespace vtb
