#pragma once

#include <vtb/inspector.hpp>

#include <string>

namespace vtb::fmi {

/// Describes an FMU or a bare model description, of any FMI version.
std::string inspect(const Inspector::Job& job);

/// The same for an .ssp, .ssd, .ssv or .ssm file. It opens nothing that the file names.
std::string inspectSsp(const Inspector::Job& job);

}  // namespace vtb::fmi
