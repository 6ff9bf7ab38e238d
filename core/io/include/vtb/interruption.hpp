#pragma once

#include <atomic>

/// SIGINT, SIGTERM and SIGHUP, for a program or a subcommand: they belong to the whole process.
namespace vtb {

/// From now on they set the flag below, and call `hear` inside the signal handler. One that comes over a second after
/// the first ends the process with status 130, in case it hangs; channels still send their last words.
void catchInterruptions(void (*hear)() = nullptr);
/// They end the process again, as a forked child wants.
void releaseInterruptions();
const std::atomic<bool>& interrupted();

}  // namespace vtb
