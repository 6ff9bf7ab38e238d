// The binary of an exported FMU. It runs the model in its resources, with the copy of vtb that lies there too.
#include "../headers/fmi2Functions.h"

#include <vtb/escape.hpp>
#include <vtb/simulation.hpp>
#include <vtb/text.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

namespace {

using namespace vtb;

std::string pathOfUri(std::string_view uri) {
    if (uri.starts_with("file:"))
        uri.remove_prefix(uri.starts_with("file://") ? std::min(uri.find('/', 7), uri.size()) : 5);
    return percentDecode(uri);
}

class Exported {
public:
    Exported(std::string name, const fmi2CallbackFunctions& callbacks)
        : name_(std::move(name)), callbacks_(callbacks) {}

    void open(const std::string& resources, std::string_view guid) {
        const Document interface = Document::read(resources + "/interface.xml");
        if (interface.root().attribute("guid") != guid) throw Error("the GUID is not that of this FMU");
        for (const Element* each = interface.root().firstChild(); each != nullptr; each = each->nextSibling()) {
            Variable& variable = variables_.emplace_back();
            variable.causality = each->attribute("causality").value_or("");
            variable.type = each->attribute("type").value_or("");
            for (const Element* property = each->firstChild(); property != nullptr; property = property->nextSibling())
                variable.paths.emplace_back(property->attribute("path").value_or(""));
        }
        runtime_.emplace(std::vector{resources + "/vtb/lib/vtb/plugins"});
        model_ = Document::read(resources + "/" + std::string(interface.root().attribute("model").value_or("")));
    }

    void report(fmi2Status status, const char* message) const {
        if (callbacks_.logger == nullptr) return;
        callbacks_.logger(callbacks_.componentEnvironment, name_.c_str(), status,
                          status == fmi2Warning ? "logStatusWarning" : "logStatusError", "%s", message);
    }

    void setStartTime(double time) { startTime_ = time; }
    void start() {
        simulation();
        started_ = true;
    }
    void finish() {
        if (simulation_) simulation_->finish();
    }
    void reset() {
        simulation_.reset();
        given_.clear();
        started_ = stopped_ = false;
        startTime_ = 0;
    }

    Value get(fmi2ValueReference reference, std::string_view type) {
        Variable& variable = find(reference, type);
        simulation();
        return variable.held = variable.properties.front()->get();
    }

    void set(fmi2ValueReference reference, std::string_view type, const Value& value) {
        const Variable& variable = find(reference, type);
        if (variable.causality == "output") throw Error(variable.paths.front() + " is an output, and cannot be set");
        if (started_) return assign(variable, value);
        // Initial values decide how the model starts, so it starts again when next asked.
        if (!(std::exchange(given_[reference], value) == value)) simulation_.reset();
    }

    fmi2Status step(double time, double length) {
        if (!started_) throw Error("a step needs an FMU that has left initialization mode");
        const Time end = Time() + fromSeconds(time + length - startTime_);
        if (end < simulation().now()) throw Error("a step cannot go back in time");
        stopped_ = simulation().runUntil(end) == RunStatus::Stopped;
        return stopped_ ? fmi2Discard : fmi2OK;
    }
    bool hasStopped() const { return stopped_; }
    double time() { return startTime_ + seconds(simulation().now()); }

private:
    struct Variable {
        std::string causality;
        std::string type;
        std::vector<std::string> paths;
        std::vector<Property*> properties;
        Value held;  // so that a text outlives the call
    };

    Variable& find(fmi2ValueReference reference, std::string_view type) {
        if (reference < variables_.size() && variables_[reference].type == type) return variables_[reference];
        throw Error("there is no " + std::string(type) + " with the value reference " + std::to_string(reference));
    }

    void assign(const Variable& variable, const Value& value) {
        for (Property* property : variable.properties) {
            const Value typed =
                property->member().type().kind == Kind::Time ? Value(fromSeconds(value.as<double>())) : value;
            if (!(typed == property->get())) property->set(typed);
            if (variable.causality == "parameter") Database::validate(property->owner());
        }
        unsettled_ = true;
    }

