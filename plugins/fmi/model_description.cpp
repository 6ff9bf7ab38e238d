#include "model_description.hpp"

#include "xml.hpp"

#include <vtb/archive.hpp>
#include <vtb/files.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace vtb::fmi {
namespace {

class Reader {
public:
    explicit Reader(const Document& document) : document_(document), root_(&document.root()) {}

    ModelDescription read() {
        if (root_->tag() != "fmiModelDescription")
            throw Error(document_.locate(root_->tag()), "this is not an FMI model description");
        result_.fmiVersion = trim(textOf(root_, "fmiVersion"));
        if (result_.fmiVersion.empty()) throw Error(document_.locate(root_->tag()), "it does not give its fmiVersion");
        result_.version = result_.fmiVersion.front() - '0';
        result_.modelName = textOf(root_, "modelName");
        result_.guid = textOf(root_, "guid", textOf(root_, "instantiationToken"));
        result_.description = textOf(root_, "description");
        result_.generationTool = textOf(root_, "generationTool");
        readInterfaces();
        const Element* const experiment = childOf(root_, "DefaultExperiment");
        result_.startTime = number(experiment, "startTime");
        result_.stopTime = number(experiment, "stopTime");
        result_.stepSize = number(experiment, "stepSize");
        result_.tolerance = number(experiment, "tolerance");
        units_.read(childOf(root_, "UnitDefinitions"));
        for (const Element* type : childrenOf(childOf(root_, "TypeDefinitions")))
            types_[textOf(type, "name")] = &typeElement(*type);
        const std::vector<const Element*> variables = childrenOf(childOf(root_, "ModelVariables"));
        for (const Element* variable : variables) readVariable(*variable);
        for (std::size_t i = 0; i < variables.size(); ++i) readLinks(*variables[i], result_.variables[i]);
        readStructure();
        return std::move(result_);
    }

private:
    void warn(const Element& element, std::string message) {
        result_.warnings.push_back({Severity::Warning, document_.locate(element.tag()), std::move(message)});
    }

    std::optional<double> number(const Element* element, std::string_view name) {
        const std::string text = textOf(element, name);
        const std::optional<double> value = parseNumber(text);
        if (!value && !text.empty())
            warn(*element, fmt::format("{}=\"{}\" is not a number, and is ignored", name, text));
        return value;
    }

    std::size_t count(const Element* element, std::string_view name) {
        return static_cast<std::size_t>(std::clamp(number(element, name).value_or(0), 0.0, 1e12));
    }

    Capabilities readCapabilities(const Element* element) {
        const bool third = result_.version >= 3;
        Capabilities can{.identifier = textOf(element, "modelIdentifier"),
                         .oncePerProcess = isTrue(element, "canBeInstantiatedOnlyOncePerProcess"),
                         .rollsBack = isTrue(element, third ? "canGetAndSetFMUState" : "canGetAndSetFMUstate"),
                         .variesStep = isTrue(element, "canHandleVariableCommunicationStepSize"),
                         .hasEventMode = third && isTrue(element, "hasEventMode"),
                         .returnsEarly = third && isTrue(element, "mightReturnEarlyFromDoStep"),
                         .fixedStep = number(element, "fixedInternalStepSize").value_or(0)};
        can.serializesState = can.rollsBack && isTrue(element, third ? "canSerializeFMUState" : "canSerializeFMUstate");
        if (!periodOf(can.fixedStep)) can.fixedStep = 0;
        for (const Element* file : childrenOf(childOf(element, "SourceFiles"), "File"))
            can.sources.push_back(textOf(file, "name"));
        return can;
    }

    void readInterfaces() {
        if (result_.version == 1) {
            const Element* const implementation = childOf(root_, "Implementation");
            Capabilities& offered = implementation != nullptr ? result_.coSimulation : result_.modelExchange;
            offered = readCapabilities(childOf(childOf(implementation), "Capabilities"));
            offered.identifier = textOf(root_, "modelIdentifier");
            return;
        }
        result_.coSimulation = readCapabilities(childOf(root_, "CoSimulation"));
        result_.modelExchange = readCapabilities(childOf(root_, "ModelExchange"));
        result_.modelExchange.variesStep = result_.modelExchange.hasEventMode = true;
        result_.hasScheduledExecution = childOf(root_, "ScheduledExecution") != nullptr;
        result_.indicatorCount = count(root_, "numberOfEventIndicators");
    }

