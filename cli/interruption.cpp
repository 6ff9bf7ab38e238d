#include "interruption.hpp"

#include "commands.hpp"

#include <vtb/channel.hpp>

#include <unistd.h>

#include <csignal>

namespace vtb::cli {
namespace {

std::atomic<Simulation*> running = nullptr;
std::atomic<std::int64_t> firstAt = 0;

void handleSignal(int /*number*/) {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    // Tools such as timeout send one signal twice, so only one that comes clearly later counts as a second.
    const std::int64_t milliseconds = (now.tv_sec * 1000) + (now.tv_nsec / 1'000'000);
    std::int64_t first = 0;
    if (!firstAt.compare_exchange_strong(first, milliseconds) && milliseconds - first > 1000) {
        Channel::sayLastWordsNow();
        _exit(exitInterrupted);
    }
    if (Simulation* const simulation = running) simulation->interrupt();
}

void handleFatalSignal(int number) {
    Channel::sayLastWordsNow();
    (void)std::raise(number);
}

/// With a stack of its own, since the fault may be that the stack is full.
void catchFatalSignals() {
    static std::array<char, 65'536> memory;
    const stack_t stack{.ss_sp = memory.data(), .ss_size = memory.size()};
    if (stack_t former{}; sigaltstack(nullptr, &former) == 0 && former.ss_size == 0) sigaltstack(&stack, nullptr);
    struct sigaction action{};
    action.sa_handler = &handleFatalSignal;
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_ONSTACK);
    for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGQUIT, SIGXCPU, SIGXFSZ, SIGALRM, SIGUSR1,
                             SIGUSR2, SIGTRAP, SIGSYS, SIGPWR, SIGIO, SIGVTALRM}) {
        struct sigaction former{};
        if (sigaction(number, nullptr, &former) == 0 && former.sa_handler == SIG_DFL)
            sigaction(number, &action, nullptr);
    }
    (void)std::atexit(&Channel::sayLastWordsNow);  // an FMU may call exit
}

}  // namespace

Interruption::Interruption(Simulation& simulation) {
    running = &simulation;
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        const bool underNohup = std::signal(number, &handleSignal) == SIG_IGN && number == SIGHUP;
        if (underNohup) std::signal(number, SIG_IGN);
    }
    catchFatalSignals();
    std::signal(SIGPIPE, SIG_IGN);  // a reader that leaves is then a failed write, and the run cleans up
}

Interruption::~Interruption() {
    running = nullptr;
}

}  // namespace vtb::cli
