#include "interruption.hpp"

#include <vtb/channel.hpp>
#include <vtb/interruption.hpp>

#include <csignal>

namespace vtb::cli {
namespace {

std::atomic<Simulation*> running = nullptr;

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
    catchInterruptions([] {
        if (Simulation* const present = running) present->interrupt();
    });
    catchFatalSignals();
    std::signal(SIGPIPE, SIG_IGN);  // a reader that leaves is then a failed write, and the run cleans up
}

Interruption::~Interruption() {
    running = nullptr;
}

}  // namespace vtb::cli
