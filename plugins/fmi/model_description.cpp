#include "model_description.hpp"

#include <vtb/archive.hpp>
#include <vtb/document.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace vtb::fmi {
namespace {

/// The children of an element that may be absent; with a tag, only those.
std::vector<const Element*> childrenOf(const Element* parent, std::string_view tag = {}) {
    std::vector<const Element*> found;
    for (const Element* child = parent != nullptr ? parent->firstChild() : nullptr; child != nullptr;
         child = child->nextSibling()) {
        if (tag.empty() || child->tag() == tag) found.push_back(child);
    }
    return found;
}

const Element* childOf(const Element* parent, std::string_view tag = {}) {
    const std::vector<const Element*> found = childrenOf(parent, tag);
    return found.empty() ? nullptr : found.front();
}

std::string textOf(const Element* element, std::string_view name, std::string_view otherwise = {}) {
    return std::string(element != nullptr ? element->attribute(name).value_or(otherwise) : otherwise);
}

bool isTrue(std::string_view text) {
    return lowerCase(trim(text)) == "true" || trim(text) == "1";
}

class Reader {
public:
    explicit Reader(const Document& document) : document_(document), root_(&document.root()) {}

    ModelDescription read() {
        if (root_->tag() != "fmiModelDescription")
            throw Error(document_.locate(root_->tag()), "this is not an FMI model description");
        result_.fmiVersion = textOf(root_, "fmiVersion");
        if (result_.fmiVersion.empty()) throw Error(document_.locate(root_->tag()), "it does not give its fmiVersion");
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
        for (const Element* unit : childrenOf(childOf(root_, "UnitDefinitions"), "Unit")) readUnit(*unit);
        for (const Element* type : childrenOf(childOf(root_, "TypeDefinitions")))
            types_[textOf(type, "name")] = &typeElement(*type);
        for (const Element* variable : childrenOf(childOf(root_, "ModelVariables"))) readVariable(*variable);
        readInitialDependencies();
        return std::move(result_);
    }

private:
    bool isVersion(char major) const { return result_.fmiVersion.front() == major; }

    std::optional<double> number(const Element* element, std::string_view name) {
        const std::string text = textOf(element, name);
        const std::optional<double> value = parseNumber(text);
        if (!value && !text.empty()) {
            result_.warnings.push_back({Severity::Warning, document_.locate(element->tag()),
                                        fmt::format("{}=\"{}\" is not a number, and is ignored", name, text)});
        }
        return value;
    }

    void readInterfaces() {
        const Element* const coSimulation = childOf(root_, isVersion('1') ? "Implementation" : "CoSimulation");
        if (coSimulation != nullptr)
            result_.coSimulationIdentifier = textOf(isVersion('1') ? root_ : coSimulation, "modelIdentifier");
        result_.hasModelExchange =
            isVersion('1') ? coSimulation == nullptr : childOf(root_, "ModelExchange") != nullptr;
        result_.oncePerProcess = isTrue(textOf(coSimulation, "canBeInstantiatedOnlyOncePerProcess"));
        result_.serializesState = isTrue(textOf(coSimulation, "canGetAndSetFMUstate")) &&
                                  isTrue(textOf(coSimulation, "canSerializeFMUstate"));
    }

    void readUnit(const Element& unit) {
        const Element* const base = childOf(&unit, "BaseUnit");
        if (base == nullptr) return;
        UnitDefinition definition{.factor = number(base, "factor").value_or(1),
                                  .offset = number(base, "offset").value_or(0)};
        std::size_t index = 0;
        for (const char* symbol : {"kg", "m", "s", "A", "K", "mol", "cd", "rad"}) {
            definition.powers.at(index++) = static_cast<int>(std::clamp(number(base, symbol).value_or(0), -99.0, 99.0));
        }
        // Some tools write an empty BaseUnit for every unit that they do not know.
        const bool saysNothing = base->attributes().empty();
        if (std::isnormal(definition.factor) && !saysNothing) units_[textOf(&unit, "name")] = definition;
    }

    /// Before FMI 3, the type's attributes stand in a child element.
    const Element& typeElement(const Element& element) const {
        if (isVersion('3')) return element;
        for (const Element* child : childrenOf(&element)) {
            if (child->tag() != "Annotations" && child->tag() != "DirectDependency") return *child;
        }
        throw Error(document_.locate(element.tag()), fmt::format("'{}' has no type", textOf(&element, "name")));
    }

