#include "manifest.hpp"

#include <vtb/driven_scheduler.hpp>
#include <vtb/plugin.hpp>
#include <vtb/plugins.hpp>
#include <vtb/text.hpp>

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <list>
#include <mutex>
#include <set>

namespace vtb {

struct Plugins::State {
    struct Offer {
        PluginManifest::Extension description;
        std::string plugin;
        std::shared_ptr<const void> extension;
    };

    PluginManifest* find(std::string_view name) {
        const auto found = std::find_if(manifests.begin(), manifests.end(),
                                        [&](const PluginManifest& each) { return each.name == name; });
        return found != manifests.end() ? &*found : nullptr;
    }
    /// The core's own have no plugin.
    const void* offered(std::string_view plugin, std::string_view point, std::string_view key) const {
        for (const Offer& offer : offers) {
            if (offer.plugin == plugin && offer.description.point == point && offer.description.key == key)
                return offer.extension.get();
        }
        return nullptr;
    }

    std::recursive_mutex mutex;
    std::vector<std::string> folders;
    std::list<PluginManifest> manifests;
    std::set<std::string, std::less<>> loaded;
    std::vector<std::string> loading;
    std::vector<Offer> offers;
};

namespace {

const PluginEntry& entryOf(const std::string& library) {
    if (!std::filesystem::is_regular_file(library))
        throw Error(fmt::format("its library {} is missing; build it again", library));
    void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (handle == nullptr) {
        const std::string reason = dlerror();
        const bool stale = reason.find("undefined symbol") != std::string::npos;
        throw Error(stale ? "it is stale (" + reason + "); build it again against this vtb" : reason);
    }
    const auto entry = reinterpret_cast<const PluginEntry* (*)()>(dlsym(handle, "vtb_plugin"));
    if (entry == nullptr) throw Error(fmt::format("{} is not a vtb plugin; it lacks VTB_PLUGIN", library));
    const std::string problem = staleness(entry()->api, entry()->abi);
    if (!problem.empty()) throw Error(problem);
    return *entry();
}

std::vector<std::string> dependenciesOf(const PluginEntry& entry) {
    std::vector<std::string> names;
    for (const char* const* name = entry.dependencies; *name != nullptr; ++name) names.emplace_back(*name);
    return names;
}

}  // namespace

std::string_view libraryVersion() {
    return VTB_VERSION;
}

std::string installationFolder() {
    static const std::string folder = [] {
        static const int insideThisLibrary = 0;
        Dl_info library{};
        dladdr(&insideThisLibrary, &library);
        return std::filesystem::weakly_canonical(library.dli_fname).parent_path().parent_path().string();
    }();
    return folder;
}

std::vector<std::string> defaultPluginPath() {
    std::vector<std::string> folders;
    const char* const variable = std::getenv("VTB_PLUGIN_PATH");
    for (const std::string_view folder : split(variable != nullptr ? variable : "", ":")) folders.emplace_back(folder);
    folders.push_back(installationFolder() + "/lib/vtb/plugins");
    return folders;
}

Catalog& Plugin::catalog() const {
    return host_;
}

void Plugin::provide(std::string_view point, std::string_view key, const std::string& help,
                     std::shared_ptr<const void> extension) {
    host_.state_->offers.push_back({{std::string(point), std::string(key), help}, name_, std::move(extension)});
}

Plugins::Plugins(const std::vector<std::string>& folders) : state_(std::make_unique<State>()) {
    addSchedulerClasses(*this);
    state_->folders = folders;
    for (const std::string& folder : folders) {
        for (PluginManifest& manifest : findPlugins(folder)) {
            if (state_->find(manifest.name) == nullptr) state_->manifests.push_back(std::move(manifest));
        }
    }
}

Plugins::~Plugins() = default;

void Plugins::provide(PluginManifest::Extension description, std::shared_ptr<const void> extension) {
    state_->offers.push_back({std::move(description), {}, std::move(extension)});
}

std::vector<PluginManifest> Plugins::manifests() const {
    const std::scoped_lock lock(state_->mutex);
    return {state_->manifests.begin(), state_->manifests.end()};
}

bool Plugins::isLoaded(std::string_view name) const {
    const std::scoped_lock lock(state_->mutex);
    return state_->loaded.contains(name);
}

void Plugins::open(PluginManifest& manifest) {
    // The manifest's dependencies first, because the library may link to theirs.
    for (const std::string& dependency : manifest.dependencies) load(dependency);
    const PluginEntry& entry = entryOf(manifest.library);
    if (entry.name != manifest.name) {
        throw Error(
            fmt::format("{} holds the plugin '{}'; name the file {}.so, or write its manifest with vtb-manifest",
                        manifest.library, entry.name, entry.name));
    }
    manifest.version = entry.version;
    manifest.dependencies = dependenciesOf(entry);
    for (const std::string& dependency : manifest.dependencies) load(dependency);

    const std::size_t known = classes().size();
    Plugin plugin(*this, manifest.name);
    entry.addTo(plugin);
    manifest.classes.clear();
    const auto all = classes();
    for (std::size_t i = known; i < all.size(); ++i) {
        manifest.classes.push_back(all[i]->name());
        for (const std::string& former : all[i]->formerNames()) manifest.classes.push_back(former);
    }
    manifest.extensions.clear();
    for (const State::Offer& offer : state_->offers) {
        if (offer.plugin == manifest.name) manifest.extensions.push_back(offer.description);
    }
}

void Plugins::load(std::string_view name) {
    State& state = *state_;
    const std::scoped_lock lock(state.mutex);
    if (state.loaded.contains(name)) return;
    PluginManifest* const manifest = state.find(name);
    if (manifest == nullptr) {
        NearestName nearest(name);
        for (const PluginManifest& known : state.manifests) nearest.consider(known.name);
        throw Error(fmt::format("the plugin '{}' is not installed in {}{}", name, join(state.folders, " or "),
                                nearest.best().empty() ? "; add its folder to VTB_PLUGIN_PATH" : nearest.hint()));
    }
    if (std::find(state.loading.begin(), state.loading.end(), name) != state.loading.end()) {
        throw Error(
            fmt::format("plugins depend on each other in a circle: {} -> {}", join(state.loading, " -> "), name));
    }
    if (manifest->problem.empty()) {
        state.loading.emplace_back(name);
        try {
            open(*manifest);
            state.loaded.emplace(name);
        } catch (const std::exception& error) {
            manifest->problem = error.what();
        }
        state.loading.pop_back();
    }
    if (!manifest->problem.empty())
        throw Error(fmt::format("the plugin '{}' cannot be loaded: {}", name, manifest->problem));
}

std::string Plugins::describeLibrary(const std::string& file) {
    const std::scoped_lock lock(state_->mutex);
    const std::string library = std::filesystem::absolute(file).string();
    const std::string name = entryOf(library).name;
    state_->manifests.remove_if([&](const PluginManifest& other) { return other.name == name; });
    const PluginManifest& manifest = state_->manifests.emplace_front(PluginManifest{.name = name, .library = library});
    load(name);
    return manifestText(manifest);
}

std::shared_ptr<const ClassInfo> Plugins::get(std::string_view name) {
    const std::scoped_lock lock(state_->mutex);
    const std::size_t dot = name.find('.');
    const std::string_view prefix = name.substr(0, dot);
    if (dot != std::string_view::npos && state_->find(prefix) != nullptr) load(prefix);
    if (auto found = find(name)) return found;
    for (const PluginManifest& manifest : state_->manifests) {  // a class may have moved to another plugin
        if (std::find(manifest.classes.begin(), manifest.classes.end(), name) != manifest.classes.end())
            load(manifest.name);
    }
    if (auto found = find(name)) return found;

    const auto known = classes();
    const bool ofPlugin = dot != std::string_view::npos &&
                          (isLoaded(prefix) || std::any_of(known.begin(), known.end(), [&](const auto& info) {
                               return info->name().starts_with(name.substr(0, dot + 1));
                           }));
    // Compared without the part that they share, so that only the class's own name counts.
    NearestName nearest(ofPlugin || dot == std::string_view::npos ? name.substr(dot + 1) : name);
    std::string meant;
    const auto consider = [&](const std::string& candidate) {
        const std::string before = nearest.best();
        nearest.consider(ofPlugin || dot == std::string_view::npos ? candidate.substr(candidate.find('.') + 1)
                                                                   : candidate);
        if (nearest.best() != before) meant = candidate;
    };
    for (const auto& info : known) consider(info->name());
    for (const PluginManifest& manifest : state_->manifests)
        std::for_each(manifest.classes.begin(), manifest.classes.end(), consider);
    const std::string hint = meant.empty() ? "; 'vtb classes' lists them" : "; did you mean '" + meant + "'?";
    if (ofPlugin || dot == std::string_view::npos) throw Error(fmt::format("there is no class '{}'{}", name, hint));
    throw Error(fmt::format("there is no class '{}', because the plugin '{}' is not installed{}", name, prefix,
                            meant.empty() ? "; add its folder to VTB_PLUGIN_PATH" : hint));
}

const void* Plugins::findExtension(std::string_view point, std::string_view key) {
    const std::scoped_lock lock(state_->mutex);
    if (const void* found = state_->offered("", point, key)) return found;
    for (const PluginManifest& manifest : state_->manifests) {
        const auto wanted = [&](const PluginManifest::Extension& each) {
            return each.point == point && each.key == key;
        };
        if (std::none_of(manifest.extensions.begin(), manifest.extensions.end(), wanted)) continue;
        load(manifest.name);
        return state_->offered(manifest.name, point, key);
    }
    return nullptr;
}

std::vector<PluginManifest::Extension> Plugins::extensions(std::string_view point) const {
    const std::scoped_lock lock(state_->mutex);
    std::vector<PluginManifest::Extension> found;
    for (const State::Offer& offer : state_->offers) {
        if (offer.plugin.empty() && offer.description.point == point) found.push_back(offer.description);
    }
    for (const PluginManifest& manifest : state_->manifests) {
        std::copy_if(manifest.extensions.begin(), manifest.extensions.end(), std::back_inserter(found),
                     [&](const PluginManifest::Extension& each) {
                         return each.point == point &&
                                std::ranges::count(found, each.key, &PluginManifest::Extension::key) == 0;
                     });
    }
    return found;
}

}  // namespace vtb
