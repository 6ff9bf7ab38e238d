#include "fmu_shell.hpp"

#include <fmi2.hpp>

#include <cmath>
#include <cstring>

using namespace vtb::fmi2;

namespace {

struct Shell {
    fmu::Variables variables;
    Callbacks callbacks{};
    double time = 0;
    bool initializing = false;
    bool terminated = false;
};

Shell& shellOf(Instance instance) {
    return *static_cast<Shell*>(instance);
}

Status fail(const Shell& shell, const char* reason, double detail) {
    shell.callbacks.logger(shell.callbacks.environment, "", Status::Error, "logStatusError", "%s %g", reason, detail);
    return Status::Error;
}

template <class Store, class Copy>
Status access(Shell& shell, Store& store, const ValueReference* references, std::size_t count, Copy copy) {
    for (std::size_t i = 0; i < count; ++i) {
        if (references[i] >= store.size()) return fail(shell, "there is no variable", references[i]);
        copy(store[references[i]], i);
    }
    return Status::Ok;
}

template <class T>
Status get(Instance instance, const ValueReference* references, std::size_t count, T* values) {
    Shell& shell = shellOf(instance);
    if (shell.initializing) fmu::initialize(shell.variables);
    return access(shell, shell.variables.numbers, references, count,
                  [&](double held, std::size_t i) { values[i] = static_cast<T>(held); });
}

template <class T>
Status set(Instance instance, const ValueReference* references, std::size_t count, const T* values) {
    Shell& shell = shellOf(instance);
    return access(shell, shell.variables.numbers, references, count,
                  [&](double& held, std::size_t i) { held = values[i]; });
}

/// A state is its own serialised form: the time and the numbers, then each text with a zero after it.
std::string& bytesOf(State state) {
    return *static_cast<std::string*>(state);
}

}  // namespace

extern "C" {

const char* fmi2GetTypesPlatform() {
    return "default";
}
const char* fmi2GetVersion() {
    return "2.0";
}

Instance fmi2Instantiate(const char* /*name*/, Interface interface, const char* /*guid*/, const char* resourceUri,
                         const Callbacks* callbacks, Boolean /*visible*/, Boolean /*loggingOn*/) {
    if (interface != Interface::CoSimulation) return nullptr;
    auto* const shell = new Shell{{.resourceUri = resourceUri != nullptr ? resourceUri : ""}, *callbacks};
    fmu::setStartValues(shell->variables);
    return shell;
}

void fmi2FreeInstance(Instance instance) {
    delete &shellOf(instance);
}

Status fmi2SetupExperiment(Instance instance, Boolean /*hasTolerance*/, double /*tolerance*/, double start,
                           Boolean /*hasStop*/, double /*stop*/) {
    shellOf(instance).time = start;
    return Status::Ok;
}

Status fmi2EnterInitializationMode(Instance instance) {
    shellOf(instance).initializing = true;
    return Status::Ok;
}

Status fmi2ExitInitializationMode(Instance instance) {
    fmu::initialize(shellOf(instance).variables);
    shellOf(instance).initializing = false;
    return Status::Ok;
}

Status fmi2Reset(Instance instance) {
    Shell& shell = shellOf(instance);
    shell = {{.resourceUri = shell.variables.resourceUri}, shell.callbacks};
    fmu::setStartValues(shell.variables);
    return Status::Ok;
}

Status fmi2DoStep(Instance instance, double time, double step, Boolean /*noEarlierStateWillBeSet*/) {
    Shell& shell = shellOf(instance);
    if (shell.initializing || std::abs(time - shell.time) > 1e-6) return fail(shell, "a step cannot start at", time);
    shell.time = time + step;
    const fmu::Outcome outcome = fmu::step(shell.variables, time, step);
    if (outcome == fmu::Outcome::Done) return Status::Ok;
    shell.terminated = outcome == fmu::Outcome::Terminates;
    return outcome == fmu::Outcome::Failed ? fail(shell, "the model fails in the step from", time) : Status::Discard;
}

Status fmi2GetBooleanStatus(Instance instance, StatusKind kind, Boolean* value) {
    *value = shellOf(instance).terminated ? 1 : 0;
    return kind == StatusKind::Terminated ? Status::Ok : Status::Discard;
}

Status fmi2GetReal(Instance instance, const ValueReference* references, std::size_t count, double* values) {
    return get(instance, references, count, values);
}
Status fmi2GetInteger(Instance instance, const ValueReference* references, std::size_t count, int* values) {
    return get(instance, references, count, values);
}
Status fmi2GetBoolean(Instance instance, const ValueReference* references, std::size_t count, Boolean* values) {
    return get(instance, references, count, values);
}
Status fmi2SetReal(Instance instance, const ValueReference* references, std::size_t count, const double* values) {
    return set(instance, references, count, values);
}
Status fmi2SetInteger(Instance instance, const ValueReference* references, std::size_t count, const int* values) {
    return set(instance, references, count, values);
}
Status fmi2SetBoolean(Instance instance, const ValueReference* references, std::size_t count, const Boolean* values) {
    return set(instance, references, count, values);
}

Status fmi2GetString(Instance instance, const ValueReference* references, std::size_t count, const char** values) {
    Shell& shell = shellOf(instance);
    if (shell.initializing) fmu::initialize(shell.variables);
    return access(shell, shell.variables.texts, references, count,
                  [&](const std::string& held, std::size_t i) { values[i] = held.c_str(); });
}

Status fmi2SetString(Instance instance, const ValueReference* references, std::size_t count,
                     const char* const* values) {
    Shell& shell = shellOf(instance);
    return access(shell, shell.variables.texts, references, count,
                  [&](std::string& held, std::size_t i) { held = values[i]; });
}

Status fmi2GetFMUstate(Instance instance, State* state) {
    const Shell& shell = shellOf(instance);
    std::vector<double> numbers = shell.variables.numbers;
    numbers.push_back(shell.time);
    if (*state == nullptr) *state = new std::string;
    std::string& bytes =
        bytesOf(*state).assign(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double));
    for (const std::string& text : shell.variables.texts) bytes.append(text).push_back('\0');
    return Status::Ok;
}