    Simulation& simulation() {
        if (!simulation_) build();
        if (std::exchange(unsettled_, false)) simulation_->scheduler().settle();
        return *simulation_;
    }

    void build() {
        std::vector<Override> overrides;
        for (const auto& [reference, value] : given_) {
            const Variable& variable = variables_[reference];
            if (variable.causality == "parameter")
                overrides.push_back({variable.paths.front(), ValueFormat().format(value), "a parameter"});
        }
        auto built = std::make_unique<Simulation>(*runtime_, *model_, overrides);
        listener_ = built->onLog([this](const Diagnostic& message) {
            if (message.severity != Severity::Info) report(fmi2Warning, message.text().c_str());
        });
        for (Variable& variable : variables_) {
            variable.properties.clear();
            for (const std::string& path : variable.paths)
                variable.properties.push_back(&built->database().property(path));
        }
        for (const auto& [reference, value] : given_) {
            if (variables_[reference].causality == "input") assign(variables_[reference], value);
        }
        built->start();
        simulation_ = std::move(built);
    }

    std::string name_;
    fmi2CallbackFunctions callbacks_;
    std::optional<Runtime> runtime_;
    std::optional<Document> model_;
    std::vector<Variable> variables_;
    std::map<fmi2ValueReference, Value> given_;
    std::unique_ptr<Simulation> simulation_;
    Listener listener_;
    double startTime_ = 0;
    bool started_ = false;
    bool stopped_ = false;
    bool unsettled_ = false;
};

/// Nothing may be thrown into the importer's C code.
template <class Action>
fmi2Status guarded(fmi2Component instance, Action action) {
    if (instance == nullptr) return fmi2Error;
    auto& self = *static_cast<Exported*>(instance);
    try {
        if constexpr (std::is_void_v<decltype(action(self))>) {
            action(self);
            return fmi2OK;
        } else {
            return action(self);
        }
    } catch (const std::exception& error) {
        self.report(fmi2Error, error.what());
        return fmi2Error;
    }
}

template <class Held, class Passed>
fmi2Status getAll(fmi2Component instance, const char* type, const fmi2ValueReference* references, size_t count,
                  Passed* values) {
    return guarded(instance, [&](Exported& self) {
        for (size_t i = 0; i < count; ++i) {
            if constexpr (std::is_pointer_v<Passed>) {
                values[i] = self.get(references[i], type).as<Held>().c_str();
            } else {
                values[i] = self.get(references[i], type).as<Held>();
            }
        }
    });
}

template <class Held, class Passed>
fmi2Status setAll(fmi2Component instance, const char* type, const fmi2ValueReference* references, size_t count,
                  const Passed* values) {
    return guarded(instance, [&](Exported& self) {
        for (size_t i = 0; i < count; ++i) self.set(references[i], type, static_cast<Held>(values[i]));
    });
}

}  // namespace

const char* fmi2GetTypesPlatform() {
    return fmi2TypesPlatform;
}
const char* fmi2GetVersion() {
    return fmi2Version;
}

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resourceUri,
                              const fmi2CallbackFunctions* callbacks, fmi2Boolean /*visible*/,
                              fmi2Boolean /*logging*/) {
    if (name == nullptr || guid == nullptr || callbacks == nullptr) return nullptr;
    auto made = std::make_unique<Exported>(name, *callbacks);
    const fmi2Status status = guarded(made.get(), [&](Exported& self) {
        if (type != fmi2CoSimulation || resourceUri == nullptr)
            throw Error("this FMU needs Co-Simulation, and the location of its resources");
        self.open(pathOfUri(resourceUri), guid);
    });
    return status == fmi2OK ? made.release() : nullptr;
}

void fmi2FreeInstance(fmi2Component instance) {
    delete static_cast<Exported*>(instance);
}

