#include "export.hpp"
#include "group.hpp"
#include "inspect.hpp"
#include "isolation.hpp"
#include "junction.hpp"
#include "modelica.hpp"
#include "modelica_source.hpp"
#include "ssp_files.hpp"

#include <vtb/model.hpp>
#include <vtb/plugin.hpp>
#include <vtb/runtime.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

namespace vtb::fmi {
namespace {

/// A model of one node, `fmu`, that runs a default experiment.
std::string experimentOn(std::string_view className, const std::string& file, const std::string& name, double start,
                         std::optional<double> stop) {
    const double length = stop.value_or(start) > start ? *stop - start : 1;
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Model format=\"1\" name=\"{}\" stop=\"{}\">\n"
        "  <{} name=\"fmu\" file=\"{}\"{}/>\n</Model>\n",
        escapeAttribute(name), toString(fromSeconds(length)), className, escapeAttribute(file),
        start != 0 ? fmt::format(" fmi.startTime=\"{} s\"", formatNumber(start)) : "");
}

std::string importFmu(const Importer::Job& job) {
    const ModelDescription fmu = Package(job.file, Use::Automatic, true).description;
    return experimentOn("fmi.Fmu", job.name, fmu.modelName, fmu.startTime.value_or(0), fmu.stopTime);
}

std::string importModelica(const Importer::Job& job) {
    try {
        const ModelicaSource source = readModelica(job.file, "");
        return experimentOn("fmi.Modelica", job.name, source.model, source.startTime, source.stopTime);
    } catch (const Error& error) {
        if (error.message().find("'model'") == std::string::npos) throw;
        throw Error(error.location(),
                    error.message() + ", in a model file with <fmi.Modelica file=\"…\" model=\"…\"/>");
    }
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
    plugin.provide(".mo", vtb::Importer{"A Modelica model", &vtb::fmi::importModelica});
    plugin.provide(".fmu", vtb::Inspector{"An FMU", &vtb::fmi::inspect});
    plugin.provide("<fmiModelDescription>", vtb::Inspector{"An FMI model description", &vtb::fmi::inspect});
}
