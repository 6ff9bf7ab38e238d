#include "fmu_class.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <unordered_set>

namespace vtb::fmi {
namespace {

const Type& typeOfVariable(const Variable& variable, const std::string& file) {
    if (variable.type == "Real") return typeOf<double>();
    if (variable.type == "Integer" || variable.type == "Enumeration") return typeOf<int>();
    if (variable.type == "Boolean") return typeOf<bool>();
    if (variable.type == "String") return typeOf<std::string>();
    throw Error({file}, fmt::format("the variable '{}' has the type {}, which FMI 2.0 does not know", variable.name,
                                    variable.type));
}

Role roleOf(const Variable& variable) {
    if (variable.causality == "input") return Role::Input;
    if (variable.causality == "output") return Role::Output;
    return variable.causality == "parameter" && variable.variability != "constant" ? Role::Parameter : Role::State;
}

void addVariable(Shape& shape, const Variable& variable, const std::string& name, const std::string& file) {
    const Role role = roleOf(variable);
    const Type& type = typeOfVariable(variable, file);
    MemberBuilder member = shape.add(role, name, type, variable.description);
    member.member().format = variable.format;
    member.member().format.type = &type;
    if (role == Role::Parameter && variable.variability != "tunable") member.fixed();
    // Large models have many thousands of local variables, which cost nothing until somebody looks.
    if (role == Role::State) member.onDemand();
    if (!variable.start) return;
    if (member.member().isComputed() && variable.variability != "constant" && variable.initial != "calculated")
        member.takesStartValue();
    try {
        const Value start = ValueFormat{.type = &type}.parse(*variable.start);
        member.initially(type.kind == Kind::Integer ? Value(start.as<int>()) : start);
    } catch (const Error& error) {
        shape.warn({file}, fmt::format("the start value of '{}' is ignored: {}", variable.name, error.what()));
    }
}

}  // namespace

std::shared_ptr<FmuClass> addVariables(Shape& shape) {
    const std::string& file = shape.text("file");
    auto fmu = std::make_shared<FmuClass>(readModelDescription(file));
    ModelDescription& description = fmu->description;
    fmu->binaryEntry = findBinary(file, description);
    for (const Diagnostic& warning : description.warnings) shape.warn(warning.location, warning.message);
    if (!description.description.empty()) shape.help(description.description);

    if (!description.serializesState || !shape.value("fmi.restore").as<bool>()) shape.repeats();

    std::unordered_set<std::string> taken;
    std::erase_if(description.variables, [&](const Variable& variable) {
        const bool repeats = !taken.insert(shape.freeName(variable.name)).second;
        if (repeats)
            shape.warn({file}, fmt::format("two variables are called '{}'; the second is left out", variable.name));
        return repeats;
    });
    for (const Variable& variable : description.variables) {
        const std::string name = shape.freeName(variable.name);
        addVariable(shape, variable, name, file);
        if (roleOf(variable) == Role::Input) fmu->inputs.push_back(name);
        if (roleOf(variable) == Role::Output && variable.followsInputsInitially)
            fmu->outputsThatFollowInputs.push_back(name);
    }
    shape.share(fmu);
    return fmu;
}

}  // namespace vtb::fmi
