#pragma once

#include <vtb/simulation.hpp>

namespace vtb::cli {

/// While it lives, Ctrl-C and its kin end the run in good order. A later one ends the program, in case a model hangs.
/// Then, and in a crash, channels still send their last words.
class Interruption {
public:
    explicit Interruption(Simulation& simulation);
    ~Interruption();
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;
};

}  // namespace vtb::cli
