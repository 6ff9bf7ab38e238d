#pragma once

#include "binary.hpp"
#include "fmi2.hpp"
#include "instance.hpp"

namespace vtb::fmi {

class Integrator;

/// What the instances of all versions share that run in this process. The statuses of FMI 1, 2 and 3 have the same
/// numbers.
class Native : public Instance {
public:
    using Status = fmi2::Status;

    Native(std::shared_ptr<Binary> binary, const Setup& setup, Logger logger, Plugins& plugins);
    ~Native() override;

    /// By its name without the version's prefix, which must be a literal. Throws if the library lacks it.
    template <class Function>
    Function* function(const char* name) {
        return reinterpret_cast<Function*>(symbol(name));
    }
    template <class Function, class... Argument>
    void call(const char* name, Argument... arguments) {
        check(function<Function>(name)(handle, arguments...), name);
    }
    /// False if the FMU discards the call.
    template <class Function, class... Argument>
    bool tryCall(const char* name, Argument... arguments) {
        const Status status = function<Function>(name)(handle, arguments...);
        if (status != Status::Discard) check(status, name);
        return status != Status::Discard;
    }
    const Setup& setup() const { return setup_; }

    void change(Change change) override;
    std::string saveState() override;
    void restoreState(const std::string& bytes) override;
    std::string takeComplaint() override { return std::exchange(complaint_, {}); }
    std::optional<double> interval(std::uint32_t /*clock*/) override { return std::nullopt; }
    double shift(std::uint32_t /*clock*/) override { return 0; }

protected:
    template <class AnyStatus>
    void check(AnyStatus status, const char* name) {
        if (static_cast<Status>(status) != Status::Ok) judge(static_cast<Status>(status), name);
    }
    void adopt(void* instance, const char* name);
    bool has(const char* name) const { return binary_->find(prefix_ + name) != nullptr; }
    void hear(Status status, const char* message) noexcept;
    /// Terminates and frees the instance. A derived class calls it while its callbacks are still there.
    void release() noexcept;

    void* handle = nullptr;
    std::unique_ptr<Integrator> integrator;  ///< For Model Exchange.
    bool running = false;

private:
    void* symbol(const char* name);
    [[gnu::cold]] void judge(Status status, const char* name);
    const char* byVersion(const char* second, const char* third) const {
        return setup_.options.version == 3 ? third : second;
    }
    void getState(void*& state);
    void setState(void* state);
    void freeState(void*& state);

    std::shared_ptr<Binary> binary_;
    Setup setup_;
    Logger logger_;
    std::string prefix_;
    std::vector<std::pair<const char*, void*>> symbols_;
    std::string complaint_;
    void* mark_ = nullptr;
    bool failed_ = false;
};

std::unique_ptr<Instance> instantiateFmi1(std::shared_ptr<Binary> binary, const Setup& setup, Logger logger,
                                          Plugins& plugins);
std::unique_ptr<Instance> instantiateFmi2(std::shared_ptr<Binary> binary, const Setup& setup, Logger logger,
                                          Plugins& plugins);
std::unique_ptr<Instance> instantiateFmi3(std::shared_ptr<Binary> binary, const Setup& setup, Logger logger,
                                          Plugins& plugins);

}  // namespace vtb::fmi
