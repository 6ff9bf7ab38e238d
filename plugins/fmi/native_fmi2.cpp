// Instances of FMI 1 and 2, which pass values alike.
#include "fmi1.hpp"
#include "headers/fmi2TypesPlatform.h"
#include "integrator.hpp"
#include "native.hpp"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace vtb::fmi {
namespace {

template <class Boolean>
class Classic : public Native {
public:
    using Native::Native;

    Value get(const Slot& slot) override {
        if (slot.passing == Passing::Float64) return getOne<double>("GetReal", slot);
        if (slot.passing == Passing::Boolean) return getOne<Boolean>("GetBoolean", slot) != 0;
        if (slot.passing != Passing::String) return getOne<int>("GetInteger", slot);
        const char* const text = getOne<const char*>("GetString", slot);
        return text != nullptr ? text : "";
    }

    void set(const Slot& slot, const Value& value) override {
        switch (slot.passing) {
            case Passing::Float64: setOne("SetReal", slot, value.as<double>()); break;
            case Passing::Boolean: setOne("SetBoolean", slot, static_cast<Boolean>(value.as<bool>())); break;
            case Passing::String: setOne("SetString", slot, value.as<std::string>().c_str()); break;
            default: setOne("SetInteger", slot, value.as<int>());
        }
    }

protected:
    void hearFormatted(Status status, const char* format, va_list arguments) {
        if (format == nullptr || (status == Status::Ok && !setup().options.verbose)) return;
        std::array<char, 4096> text{};
        std::vsnprintf(text.data(), text.size(), format, arguments);
        hear(status, text.data());
    }

    /// A step that is discarded is either rejected or the last.
    [[gnu::cold]] Stop judgeStep(Status status) {
        if (status != Status::Discard) {
            check(status, "DoStep");
            return {};
        }
        fmi2::Boolean terminated = 0;
        if (setup().options.version == 2 && has("GetBooleanStatus"))
            function<fmi2::GetBooleanStatus>("GetBooleanStatus")(handle, fmi2::StatusKind::Terminated, &terminated);
        return {.reason = terminated != 0 ? Stop::Reason::Terminates : Stop::Reason::Rejected};
    }

private:
    template <class T>
    T getOne(const char* name, const Slot& slot) {
        T value{};
        call<fmi2::Get<T>>(name, &slot.reference, std::size_t{1}, &value);
        return value;
    }
    template <class T>
    void setOne(const char* name, const Slot& slot, T value) {
        call<fmi2::Set<T>>(name, &slot.reference, std::size_t{1}, &value);
    }
};

class Fmi1 final : public Classic<fmi1::Boolean> {
public:
    Fmi1(std::shared_ptr<Binary> binary, const Setup& given, Logger logger, Plugins& plugins)
        : Classic(std::move(binary), given, std::move(logger), plugins) {
        calling = this;
        adopt(function<fmi1::Instantiate>("InstantiateSlave")(
                  setup().name.c_str(), setup().guid.c_str(), location_.c_str(), "application/x-fmu-sharedlibrary", 0,
                  0, 0, {&log, &std::calloc, &std::free, nullptr}, given.options.verbose ? 1 : 0),
              "InstantiateSlave");
    }
    ~Fmi1() override {
        calling = this;
        release();
        calling = nullptr;
    }

    void enterInitialization(double startTime, double /*tolerance*/) override { startTime_ = startTime; }
    void change(Change /*change*/) override { initialize(); }
    Update update() override { return {}; }

    Value get(const Slot& slot) override {
        initialize();
        return Classic::get(slot);
    }
    void set(const Slot& slot, const Value& value) override {
        calling = this;
        Classic::set(slot, value);
    }
    void getReals(const Reals& reals) override {
        initialize();
        call<fmi2::Get<double>>("GetReal", reals.references, reals.count, reals.values);
    }
    void setReals(const Reals& reals) override {
        calling = this;
        call<fmi2::Set<double>>("SetReal", reals.references, reals.count, reals.values);
    }
    Stop step(double start, double length, double /*end*/) override {
        calling = this;
        const Status status = function<fmi1::DoStep>("DoStep")(handle, start, length, 1);
        return status == Status::Ok ? Stop() : judgeStep(status);
    }

private:
    /// Put off until the first value is read, so that the initial inputs are there.
    void initialize() {
        calling = this;
        if (!running) call<fmi1::Initialize>("InitializeSlave", startTime_, fmi1::Boolean{0}, 0.0);
        running = true;
    }

