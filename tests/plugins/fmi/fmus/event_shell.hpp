// Makes an FMU of a small model with events: FMI 3.0 Co-Simulation, and Model Exchange of FMI 2.0 and 3.0. It refuses
// calls in the wrong mode. The one source that includes it defines the functions declared here.
#pragma once
// NOLINTBEGIN(misc-definitions-in-headers)

#include <headers/fmi2Functions.h>
#include <headers/fmi3Functions.h>

#include <algorithm>
#include <array>
#include <cstring>

/// Variables by value reference; 0 is the time, 1 and 2 are the states, and 3 and 4 their derivatives.
struct Small {
    enum class Mode : unsigned char { Initialization, Event, Time };

    std::array<double, 20> v{};
    std::array<bool, 20> active{};
    std::array<bool, 20> newInterval{};  // of a clock, whose number is that interval
    double nextEvent = -1;
    Mode mode = Mode::Initialization;
    bool handlesEvents = true;
};

void setStart(Small& small);
void derive(Small& small);
/// Up to `end`, or to an event; says whether there is one.
bool advance(Small& small, double end);
/// After a clock has been set.
void tick(Small& small, unsigned clock);
/// Says whether it needs another pass.
bool update(Small& small);

inline Small& smallOf(void* instance) {
    return *static_cast<Small*>(instance);
}

inline fmi3Status change(void* instance, Small::Mode from, Small::Mode to) {
    if (smallOf(instance).mode != from) return fmi3Error;
    smallOf(instance).mode = to;
    return fmi3OK;
}

inline fmi3Status expect(void* instance, Small::Mode mode) {
    return change(instance, mode, mode);
}

inline void* makeSmall(bool handlesEvents) {
    auto* const small = new Small{.handlesEvents = handlesEvents};
    setStart(*small);
    return small;
}

const char* fmi3GetVersion() {
    return fmi3Version;
}
fmi3Instance fmi3InstantiateCoSimulation(fmi3String, fmi3String, fmi3String, bool, bool, bool eventMode, bool,
                                         const unsigned*, size_t, void*, fmi3LogMessageCallback,
                                         fmi3IntermediateUpdateCallback) {
    return makeSmall(eventMode);
}
fmi3Instance fmi3InstantiateModelExchange(fmi3String, fmi3String, fmi3String, bool, bool, void*,
                                          fmi3LogMessageCallback) {
    return makeSmall(true);
}
void fmi3FreeInstance(void* self) {
    delete &smallOf(self);
}
fmi3Status fmi3Terminate(void*) {
    return fmi3OK;
}
fmi3Status fmi3EnterInitializationMode(void* self, bool, double, double start, bool, double) {
    return fmi3SetTime(self, start);
}
fmi3Status fmi3ExitInitializationMode(void* self) {
    return change(self, Small::Mode::Initialization,
                  smallOf(self).handlesEvents ? Small::Mode::Event : Small::Mode::Time);
}
fmi3Status fmi3EnterEventMode(void* self) {
    return change(self, Small::Mode::Time, Small::Mode::Event);
}
fmi3Status fmi3EnterStepMode(void* self) {
    return change(self, Small::Mode::Event, Small::Mode::Time);
}
fmi3Status fmi3EnterContinuousTimeMode(void* self) {
    return fmi3EnterStepMode(self);
}

fmi3Status fmi3GetFloat64(void* self, const unsigned* references, size_t count, double* values, size_t) {
    derive(smallOf(self));
    for (size_t i = 0; i < count; ++i) values[i] = smallOf(self).v.at(references[i]);
    return fmi3OK;
}
fmi3Status fmi3SetFloat64(void* self, const unsigned* references, size_t count, const double* values, size_t) {
    for (size_t i = 0; i < count; ++i) smallOf(self).v.at(references[i]) = values[i];
    return fmi3OK;
}
fmi3Status fmi3GetClock(void* self, const unsigned* references, size_t count, bool* values) {
    for (size_t i = 0; i < count; ++i) values[i] = smallOf(self).active.at(references[i]);
    return expect(self, Small::Mode::Event);
}
fmi3Status fmi3SetClock(void* self, const unsigned* references, size_t count, const bool*) {
    for (size_t i = 0; i < count; ++i) tick(smallOf(self), references[i]);
    return expect(self, Small::Mode::Event);
}
fmi3Status fmi3GetIntervalDecimal(void* self, const unsigned* references, size_t, double* intervals,
                                  fmi3IntervalQualifier* qualifiers) {
    bool& isNew = smallOf(self).newInterval.at(*references);
    *intervals = smallOf(self).v.at(*references);
    *qualifiers = isNew ? fmi3IntervalChanged : fmi3IntervalNotYetKnown;
    isNew = false;
    return fmi3OK;
}

fmi3Status fmi3UpdateDiscreteStates(void* self, bool* again, bool* terminates, bool* newNominals, bool* newStates,
                                    bool* hasNext, double* next) {
    Small& small = smallOf(self);
    *again = update(small);
    if (!*again) small.active = {};
    *terminates = *newNominals = false;
    *newStates = true;
    *hasNext = small.nextEvent >= 0;
    *next = small.nextEvent;
    return expect(self, Small::Mode::Event);
}

fmi3Status fmi3DoStep(void* self, double time, double step, bool, bool* hasEvent, bool* terminates, bool* early,
                      double* reached) {
    Small& small = smallOf(self);
    if (std::max(time - small.v[0], small.v[0] - time) > 1e-9) return fmi3Error;
    while ((*hasEvent = advance(small, time + step)) && !small.handlesEvents) update(small);
    *reached = small.v[0];
    *early = *reached < time + step;
    *terminates = false;
    return expect(self, Small::Mode::Time);
}