    /// Before FMI 3, the type's attributes stand in a child element.
    const Element& typeElement(const Element& element) const {
        if (result_.version >= 3) return element;
        for (const Element* child : childrenOf(&element)) {
            if (child->tag() != "Annotations" && child->tag() != "DirectDependency") return *child;
        }
        throw Error(document_.locate(element.tag()), fmt::format("'{}' has no type", textOf(&element, "name")));
    }

    Passing passingOf(std::string_view type) const {
        if (type == "Enumeration") return result_.version >= 3 ? Passing::Int64 : Passing::Int32;
        if (type == "Real" || type == "Integer") return type == "Real" ? Passing::Float64 : Passing::Int32;
        for (auto each = Passing::Float32; each != Passing::Unknown; each = Passing(static_cast<int>(each) + 1)) {
            const bool exists = result_.version >= 3 || each == Passing::Boolean || each == Passing::String;
            if (exists && nameOf(each) == type) return each;
        }
        return Passing::Unknown;
    }

    /// What a variable may also have from its declared type.
    void readInherited(const Element& typed, Variable& variable) {
        const auto declared = types_.find(textOf(&typed, "declaredType"));
        const Element* const base = declared != types_.end() ? declared->second : nullptr;
        const auto giver = [&](std::string_view name) { return typed.attribute(name) ? &typed : base; };
        const auto inherited = [&](std::string_view name) { return number(giver(name), name); };
        ValueFormat& format = variable.format;
        format.unit = units_.find(textOf(giver("unit"), "unit"));
        format.difference = isTrue(giver("relativeQuantity"), "relativeQuantity");
        if (const auto min = inherited("min")) format.lowest = {*min};
        if (const auto max = inherited("max")) format.highest = {*max};
        for (const Element* item : childrenOf(base, "Item")) {
            const double value = number(item, "value").value_or(static_cast<double>(format.choices.size() + 1));
            format.choices.push_back(
                {textOf(item, "name"), static_cast<std::int64_t>(std::clamp(value, -0x1p62, 0x1p62))});
        }
        if (const auto nominal = inherited("nominal"); nominal && std::isnormal(*nominal))
            variable.nominal = std::abs(*nominal);
        if (variable.passing != Passing::Clock) return;
        variable.intervalVariability = textOf(giver("intervalVariability"), "intervalVariability", "triggered");
        const double resolution = inherited("resolution").value_or(0);
        const auto time = [&](const std::string& name) {
            const std::optional<double> counter = inherited(name + "Counter");
            return counter && resolution > 0 ? *counter / resolution : inherited(name + "Decimal");
        };
        variable.interval = time("interval");
        variable.shift = time("shift").value_or(0);
    }

    void readVariable(const Element& element) {
        const Element& typed = typeElement(element);
        Variable& variable = result_.variables.emplace_back();
        variable.name = textOf(&element, "name");
        variable.description = textOf(&element, "description");
        variable.type = typed.tag();
        variable.passing = passingOf(variable.type);
        variable.causality = textOf(&element, "causality", "local");
        const bool isParameter = variable.causality.ends_with("arameter");
        const char* const usual = variable.passing <= Passing::Float64 ? "continuous" : "discrete";
        variable.variability = textOf(&element, "variability", isParameter ? "fixed" : usual);
        variable.initial = textOf(&element, "initial");
        variable.negated = textOf(&element, "alias") == "negatedAlias";
        if (result_.version == 1 && variable.variability == "parameter" && variable.causality != "output")
            variable.causality = "parameter";
        if (variable.causality == "internal" || variable.causality == "none") variable.causality = "local";
        const std::optional<double> reference = number(&element, "valueReference");
        if (variable.name.empty() || !reference || *reference < -0x1p31 || *reference >= 0x1p32) {
            throw Error(document_.locate(element.tag()), "a variable needs a name and a valueReference");
        }
        variable.reference = static_cast<std::uint32_t>(static_cast<std::int64_t>(*reference));
        byReference_.emplace(variable.reference, result_.variables.size() - 1);
        if (const auto start = typed.attribute("start")) {
            const bool isList = childOf(&element, "Dimension") != nullptr;
            for (const std::string_view each : isList ? split(*start) : std::vector{*start})
                variable.starts.emplace_back(each);
        }
        for (const Element* start : childrenOf(&element, "Start")) variable.starts.push_back(textOf(start, "value"));
        for (const Element* alias : childrenOf(&element, "Alias")) variable.aliases.push_back(textOf(alias, "name"));
        readInherited(typed, variable);
    }

