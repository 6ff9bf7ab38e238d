#pragma once

#include "guard.hpp"
#include "network.hpp"

#include <vtb/live/client.hpp>

/// The binary messages of the protocol.
namespace vtb::live {

class Shelf;

enum class FrameKind : std::uint8_t { Stage = 1, Table = 2 };

inline constexpr std::size_t frameHeadBytes = 8;

struct StageFrame {
    std::shared_ptr<Parcel> parcel;
    bool hasCrowds = false;
};

/// These copy what the rank sees, and leave encoding it to the network's thread.
StageFrame captureStageFrame(Simulation& simulation, const Guard& guard, Rank rank, std::uint32_t course, Shelf& shelf);
/// Without `columns`, all that hold numbers. Null if there is no such table.
std::shared_ptr<Parcel> captureTableFrame(Simulation& simulation, const Guard& guard, Rank rank, std::uint32_t course,
                                          const std::string& path, const std::vector<std::string>& columns);

/// Of what follows the frame's head. Throws if it is damaged.
RemoteTable decodeTable(std::string_view bytes);

}  // namespace vtb::live
