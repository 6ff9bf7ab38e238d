// The desktop program is one of its own, so that this one needs no Qt.
#include "commands.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

namespace vtb::cli {

int startGui(Call& call) {
    std::string program = installationFolder() + "/bin/vtb-gui";
    std::vector<char*> arguments{program.data()};
    for (std::string& word : call.words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    execv(program.c_str(), arguments.data());
    if (errno == ENOENT)
        throw Error(
            "the desktop program was left out of this build; install the package vtb-gui, or else "
            "install " VTB_GUI_PACKAGES ", and build again");
    throw Error(fmt::format("cannot start {}: {}", program, std::strerror(errno)));
}

}  // namespace vtb::cli
