#pragma once

#include <vtb/pacer.hpp>

#include <sched.h>

#include <string>
#include <vector>

namespace vtb {

/// Gives the calling thread the priority and the core that the options ask for, for as long as it lives.
class ThreadPrivileges {
public:
    explicit ThreadPrivileges(const PaceOptions& options);
    ~ThreadPrivileges();
    ThreadPrivileges(const ThreadPrivileges&) = delete;
    ThreadPrivileges& operator=(const ThreadPrivileges&) = delete;

    /// What the system has refused, each with its cure.
    const std::vector<std::string>& refusals() const { return refusals_; }

private:
    void refused(const std::string& what, const std::string& cure);

    std::vector<std::string> refusals_;
    std::optional<cpu_set_t> formerCores_;
    std::optional<int> formerPolicy_;
    sched_param formerPriority_{};
};

}  // namespace vtb
