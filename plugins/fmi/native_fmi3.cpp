#include "headers/fmi3Functions.h"
#include "integrator.hpp"
#include "native.hpp"

#include <fmt/core.h>

#include <cmath>

namespace vtb::fmi {
namespace {

template <class T>
using Get3 = fmi3Status(fmi3Instance, const fmi3ValueReference*, std::size_t, T*, std::size_t);
template <class T>
using Set3 = fmi3Status(fmi3Instance, const fmi3ValueReference*, std::size_t, const T*, std::size_t);

/// A scalar as its one element.
template <class Held>
std::vector<Held> elementsOf(const Slot& slot, const Value& value) {
    return slot.isArray ? value.as<std::vector<Held>>() : std::vector<Held>{value.as<Held>()};
}

template <class Held>
Value valueOf(const Slot& slot, const std::vector<Held>& elements) {
    return slot.isArray ? Value(elements) : Value(elements.front());
}

/// Room for values of any type, bool included. It is never empty, because some FMUs refuse a null pointer.
template <class T>
auto bufferFor(const Slot& slot) {
    return std::make_unique<T[]>(slot.count + 1);  // NOLINT(modernize-avoid-c-arrays)
}

class Fmi3 final : public Native {
public:
    Fmi3(std::shared_ptr<Binary> binary, const Setup& given, Logger logger, Plugins& plugins)
        : Native(std::move(binary), given, std::move(logger), plugins) {
        const Setup::Options& options = given.options;
        const char* const name = setup().name.c_str();
        if (integrator) {
            const char* const make = "InstantiateModelExchange";
            adopt(function<fmi3InstantiateModelExchangeTYPE>(make)(name, setup().guid.c_str(), resources_.c_str(),
                                                                   false, options.verbose, this, &log),
                  make);
        } else {
            const char* const make = "InstantiateCoSimulation";
            adopt(function<fmi3InstantiateCoSimulationTYPE>(make)(name, setup().guid.c_str(), resources_.c_str(), false,
                                                                  options.verbose, options.eventMode,
                                                                  options.earlyReturn, nullptr, 0, this, &log, nullptr),
                  make);
        }
    }
    ~Fmi3() override { release(); }

    void enterInitialization(double startTime, double tolerance) override {
        tolerance_ = tolerance;
        sizeIntegrator();
        call<fmi3EnterInitializationModeTYPE>("EnterInitializationMode", tolerance > 0, tolerance, startTime, false,
                                              0.0);
    }
    void change(Change change) override {
        Native::change(change);
        if (change == Change::ExitConfiguration && running) sizeIntegrator();
    }

    Value get(const Slot& slot) override {
        if (slot.passing == Passing::Binary) return getBinary(slot);
        if (slot.passing == Passing::String) return getAs<std::string, fmi3String>("GetString", slot);
        if (slot.passing == Passing::Clock) {
            bool active = false;
            call<fmi3GetClockTYPE>("GetClock", &slot.reference, one, &active);
            return active;
        }
        Value value;
        withNumber(slot.passing, [&]<class Held, class Passed>(const char* getter, const char* /*setter*/) {
            value = getAs<Held, Passed>(getter, slot);
        });
        return value;
    }

    void set(const Slot& slot, const Value& value) override {
        if (slot.passing == Passing::Binary) {
            setBinary(slot, value);
        } else if (slot.passing == Passing::String) {
            setAs<std::string, fmi3String>("SetString", slot, value);
        } else if (slot.passing == Passing::Clock) {
            const bool active = value.as<bool>();
            call<fmi3SetClockTYPE>("SetClock", &slot.reference, one, &active);
        } else {
            withNumber(slot.passing, [&]<class Held, class Passed>(const char* /*getter*/, const char* setter) {
                setAs<Held, Passed>(setter, slot, value);
            });
        }
    }

    void getReals(const Reals& reals) override {
        call<fmi3GetFloat64TYPE>("GetFloat64", reals.references, reals.count, reals.values, reals.count);
    }
    void setReals(const Reals& reals) override {
        call<fmi3SetFloat64TYPE>("SetFloat64", reals.references, reals.count, reals.values, reals.count);
    }

    Stop step(double start, double length, double end) override {
        if (integrator) return integrator->advance(start, end);
        Stop stop{end};
        bool terminates = false;
        bool early = false;
        const fmi3Status status = function<fmi3DoStepTYPE>("DoStep")(
            handle, start, length, setup().options.neverRestored, &stop.hasEvent, &terminates, &early, &stop.time);
        if (status != fmi3Discard) check(status, "DoStep");
        if (early && setup().options.earlyReturn) stop.reason = Stop::Reason::Early;
        if (status == fmi3Discard) stop.reason = Stop::Reason::Rejected;
        if (terminates) stop.reason = Stop::Reason::Terminates;
        return stop;
    }

    Update update() override {
        Update result;
        bool newNominals = false;
        bool newStates = false;
        bool hasNext = false;
        double next = 0;
        call<fmi3UpdateDiscreteStatesTYPE>("UpdateDiscreteStates", &result.again, &result.terminates, &newNominals,
                                           &newStates, &hasNext, &next);
        if (hasNext) result.nextEvent = next;
        return result;
    }

    std::optional<double> interval(std::uint32_t clock) override {
        double length = 0;
        fmi3IntervalQualifier qualifier = fmi3IntervalNotYetKnown;
        call<fmi3GetIntervalDecimalTYPE>("GetIntervalDecimal", &clock, one, &length, &qualifier);
        return qualifier == fmi3IntervalChanged ? std::optional(length) : std::nullopt;
    }
    double shift(std::uint32_t clock) override {
        double length = 0;
        call<fmi3GetShiftDecimalTYPE>("GetShiftDecimal", &clock, one, &length);
        return length;
    }

private:
    static constexpr std::size_t one = 1;

