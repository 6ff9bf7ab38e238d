#pragma once

#include <vtb/exporter.hpp>

namespace vtb::fmi {

/// Writes an FMI 2.0 Co-Simulation FMU that holds the model, its files, and vtb with the plugins that it uses.
Diagnostics exportFmu(const Exporter::Job& job);

}  // namespace vtb::fmi