fmi2Status fmi2SetupExperiment(fmi2Component instance, fmi2Boolean /*hasTolerance*/, fmi2Real /*tolerance*/,
                               fmi2Real start, fmi2Boolean /*hasStop*/, fmi2Real /*stop*/) {
    return guarded(instance, [&](Exported& self) { self.setStartTime(start); });
}
fmi2Status fmi2ExitInitializationMode(fmi2Component instance) {
    return guarded(instance, [](Exported& self) { self.start(); });
}
fmi2Status fmi2Terminate(fmi2Component instance) {
    return guarded(instance, [](Exported& self) { self.finish(); });
}
fmi2Status fmi2Reset(fmi2Component instance) {
    return guarded(instance, [](Exported& self) { self.reset(); });
}
fmi2Status fmi2DoStep(fmi2Component instance, fmi2Real time, fmi2Real length, fmi2Boolean /*neverRestored*/) {
    return guarded(instance, [&](Exported& self) { return self.step(time, length); });
}

fmi2Status fmi2GetBooleanStatus(fmi2Component instance, fmi2StatusKind kind, fmi2Boolean* value) {
    if (kind != fmi2Terminated) return fmi2Discard;
    return guarded(instance, [&](Exported& self) { *value = self.hasStopped() ? fmi2True : fmi2False; });
}
fmi2Status fmi2GetRealStatus(fmi2Component instance, fmi2StatusKind kind, fmi2Real* value) {
    if (kind != fmi2LastSuccessfulTime) return fmi2Discard;
    return guarded(instance, [&](Exported& self) { *value = self.time(); });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EXPORTED_ACCESS(Type, Held)                                                                      \
    fmi2Status fmi2Get##Type(fmi2Component instance, const fmi2ValueReference* references, size_t count, \
                             fmi2##Type* values) {                                                       \
        return getAll<Held>(instance, #Type, references, count, values);                                 \
    }                                                                                                    \
    fmi2Status fmi2Set##Type(fmi2Component instance, const fmi2ValueReference* references, size_t count, \
                             const fmi2##Type* values) {                                                 \
        return setAll<Held>(instance, #Type, references, count, values);                                 \
    }
// NOLINTEND(bugprone-macro-parentheses)
EXPORTED_ACCESS(Real, double)
EXPORTED_ACCESS(Integer, int)
EXPORTED_ACCESS(Boolean, bool)
EXPORTED_ACCESS(String, std::string)

// The standard wants every function exported, also those that the model description does not offer.
#define EXPORTED_ANSWER(status, name, ...) \
    fmi2Status fmi2##name(__VA_ARGS__) {   \
        return fmi2##status;               \
    }
EXPORTED_ANSWER(OK, EnterInitializationMode, fmi2Component)
EXPORTED_ANSWER(OK, SetDebugLogging, fmi2Component, fmi2Boolean, size_t, const fmi2String*)
EXPORTED_ANSWER(Discard, GetStatus, fmi2Component, fmi2StatusKind, fmi2Status*)
EXPORTED_ANSWER(Discard, GetIntegerStatus, fmi2Component, fmi2StatusKind, fmi2Integer*)
EXPORTED_ANSWER(Discard, GetStringStatus, fmi2Component, fmi2StatusKind, fmi2String*)
EXPORTED_ANSWER(Error, CancelStep, fmi2Component)
EXPORTED_ANSWER(Error, GetFMUstate, fmi2Component, fmi2FMUstate*)
EXPORTED_ANSWER(Error, SetFMUstate, fmi2Component, fmi2FMUstate)
EXPORTED_ANSWER(Error, FreeFMUstate, fmi2Component, fmi2FMUstate*)
EXPORTED_ANSWER(Error, SerializedFMUstateSize, fmi2Component, fmi2FMUstate, size_t*)
EXPORTED_ANSWER(Error, SerializeFMUstate, fmi2Component, fmi2FMUstate, fmi2Byte*, size_t)
EXPORTED_ANSWER(Error, DeSerializeFMUstate, fmi2Component, const fmi2Byte*, size_t, fmi2FMUstate*)
EXPORTED_ANSWER(Error, GetDirectionalDerivative, fmi2Component, VTB_FMI2_LIST, VTB_FMI2_LIST, const fmi2Real*,
                fmi2Real*)
EXPORTED_ANSWER(Error, SetRealInputDerivatives, fmi2Component, VTB_FMI2_LIST, const fmi2Integer*, const fmi2Real*)
EXPORTED_ANSWER(Error, GetRealOutputDerivatives, fmi2Component, VTB_FMI2_LIST, const fmi2Integer*, fmi2Real*)
