#pragma once

#include <vtb/command.hpp>
#include <vtb/driven_scheduler.hpp>

namespace vtb {

/// Applies commands as one: if any is refused, the others are taken back. Calls and removals cannot be taken back, so
/// they are checked in their turn and carried out last, after `accepted`. The caller then settles the instant.
CommandResult applyBatch(Database& database, DrivenScheduler& scheduler, std::span<const Command> batch,
                         const std::function<void()>& accepted = {});

}  // namespace vtb
