#pragma once

#include "run.hpp"

namespace vtb::gui {

/// How a served run stands, beyond what any run tells.
struct Attachment {
    bool connected = false;
    std::string model;
    std::string role;
    double speed = 0;
};

/// To a run that `vtb run --serve` offers at that address. Throws if the text is none. The run warns if the served
/// model has another name than the one that is open.
std::unique_ptr<Run> attachToRemoteRun(const std::string& address, const std::string& openModel);
/// Nothing unless the run is a remote one.
std::optional<Attachment> attachmentOf(const Run* run);

}  // namespace vtb::gui
