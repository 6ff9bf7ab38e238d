#include "thread_privileges.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <system_error>

namespace vtb {

ThreadPrivileges::ThreadPrivileges(const PaceOptions& options) {
    if (options.cpu >= 0) {
        cpu_set_t one{};
        CPU_SET(options.cpu, &one);
        sched_getaffinity(0, sizeof one, &formerCores_.emplace());
        if (sched_setaffinity(0, sizeof one, &one) != 0)
            refused(fmt::format("core {}", options.cpu), "'taskset -cp $$' lists those that it may use");
    }
    if (options.priority > 0) {
        const sched_param priority{options.priority};
        formerPolicy_ = sched_getscheduler(0);
        sched_getparam(0, &formerPriority_);
        if (sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority) != 0) {
            refused(fmt::format("real-time priority {}", options.priority),
                    "raise 'rtprio' in /etc/security/limits.conf, or give vtb CAP_SYS_NICE");
        }
    }
    if (options.lockMemory && mlockall(MCL_CURRENT | MCL_FUTURE) != 0)
        refused("locked memory", "raise 'memlock' in /etc/security/limits.conf, or give vtb CAP_IPC_LOCK");
}

ThreadPrivileges::~ThreadPrivileges() {
    // Only a privileged thread may clear that flag again.
    if (formerPolicy_ && sched_setscheduler(0, *formerPolicy_, &formerPriority_) != 0)
        sched_setscheduler(0, *formerPolicy_ | SCHED_RESET_ON_FORK, &formerPriority_);
    if (formerCores_) sched_setaffinity(0, sizeof(cpu_set_t), &*formerCores_);
}

void ThreadPrivileges::refused(const std::string& what, const std::string& cure) {
    refusals_.push_back(
        fmt::format("the run goes on without {}: {}; {}", what, std::generic_category().message(errno), cure));
}

}  // namespace vtb
