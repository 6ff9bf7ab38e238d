#pragma once

#include "campaign.hpp"
#include "run_record.hpp"

namespace vtb::sweep {

/// Carries out one run in this process. Another thread calls `heartbeat` a few times a second, for as long as the run's
/// clock moves.
RunRecord performRun(const Campaign& campaign, std::uint64_t run, const std::function<void()>& heartbeat);
/// The same, but it only tries whether the campaign's snapshot can be restored.
RunRecord performRestore(const Campaign& campaign, std::uint64_t run, const std::function<void()>& heartbeat);

}  // namespace vtb::sweep
