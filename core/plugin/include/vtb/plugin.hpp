#pragma once

/// All that a plugin needs: the base classes, their description, and VTB_PLUGIN.

#include <vtb/catalog.hpp>
#include <vtb/export.hpp>
#include <vtb/scheduler.hpp>
#include <vtb/version.hpp>

#include <cmath>

namespace vtb {

class Plugins;

/// A plugin's source builds against every release that has this number.
inline constexpr std::uint32_t pluginApiVersion = VTB_VERSION_MAJOR;

/// A built plugin loads only where this is the same: in one minor release, with one layout of the standard library.
inline constexpr std::uint32_t pluginAbiVersion = [] {
    std::uint32_t mixed = VTB_VERSION_MINOR;
    for (const std::size_t size :
         {sizeof(std::string), sizeof(Value), sizeof(Type), sizeof(Member), sizeof(ClassInfo), sizeof(Property),
          sizeof(Node), sizeof(Database), sizeof(TaskStep), sizeof(Runner), sizeof(Scheduler)}) {
        mixed = (mixed * 16'777'619U) ^ static_cast<std::uint32_t>(size);
    }
    return mixed;
}();

/// What a plugin's entry function adds things through.
class Plugin {
public:
    /// Adds a class, which model files call `PLUGIN.name`. Add base classes before those that derive from them.
    template <class T>
    const ClassInfo& add(std::string_view name) {
        return catalog().add<T>(name_ + "." + std::string(name));
    }
    void add(const PortKind& kind) { catalog().add(kind); }

    /// Adds an Importer or Inspector for a file extension, a ResultFormat for one, or a Subcommand by its name. Of two
    /// plugins that provide one key, the earlier in the search path is used.
    template <class Extension>
    void provide(std::string_view key, Extension extension) {
        const std::string help = extension.help;
        provide(Extension::point, key, help, std::make_shared<Extension>(std::move(extension)));
    }

    /// For classes that are made at run time.
    Catalog& catalog() const;

private:
    friend class Plugins;

    Plugin(Plugins& host, std::string name) : host_(host), name_(std::move(name)) {}
    void provide(std::string_view point, std::string_view key, const std::string& help,
                 std::shared_ptr<const void> extension);

    Plugins& host_;
    std::string name_;
};

/// What the library's one C entry point, `vtb_plugin`, returns. The first two fields never move.
struct PluginEntry {
    std::uint32_t api;
    std::uint32_t abi;
    const char* name;
    const char* version;
    const char* const* dependencies;  ///< Ends with a null.
    void (*addTo)(Plugin& plugin);
};

}  // namespace vtb

/// Declares a plugin. A function body follows, in which `handle` is a vtb::Plugin. Any further arguments name the
/// plugins that must be loaded first: `VTB_PLUGIN(demo, "1.0", plugin, "signal") { plugin.add<Lag>("Lag"); }`
#define VTB_PLUGIN(name, version, ...) VTB_DETAIL_PLUGIN(name, version, __VA_ARGS__, nullptr)

// NOLINTBEGIN(bugprone-macro-parentheses, modernize-avoid-c-arrays, readability-identifier-naming)
#define VTB_DETAIL_PLUGIN(name, version, handle, ...)                                                     \
    static void vtbAddPlugin(vtb::Plugin& handle);                                                        \
    extern "C" VTB_EXPORT const vtb::PluginEntry* vtb_plugin() {                                          \
        static const char* const dependencies[] = {__VA_ARGS__};                                          \
        static const vtb::PluginEntry entry{vtb::pluginApiVersion, vtb::pluginAbiVersion, #name, version, \
                                            dependencies,          &vtbAddPlugin};                        \
        return &entry;                                                                                    \
    }                                                                                                     \
    static void vtbAddPlugin([[maybe_unused]] vtb::Plugin& handle)
// NOLINTEND(bugprone-macro-parentheses, modernize-avoid-c-arrays, readability-identifier-naming)
