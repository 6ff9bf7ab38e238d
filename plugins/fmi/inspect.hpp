#pragma once

#include <string>

namespace vtb::fmi {

/// Describes an FMU or a bare model description, of any FMI version.
std::string inspect(const std::string& file, bool json);

}  // namespace vtb::fmi
