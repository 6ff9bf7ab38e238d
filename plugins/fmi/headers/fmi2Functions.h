// The functions of FMI 2.0, declared from the standard; a test compares them with its own headers. Each FMU gets a
// library to itself, so a prefix for the names is ignored.
#pragma once
// NOLINTBEGIN: the standard gives the names

#include "fmi2TypesPlatform.h"

#include <stdlib.h>

#ifndef fmi2Version
#define fmi2Version "2.0"
#endif
#ifndef FMI2_Export
#define FMI2_Export __attribute__((visibility("default")))
#endif

#define VTB_FMI2(Result, name, ...)               \
    typedef Result fmi2##name##TYPE(__VA_ARGS__); \
    FMI2_Export fmi2##name##TYPE fmi2##name;
#define VTB_FMI2_CALL(name, ...) VTB_FMI2(fmi2Status, name, fmi2Component, __VA_ARGS__)
#define VTB_FMI2_CHANGE(name) VTB_FMI2(fmi2Status, name, fmi2Component)
#define VTB_FMI2_LIST const fmi2ValueReference*, size_t
#define VTB_FMI2_ACCESS(Type)                            \
    VTB_FMI2_CALL(Get##Type, VTB_FMI2_LIST, fmi2##Type*) \
    VTB_FMI2_CALL(Set##Type, VTB_FMI2_LIST, const fmi2##Type*)

#ifdef __cplusplus
extern "C" {
#endif

VTB_FMI2(const char*, GetTypesPlatform, void)
VTB_FMI2(const char*, GetVersion, void)
VTB_FMI2(fmi2Component, Instantiate, fmi2String, fmi2Type, fmi2String, fmi2String, const fmi2CallbackFunctions*,
         fmi2Boolean, fmi2Boolean)
VTB_FMI2(void, FreeInstance, fmi2Component)
VTB_FMI2_CALL(SetDebugLogging, fmi2Boolean, size_t, const fmi2String*)
VTB_FMI2_CALL(SetupExperiment, fmi2Boolean, fmi2Real, fmi2Real, fmi2Boolean, fmi2Real)
VTB_FMI2_CHANGE(EnterInitializationMode)
VTB_FMI2_CHANGE(ExitInitializationMode)
VTB_FMI2_CHANGE(Terminate)
VTB_FMI2_CHANGE(Reset)
VTB_FMI2_ACCESS(Real)
VTB_FMI2_ACCESS(Integer)
VTB_FMI2_ACCESS(Boolean)
VTB_FMI2_ACCESS(String)
VTB_FMI2_CALL(GetFMUstate, fmi2FMUstate*)
VTB_FMI2_CALL(SetFMUstate, fmi2FMUstate)
VTB_FMI2_CALL(FreeFMUstate, fmi2FMUstate*)
VTB_FMI2_CALL(SerializedFMUstateSize, fmi2FMUstate, size_t*)
VTB_FMI2_CALL(SerializeFMUstate, fmi2FMUstate, fmi2Byte*, size_t)
VTB_FMI2_CALL(DeSerializeFMUstate, const fmi2Byte*, size_t, fmi2FMUstate*)
VTB_FMI2_CALL(GetDirectionalDerivative, VTB_FMI2_LIST, VTB_FMI2_LIST, const fmi2Real*, fmi2Real*)

VTB_FMI2_CHANGE(EnterEventMode)
VTB_FMI2_CHANGE(EnterContinuousTimeMode)
VTB_FMI2_CALL(NewDiscreteStates, fmi2EventInfo*)
VTB_FMI2_CALL(CompletedIntegratorStep, fmi2Boolean, fmi2Boolean*, fmi2Boolean*)
VTB_FMI2_CALL(SetTime, fmi2Real)
VTB_FMI2_CALL(SetContinuousStates, const fmi2Real*, size_t)
VTB_FMI2_CALL(GetDerivatives, fmi2Real*, size_t)
VTB_FMI2_CALL(GetEventIndicators, fmi2Real*, size_t)
VTB_FMI2_CALL(GetContinuousStates, fmi2Real*, size_t)
VTB_FMI2_CALL(GetNominalsOfContinuousStates, fmi2Real*, size_t)

VTB_FMI2_CALL(SetRealInputDerivatives, VTB_FMI2_LIST, const fmi2Integer*, const fmi2Real*)
VTB_FMI2_CALL(GetRealOutputDerivatives, VTB_FMI2_LIST, const fmi2Integer*, fmi2Real*)
VTB_FMI2_CALL(DoStep, fmi2Real, fmi2Real, fmi2Boolean)
VTB_FMI2_CHANGE(CancelStep)
VTB_FMI2_CALL(GetStatus, fmi2StatusKind, fmi2Status*)
VTB_FMI2_CALL(GetRealStatus, fmi2StatusKind, fmi2Real*)
VTB_FMI2_CALL(GetIntegerStatus, fmi2StatusKind, fmi2Integer*)
VTB_FMI2_CALL(GetBooleanStatus, fmi2StatusKind, fmi2Boolean*)
VTB_FMI2_CALL(GetStringStatus, fmi2StatusKind, fmi2String*)

#ifdef __cplusplus
}
#endif
// NOLINTEND
