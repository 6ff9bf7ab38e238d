#pragma once

#include <vtb/command_line.hpp>
#include <vtb/model.hpp>
#include <vtb/runtime.hpp>

namespace vtb::cli {

inline constexpr int exitDone = 0;
inline constexpr int exitCheckFailed = 1;
inline constexpr int exitBadInput = 2;
inline constexpr int exitRunFailed = 3;
inline constexpr int exitInterrupted = 130;

/// What a command is called with.
struct Call {
    /// False once it has printed the help instead.
    bool parse();

    Runtime& runtime;
    CommandLine& line;
    std::vector<std::string> words;  ///< Those after its name.
};

/// Each describes its arguments and parses them. It returns the exit status, or throws.
int runModel(Call& call);
int startGui(Call& call);
int checkModel(Call& call);
int convertModel(Call& call);
int inspectFile(Call& call);
int listClasses(Call& call);
int runDoctor(Call& call);
int newPlugin(Call& call);

/// The arguments that say which model, and how it is changed.
struct ModelArguments {
    void addTo(CommandLine& line);
    /// From --set and --seed, which change the run.
    std::vector<Override> changes() const;
    /// Those, and from --until and --threads.
    std::vector<Override> overrides() const;

    std::string file;
    std::optional<std::string> until;
    std::optional<std::string> seed;
    std::optional<std::string> threads;
    std::vector<std::string> sets;
};

/// On standard error.
void report(const Diagnostics& diagnostics);
/// On standard output. Throws if that fails.
void print(std::string_view text);

}  // namespace vtb::cli
