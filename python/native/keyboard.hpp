#pragma once

#include <vtb/simulation.hpp>

namespace vtb::python {

/// Holds Ctrl-C back from Python while a simulation runs on the main thread, and interrupts that instead. So
/// KeyboardInterrupt comes between two instants, never inside a component's hook, and the run can go on. A second
/// Ctrl-C reaches Python at once, in case a hook hangs.
class Keyboard {
public:
    explicit Keyboard(Simulation& simulation);
    ~Keyboard();
    Keyboard(const Keyboard&) = delete;
    Keyboard& operator=(const Keyboard&) = delete;

    bool wasPressed() const;

private:
    bool isHolding_ = false;
};

}  // namespace vtb::python
