#include "export.hpp"
#include "group.hpp"
#include "inspect.hpp"
#include "isolation.hpp"
#include "junction.hpp"
#include "modelica.hpp"
#include "ssp_files.hpp"

#include <vtb/model.hpp>
#include <vtb/plugin.hpp>
#include <vtb/runtime.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

namespace vtb::fmi {
namespace {

/// A model of one node, `fmu`, that runs the FMU's default experiment.
std::string importFmu(const Importer::Job& job) {
    const ModelDescription description = Package(job.file, Use::Automatic, true).description;
    const double start = description.startTime.value_or(0);
    const double length = description.stopTime.value_or(start) > start ? *description.stopTime - start : 1;
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Model format=\"1\" name=\"{}\" stop=\"{}\">\n"
        "  <fmi.Fmu name=\"fmu\" file=\"{}\"{}/>\n</Model>\n",
        escapeAttribute(description.modelName), toString(fromSeconds(length)), escapeAttribute(job.name),
        start != 0 ? fmt::format(" fmi.startTime=\"{} s\"", formatNumber(start)) : "");
}

}  // namespace
}  // namespace vtb::fmi

VTB_PLUGIN(fmi, VTB_VERSION, plugin) {
    plugin.add<vtb::fmi::Fmu>("Fmu");
    plugin.add<vtb::fmi::Group>("Group");
    plugin.add<vtb::fmi::Modelica>("Modelica");
    plugin.add<vtb::fmi::Junction>("Junction");
    plugin.provide(".fmu", vtb::Exporter{"An FMI 2.0 Co-Simulation FMU", &vtb::fmi::exportFmu});
    plugin.provide(".ssp", vtb::Importer{"An SSP package", &vtb::fmi::importSsp});
    plugin.provide(".ssd", vtb::Importer{"An SSP system structure", &vtb::fmi::importSsp});
    for (const char* extension : {".ssp", ".ssd", ".ssv", ".ssm"})
        plugin.provide(extension, vtb::Inspector{"A file of SSP", &vtb::fmi::inspectSsp});
    plugin.provide(vtb::fmi::hostCommand, vtb::Subcommand{"Run an isolated FMU; vtb starts this itself",
                                                          [](vtb::Runtime& runtime, const std::vector<std::string>&) {
                                                              return vtb::fmi::hostInstance(runtime);
                                                          }});
    plugin.provide(".fmu", vtb::Importer{"An FMU", &vtb::fmi::importFmu});
    plugin.provide(".fmu", vtb::Inspector{"An FMU", &vtb::fmi::inspect});
    plugin.provide("<fmiModelDescription>", vtb::Inspector{"An FMI model description", &vtb::fmi::inspect});
}
