#pragma once

#include <vtb/plugins.hpp>

namespace vtb {

/// The core's classes and result formats, and the plugins. Every simulation needs one that outlives it; any number,
/// on any threads, can share it.
class Runtime : public Plugins {
public:
    explicit Runtime(const std::vector<std::string>& pluginFolders = defaultPluginPath());
};

/// `vtb NAME ...`, provided by a plugin under that name.
struct Subcommand {
    static constexpr std::string_view point = "subcommand";

    std::string help;
    /// Gets the words after its name, and returns the exit status. An Error that it throws is reported.
    std::function<int(Runtime& runtime, const std::vector<std::string>& arguments)> run;
};

}  // namespace vtb
