#pragma once

#include <vtb/exporter.hpp>
#include <vtb/importer.hpp>

/// A plant of catalog parts, as JSON.
namespace vtb::catalog {

/// Returns the text of a model file.
std::string importSpecification(const Importer::Job& job);
Diagnostics exportSpecification(const Exporter::Job& job);

}  // namespace vtb::catalog
