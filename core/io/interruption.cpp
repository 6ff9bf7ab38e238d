#include <vtb/channel.hpp>
#include <vtb/interruption.hpp>

#include <unistd.h>

#include <csignal>
#include <ctime>

namespace vtb {
namespace {

std::atomic<bool> hasCome = false;
std::atomic<std::int64_t> firstAt = 0;
std::atomic<void (*)()> hearer = nullptr;

void handleSignal(int /*number*/) {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    // Tools such as timeout send one signal twice, so only one that comes clearly later counts as a second.
    const std::int64_t milliseconds = (now.tv_sec * 1000) + (now.tv_nsec / 1'000'000);
    std::int64_t first = 0;
    if (!firstAt.compare_exchange_strong(first, milliseconds) && milliseconds - first > 1000) {
        Channel::sayLastWordsNow();
        _exit(128 + SIGINT);
    }
    hasCome = true;
    if (void (*const hear)() = hearer) hear();
}

void handleWith(void (*handler)(int)) {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        const bool underNohup = std::signal(number, handler) == SIG_IGN && number == SIGHUP;
        if (underNohup) std::signal(number, SIG_IGN);
    }
}

}  // namespace

void catchInterruptions(void (*hear)()) {
    hearer = hear;
    handleWith(&handleSignal);
}

void releaseInterruptions() {
    handleWith(SIG_DFL);
}

const std::atomic<bool>& interrupted() {
    return hasCome;
}

}  // namespace vtb
