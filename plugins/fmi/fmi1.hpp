#pragma once

#include "fmi2.hpp"

/// Where FMI 1.0 Co-Simulation differs from 2.0. A test compares it with the standard's headers.
namespace vtb::fmi1 {

using fmi2::Instance;
using fmi2::Status;
using Boolean = char;

struct Callbacks {
    void (*logger)(Instance, const char* instanceName, Status status, const char* category, const char* format, ...);
    void* (*allocateMemory)(std::size_t count, std::size_t size);
    void (*freeMemory)(void* memory);
    void (*stepFinished)(Instance, Status status);
};

using Instantiate = Instance(const char* name, const char* guid, const char* fmuUri, const char* mimeType,
                             double timeout, Boolean visible, Boolean interactive, Callbacks callbacks,
                             Boolean loggingOn);
using Initialize = Status(Instance, double start, Boolean hasStop, double stop);
using DoStep = Status(Instance, double time, double step, Boolean isNewStep);

}  // namespace vtb::fmi1
