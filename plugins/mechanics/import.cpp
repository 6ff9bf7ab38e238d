#include "classes.hpp"
#include "library.hpp"
#include "translation.hpp"

#include <vtb/importer.hpp>
#include <vtb/mechanics/part.hpp>
#include <vtb/model.hpp>

#include <fmt/core.h>

#include <filesystem>

namespace vtb::mechanics {
namespace {

class Import final : public Assembly {
public:
    static void describe(Class<Import>& c) {
        c.help("The bodies, joints, shapes and motors of a URDF or MJCF file, as its children.");
        c.parameter("file", &Import::file_, "The file").inputFile().required().fixed();
        c.parameter("base", &Import::base_, "Whether a URDF's root link is ground, or moves")
            .choices({"fixed", "free"})
            .fixed();
    }
    void prepare() override {
        Part::prepare();
        const Translation translation = translate(*file_, *base_ == Base::Free);
        for (const std::string& warning : translation.warnings) log(Severity::Warning, warning);
        for (const Translation::Item& item : translation.items) {
            Node& node = database().create(*this, item.className, item.name);
            for (const auto& [name, text] : item.attributes)
                node.set(name, database().parse(node.property(name).member(), text, *this));
            database().prepare(node);
        }
    }

private:
    enum class Base : std::uint8_t { Fixed, Free };

    Parameter<std::string> file_;
    Parameter<Base> base_;
};

std::string importMechanism(const Importer::Job& job) {
    const Translation translation = translate(job.file);
    std::string text = fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Model format=\"1\" name=\"{}\" stop=\"10 s\">\n"
        "  <mechanics.World name=\"world\" period=\"{}\" gravity=\"{}\" integrator=\"{}\">\n",
        escapeAttribute(std::filesystem::path(job.file).stem().string()), toString(fromSeconds(translation.step)),
        numbers(translation.gravity), translation.rungeKutta ? "rk4" : "euler");
    for (const Translation::Item& item : translation.items) {
        text += fmt::format("    <{} name=\"{}\"", item.className, escapeAttribute(item.name));
        for (const auto& [name, value] : item.attributes)
            text += fmt::format(" {}=\"{}\"", name, escapeAttribute(value));
        text += "/>\n";
    }
    text += "  </mechanics.World>\n";
    for (const std::string& warning : translation.warnings)
        text += fmt::format("  <Caveat text=\"{}\"/>\n", escapeAttribute(warning));
    return text + "</Model>\n";
}

}  // namespace

void addImport(Plugin& plugin) {
    plugin.add<Import>("Import");
    plugin.provide(".urdf", Importer{"A robot in URDF", &importMechanism});
    plugin.provide(".mjcf", Importer{"A MuJoCo model", &importMechanism});
    plugin.provide("<mujoco>", Importer{"A MuJoCo model", &importMechanism});
}

}  // namespace vtb::mechanics
