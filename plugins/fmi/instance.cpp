#include "instance.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace vtb::fmi {

using fmi2::Status;

Instance::Instance(std::shared_ptr<Binary> binary, const std::string& guid, const Node& node, bool verbose)
    : doStep_(binary->function<fmi2::DoStep>("fmi2DoStep")),
      neverRestored_(node.classInfo().persistence() == Persistence::Repeats ? 1 : 0),
      binary_(std::move(binary)),
      free_(binary_->function<fmi2::FreeInstance>("fmi2FreeInstance")),
      terminate_(binary_->function<fmi2::ChangeMode>("fmi2Terminate")),
      callbacks_{&log, &std::calloc, &std::free, nullptr, this},
      node_(node),
      verbose_(verbose) {
    instance_ = binary_->function<fmi2::Instantiate>("fmi2Instantiate")(
        node.name().c_str(), fmi2::Interface::CoSimulation, guid.c_str(), binary_->resourceUri().c_str(), &callbacks_,
        0, verbose ? 1 : 0);
    if (instance_ == nullptr) throw Error("fmi2Instantiate failed" + complaint_, ErrorCode::RunFailed);
}

Instance::~Instance() {
    if (binary_->isLost()) return;
    if (stepping_) terminate_(instance_);
    free_(instance_);
}

void Instance::log(void* environment, const char* /*instanceName*/, Status status, const char* /*category*/,
                   const char* format, ...) {
    auto* const self = static_cast<Instance*>(environment);
    if (self == nullptr || format == nullptr || (status == Status::Ok && !self->verbose_)) return;
    std::array<char, 4096> text{};
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(text.data(), text.size(), format, arguments);
    va_end(arguments);
    try {
        const std::string message(trim(text.data()));
        if (status >= Status::Discard && self->complaint_.size() < text.size()) self->complaint_ += ": " + message;
        if (status < Status::Discard || self->verbose_)
            self->node_.log(status == Status::Ok ? Severity::Info : Severity::Warning, message);
    } catch (...) {  // NOLINT(bugprone-empty-catch): nothing may be thrown through the FMU's C code
    }
}

void Instance::judge(Status status, const char* call) {
    if (status == Status::Warning) return;
    constexpr auto names = std::to_array<std::string_view>(
        {"fmi2OK", "fmi2Warning", "fmi2Discard", "fmi2Error", "fmi2Fatal", "fmi2Pending"});
    const auto index = static_cast<std::size_t>(status);
    stepping_ = false;
    if (status == Status::Fatal) binary_->markLost();
    throw Error(fmt::format("{} returned {}{}", call, index < names.size() ? names.at(index) : "an unknown status",
                            std::exchange(complaint_, {})),
                ErrorCode::RunFailed);
}

bool Instance::judgeStep(Status status) {
    if (status == Status::Discard) {
        fmi2::Boolean terminated = 0;
        const char* const ask = "fmi2GetBooleanStatus";
        if (binary_->has(ask))
            binary_->function<fmi2::GetBooleanStatus>(ask)(instance_, fmi2::StatusKind::Terminated, &terminated);
        if (terminated != 0) return false;
        complaint_ += "; the FMU rejects the step, so try a shorter period";
    }
    judge(status, "fmi2DoStep");
    return true;
}

template <class T>
T Instance::getOne(const char* name, fmi2::ValueReference reference) {
    T value{};
    transfer(binary_->function<fmi2::Get<T>>(name), name, &reference, 1, &value);
    return value;
}

Value Instance::get(Kind kind, fmi2::ValueReference reference) {
    if (kind == Kind::Boolean) return getOne<fmi2::Boolean>("fmi2GetBoolean", reference) != 0;
    if (kind == Kind::Integer) return getOne<int>("fmi2GetInteger", reference);
    if (kind == Kind::Text) {
        const char* const text = getOne<const char*>("fmi2GetString", reference);
        return text != nullptr ? text : "";
    }
    if (getReal_ == nullptr) getReal_ = binary_->function<fmi2::Get<double>>("fmi2GetReal");
    double value = 0;
    transfer(getReal_, "fmi2GetReal", &reference, 1, &value);
    return value;
}

void Instance::enterInitialization(double startTime, double tolerance) {
    // No stop time: a run may be extended, and an FMU would refuse a last step that rounding puts past it.
    call<fmi2::SetupExperiment>("fmi2SetupExperiment", tolerance > 0 ? 1 : 0, tolerance, startTime, 0, 0.0);
    call<fmi2::ChangeMode>("fmi2EnterInitializationMode");
}

void Instance::exitInitialization() {
    call<fmi2::ChangeMode>("fmi2ExitInitializationMode");
    stepping_ = true;
}

std::string Instance::saveState() {
    fmi2::State state = nullptr;
    call<fmi2::HandleState>("fmi2GetFMUstate", &state);
    std::size_t size = 0;
    call<fmi2::SerializedStateSize>("fmi2SerializedFMUstateSize", state, &size);
    std::string bytes(size, '\0');
    call<fmi2::SerializeState>("fmi2SerializeFMUstate", state, bytes.data(), size);
    call<fmi2::HandleState>("fmi2FreeFMUstate", &state);
    return bytes;
}

void Instance::restoreState(const std::string& bytes) {
    fmi2::State state = nullptr;
    call<fmi2::DeserializeState>("fmi2DeSerializeFMUstate", bytes.data(), bytes.size(), &state);
    call<fmi2::SetState>("fmi2SetFMUstate", state);
    call<fmi2::HandleState>("fmi2FreeFMUstate", &state);
}

}  // namespace vtb::fmi
