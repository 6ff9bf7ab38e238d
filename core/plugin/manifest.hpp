#pragma once

#include <vtb/plugins.hpp>

namespace vtb {

/// The plugins in a folder: those with a NAME.plugin manifest, and bare NAME.so or libNAME.so libraries.
std::vector<PluginManifest> findPlugins(const std::string& folder);
std::string manifestText(const PluginManifest& manifest);
/// Why a plugin with these versions cannot be loaded; empty if it can.
std::string staleness(std::uint32_t api, std::uint32_t abi);

}  // namespace vtb
