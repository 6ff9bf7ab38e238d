#include "fmu_class.hpp"

#include <vtb/archive.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace vtb::fmi {
namespace {

constexpr std::size_t mostElements = 100'000'000;

bool choosesModelExchange(const std::string& file, const ModelDescription& description, Use use) {
    const auto refuse = [&](const std::string& reason) { return Error({file}, reason); };
    if (description.version < 1 || description.version > 3)
        throw refuse(fmt::format("is an FMU of FMI {}, and vtb runs FMI 1, 2 and 3", description.fmiVersion));
    const bool coSimulates = !description.coSimulation.identifier.empty();
    const bool exchanges = !description.modelExchange.identifier.empty();
    if (use == Use::CoSimulation && !coSimulates) throw refuse("does not offer Co-Simulation");
    if (use == Use::ModelExchange && !exchanges) throw refuse("does not offer Model Exchange");
    if (coSimulates && use != Use::ModelExchange) return false;
    if (exchanges && description.version > 1) return true;
    if (!exchanges && !description.hasScheduledExecution)
        throw refuse("offers neither Co-Simulation nor Model Exchange");
    throw refuse(fmt::format("offers only {}, which vtb does not support; export it again for Co-Simulation",
                             exchanges ? "Model Exchange of FMI 1.0" : "Scheduled Execution"));
}

const Type& scalarTypeOf(const Variable& variable) {
    switch (variable.passing) {
        case Passing::Float32:
        case Passing::Float64: return typeOf<double>();
        case Passing::Boolean: return typeOf<bool>();
        case Passing::String: return typeOf<std::string>();
        case Passing::Binary: return typeOf<Bytes>();
        // A clock's port is a real, so that any number can drive it.
        case Passing::Clock: return typeOf<double>();
        default: return typeOf<std::int64_t>();
    }
}

/// So that a value that does not fit is refused where it is given.
void narrowRange(ValueFormat& format, Passing passing) {
    if (passing < Passing::Int8 || passing > Passing::UInt64) return;
    const int rank = static_cast<int>(passing) - static_cast<int>(Passing::Int8);
    const bool isSigned = rank % 2 == 0;
    const double span = std::ldexp(1, (8 << (rank / 2)) - (isSigned ? 1 : 0));
    if (passing != Passing::Int64) format.lowest.value = std::max(format.lowest.value, isSigned ? -span : 0);
    if (passing < Passing::Int64) format.highest.value = std::min(format.highest.value, span - 1);
}

Role roleOf(const Variable& variable) {
    if (variable.causality == "input") return variable.isTimedClock() ? Role::State : Role::Input;
    if (variable.causality == "output") return Role::Output;
    const bool given = variable.causality == "parameter" || variable.isStructural();
    return given && variable.variability != "constant" ? Role::Parameter : Role::State;
}

template <class Held>
Value startArray(const Variable& variable, const std::vector<Variable>& all) {
    double count = 1;
    for (const Dimension& each : variable.dimensions) {
        const bool given = each.givenBy && !all[*each.givenBy].starts.empty();
        count *= given ? parseNumber(all[*each.givenBy].starts.front()).value_or(0) : static_cast<double>(each.size);
    }
    if (!(count >= 0 && count <= mostElements))
        throw Error(fmt::format("an array has at most {} elements", mostElements));
    std::vector<Held> elements;
    elements.reserve(variable.starts.size());
    for (const std::string& start : variable.starts)
        elements.push_back(ValueFormat{.type = &scalarTypeOf(variable)}.parse(start).as<Held>());
    if (elements.size() == 1) elements.resize(static_cast<std::size_t>(count), Held(elements.front()));
    return elements;
}

Value startOf(const Variable& variable, const std::vector<Variable>& all) {
    const Type& type = scalarTypeOf(variable);
    if (variable.dimensions.empty()) return ValueFormat{.type = &type}.parse(variable.starts.front());
    switch (type.kind) {
        case Kind::Real: return startArray<double>(variable, all);
        case Kind::Boolean: return startArray<Flag>(variable, all);
        case Kind::Text: return startArray<std::string>(variable, all);
        case Kind::Bytes: return startArray<Bytes>(variable, all);
        default: return startArray<std::int64_t>(variable, all);
    }
}

MemberBuilder addVariable(Shape& shape, const Variable& variable, const std::string& name,
                          const std::vector<Variable>& all) {
    const Role role = roleOf(variable);
    const Type& type = variable.dimensions.empty() ? scalarTypeOf(variable) : arrayTypeOf(scalarTypeOf(variable));
    MemberBuilder member = shape.add(role, name, type, variable.description);
    member.member().format = variable.format;
    member.member().format.type = &type;
    narrowRange(member.member().format, variable.passing);
    if (role == Role::Parameter && variable.variability != "tunable") member.fixed();
    // Large models have many thousands of local variables, which cost nothing until somebody looks.
    if (role == Role::State && variable.passing != Passing::Clock && variable.clocks.empty()) member.onDemand();
    if (variable.starts.empty()) return member;
    if (member.member().isComputed() && variable.variability != "constant" && variable.initial != "calculated")
        member.takesStartValue();
    try {
        member.initially(startOf(variable, all));
    } catch (const Error& error) {
        shape.warn({shape.text("file")},
                   fmt::format("the start value of '{}' is ignored: {}", variable.name, error.what()));
    }
    return member;
}

}  // namespace

