#pragma once

#include <vtb/exporter.hpp>

/// A plant of catalog parts, as JSON.
namespace vtb::catalog {

/// Returns the text of a model file.
std::string importSpecification(const std::string& file, const std::string& name);
Diagnostics exportSpecification(const Exporter::Job& job);

}  // namespace vtb::catalog
