#include "background_writer.hpp"

#include <vtb/files.hpp>
#include <vtb/plugins.hpp>
#include <vtb/results.hpp>
#include <vtb/text.hpp>

namespace vtb {

std::string_view componentsOf(const Type& type) {
    if (type.kind == Kind::Vector) return "xyz";
    return type.kind == Kind::Quaternion ? "wxyz" : "";
}

void ResultWriter::discardFrom(Time /*time*/) {
    throw Error("this format cannot take rows back");
}

std::unique_ptr<ResultWriter> openResults(Plugins& plugins, const std::string& file) {
    const std::string extension = extensionOf(file);
    if (const auto* format = plugins.extension<ResultFormat>(extension.empty() ? ".csv" : extension))
        return std::make_unique<BackgroundWriter>(format->open(file), file);
    std::vector<std::string> known;
    for (const PluginManifest::Extension& format : plugins.extensions(ResultFormat::point)) known.push_back(format.key);
    throw Error({file}, "no installed plugin writes results as " + extension + "; use " + join(known, " or "));
}

}  // namespace vtb
