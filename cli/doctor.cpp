#include "commands.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/files.hpp>
#include <vtb/plugin.hpp>
#include <vtb/results.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace vtb::cli {
namespace {

/// A line with what `probe` returns, or with what it throws.
template <class Probe>
std::string finding(std::string_view subject, Probe probe) {
    try {
        return fmt::format("  ok       {:<18} {}\n", subject, probe());
    } catch (const Error& error) {
        return fmt::format("  missing  {:<18} {}\n", subject, error.what());
    }
}

std::string findProgram(const std::string& name, const std::string& cure) {
    const char* const path = std::getenv("PATH");
    for (const std::string_view folder : split(path != nullptr ? path : "", ":")) {
        std::string candidate = fmt::format("{}/{}", folder, name);
        if (access(candidate.c_str(), X_OK) == 0) return candidate;
    }
    throw Error(cure);
}

std::string keysOf(const Runtime& runtime, std::string_view point) {
    std::vector<std::string> keys;
    for (const PluginManifest::Extension& extension : runtime.extensions(point)) keys.push_back(extension.key);
    return join(keys, " ");
}

}  // namespace

int runDoctor(Call& call) {
    if (!call.parse()) return exitDone;
    Runtime& runtime = call.runtime;
    std::string text = fmt::format("vtb {}, plugin API {}, in {}\n  Plugin path   {}\n  Library path  {}\n\nPlugins\n",
                                   libraryVersion(), pluginApiVersion, installationFolder(),
                                   join(defaultPluginPath(), ":"), join(libraryPath(), ":"));
    for (const PluginManifest& listed : runtime.manifests()) {
        text += finding(listed.name, [&] {
            runtime.load(listed.name);
            const std::vector<PluginManifest> all = runtime.manifests();
            const auto loaded = std::find_if(all.begin(), all.end(),
                                             [&](const PluginManifest& each) { return each.name == listed.name; });
            return fmt::format("{}, {} class{}", loaded->version, loaded->classes.size(),
                               loaded->classes.size() == 1 ? "" : "es");
        });
    }
    text += fmt::format("\nFiles\n  Imports  {}\n  Results  {}\n\nTools\n", keysOf(runtime, Importer::point),
                        keysOf(runtime, ResultFormat::point));
    text += finding("units", [] { return Unit::parse("degC").empty() ? "" : "UDUNITS-2"; });
    text += finding("temporary folder",
                    [] { return TemporaryFolder().path().empty() ? "" : "writable, for unpacking FMUs"; });
    text += finding("c++", [] { return findProgram("c++", "needed only to build plugins; install g++"); });
    text += finding("cmake", [] { return findProgram("cmake", "needed only to build plugins; install cmake"); });
    print(text);
    return exitDone;
}

}  // namespace vtb::cli
