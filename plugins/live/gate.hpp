#pragma once

#include "network.hpp"
#include "settings.hpp"

/// Who is let in.
namespace vtb::live {

/// Refuses a request whose Host is not this server's, or which a page of another site has sent.
std::optional<Response> checkSender(const Settings& settings, const Request& request);
/// What lets the page of an allowed site read the response; nothing for other requests.
Headers sharingHeaders(const Request& request);
/// By its token, and the role and name that it asks for. Otherwise `refusal` says why not.
std::optional<Caller> identify(const Settings& settings, const Request& request, Response& refusal);

}  // namespace vtb::live
