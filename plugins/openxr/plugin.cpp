#include "own_headset.hpp"
#include "visit.hpp"

#include <vtb/command_line.hpp>
#include <vtb/interruption.hpp>
#include <vtb/runtime.hpp>

#include <iostream>

namespace vtb::openxr {
namespace {

constexpr int exitInterrupted = 130;

int joinRun(Runtime& /*runtime*/, const std::vector<std::string>& arguments) {
    std::string address;
    live::Client::Options options;
    bool echoes = false;
    if (const char* const token = std::getenv("VTB_TOKEN")) options.token = token;
    CommandLine line("vr", "Joins a served run in an OpenXR headset.");
    line.add("ADDRESS", address, "HOST:PORT, or the URL that the run has printed");
    line.add("--token TEXT", options.token, "What the run asks for; by default VTB_TOKEN");
    line.add("--name TEXT", options.name, "What the training report calls you");
    line.add("--role ROLE", options.role, "'trainee' or 'viewer', to do less than the token allows");
    line.add("--trust PEM", options.certificate, "The run's certificate, if no authority has signed it");
    line.add("--echo", echoes, "Print the words in the headset whenever they change");
    if (const std::optional<std::string> help = line.parse(arguments)) {
        std::cout << *help;
        return 0;
    }
    Twin twin(address, options);
    twin.awaitGreeting(interrupted());
    Headset headset;
    std::cerr << "showing " << twin.present().hello.model << " in " << headset.name() << '\n';
    catchInterruptions();
    const Visit::Echo echo = [](const std::string& words) { std::cout << words << '\n' << std::flush; };
    showUntilLeft(headset, twin, echoes ? echo : nullptr, interrupted());
    return interrupted() ? exitInterrupted : 0;
}

}  // namespace
}  // namespace vtb::openxr

VTB_PLUGIN(openxr, VTB_VERSION, plugin, "live", "scene") {
    plugin.provide("vr", vtb::Subcommand{"Joins a served run in an OpenXR headset", &vtb::openxr::joinRun});
    plugin.provide("--vr",
                   vtb::RunOption{"Serve the run, and show it in an OpenXR headset", &vtb::openxr::attachHeadset});
}