Status fmi2SetFMUstate(Instance instance, State state) {
    Shell& shell = shellOf(instance);
    const std::string& bytes = bytesOf(state);
    std::size_t at = shell.variables.numbers.size() * sizeof(double);
    if (bytes.size() < at + sizeof shell.time)
        return fail(shell, "a state is too short at", static_cast<double>(bytes.size()));
    std::memcpy(shell.variables.numbers.data(), bytes.data(), at);
    std::memcpy(&shell.time, bytes.data() + at, sizeof shell.time);
    at += sizeof shell.time;
    for (std::string& text : shell.variables.texts) {
        text = at < bytes.size() ? bytes.c_str() + at : "";
        at += text.size() + 1;
    }
    shell.terminated = false;
    return Status::Ok;
}

Status fmi2FreeFMUstate(Instance /*instance*/, State* state) {
    delete static_cast<std::string*>(*state);
    *state = nullptr;
    return Status::Ok;
}

Status fmi2SerializedFMUstateSize(Instance /*instance*/, State state, std::size_t* size) {
    *size = bytesOf(state).size();
    return Status::Ok;
}

Status fmi2SerializeFMUstate(Instance /*instance*/, State state, char* bytes, std::size_t size) {
    return bytesOf(state).copy(bytes, size) == bytesOf(state).size() ? Status::Ok : Status::Error;
}

Status fmi2DeSerializeFMUstate(Instance /*instance*/, const char* bytes, std::size_t size, State* state) {
    *state = new std::string(bytes, size);
    return Status::Ok;
}

// The standard wants every function exported, also those that the model description does not offer. C lets a
// function ignore its arguments.
#define FMU_ANSWER(function, status) \
    Status function() {              \
        return Status::status;       \
    }
FMU_ANSWER(fmi2SetDebugLogging, Ok)
FMU_ANSWER(fmi2Terminate, Ok)
FMU_ANSWER(fmi2GetStatus, Discard)
FMU_ANSWER(fmi2GetRealStatus, Discard)
FMU_ANSWER(fmi2GetIntegerStatus, Discard)
FMU_ANSWER(fmi2GetStringStatus, Discard)
FMU_ANSWER(fmi2CancelStep, Error)
FMU_ANSWER(fmi2GetDirectionalDerivative, Error)
FMU_ANSWER(fmi2SetRealInputDerivatives, Error)
FMU_ANSWER(fmi2GetRealOutputDerivatives, Error)
}
