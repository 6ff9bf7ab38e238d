#pragma once

#include "json.hpp"

#include <vtb/live/client.hpp>

/// Between the client's types and the protocol's JSON.
namespace vtb::live {

Hello helloIn(const Json& message);
Status statusIn(const Json& message);
Reply replyIn(const Json& message);
LogEntry logEntryIn(const Json& line);
/// Without its value.
Reading memberIn(const Json& member);
Value readingIn(const Json& value);

/// Written directly, since a batch may be large.
std::string commandsRequest(const std::vector<Command>& batch, std::optional<Time> at, bool isDrag);

}  // namespace vtb::live