fmi3Status fmi3SetTime(void* self, double time) {
    smallOf(self).v[0] = time;
    return fmi3OK;
}
fmi3Status fmi3GetNumberOfContinuousStates(void*, size_t* count) {
    *count = 2;
    return fmi3OK;
}
fmi3Status fmi3GetNumberOfEventIndicators(void*, size_t* count) {
    *count = 1;
    return fmi3OK;
}
fmi3Status fmi3SetContinuousStates(void* self, const double* states, size_t count) {
    std::copy_n(states, count, &smallOf(self).v[1]);
    return expect(self, Small::Mode::Time);
}
fmi3Status fmi3GetContinuousStates(void* self, double* states, size_t count) {
    std::copy_n(&smallOf(self).v[1], count, states);
    return fmi3OK;
}
fmi3Status fmi3GetContinuousStateDerivatives(void* self, double* slopes, size_t count) {
    derive(smallOf(self));
    std::copy_n(&smallOf(self).v[3], count, slopes);
    return fmi3OK;
}
fmi3Status fmi3GetEventIndicators(void* self, double* indicators, size_t count) {
    return fmi3GetContinuousStates(self, indicators, count);
}
fmi3Status fmi3GetNominalsOfContinuousStates(void*, double* nominals, size_t count) {
    std::fill_n(nominals, count, 1);
    return fmi3OK;
}
fmi3Status fmi3CompletedIntegratorStep(void* self, bool, bool* hasEvent, bool* terminates) {
    *hasEvent = *terminates = false;
    return expect(self, Small::Mode::Time);
}

fmi3Status fmi3GetFMUState(void* self, void** state) {
    *state = new Small(smallOf(self));
    return fmi3OK;
}
fmi3Status fmi3SetFMUState(void* self, void* state) {
    smallOf(self) = smallOf(state);
    return fmi3OK;
}
fmi3Status fmi3FreeFMUState(void*, void** state) {
    delete &smallOf(*state);
    return fmi3OK;
}
fmi3Status fmi3SerializedFMUStateSize(void*, void*, size_t* size) {
    *size = sizeof(Small);
    return fmi3OK;
}
fmi3Status fmi3SerializeFMUState(void*, void* state, fmi3Byte* bytes, size_t size) {
    std::memcpy(bytes, state, size);
    return fmi3OK;
}
fmi3Status fmi3DeserializeFMUState(void*, const fmi3Byte* bytes, size_t size, void** state) {
    std::memcpy(*state = new Small, bytes, size);
    return fmi3OK;
}

inline fmi2Status second(fmi3Status status) {
    return static_cast<fmi2Status>(status);
}

void* fmi2Instantiate(fmi2String, fmi2Type, fmi2String, fmi2String, const fmi2CallbackFunctions*, int, int) {
    return makeSmall(true);
}
void fmi2FreeInstance(void* self) {
    fmi3FreeInstance(self);
}
fmi2Status fmi2Terminate(void*) {
    return fmi2OK;
}
fmi2Status fmi2SetupExperiment(void* self, int, double, double start, int, double) {
    return fmi2SetTime(self, start);
}
fmi2Status fmi2EnterInitializationMode(void*) {
    return fmi2OK;
}
fmi2Status fmi2ExitInitializationMode(void* self) {
    return second(fmi3ExitInitializationMode(self));
}
fmi2Status fmi2EnterEventMode(void* self) {
    return second(fmi3EnterEventMode(self));
}
fmi2Status fmi2EnterContinuousTimeMode(void* self) {
    return second(fmi3EnterStepMode(self));
}
fmi2Status fmi2SetTime(void* self, double time) {
    return second(fmi3SetTime(self, time));
}
fmi2Status fmi2GetReal(void* self, const unsigned* references, size_t count, double* values) {
    return second(fmi3GetFloat64(self, references, count, values, count));
}
fmi2Status fmi2SetReal(void* self, const unsigned* references, size_t count, const double* values) {
    return second(fmi3SetFloat64(self, references, count, values, count));
}
fmi2Status fmi2SetContinuousStates(void* self, const double* states, size_t count) {
    return second(fmi3SetContinuousStates(self, states, count));
}
fmi2Status fmi2GetContinuousStates(void* self, double* states, size_t count) {
    return second(fmi3GetContinuousStates(self, states, count));
}
fmi2Status fmi2GetDerivatives(void* self, double* slopes, size_t count) {
    return second(fmi3GetContinuousStateDerivatives(self, slopes, count));
}
fmi2Status fmi2GetEventIndicators(void* self, double* indicators, size_t count) {
    return second(fmi3GetEventIndicators(self, indicators, count));
}
fmi2Status fmi2GetNominalsOfContinuousStates(void* self, double* nominals, size_t count) {
    return second(fmi3GetNominalsOfContinuousStates(self, nominals, count));
}
fmi2Status fmi2CompletedIntegratorStep(void* self, int, int* hasEvent, int* terminates) {
    *hasEvent = *terminates = 0;
    return second(expect(self, Small::Mode::Time));
}
fmi2Status fmi2NewDiscreteStates(void* self, fmi2EventInfo* info) {
    Small& small = smallOf(self);
    const bool again = update(small);
    *info = {again, 0, 0, 1, small.nextEvent >= 0, small.nextEvent};
    return second(expect(self, Small::Mode::Event));
}

// NOLINTEND(misc-definitions-in-headers)
