#pragma once

namespace vtb::sweep {

/// From now on, Ctrl-C and its kin only set the flag, and cut a wait short.
void catchInterruptions();
/// For a run's own process.
void releaseInterruptions();
bool isInterrupted();

}  // namespace vtb::sweep
