#include "interruption.hpp"

#include <csignal>
#include <initializer_list>

namespace vtb::sweep {
namespace {

volatile std::sig_atomic_t interrupted = 0;

void handleWith(void (*handler)(int)) {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        const bool underNohup = std::signal(number, handler) == SIG_IGN && number == SIGHUP;
        if (underNohup) std::signal(number, SIG_IGN);
    }
}

}  // namespace

void catchInterruptions() {
    handleWith([](int /*number*/) { interrupted = 1; });
}

void releaseInterruptions() {
    handleWith(SIG_DFL);
}

bool isInterrupted() {
    return interrupted != 0;
}

}  // namespace vtb::sweep
