#pragma once

#include <vtb/plugin.hpp>

namespace vtb::ccsds {

void addGround(Plugin& plugin);
void addSerialLink(Plugin& plugin);

inline void countIn(State<std::int64_t>& counter, std::int64_t more = 1) {
    counter = *counter + more;
}

}  // namespace vtb::ccsds
