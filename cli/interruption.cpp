#include "interruption.hpp"

#include "commands.hpp"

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
    if (!firstAt.compare_exchange_strong(first, milliseconds) && milliseconds - first > 1000) _exit(exitInterrupted);
    if (Simulation* const simulation = running) simulation->interrupt();
}

}  // namespace

Interruption::Interruption(Simulation& simulation) {
    running = &simulation;
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        const bool underNohup = std::signal(number, &handleSignal) == SIG_IGN && number == SIGHUP;
        if (underNohup) std::signal(number, SIG_IGN);
    }
    std::signal(SIGPIPE, SIG_IGN);  // a reader that leaves is then a failed write, and the run cleans up
}

Interruption::~Interruption() {
    running = nullptr;
}

}  // namespace vtb::cli
