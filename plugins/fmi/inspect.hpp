#pragma once

#include <string>

namespace vtb::fmi {

/// Describes an FMU or a bare model description, of any FMI version.
std::string inspect(const std::string& file, bool json);

/// The same for an .ssp, .ssd, .ssv or .ssm file. It opens nothing that the file names.
std::string inspectSsp(const std::string& file, bool json);

}  // namespace vtb::fmi
