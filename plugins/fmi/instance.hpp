#pragma once

#include "binary.hpp"
#include "fmi2.hpp"

#include <vtb/node.hpp>

namespace vtb::fmi {

/// One instance of an FMI 2.0 Co-Simulation FMU. A call that fails throws, with what the FMU has logged.
class Instance {
public:
    /// Messages go to `node`'s log; those of status OK only if `verbose`.
    Instance(std::shared_ptr<Binary> binary, const std::string& guid, const Node& node, bool verbose);
    ~Instance();
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;

    /// A tolerance of 0 leaves it to the FMU.
    void enterInitialization(double startTime, double tolerance);
    void exitInitialization();
    /// False if the FMU asks to end the simulation.
    bool step(double time, double length) {
        const fmi2::Status status = doStep_(instance_, time, length, neverRestored_);
        return status == fmi2::Status::Ok || judgeStep(status);
    }

    std::string saveState();
    void restoreState(const std::string& bytes);

    /// Calls one of the FMU's get or set functions.
    template <class Function, class Values>
    void transfer(Function* function, const char* name, const fmi2::ValueReference* references, std::size_t count,
                  Values* values) {
        check(function(instance_, references, count, values), name);
    }
    /// One variable of that kind.
    Value get(Kind kind, fmi2::ValueReference reference);
    const Binary& binary() const { return *binary_; }

private:
    static void log(void* environment, const char* instanceName, fmi2::Status status, const char* category,
                    const char* format, ...);
    void check(fmi2::Status status, const char* call) {
        if (status != fmi2::Status::Ok) judge(status, call);
    }
    template <class Function, class... Argument>
    void call(const char* name, Argument... arguments) {
        check(binary_->function<Function>(name)(instance_, arguments...), name);
    }
    template <class T>
    T getOne(const char* name, fmi2::ValueReference reference);
    [[gnu::cold]] void judge(fmi2::Status status, const char* call);
    [[gnu::cold]] bool judgeStep(fmi2::Status status);

    fmi2::Instance instance_ = nullptr;
    fmi2::DoStep* doStep_;
    fmi2::Boolean neverRestored_;
    std::shared_ptr<Binary> binary_;
    fmi2::FreeInstance* free_;
    fmi2::ChangeMode* terminate_;
    fmi2::Get<double>* getReal_ = nullptr;
    fmi2::Callbacks callbacks_;
    const Node& node_;
    std::string complaint_;  // the errors that it has logged
    bool stepping_ = false;
    bool verbose_;
};

}  // namespace vtb::fmi
