#include "background_writer.hpp"

#include <vtb/files.hpp>
#include <vtb/plugins.hpp>
#include <vtb/results.hpp>
#include <vtb/text.hpp>

namespace vtb {

std::string cellText(const Member& member, const void* object) {
    if (object == nullptr) return {};
    if (member.type().kind == Kind::Text) return *static_cast<const std::string*>(object);
    return member.format.format(Value::copyOf(member.type(), object));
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
