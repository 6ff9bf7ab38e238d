// An FMU of FMI 1.0: tau y' = u - y, starting at half its input.
#include <fmi1.hpp>

#include <array>
#include <cmath>

using namespace vtb::fmi1;

namespace {

enum Number : unsigned char { In, Out, Tau, IsHigh, NumberCount };

struct Lag {
    Callbacks callbacks;
    std::array<double, NumberCount> numbers{0, 0, 1, 0};
    bool initialized = false;
};

Lag& lagOf(Instance instance) {
    return *static_cast<Lag*>(instance);
}

Status refuse(Instance instance, const char* reason) {
    lagOf(instance).callbacks.logger(instance, "", Status::Error, "error", "%s", reason);
    return Status::Error;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the standard gives the names
extern "C" {

const char* Lag1_fmiGetTypesPlatform() {
    return "standard32";
}
const char* Lag1_fmiGetVersion() {
    return "1.0";
}

Instance Lag1_fmiInstantiateSlave(const char* /*name*/, const char* /*guid*/, const char* /*uri*/, const char* /*mime*/,
                                  double /*timeout*/, Boolean /*visible*/, Boolean /*interactive*/, Callbacks callbacks,
                                  Boolean /*loggingOn*/) {
    return new Lag{callbacks};
}
void Lag1_fmiFreeSlaveInstance(Instance instance) {
    delete &lagOf(instance);
}

Status Lag1_fmiInitializeSlave(Instance instance, double /*start*/, Boolean /*hasStop*/, double /*stop*/) {
    Lag& lag = lagOf(instance);
    if (lag.initialized || lag.numbers[Tau] <= 0) return refuse(instance, "it starts once, with a positive tau");
    lag.numbers[Out] = lag.numbers[In] / 2;
    lag.initialized = true;
    return Status::Ok;
}

Status Lag1_fmiDoStep(Instance instance, double /*time*/, double step, Boolean /*isNew*/) {
    auto& v = lagOf(instance).numbers;
    v[Out] = v[In] + ((v[Out] - v[In]) * std::exp(-step / v[Tau]));
    return Status::Ok;
}

Status Lag1_fmiGetReal(Instance instance, const unsigned* references, std::size_t count, double* values) {
    if (!lagOf(instance).initialized) return refuse(instance, "nothing can be read before it is initialized");
    for (std::size_t i = 0; i < count; ++i) values[i] = lagOf(instance).numbers.at(references[i]);
    return Status::Ok;
}
Status Lag1_fmiSetReal(Instance instance, const unsigned* references, std::size_t count, const double* values) {
    for (std::size_t i = 0; i < count; ++i) lagOf(instance).numbers.at(references[i]) = values[i];
    return Status::Ok;
}
Status Lag1_fmiGetBoolean(Instance instance, const unsigned* /*references*/, std::size_t count, Boolean* values) {
    for (std::size_t i = 0; i < count; ++i) values[i] = lagOf(instance).numbers[Out] > 3 ? 1 : 0;
    return Status::Ok;
}

#define LAG_ANSWER(name, status) \
    Status Lag1_fmi##name() {    \
        return Status::status;   \
    }
LAG_ANSWER(SetDebugLogging, Ok)
LAG_ANSWER(TerminateSlave, Ok)
LAG_ANSWER(ResetSlave, Error)
LAG_ANSWER(GetInteger, Error)
LAG_ANSWER(GetString, Error)
LAG_ANSWER(SetInteger, Error)
LAG_ANSWER(SetBoolean, Error)
LAG_ANSWER(SetString, Error)
LAG_ANSWER(SetRealInputDerivatives, Error)
LAG_ANSWER(GetRealOutputDerivatives, Error)
LAG_ANSWER(CancelStep, Error)
LAG_ANSWER(GetStatus, Error)
LAG_ANSWER(GetRealStatus, Error)
LAG_ANSWER(GetIntegerStatus, Error)
LAG_ANSWER(GetBooleanStatus, Error)
LAG_ANSWER(GetStringStatus, Error)
}
// NOLINTEND(readability-identifier-naming)
