#include "commands.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/simulation.hpp>

#include <fmt/core.h>

#include <csignal>

namespace vtb::cli {

void report(const Diagnostics& diagnostics) {
    for (const Diagnostic& found : diagnostics) std::fputs((found.text() + "\n").c_str(), stderr);
}

void print(std::string_view text) {
    writeFileAtomically("-", text);
}

bool Call::parse() {
    const std::optional<std::string> help = line.parse(words);
    if (help) print(*help);
    return !help;
}

namespace {

struct BuiltIn {
    const char* name;
    const char* help;
    int (*run)(Call& call);
};

constexpr std::array builtIns{
    BuiltIn{"run", "Run a model", &runModel},
    BuiltIn{"gui", "Build, wire, run and rewind a model in the desktop program", &startGui},
    BuiltIn{"check", "Report every error in a model, without running anything", &checkModel},
    BuiltIn{"convert", "Import a file as a model, or rewrite a model", &convertModel},
    BuiltIn{"inspect", "Describe a model, a snapshot, a journal, an FMU or a modelDescription.xml", &inspectFile},
    BuiltIn{"classes", "List the classes, or describe one", &listClasses},
    BuiltIn{"doctor", "Show which plugins and tools are there, and how to get the rest", &runDoctor},
    BuiltIn{"new-plugin", "Write a plugin project with a class, a model and a test", &newPlugin},
};

std::string overview(const Runtime& runtime) {
    std::string text =
        "The Virtual Testbed: co-simulation on one clock.\nUsage: vtb COMMAND [ARGUMENTS]\n\nCommands:\n";
    for (const BuiltIn& command : builtIns) text += fmt::format("  {:<12}{}\n", command.name, command.help);
    for (const PluginManifest::Extension& command : runtime.extensions(Subcommand::point)) {
        text += fmt::format("  {:<12}{}\n", command.key, command.help);
    }
    return text + "\n'vtb COMMAND --help' lists a command's arguments, and 'vtb --version' gives the version.";
}

int dispatch(const std::vector<std::string>& words) {
    Runtime runtime;
    if (words.empty()) throw Error(overview(runtime));
    const std::string& name = words.front();
    if (name == "--help" || name == "-h" || name == "--version") {
        print((name == "--version" ? "vtb " + std::string(libraryVersion()) : overview(runtime)) + "\n");
        return exitDone;
    }
    NearestName nearest(name);
    for (const BuiltIn& command : builtIns) {
        nearest.consider(command.name);
        if (name != command.name) continue;
        CommandLine line(name, command.help);
        Call call{runtime, line, {words.begin() + 1, words.end()}};
        return command.run(call);
    }
    if (const auto* command = runtime.extension<Subcommand>(name))
        return command->run(runtime, {words.begin() + 1, words.end()});
    for (const PluginManifest::Extension& command : runtime.extensions(Subcommand::point))
        nearest.consider(command.key);
    throw Error(fmt::format("there is no command '{}'{}", name,
                            nearest.best().empty() ? "; see 'vtb --help'" : nearest.hint()));
}

struct OutOfMemory final : std::bad_alloc {
    const char* what() const noexcept override { return "there is not enough memory"; }
};

}  // namespace
}  // namespace vtb::cli

int main(int argc, char** argv) {
    using namespace vtb::cli;
    std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then a failed write, which keeps the results so far
    std::set_new_handler([] { throw OutOfMemory(); });
    try {
        return dispatch({argv + 1, argv + argc});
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
