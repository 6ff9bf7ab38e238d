#pragma once

#include "device.hpp"

namespace vtb::spacewire {

inline constexpr int addressCount = 256;

/// An entry of a routing table.
struct Route {
    int address = 0;
    std::uint32_t ports = 0;  ///< Bit n for port n. Several are a group.
    bool deletes = false;
};

inline std::uint32_t portBit(const End& end) {
    return 2U << end.index();
}

/// Reads entries such as "40:1 41-47:2,3 0x50:4:delete". Throws, quoting the one that is wrong.
std::vector<Route> parseRoutes(std::string_view text, int ports);

/// An entry for every logical address, over the links that can run. Of several shortest ways it has the one by the
/// lowest port, or with `groups` all of them.
std::vector<Route> shortestRoutes(Device& router, bool groups);

}  // namespace vtb::spacewire
