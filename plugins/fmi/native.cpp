#include "native.hpp"

#include "integrator.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

namespace vtb::fmi {

std::unique_ptr<Instance> instantiate(std::shared_ptr<Binary> binary, const Setup& setup, Logger logger,
                                      Plugins& plugins) {
    constexpr std::array makers{&instantiateFmi1, &instantiateFmi2, &instantiateFmi3};
    return makers.at(setup.options.version - 1)(std::move(binary), setup, std::move(logger), plugins);
}

Native::Native(std::shared_ptr<Binary> binary, const Setup& setup, Logger logger, Plugins& plugins)
    : binary_(std::move(binary)),
      setup_(setup),
      logger_(std::move(logger)),
      prefix_((setup.options.version == 1 ? setup.identifier + "_" : "") + callName(setup.options.version, "")) {
    if (setup.options.modelExchange) integrator = std::make_unique<Integrator>(*this, plugins);
}

Native::~Native() = default;

void Native::release() noexcept {
    if (handle == nullptr || binary_->isLost()) return;
    const bool first = setup_.options.version == 1;
    try {
        if (mark_ != nullptr) freeState(mark_);
        if (running && !failed_) function<fmi2::ChangeMode>(first ? "TerminateSlave" : "Terminate")(handle);
        function<fmi2::FreeInstance>(first ? "FreeSlaveInstance" : "FreeInstance")(handle);
    } catch (...) {  // NOLINT(bugprone-empty-catch): the run is over, and its results stand
    }
}

void* Native::symbol(const char* name) {
    for (const auto& [known, address] : symbols_) {
        if (known == name) return address;
    }
    return symbols_.emplace_back(name, binary_->symbol(prefix_ + name)).second;
}

void Native::adopt(void* instance, const char* name) {
    handle = instance;
    if (handle != nullptr) return;
    const bool mayBeEvents = setup_.options.eventMode && !setup_.options.modelExchange;
    throw Error(callName(setup_.options.version, name) + " failed" + complaint_ +
                    (mayBeEvents ? " (if it lacks the event mode that it declares, set fmi.events=\"false\")" : ""),
                ErrorCode::RunFailed);
}

void Native::hear(Status status, const char* message) noexcept {
    constexpr std::size_t longestComplaint = 4096;
    const bool verbose = setup_.options.verbose;
    if (message == nullptr || (status == Status::Ok && !verbose)) return;
    try {
        const std::string text(trim(message));
        if (status >= Status::Discard && complaint_.size() < longestComplaint) complaint_ += ": " + text;
        if (status < Status::Discard || verbose)
            logger_(status == Status::Ok ? Severity::Info : Severity::Warning, text);
    } catch (...) {  // NOLINT(bugprone-empty-catch): nothing may be thrown through the FMU's C code
    }
}

void Native::judge(Status status, const char* name) {
    if (status == Status::Warning) return;
    constexpr auto names = std::to_array<std::string_view>({"OK", "Warning", "Discard", "Error", "Fatal", "Pending"});
    const auto index = static_cast<std::size_t>(status);
    const int version = setup_.options.version;
    failed_ = status != Status::Discard;
    if (status == Status::Fatal) binary_->markLost();
    throw Error(
        fmt::format("{} returned {}{}", callName(version, name),
                    index < names.size() ? callName(version, names.at(index)) : "an unknown status", takeComplaint()),
        ErrorCode::RunFailed);
}

void Native::change(Change change) {
    const auto enter = [&](const char* name) { call<fmi2::ChangeMode>(name); };
    switch (change) {
        case Change::EnterConfiguration: enter("EnterConfigurationMode"); break;
        case Change::ExitConfiguration: enter("ExitConfigurationMode"); break;
        case Change::ExitInitialization:
            enter("ExitInitializationMode");
            running = true;
            break;
        case Change::EnterEvent: enter("EnterEventMode"); break;
        case Change::ExitEvent: enter(integrator ? "EnterContinuousTimeMode" : "EnterStepMode"); break;
        case Change::Mark:
            // Freed first, because FMUs that are asked to overwrite a state often leak it instead.
            if (mark_ != nullptr) freeState(mark_);
            getState(mark_);
            break;
        case Change::RollBack:
            setState(mark_);
            complaint_.clear();
            break;
    }
}

void Native::getState(void*& state) {
    call<fmi2::HandleState>(byVersion("GetFMUstate", "GetFMUState"), &state);
}

void Native::setState(void* state) {
    call<fmi2::SetState>(byVersion("SetFMUstate", "SetFMUState"), state);
}

void Native::freeState(void*& state) {
    call<fmi2::HandleState>(byVersion("FreeFMUstate", "FreeFMUState"), &state);
    state = nullptr;
}

std::string Native::saveState() {
    void* state = nullptr;
    getState(state);
    std::size_t size = 0;
    call<fmi2::SerializedStateSize>(byVersion("SerializedFMUstateSize", "SerializedFMUStateSize"), state, &size);
    std::string bytes(size, '\0');
    call<fmi2::SerializeState>(byVersion("SerializeFMUstate", "SerializeFMUState"), state, bytes.data(), size);
    freeState(state);
    return bytes;
}

void Native::restoreState(const std::string& bytes) {
    void* state = nullptr;
    call<fmi2::DeserializeState>(byVersion("DeSerializeFMUstate", "DeserializeFMUState"), bytes.data(), bytes.size(),
                                 &state);
    setState(state);
    freeState(state);
}

}  // namespace vtb::fmi
