#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace vtb {

/// The cell spelt plainly, if it is a number under that decimal mark. The other mark may group thousands.
std::optional<std::string> plainNumber(std::string_view cell, char decimalMark);

}  // namespace vtb
