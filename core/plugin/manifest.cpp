#include "manifest.hpp"

#include <vtb/plugin.hpp>

#include <fmt/core.h>
#include <pugixml.hpp>

#include <algorithm>
#include <filesystem>
#include <sstream>

namespace vtb {
namespace {

namespace fs = std::filesystem;

PluginManifest readManifest(const fs::path& file) {
    PluginManifest manifest;
    manifest.name = file.stem().string();
    pugi::xml_document document;
    const pugi::xml_node root = document.load_file(file.c_str()) ? document.child("Plugin") : pugi::xml_node();
    if (root.empty()) {
        manifest.problem = fmt::format("its manifest {} is damaged; build the plugin again", file.string());
        return manifest;
    }
    manifest.name = root.attribute("name").as_string(manifest.name.c_str());
    manifest.version = root.attribute("version").value();
    manifest.missingPackages = root.attribute("missing").value();
    if (manifest.missingPackages.empty()) {
        manifest.library = (file.parent_path() / root.attribute("library").value()).string();
        manifest.problem = staleness(root.attribute("api").as_uint(), root.attribute("abi").as_uint());
    } else {
        manifest.problem =
            fmt::format("it was left out of this build; install {} and build again", manifest.missingPackages);
    }
    for (const pugi::xml_node needed : root.children("Needs"))
        manifest.dependencies.emplace_back(needed.attribute("plugin").value());
    for (const pugi::xml_node type : root.children("Class"))
        manifest.classes.emplace_back(type.attribute("name").value());
    for (const pugi::xml_node offer : root.children("Provides")) {
        manifest.extensions.push_back(
            {offer.attribute("point").value(), offer.attribute("key").value(), offer.attribute("help").value()});
    }
    return manifest;
}

}  // namespace

std::string staleness(std::uint32_t api, std::uint32_t abi) {
    if (api == pluginApiVersion && abi == pluginAbiVersion) return {};
    return fmt::format(
        "it is stale: it was built for plugin API {} with ABI {:08x}, and this vtb has API {} with ABI {:08x}; "
        "build it again against this vtb",
        api, abi, pluginApiVersion, pluginAbiVersion);
}

std::vector<PluginManifest> findPlugins(const std::string& folder) {
    std::vector<fs::path> files;
    std::error_code unreadable;  // a folder of the search path need not exist
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable))
        files.push_back(fs::absolute(entry.path()));
    std::sort(files.begin(), files.end());

    std::vector<PluginManifest> found;
    for (const fs::path& file : files) {
        if (file.extension() == ".plugin") found.push_back(readManifest(file));
    }
    for (const fs::path& file : files) {
        const auto describes = [&](const PluginManifest& manifest) { return manifest.library == file.string(); };
        if (file.extension() != ".so" || std::any_of(found.begin(), found.end(), describes)) continue;
        const std::string stem = file.stem().string();
        found.push_back({.name = stem.starts_with("lib") ? stem.substr(3) : stem, .library = file.string()});
    }
    return found;
}

std::string manifestText(const PluginManifest& manifest) {
    pugi::xml_document document;
    pugi::xml_node root = document.append_child("Plugin");
    root.append_attribute("name") = manifest.name.c_str();
    root.append_attribute("version") = manifest.version.c_str();
    root.append_attribute("api") = pluginApiVersion;
    root.append_attribute("abi") = pluginAbiVersion;
    root.append_attribute("library") = fs::path(manifest.library).filename().c_str();
    for (const std::string& name : manifest.dependencies)
        root.append_child("Needs").append_attribute("plugin") = name.c_str();
    for (const std::string& name : manifest.classes) root.append_child("Class").append_attribute("name") = name.c_str();
    for (const PluginManifest::Extension& extension : manifest.extensions) {
        pugi::xml_node offer = root.append_child("Provides");
        offer.append_attribute("point") = extension.point.c_str();
        offer.append_attribute("key") = extension.key.c_str();
        offer.append_attribute("help") = extension.help.c_str();
    }
    std::ostringstream text;
    document.save(text, "  ");
    return text.str();
}

}  // namespace vtb
