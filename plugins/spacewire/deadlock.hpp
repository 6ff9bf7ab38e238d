#pragma once

namespace vtb::spacewire {

class End;

/// If a router's output can never move again because outputs wait for each other in a cycle, says so, once.
void reportDeadlockAhead(End& output);

}  // namespace vtb::spacewire
