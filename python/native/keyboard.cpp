#include "keyboard.hpp"

#include <unistd.h>

#include <csignal>

namespace vtb::python {
namespace {

struct sigaction pythonsAction;
std::atomic<Simulation*> interruptible = nullptr;
std::atomic<bool> pressed = false;

void onKeyboard(int number) {
    if (pressed.exchange(true)) pythonsAction.sa_handler(number);
    if (Simulation* const simulation = interruptible) simulation->interrupt();
}

}  // namespace

Keyboard::Keyboard(Simulation& simulation) {
    if (gettid() != getpid() || interruptible != nullptr || sigaction(SIGINT, nullptr, &pythonsAction) != 0) return;
    const bool isPlain = (pythonsAction.sa_flags & SA_SIGINFO) == 0;
    if (!isPlain || pythonsAction.sa_handler == SIG_IGN || pythonsAction.sa_handler == SIG_DFL) return;
    pressed = false;
    interruptible = &simulation;
    struct sigaction action = pythonsAction;
    action.sa_handler = &onKeyboard;
    action.sa_flags |= SA_RESTART;
    isHolding_ = sigaction(SIGINT, &action, nullptr) == 0;
}

Keyboard::~Keyboard() {
    if (!isHolding_) return;
    sigaction(SIGINT, &pythonsAction, nullptr);
    interruptible = nullptr;
}

bool Keyboard::wasPressed() const {
    return isHolding_ && pressed;
}

}  // namespace vtb::python