    static void log(void* /*instance*/, const char* /*name*/, Status status, const char* /*category*/,
                    const char* format, ...) {
        va_list arguments;
        va_start(arguments, format);
        if (calling != nullptr) calling->hearFormatted(status, format, arguments);
        va_end(arguments);
    }

    static inline thread_local Fmi1* calling = nullptr;  // its logger is told nothing of ours
    std::string location_ = fileUri(setup().folder);
    double startTime_ = 0;
};

class Fmi2 final : public Classic<fmi2::Boolean> {
public:
    Fmi2(std::shared_ptr<Binary> binary, const Setup& given, Logger logger, Plugins& plugins)
        : Classic(std::move(binary), given, std::move(logger), plugins) {
        if (!integrator) doStep_ = function<fmi2::DoStep>("DoStep");
        const auto interface = integrator ? fmi2::Interface::ModelExchange : fmi2::Interface::CoSimulation;
        adopt(function<fmi2::Instantiate>("Instantiate")(setup().name.c_str(), interface, setup().guid.c_str(),
                                                         resources_.c_str(), &callbacks_, 0,
                                                         given.options.verbose ? 1 : 0),
              "Instantiate");
    }
    ~Fmi2() override { release(); }

    void enterInitialization(double startTime, double tolerance) override {
        if (integrator) integrator->configure(setup().options.stateCount, setup().options.indicatorCount, tolerance);
        // No stop time: a run may be extended, and an FMU would refuse a last step that rounding puts past it.
        call<fmi2::SetupExperiment>("SetupExperiment", tolerance > 0 ? 1 : 0, tolerance, startTime, 0, 0.0);
        call<fmi2::ChangeMode>("EnterInitializationMode");
    }

    void getReals(const Reals& reals) override {
        if (getReal_ == nullptr) [[unlikely]]
            getReal_ = function<fmi2::Get<double>>("GetReal");
        check(getReal_(handle, reals.references, reals.count, reals.values), "GetReal");
    }
    void setReals(const Reals& reals) override {
        if (setReal_ == nullptr) [[unlikely]]
            setReal_ = function<fmi2::Set<double>>("SetReal");
        check(setReal_(handle, reals.references, reals.count, reals.values), "SetReal");
    }
    Stop step(double start, double length, double end) override {
        if (doStep_ == nullptr) [[unlikely]]
            return integrator->advance(start, end);
        const Status status = doStep_(handle, start, length, neverRestored_);
        return status == Status::Ok ? Stop() : judgeStep(status);
    }

    DirectCalls directCalls() override {
        if (!has("SetReal") || !has("GetReal")) return {};
        return {handle, function<fmi2::Set<double>>("SetReal"), doStep_, function<fmi2::Get<double>>("GetReal"),
                neverRestored_};
    }
    Stop judgeDirect(Status status, const char* name) override {
        if (name == std::string_view("DoStep")) return judgeStep(status);
        check(status, name);
        return {};
    }

    Update update() override {
        fmi2EventInfo info{};
        call<Status(void*, fmi2EventInfo*)>("NewDiscreteStates", &info);
        Update result{info.newDiscreteStatesNeeded != 0, info.terminateSimulation != 0};
        if (info.nextEventTimeDefined != 0) result.nextEvent = info.nextEventTime;
        return result;
    }

private:
    static void log(void* environment, const char* /*name*/, Status status, const char* /*category*/,
                    const char* format, ...) {
        va_list arguments;
        va_start(arguments, format);
        if (environment != nullptr) static_cast<Fmi2*>(environment)->hearFormatted(status, format, arguments);
        va_end(arguments);
    }

    fmi2::Set<double>* setReal_ = nullptr;
    fmi2::Get<double>* getReal_ = nullptr;
    fmi2::DoStep* doStep_ = nullptr;
    fmi2::Boolean neverRestored_ = setup().options.neverRestored ? 1 : 0;
    fmi2::Callbacks callbacks_{&log, &std::calloc, &std::free, nullptr, this};
    std::string resources_ = fileUri(setup().folder + "/resources");
};

}  // namespace

std::unique_ptr<Instance> instantiateFmi1(std::shared_ptr<Binary> binary, const Setup& setup, Logger logger,
                                          Plugins& plugins) {
    return std::make_unique<Fmi1>(std::move(binary), setup, std::move(logger), plugins);
}

std::unique_ptr<Instance> instantiateFmi2(std::shared_ptr<Binary> binary, const Setup& setup, Logger logger,
                                          Plugins& plugins) {
    return std::make_unique<Fmi2>(std::move(binary), setup, std::move(logger), plugins);
}

}  // namespace vtb::fmi
