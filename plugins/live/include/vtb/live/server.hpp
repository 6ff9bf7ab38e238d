#pragma once

#include <vtb/live/client.hpp>
#include <vtb/run_option.hpp>

namespace vtb::live {

/// Internal. Gets what a client in this process needs: the run's strongest token, and trust in its certificate.
using OnServing = std::function<void(const std::string& address, const Client::Options& options)>;

/// Internal. Listens at once, as the request's --serve says, or else on a free port of loopback. The attachment takes
/// the run over, and calls `onServing` as it does so. A simulation has one server, so a further call only adds its
/// `onServing`, and returns null.
VTB_EXPORT std::unique_ptr<RunAttachment> serve(Simulation& simulation, const RunRequest& request,
                                                OnServing onServing = {});

}  // namespace vtb::live
