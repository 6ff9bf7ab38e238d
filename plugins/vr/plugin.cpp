#include <vtb/files.hpp>
#include <vtb/live/page.hpp>
#include <vtb/plugin.hpp>

namespace {

std::string pageFolder() {
    return vtb::libraryPath().back() + "/vr";
}

}  // namespace

VTB_PLUGIN(vr, VTB_VERSION, plugin, "live") {
    plugin.provide("/", vtb::live::Page{"The web and VR page", &pageFolder});
}