    /// FMI 2 names variables by their place, FMI 3 by their value reference.
    std::vector<std::size_t> variablesIn(const Element* element, std::string_view attribute) {
        std::vector<std::size_t> found;
        const std::string list = textOf(element, attribute);
        for (const std::string_view word : split(list)) {
            const auto key = static_cast<std::uint32_t>(std::clamp(parseNumber(word).value_or(0), 0.0, 0x1p32 - 1));
            if (result_.version >= 3 && byReference_.contains(key)) {
                found.push_back(byReference_.at(key));
            } else if (result_.version < 3 && key >= 1 && key <= result_.variables.size()) {
                found.push_back(key - 1);
            } else {
                warn(*element, fmt::format("{} names the variable {}, which does not exist", attribute, word));
            }
        }
        return found;
    }

    void readLinks(const Element& element, Variable& variable) {
        if (result_.version < 3) return;
        variable.clocks = variablesIn(&element, "clocks");
        for (const Element* dimension : childrenOf(&element, "Dimension")) {
            const std::vector<std::size_t> giver = variablesIn(dimension, "valueReference");
            variable.dimensions.push_back(
                {count(dimension, "start"), giver.empty() ? std::nullopt : std::optional(giver.front())});
        }
        // Bus FMUs write a lone Binary as an array of one, and connect it to a plain one.
        if (variable.passing == Passing::Binary && variable.dimensions.size() == 1 && variable.dimensions[0].size == 1)
            variable.dimensions.clear();
    }

    void readStructure() {
        const bool third = result_.version >= 3;
        const Element* const structure = childOf(root_, "ModelStructure");
        const auto forEach = [&](const char* list, const char* tag, auto action) {
            for (const Element* unknown : third ? childrenOf(structure, tag) : childrenOf(childOf(structure, list))) {
                for (const std::size_t index : variablesIn(unknown, third ? "valueReference" : "index"))
                    action(*unknown, result_.variables[index]);
            }
        };
        // FMI 1 has no initialization mode: reading any output ends the setting of start values.
        for (Variable& each : result_.variables) {
            each.followsInputsInitially =
                result_.version == 1 || (each.initial != "exact" && each.variability != "constant");
        }
        forEach("InitialUnknowns", "InitialUnknown", [](const Element& unknown, Variable& variable) {
            if (trim(unknown.attribute("dependencies").value_or("all")).empty())
                variable.followsInputsInitially = false;
        });
        forEach("Outputs", "Output", [&](const Element& unknown, Variable& variable) {
            variable.dependencies = variablesIn(&unknown, "dependencies");
        });
        result_.stateCount = childrenOf(childOf(structure, "Derivatives")).size();
    }

    const Document& document_;
    const Element* root_;
    ModelDescription result_;
    UnitTable units_;
    std::map<std::string, const Element*> types_;
    std::map<std::uint32_t, std::size_t> byReference_;
};

}  // namespace

std::string_view nameOf(Passing passing) {
    constexpr auto names =
        std::to_array<std::string_view>({"Float32", "Float64", "Int8", "UInt8", "Int16", "UInt16", "Int32", "UInt32",
                                         "Int64", "UInt64", "Boolean", "String", "Binary", "Clock", "Unknown"});
    return names.at(static_cast<std::size_t>(passing));
}

const Variable* ModelDescription::find(std::string_view name) const {
    for (const Variable& each : variables) {
        if (each.name == name || std::find(each.aliases.begin(), each.aliases.end(), name) != each.aliases.end())
            return &each;
    }
    return nullptr;
}

ModelDescription readModelDescription(const std::string& file) {
    if (extensionOf(file) == ".xml") return Reader(Document::read(file)).read();
    const Archive archive(file);
    if (!archive.contains("modelDescription.xml"))
        throw Error({file}, "is not an FMU: it has no modelDescription.xml at its top");
    return Reader(Document::parse(archive.read("modelDescription.xml"), file + "/modelDescription.xml")).read();
}

Period periodOf(double step) {
    if (!(step >= 1e-9 && step < 1e9)) return {};
    // 0.016666666666666666 means a 60th, and 0.30000000000000004 means 0.3.
    const double rate = std::round(1 / step);
    if (rate >= 1 && std::abs((rate * step) - 1) < 1e-12) return {1'000'000'000, static_cast<std::int64_t>(rate)};
    return parsePeriod(fmt::format("{:.14g}", step));
}

}  // namespace vtb::fmi