    static void log(void* environment, fmi3Status status, const char* /*category*/, const char* message) {
        if (environment != nullptr) static_cast<Fmi3*>(environment)->hear(static_cast<Status>(status), message);
    }

    void sizeIntegrator() {
        if (!integrator) return;
        std::size_t states = 0;
        std::size_t indicators = 0;
        call<fmi3GetNumberOfContinuousStatesTYPE>("GetNumberOfContinuousStates", &states);
        call<fmi3GetNumberOfEventIndicatorsTYPE>("GetNumberOfEventIndicators", &indicators);
        integrator->configure(states, indicators, tolerance_);
    }

    template <class Action>
    static void withNumber(Passing passing, Action act) {
        using Whole = std::int64_t;
        switch (passing) {
            case Passing::Float32: return act.template operator()<double, float>("GetFloat32", "SetFloat32");
            case Passing::Float64: return act.template operator()<double, double>("GetFloat64", "SetFloat64");
            case Passing::Int8: return act.template operator()<Whole, fmi3Int8>("GetInt8", "SetInt8");
            case Passing::UInt8: return act.template operator()<Whole, fmi3UInt8>("GetUInt8", "SetUInt8");
            case Passing::Int16: return act.template operator()<Whole, fmi3Int16>("GetInt16", "SetInt16");
            case Passing::UInt16: return act.template operator()<Whole, fmi3UInt16>("GetUInt16", "SetUInt16");
            case Passing::Int32: return act.template operator()<Whole, fmi3Int32>("GetInt32", "SetInt32");
            case Passing::UInt32: return act.template operator()<Whole, fmi3UInt32>("GetUInt32", "SetUInt32");
            case Passing::Int64: return act.template operator()<Whole, fmi3Int64>("GetInt64", "SetInt64");
            case Passing::UInt64: return act.template operator()<Whole, fmi3UInt64>("GetUInt64", "SetUInt64");
            default: return act.template operator()<Flag, bool>("GetBoolean", "SetBoolean");
        }
    }

    template <class Held, class Passed>
    Value getAs(const char* name, const Slot& slot) {
        const auto passed = bufferFor<Passed>(slot);
        call<Get3<Passed>>(name, &slot.reference, one, passed.get(), slot.count);
        std::vector<Held> elements(slot.count);
        for (std::size_t i = 0; i < slot.count; ++i) {
            if constexpr (std::is_pointer_v<Passed>) {
                if (passed[i] != nullptr) elements[i] = passed[i];
            } else {
                elements[i] = static_cast<Held>(passed[i]);  // NOLINT(bugprone-signed-char-misuse): Int8 is a number
            }
        }
        return valueOf(slot, elements);
    }

    template <class Held, class Passed>
    void setAs(const char* name, const Slot& slot, const Value& value) {
        const std::vector<Held> elements = elementsOf<Held>(slot, value);
        const auto passed = bufferFor<Passed>(slot);
        for (std::size_t i = 0; i < slot.count; ++i) {
            if constexpr (std::is_pointer_v<Passed>) {
                passed[i] = elements.at(i).c_str();
            } else {
                passed[i] = static_cast<Passed>(elements.at(i));
            }
            if constexpr (std::is_same_v<Passed, float>) {
                if (std::isinf(passed[i]) && !std::isinf(elements[i]))
                    throw Error(fmt::format("{} is out of range for Float32", elements[i]));
            } else if constexpr (std::is_integral_v<Held>) {
                if (static_cast<Held>(passed[i]) != elements[i])
                    throw Error(fmt::format("{} is out of range for {}", elements[i], nameOf(slot.passing)));
            }
        }
        call<Set3<Passed>>(name, &slot.reference, one, passed.get(), slot.count);
    }

    Value getBinary(const Slot& slot) {
        const auto sizes = bufferFor<std::size_t>(slot);
        const auto places = bufferFor<fmi3Binary>(slot);
        call<fmi3GetBinaryTYPE>("GetBinary", &slot.reference, one, sizes.get(), places.get(), slot.count);
        std::vector<Bytes> elements(slot.count);
        for (std::size_t i = 0; i < slot.count; ++i) {
            if (places[i] != nullptr) elements[i].assign(places[i], places[i] + sizes[i]);
        }
        return valueOf(slot, elements);
    }

    void setBinary(const Slot& slot, const Value& value) {
        static constexpr fmi3Byte nothing = 0;
        const std::vector<Bytes> elements = elementsOf<Bytes>(slot, value);
        const auto sizes = bufferFor<std::size_t>(slot);
        const auto places = bufferFor<fmi3Binary>(slot);
        for (std::size_t i = 0; i < slot.count; ++i) {
            sizes[i] = elements.at(i).size();
            places[i] = sizes[i] != 0 ? elements[i].data() : &nothing;
        }
        call<fmi3SetBinaryTYPE>("SetBinary", &slot.reference, one, sizes.get(), places.get(), slot.count);
    }

    std::string resources_ = setup().folder + "/resources/";
    double tolerance_ = 0;
};

}  // namespace

std::unique_ptr<Instance> instantiateFmi3(std::shared_ptr<Binary> binary, const Setup& setup, Logger logger,
                                          Plugins& plugins) {
    return std::make_unique<Fmi3>(std::move(binary), setup, std::move(logger), plugins);
}

}  // namespace vtb::fmi