Package::Package(std::string path, Use use, bool allowsEvents)
    : file(std::move(path)),
      description(readModelDescription(file)),
      modelExchange(choosesModelExchange(file, description, use)),
      code(findCode(file, capabilities())) {
    const Capabilities& can = capabilities();
    hasEvents = modelExchange || (allowsEvents && can.variesStep && (can.hasEventMode || can.returnsEarly));
    for (const Variable& variable : description.variables) {
        if (variable.passing == Passing::Unknown) {
            throw Error({file}, fmt::format("the variable '{}' has the type {}, which FMI {} does not know",
                                            variable.name, variable.type, description.fmiVersion));
        }
        if (variable.passing != Passing::Clock) continue;
        if (!can.hasEventMode || !allowsEvents)
            throw Error({file},
                        fmt::format("the clock '{}' needs event mode, which is off or not offered", variable.name));
        hasEvents = true;
    }
}

std::unique_ptr<Package> openPackage(const std::string& file, const std::string& entry, Use use, bool allowsEvents) {
    if (entry.empty()) return std::make_unique<Package>(file, use, allowsEvents);
    auto folder = std::make_unique<TemporaryFolder>();
    const std::string copy = folder->path() + "/inner.fmu";
    writeFileAtomically(copy, Archive(file).read(entry));
    const auto relabel = [&](Location location) {
        if (location.file.starts_with(copy)) location.file.replace(0, copy.size(), file + "/" + entry);
        return location;
    };
    try {
        auto package = std::make_unique<Package>(copy, use, allowsEvents);
        for (Diagnostic& warning : package->description.warnings) warning.location = relabel(warning.location);
        package->extracted = std::move(folder);
        return package;
    } catch (const Error& error) {
        throw Error(relabel(error.location()), error.message());
    }
}

void addVariables(Shape& shape, const std::shared_ptr<FmuClass>& fmu) {
    const std::vector<Variable>& variables = fmu->variables();
    std::unordered_set<std::string> taken;
    for (const Variable& variable : variables) {
        const std::string name = shape.freeName(variable.name);
        if (!taken.insert(name).second) {
            shape.warn({shape.text("file")},
                       fmt::format("two variables are called '{}'; the second is left out", variable.name));
            const std::string spare = fmt::format("{}#{}", name, &variable - variables.data());
            shape.add(Role::State, spare, typeOf<bool>(), "").hidden().unhashed();
            continue;
        }
        MemberBuilder member = addVariable(shape, variable, name, variables);
        for (const std::string& alias : variable.aliases) member.formerly(shape.freeName(alias));
        if (variable.passing == Passing::Clock || !variable.clocks.empty()) continue;
        if (roleOf(variable) == Role::Input) fmu->inputs.push_back(name);
        if (roleOf(variable) == Role::Output && variable.followsInputsInitially)
            fmu->outputsThatFollowInputs.push_back(name);
    }
    shape.share(fmu);
}

}  // namespace vtb::fmi
