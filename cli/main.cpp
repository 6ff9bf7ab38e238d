#include "commands.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/simulation.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

namespace vtb::cli {

void report(const Diagnostics& diagnostics) {
    for (const Diagnostic& found : diagnostics) std::fputs((found.text() + "\n").c_str(), stderr);
}

void print(std::string_view text) {
    writeFileAtomically("-", text);
}

namespace {

int dispatch(int argc, char** argv) {
    Runtime runtime;
    const std::vector<std::string> words(argv + 1, argv + argc);
    const std::vector<PluginManifest::Extension> added = runtime.extensions(Subcommand::point);
    const std::vector<std::string>& builtIn = commandNames();
    if (!words.empty() && !words[0].starts_with('-') &&
        std::find(builtIn.begin(), builtIn.end(), words[0]) == builtIn.end()) {
        if (const auto* command = runtime.extension<Subcommand>(words[0]))
            return command->run(runtime, {words.begin() + 1, words.end()});
        NearestName nearest(words[0]);
        for (const std::string& name : builtIn) nearest.consider(name);
        for (const PluginManifest::Extension& command : added) nearest.consider(command.key);
        throw Error(fmt::format("there is no command '{}'{}", words[0],
                                nearest.best().empty() ? "; see 'vtb --help'" : nearest.hint()));
    }
    std::string footer = added.empty() ? "" : "From plugins:\n";
    for (const PluginManifest::Extension& command : added)
        footer += fmt::format("  {:<28}{}\n", command.key, command.help);
    const std::optional<Arguments> arguments = parseArguments(argc, argv, std::string(libraryVersion()), footer);
    if (!arguments) return exitDone;
    if (arguments->command == "run") return runModel(runtime, *arguments);
    if (arguments->command == "check") return checkModel(runtime, *arguments);
    if (arguments->command == "convert") return convertModel(runtime, *arguments);
    if (arguments->command == "inspect") return inspectFile(runtime, *arguments);
    if (arguments->command == "classes") return listClasses(runtime, *arguments);
    return runDoctor(runtime);
}

}  // namespace
}  // namespace vtb::cli

int main(int argc, char** argv) {
    using namespace vtb::cli;
    std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then a failed write, which keeps the results so far
    try {
        return dispatch(argc, argv);
    } catch (const vtb::ModelError& error) {
        report(error.diagnostics());
        return exitBadInput;
    } catch (const vtb::Error& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return error.code() == vtb::ErrorCode::BadInput ? exitBadInput : exitRunFailed;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return exitRunFailed;
    }
}
