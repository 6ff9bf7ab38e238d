#include "commands.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/child_process.hpp>
#include <vtb/files.hpp>
#include <vtb/importer.hpp>
#include <vtb/plugin.hpp>
#include <vtb/results.hpp>
#include <vtb/self_test.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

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

std::string requireProgram(const std::string& name, const std::string& cure) {
    std::string found = findProgram(name);
    if (found.empty()) throw Error(cure);
    return found;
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
    text += finding("c++", [] { return requireProgram("c++", "needed only to build plugins; install g++"); });
    text += finding("cmake", [] { return requireProgram("cmake", "needed only to build plugins; install cmake"); });
    for (const PluginManifest::Extension& test : runtime.extensions(SelfTest::point)) {
        text += finding(test.key, [&] {
            const auto* const provided = runtime.extension<SelfTest>(test.key);
            if (provided == nullptr) throw Error("its plugin no longer provides this test; build the plugin again");
            return provided->run(runtime);
        });
    }
    print(text);
    return exitDone;
}

}  // namespace vtb::cli
