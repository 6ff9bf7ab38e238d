#include "modelica.hpp"

#include "modelica_source.hpp"
#include "tools.hpp"

#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace vtb::fmi {
namespace {

namespace fs = std::filesystem;

struct ModelicaShared : FmuClass {
    std::string model;
    std::optional<double> stepSize;
};

/// It goes into a script, where it must stay a name.
std::string checkedName(std::string_view name) {
    const auto fits = [](char c) {
        return isDigit(c) || c == '_' || c == '.' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    };
    if (!std::all_of(name.begin(), name.end(), fits))
        throw Error(fmt::format("'{}' is not a plain Modelica name", name));
    return std::string(name);
}

std::string scriptString(const std::string& text) {
    std::string literal = "\"";
    for (const char c : text) literal += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    return literal + '"';
}

void addSources(Digest& key, const fs::path& top) {
    std::set<fs::path> files{top};
    if (top.filename() == "package.mo") {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(top.parent_path())) {
            if (entry.path().extension() == ".mo") files.insert(entry.path());
        }
    }
    for (const fs::path& file : files) key.add(readFile(file.string()));
}

std::string compileModelica(const std::string& file, const std::string& model, const std::string& libraries,
                            const std::string& compiler) {
    const std::string program = findProgram(compiler);
    if (program.empty())
        throw Error(
            fmt::format("{} needs OpenModelica, and there is no program '{}'; install it, or name it in 'compiler'",
                        file, compiler));
    const fs::path top = outermostFileOf(file);
    Digest key;
    addSources(key.add(model).add(libraries), top);
    addProgram(key, program);
    return cachedFile("modelica", key, ".fmu", [&](const std::string& folder) {
        std::string script;
        for (const std::string_view library : split(libraries))
            script += "loadModel(" + checkedName(library) + "); getErrorString();\n";
        script += fmt::format(
            "loadFile({}); getErrorString();\nbuildModelFMU({}, version=\"2.0\", fmuType=\"me_cs\", "
            "fileNamePrefix=\"model\", platforms={{\"static\"}}); getErrorString();\n",
            scriptString(top.string()), checkedName(model));
        writeFileAtomically(folder + "/build.mos", script);
        const std::string task = fmt::format("OpenModelica cannot compile {} of {}", model, file);
        const std::string printed = runTool({.command = {program, "-n=1", "build.mos"}, .folder = folder}, task);
        if (fs::exists(folder + "/model.fmu")) return folder + "/model.fmu";
        std::string reasons;
        for (const std::string_view line : split(printed, "\n\"")) {
            if (line != "true" && line != "false") reasons.append("\n").append(line);
        }
        throw Error(task + ":" + reasons);
    });
}

}  // namespace

void Modelica::describe(Class<Modelica>& c) {
    c.help("A Modelica model, compiled by OpenModelica and cached. The variables that it declares are members.");
    c.change("file").member().help = "The .mo file";
    c.change("fmi.interface").member().help = "How it is solved; automatic means Model Exchange, on CVODE";
    for (const char* unused : {"fmi.entry", "fmi.restore", "fmi.events", "fmi.retry"}) c.change(unused).hidden();
    c.parameter("model", &Modelica::model_, "Its name; by default the file's last outermost model").shaping();
    c.parameter("libraries", &Modelica::libraries_, "Installed libraries to load first, such as Modelica").shaping();
    c.parameter("compiler", &Modelica::compiler_, "OpenModelica's compiler").shaping();
    c.parameter("inputs", &Modelica::inputs_, "Real inputs that the file does not declare itself").shaping();
    c.parameter("outputs", &Modelica::outputs_, "Further real variables to offer as outputs, such as mass.s").shaping();
    c.parameter("parameters", &Modelica::parameters_, "Further real parameters, such as mass.m").shaping();
    c.repeats();  // OpenModelica's FMUs restore their state wrongly
    c.shape([](Shape& shape) {
        ModelicaSource source = readModelica(shape.text("file"), shape.text("model"));
        for (const std::string& warning : source.warnings) shape.warn({shape.text("file")}, warning);
        for (const std::string_view library : split(shape.text("libraries"))) checkedName(library);
        for (const std::string causality : {"input", "output", "parameter"}) {
            for (const std::string_view name : split(shape.text(causality + "s"))) {
                auto known = std::find_if(source.variables.begin(), source.variables.end(),
                                          [&](const Variable& each) { return each.name == name; });
                if (known == source.variables.end())
                    known = source.variables.insert(known, {.name = std::string(name), .passing = Passing::Float64});
                known->causality = causality;
            }
        }
        const auto fmu = std::make_shared<ModelicaShared>();
        fmu->model = source.model;
        fmu->stepSize = source.stepSize;
        fmu->declared = std::move(source.variables);
        addMembers(shape, fmu);
        // Undefined, so that any value that is given counts as a change.
        for (const Variable& each : *fmu->declared) {
            if (each.causality == "parameter" && each.starts.empty() && each.passing == Passing::Float64)
                shape.change(shape.freeName(each.name)).initially(std::numeric_limits<double>::quiet_NaN());
        }
    });
}

std::optional<double> Modelica::stepSize() const {
    return static_cast<const ModelicaShared&>(fmu()).stepSize;
}

const Package& Modelica::package() {
    auto& shared = static_cast<ModelicaShared&>(fmu());
    if (shared.package) return *shared.package;
    shared.package = std::make_unique<Package>(compileModelica(file(), shared.model, *libraries_, *compiler_),
                                               usesModelExchange() ? Use::ModelExchange : Use::CoSimulation, false);
    shared.package->description.coSimulation.rollsBack = shared.package->description.modelExchange.rollsBack = false;
    return *shared.package;
}

const Variable* Modelica::bind(const Member& member) {
    const Variable& declared = *variableOf(member);
    const Variable* const compiled = fmu().package->description.find(declared.name);
    const bool isGiven = member.role == Role::Parameter && !(property(member).get() == member.defaultValue);
    const auto refuse = [&](const char* reason) { return Error(fmt::format("'{}' {}", declared.name, reason)); };
    if (compiled == nullptr && (isGiven || member.isPort())) throw refuse("is not a variable of the compiled model");
    if (compiled == nullptr || member.hidden) return nullptr;
    if (compiled->passing != declared.passing) throw refuse("has another type in the compiled model");
    if (member.role == Role::Input && compiled->causality != "input")
        throw refuse("is not an input of the compiled model");
    if (isGiven && compiled->causality != "parameter")
        throw refuse(
            "cannot be set, because OpenModelica has computed it or built it into the equations; change it in the "
            "file");
    return compiled;
}

}  // namespace vtb::fmi
