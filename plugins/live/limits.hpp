#pragma once

#include <chrono>
#include <cstddef>

/// docs/live.md states each of these.
namespace vtb::live::limits {

inline constexpr std::size_t connections = 512;
inline constexpr std::size_t clients = 256;
inline constexpr std::size_t headerBytes = 16 << 10;
inline constexpr std::size_t requestBytes = 4 << 20;
inline constexpr std::size_t answerBytes = 256 << 20;  ///< What a client takes from a server.
inline constexpr std::size_t backlogBytes = 64 << 20;
inline constexpr int jsonDepth = 32;
inline constexpr std::size_t commandsInBatch = 20'000;
inline constexpr std::size_t waitingRequests = 256;  ///< Of one client, which is then no longer read.
inline constexpr double requestsInSecond = 2000;
inline constexpr std::size_t patterns = 10'000;
inline constexpr std::size_t wildPatterns = 256;
inline constexpr std::size_t patternBytes = 1024;
inline constexpr std::size_t elements = 4096;  ///< Of an array that is sent as JSON.
inline constexpr std::size_t watched = 20'000;
inline constexpr std::size_t tables = 64;
inline constexpr double rate = 120;
inline constexpr std::size_t nameBytes = 64;
inline constexpr std::size_t logLines = 1000;
inline constexpr std::size_t snapshots = 32;
inline constexpr std::size_t madeNodes = 100'000;
inline constexpr std::size_t subscriptions = 256;
inline constexpr std::size_t reportEntries = 100'000;
inline constexpr std::chrono::seconds silence{30};
inline constexpr std::chrono::seconds fetching{10};
inline constexpr std::chrono::milliseconds merging{50};

}  // namespace vtb::live::limits
