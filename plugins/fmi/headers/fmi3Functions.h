// The functions of FMI 3.0, declared from the standard; a test compares them with its own headers. Each FMU gets a
// library to itself, so a prefix for the names is ignored.
#pragma once
// NOLINTBEGIN: the standard gives the names

#include "fmi3PlatformTypes.h"

#include <stdlib.h>

#ifndef fmi3Version
#define fmi3Version "3.0"
#endif
#ifndef FMI3_Export
#define FMI3_Export __attribute__((visibility("default")))
#endif

#define VTB_FMI3(Result, name, ...)               \
    typedef Result fmi3##name##TYPE(__VA_ARGS__); \
    FMI3_Export fmi3##name##TYPE fmi3##name;
#define VTB_FMI3_CALL(name, ...) VTB_FMI3(fmi3Status, name, fmi3Instance, __VA_ARGS__)
#define VTB_FMI3_CHANGE(name) VTB_FMI3(fmi3Status, name, fmi3Instance)
#define VTB_FMI3_LIST const fmi3ValueReference*, size_t
#define VTB_FMI3_ACCESS(Type)                                    \
    VTB_FMI3_CALL(Get##Type, VTB_FMI3_LIST, fmi3##Type*, size_t) \
    VTB_FMI3_CALL(Set##Type, VTB_FMI3_LIST, const fmi3##Type*, size_t)

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*fmi3LogMessageCallback)(fmi3InstanceEnvironment, fmi3Status, fmi3String, fmi3String);
typedef void (*fmi3ClockUpdateCallback)(fmi3InstanceEnvironment);
typedef void (*fmi3IntermediateUpdateCallback)(fmi3InstanceEnvironment, fmi3Float64, fmi3Boolean, fmi3Boolean,
                                               fmi3Boolean, fmi3Boolean, fmi3Boolean*, fmi3Float64*);
typedef void (*fmi3LockPreemptionCallback)(void);
typedef void (*fmi3UnlockPreemptionCallback)(void);

VTB_FMI3(const char*, GetVersion, void)
VTB_FMI3(fmi3Instance, InstantiateModelExchange, fmi3String, fmi3String, fmi3String, fmi3Boolean, fmi3Boolean,
         fmi3InstanceEnvironment, fmi3LogMessageCallback)
VTB_FMI3(fmi3Instance, InstantiateCoSimulation, fmi3String, fmi3String, fmi3String, fmi3Boolean, fmi3Boolean,
         fmi3Boolean, fmi3Boolean, VTB_FMI3_LIST, fmi3InstanceEnvironment, fmi3LogMessageCallback,
         fmi3IntermediateUpdateCallback)
VTB_FMI3(fmi3Instance, InstantiateScheduledExecution, fmi3String, fmi3String, fmi3String, fmi3Boolean, fmi3Boolean,
         fmi3InstanceEnvironment, fmi3LogMessageCallback, fmi3ClockUpdateCallback, fmi3LockPreemptionCallback,
         fmi3UnlockPreemptionCallback)
VTB_FMI3(void, FreeInstance, fmi3Instance)
VTB_FMI3_CALL(SetDebugLogging, fmi3Boolean, size_t, const fmi3String*)
VTB_FMI3_CALL(EnterInitializationMode, fmi3Boolean, fmi3Float64, fmi3Float64, fmi3Boolean, fmi3Float64)
VTB_FMI3_CHANGE(ExitInitializationMode)
VTB_FMI3_CHANGE(EnterEventMode)
VTB_FMI3_CHANGE(EnterConfigurationMode)
VTB_FMI3_CHANGE(ExitConfigurationMode)
VTB_FMI3_CHANGE(Terminate)
VTB_FMI3_CHANGE(Reset)
VTB_FMI3_ACCESS(Float32)
VTB_FMI3_ACCESS(Float64)
VTB_FMI3_ACCESS(Int8)
VTB_FMI3_ACCESS(UInt8)
VTB_FMI3_ACCESS(Int16)
VTB_FMI3_ACCESS(UInt16)
VTB_FMI3_ACCESS(Int32)
VTB_FMI3_ACCESS(UInt32)
VTB_FMI3_ACCESS(Int64)
VTB_FMI3_ACCESS(UInt64)
VTB_FMI3_ACCESS(Boolean)
VTB_FMI3_ACCESS(String)
VTB_FMI3_CALL(GetBinary, VTB_FMI3_LIST, size_t*, fmi3Binary*, size_t)
VTB_FMI3_CALL(SetBinary, VTB_FMI3_LIST, const size_t*, const fmi3Binary*, size_t)
VTB_FMI3_CALL(GetClock, VTB_FMI3_LIST, fmi3Clock*)
VTB_FMI3_CALL(SetClock, VTB_FMI3_LIST, const fmi3Clock*)
VTB_FMI3_CALL(GetNumberOfVariableDependencies, fmi3ValueReference, size_t*)
VTB_FMI3_CALL(GetVariableDependencies, fmi3ValueReference, size_t*, fmi3ValueReference*, size_t*, fmi3DependencyKind*,
              size_t)
VTB_FMI3_CALL(GetFMUState, fmi3FMUState*)
VTB_FMI3_CALL(SetFMUState, fmi3FMUState)
VTB_FMI3_CALL(FreeFMUState, fmi3FMUState*)
VTB_FMI3_CALL(SerializedFMUStateSize, fmi3FMUState, size_t*)
VTB_FMI3_CALL(SerializeFMUState, fmi3FMUState, fmi3Byte*, size_t)
VTB_FMI3_CALL(DeserializeFMUState, const fmi3Byte*, size_t, fmi3FMUState*)
VTB_FMI3_CALL(GetDirectionalDerivative, VTB_FMI3_LIST, VTB_FMI3_LIST, const fmi3Float64*, size_t, fmi3Float64*, size_t)
VTB_FMI3_CALL(GetAdjointDerivative, VTB_FMI3_LIST, VTB_FMI3_LIST, const fmi3Float64*, size_t, fmi3Float64*, size_t)
VTB_FMI3_CALL(GetIntervalDecimal, VTB_FMI3_LIST, fmi3Float64*, fmi3IntervalQualifier*)
VTB_FMI3_CALL(GetIntervalFraction, VTB_FMI3_LIST, fmi3UInt64*, fmi3UInt64*, fmi3IntervalQualifier*)
VTB_FMI3_CALL(GetShiftDecimal, VTB_FMI3_LIST, fmi3Float64*)
VTB_FMI3_CALL(GetShiftFraction, VTB_FMI3_LIST, fmi3UInt64*, fmi3UInt64*)
VTB_FMI3_CALL(SetIntervalDecimal, VTB_FMI3_LIST, const fmi3Float64*)
VTB_FMI3_CALL(SetIntervalFraction, VTB_FMI3_LIST, const fmi3UInt64*, const fmi3UInt64*)
VTB_FMI3_CALL(SetShiftDecimal, VTB_FMI3_LIST, const fmi3Float64*)
VTB_FMI3_CALL(SetShiftFraction, VTB_FMI3_LIST, const fmi3UInt64*, const fmi3UInt64*)
VTB_FMI3_CHANGE(EvaluateDiscreteStates)
VTB_FMI3_CALL(UpdateDiscreteStates, fmi3Boolean*, fmi3Boolean*, fmi3Boolean*, fmi3Boolean*, fmi3Boolean*, fmi3Float64*)

VTB_FMI3_CHANGE(EnterContinuousTimeMode)
VTB_FMI3_CALL(CompletedIntegratorStep, fmi3Boolean, fmi3Boolean*, fmi3Boolean*)
VTB_FMI3_CALL(SetTime, fmi3Float64)
VTB_FMI3_CALL(SetContinuousStates, const fmi3Float64*, size_t)
VTB_FMI3_CALL(GetContinuousStateDerivatives, fmi3Float64*, size_t)
VTB_FMI3_CALL(GetEventIndicators, fmi3Float64*, size_t)
VTB_FMI3_CALL(GetContinuousStates, fmi3Float64*, size_t)
VTB_FMI3_CALL(GetNominalsOfContinuousStates, fmi3Float64*, size_t)
VTB_FMI3_CALL(GetNumberOfEventIndicators, size_t*)
VTB_FMI3_CALL(GetNumberOfContinuousStates, size_t*)

VTB_FMI3_CHANGE(EnterStepMode)
VTB_FMI3_CALL(GetOutputDerivatives, VTB_FMI3_LIST, const fmi3Int32*, fmi3Float64*, size_t)
VTB_FMI3_CALL(DoStep, fmi3Float64, fmi3Float64, fmi3Boolean, fmi3Boolean*, fmi3Boolean*, fmi3Boolean*, fmi3Float64*)
VTB_FMI3_CALL(ActivateModelPartition, fmi3ValueReference, fmi3Float64)

#ifdef __cplusplus
}
#endif
// NOLINTEND