    void readFormat(const Element& typed, ValueFormat& format) {
        const auto declared = types_.find(textOf(&typed, "declaredType"));
        const Element* const base = declared != types_.end() ? declared->second : nullptr;
        const auto giver = [&](std::string_view name) { return typed.attribute(name) ? &typed : base; };
        const std::string symbol(trim(textOf(giver("unit"), "unit")));
        const auto defined = units_.find(symbol);
        format.unit = defined != units_.end() ? Unit(symbol, defined->second) : Unit(symbol);
        format.difference = isTrue(textOf(giver("relativeQuantity"), "relativeQuantity"));
        if (const auto min = number(giver("min"), "min")) format.lowest = {*min};
        if (const auto max = number(giver("max"), "max")) format.highest = {*max};
        for (const Element* item : childrenOf(base, "Item")) {
            const double value = number(item, "value").value_or(static_cast<double>(format.choices.size() + 1));
            format.choices.push_back(
                {textOf(item, "name"), static_cast<std::int64_t>(std::clamp(value, -0x1p62, 0x1p62))});
        }
    }

    void readVariable(const Element& element) {
        const Element& typed = typeElement(element);
        Variable& variable = result_.variables.emplace_back();
        variable.name = textOf(&element, "name");
        variable.description = textOf(&element, "description");
        variable.type = typed.tag();
        variable.causality = textOf(&element, "causality", "local");
        variable.variability = textOf(&element, "variability", "continuous");
        variable.initial = textOf(&element, "initial");
        if (isVersion('1') && variable.variability == "parameter" && variable.causality != "output")
            variable.causality = "parameter";
        if (variable.causality == "internal" || variable.causality == "none") variable.causality = "local";
        const std::optional<double> reference = number(&element, "valueReference");
        if (variable.name.empty() || !reference || *reference < -0x1p31 || *reference >= 0x1p32) {
            throw Error(document_.locate(element.tag()), "a variable needs a name and a valueReference");
        }
        variable.reference = static_cast<std::uint32_t>(static_cast<std::int64_t>(*reference));
        if (const auto start = typed.attribute("start")) variable.start = *start;
        readFormat(typed, variable.format);
    }

    /// An output with an exact start value, or listed with no dependencies, ignores the inputs before time 0.
    void readInitialDependencies() {
        for (Variable& variable : result_.variables)
            variable.followsInputsInitially = variable.initial != "exact" && variable.variability != "constant";
        for (const Element* unknown : childrenOf(childOf(childOf(root_, "ModelStructure"), "InitialUnknowns"))) {
            const double index = number(unknown, "index").value_or(0);
            const auto dependencies = unknown->attribute("dependencies");
            if (index < 1 || index > static_cast<double>(result_.variables.size())) continue;
            if (dependencies && trim(*dependencies).empty())
                result_.variables[static_cast<std::size_t>(index) - 1].followsInputsInitially = false;
        }
    }

    const Document& document_;
    const Element* root_;
    ModelDescription result_;
    std::map<std::string, UnitDefinition> units_;
    std::map<std::string, const Element*> types_;
};

}  // namespace

ModelDescription readModelDescription(const std::string& file) {
    if (extensionOf(file) == ".xml") return Reader(Document::read(file)).read();
    const Archive archive(file);
    if (!archive.contains("modelDescription.xml"))
        throw Error({file}, "is not an FMU: it has no modelDescription.xml at its top");
    return Reader(Document::parse(archive.read("modelDescription.xml"), file + "/modelDescription.xml")).read();
}

Period defaultPeriod(const ModelDescription& description) {
    const double step = description.stepSize.value_or(0);
    if (!(step >= 1e-9 && step < 1e9)) return {};
    // 0.016666666666666666 means a 60th, and 0.30000000000000004 means 0.3.
    const double rate = std::round(1 / step);
    if (rate >= 1 && std::abs((rate * step) - 1) < 1e-12) return {1'000'000'000, static_cast<std::int64_t>(rate)};
    return parsePeriod(fmt::format("{:.14g}", step));
}

}  // namespace vtb::fmi
