#pragma once

#include <vtb/plugin.hpp>
#include <vtb/runtime.hpp>

namespace vtb::can {

void addSource(Plugin& plugin);
void addPlayer(Plugin& plugin);
void addLogger(Plugin& plugin);
void addDbcNode(Plugin& plugin);
void addGateway(Plugin& plugin);

/// `vtb can ...`
int runCommand(Runtime& runtime, const std::vector<std::string>& arguments);

}  // namespace vtb::can
