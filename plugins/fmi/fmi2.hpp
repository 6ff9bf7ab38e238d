#pragma once

#include <cstddef>
#include <cstdint>

/// The part of the FMI 2.0 C interface that co-simulation uses. A test compares it with the standard's headers.
namespace vtb::fmi2 {

using Instance = void*;
using ValueReference = unsigned int;
using Boolean = int;

// NOLINTBEGIN(performance-enum-size): C enumerations
enum class Status : std::uint32_t { Ok, Warning, Discard, Error, Fatal, Pending };
enum class Interface : std::uint32_t { ModelExchange, CoSimulation };
enum class StatusKind : std::uint32_t { DoStep, Pending, LastSuccessfulTime, Terminated };
// NOLINTEND(performance-enum-size)

struct Callbacks {
    void (*logger)(void* environment, const char* instanceName, Status status, const char* category, const char* format,
                   ...);
    void* (*allocateMemory)(std::size_t count, std::size_t size);
    void (*freeMemory)(void* memory);
    void (*stepFinished)(void* environment, Status status);
    void* environment;
};

using Instantiate = Instance(const char* name, Interface interface, const char* guid, const char* resourceUri,
                             const Callbacks* callbacks, Boolean visible, Boolean loggingOn);
using FreeInstance = void(Instance);
using SetupExperiment = Status(Instance, Boolean hasTolerance, double tolerance, double start, Boolean hasStop,
                               double stop);
/// Entering and leaving initialization mode, terminating and resetting.
using ChangeMode = Status(Instance);
template <class T>
using Get = Status(Instance, const ValueReference* references, std::size_t count, T* values);
template <class T>
using Set = Status(Instance, const ValueReference* references, std::size_t count, const T* values);
using DoStep = Status(Instance, double time, double step, Boolean noEarlierStateWillBeSet);
using State = void*;
/// Getting a state, and freeing one.
using HandleState = Status(Instance, State* state);
using SetState = Status(Instance, State state);
using SerializedStateSize = Status(Instance, State state, std::size_t* size);
using SerializeState = Status(Instance, State state, char* bytes, std::size_t size);
using DeserializeState = Status(Instance, const char* bytes, std::size_t size, State* state);
using GetBooleanStatus = Status(Instance, StatusKind kind, Boolean* value);

}  // namespace vtb::fmi2
