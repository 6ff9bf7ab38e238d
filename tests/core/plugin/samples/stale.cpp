// What a plugin built against another version of the API looks like.
#include <vtb/plugin.hpp>

extern "C" const vtb::PluginEntry* vtb_plugin() {  // NOLINT(readability-identifier-naming)
    static const vtb::PluginEntry entry{
        vtb::pluginApiVersion + 1, vtb::pluginAbiVersion, "stale", "1.0", nullptr, nullptr};
    return &entry;
}
