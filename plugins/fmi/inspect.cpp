#include "inspect.hpp"

#include "ssp_files.hpp"

#include <vtb/archive.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace vtb::fmi {
namespace {

using Json = nlohmann::ordered_json;

std::vector<std::string> platformsOf(const std::string& file) {
    std::vector<std::string> platforms;
    if (extensionOf(file) == ".xml") return platforms;
    for (const std::string& name : Archive(file).names()) {
        const std::vector<std::string_view> steps = split(name, "/");
        if (steps.size() > 2 && steps[0] == "binaries" && (platforms.empty() || platforms.back() != steps[1]))
            platforms.emplace_back(steps[1]);
    }
    return platforms;
}

std::vector<std::string> interfacesOf(const ModelDescription& description) {
    std::vector<std::string> interfaces;
    if (!description.coSimulation.identifier.empty()) interfaces.emplace_back("Co-Simulation");
    if (!description.modelExchange.identifier.empty()) interfaces.emplace_back("Model Exchange");
    if (description.hasScheduledExecution) interfaces.emplace_back("Scheduled Execution");
    return interfaces;
}

std::string asJson(const ModelDescription& description, const std::string& file) {
    Json variables = Json::array();
    for (const Variable& variable : description.variables) {
        const Unit& unit = variable.format.unit;
        variables.push_back({{"name", variable.name},
                             {"causality", variable.causality},
                             {"type", variable.type},
                             {"unit", unit.empty() ? Json() : Json(unit.symbol())},
                             {"variability", variable.variability},
                             {"start", variable.starts.empty() ? Json() : Json(join(variable.starts, " "))},
                             {"description", variable.description}});
    }
    const Json all{{"fmiVersion", description.fmiVersion},    {"modelName", description.modelName},
                   {"description", description.description},  {"generationTool", description.generationTool},
                   {"interfaces", interfacesOf(description)}, {"platforms", platformsOf(file)},
                   {"variables", std::move(variables)}};
    return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string asText(const ModelDescription& description, const std::string& file) {
    std::string text = fmt::format("{}: FMI {} {}\n", description.modelName, description.fmiVersion,
                                   join(interfacesOf(description), ", "));
    const auto line = [&](std::string_view label, const std::string& value) {
        if (!value.empty()) text += fmt::format("  {:<12}{}\n", label, value);
    };
    line("Description", description.description);
    line("Made by", description.generationTool);
    line("Platforms", join(platformsOf(file), ", "));
    line("Stop time", description.stopTime ? formatNumber(*description.stopTime) + " s" : "");
    line("Step size", description.stepSize ? formatNumber(*description.stepSize) + " s" : "");
    std::size_t width = 8;
    for (const Variable& variable : description.variables)
        width = std::max(width, std::min<std::size_t>(variable.name.size(), 48));
    const auto row = [&](std::string_view name, std::string_view causality, std::string_view type,
                         std::string_view unit, std::string_view start, std::string_view help) {
        text.append(trim(fmt::format("{:<{}}  {:<19} {:<11} {:<9} {:<10} {}", name, width, causality, type, unit, start,
                                     help))) += '\n';
    };
    text += '\n';
    row("Variable", "Causality", "Type", "Unit", "Start", "Description");
    for (const Variable& each : description.variables) {
        row(each.name, each.causality, each.type, each.format.unit.symbol(), join(each.starts, " "), each.description);
    }
    return text;
}

void listSystem(const Element* system, const std::string& prefix, Json& all) {
    for (const Element* each : childrenOf(childOf(system, "Elements"))) {
        const std::string name = prefix + textOf(each, "name");
        if (tagOf(each) == "System") {
            listSystem(each, name + ".", all);
        } else {
            all["components"].push_back({{"name", name}, {"source", textOf(each, "source")}});
        }
    }
    for (const Element* each : childrenOf(childOf(system, "Connections"))) {
        const auto end = [&](const std::string& side) {
            const std::string owner = textOf(each, side + "Element");
            return prefix + (owner.empty() ? "" : owner + ".") + textOf(each, side + "Connector");
        };
        all["connections"].push_back({{"start", end("start")}, {"end", end("end")}});
    }
}

Json describeSsp(const SspFile& file) {
    const Element* const root = file.root();
    Json all{{"kind", tagOf(root)}, {"name", textOf(root, "name")}, {"version", textOf(root, "version")}};
    if (tagOf(root) == "SystemStructureDescription") {
        all["components"] = Json::array();
        all["connections"] = Json::array();
        listSystem(childOf(root, "System"), "", all);
    } else if (tagOf(root) == "ParameterSet") {
        all["parameters"] = Json::array();
        for (const SspAssignment& each : readParameterSet(file, root))
            all["parameters"].push_back(
                {{"name", each.name}, {"value", join(each.value.elements, " ")}, {"unit", each.value.unit.symbol()}});
    } else if (tagOf(root) == "ParameterMapping") {
        all["mappings"] = Json::array();
        for (const Element* each : childrenOf(root, "MappingEntry"))
            all["mappings"].push_back({{"source", textOf(each, "source")}, {"target", textOf(each, "target")}});
    } else {
        throw file.error(root, "this is no system structure, parameter set or parameter mapping of SSP");
    }
    return all;
}

}  // namespace

std::string inspectSsp(const Inspector::Job& job) {
    const Json all = describeSsp(SspFiles(job.file).main());
    if (job.json) return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
    std::string text =
        fmt::format("{}: SSP {} {}\n", all.value("name", ""), all.value("version", ""), all.value("kind", ""));
    for (const auto& [title, list] : all.items()) {
        if (!list.is_array()) continue;
        text += fmt::format("\n{} {}\n", list.size(), title);
        for (const Json& row : list) {
            for (const Json& cell : row) text += "  " + cell.get<std::string>();
            text += '\n';
        }
    }
    return text;
}

std::string inspect(const Inspector::Job& job) {
    const ModelDescription description = readModelDescription(job.file);
    return job.json ? asJson(description, job.file) : asText(description, job.file);
}

}  // namespace vtb::fmi
