#pragma once

#include <vtb/catalog.hpp>

namespace vtb {

/// What is known of a plugin without loading it.
struct PluginManifest {
    struct Extension {
        std::string point;
        std::string key;
        std::string help;
    };

    std::string name;
    std::string version;
    std::string library;          ///< Its path; empty if it was left out of the build.
    std::string missingPackages;  ///< Why it was left out.
    std::string problem;          ///< Why it cannot be loaded, if that is known.
    std::vector<std::string> dependencies;
    std::vector<std::string> classes;
    std::vector<Extension> extensions;
};

/// The folder above the one that holds the vtb library: the build folder, or the prefix of an installation.
std::string installationFolder();
/// The folders in VTB_PLUGIN_PATH, then `lib/vtb/plugins` of the installation.
std::vector<std::string> defaultPluginPath();
/// The version of the vtb library.
std::string_view libraryVersion();

/// A catalog that loads a plugin when something of it is first asked for. Libraries stay loaded for good.
class Plugins : public Catalog {
public:
    /// Reads the manifests. Of two plugins with one name, the one in the earlier folder is used.
    explicit Plugins(const std::vector<std::string>& folders = defaultPluginPath());
    ~Plugins() override;

    std::vector<PluginManifest> manifests() const;
    /// Loads it after its dependencies. Throws if it is missing, stale or broken.
    void load(std::string_view name);
    bool isLoaded(std::string_view name) const;
    /// Internal. Loads a library wherever it lies, and returns the text of its manifest.
    std::string describeLibrary(const std::string& file);

    using Catalog::get;
    std::shared_ptr<const ClassInfo> get(std::string_view name) override;

    /// Null if nobody provides it.
    template <class Extension>
    const Extension* extension(std::string_view key) {
        return static_cast<const Extension*>(findExtension(Extension::point, key));
    }
    /// All that is on offer at that point, loaded or not; of two with one key, the one that is used.
    std::vector<PluginManifest::Extension> extensions(std::string_view point) const;

protected:
    /// For what the core itself provides.
    void provide(PluginManifest::Extension description, std::shared_ptr<const void> extension);

private:
    friend class Plugin;
    struct State;

    const void* findExtension(std::string_view point, std::string_view key);
    void open(PluginManifest& manifest);

    std::unique_ptr<State> state_;
};

}  // namespace vtb
