#pragma once

#include "url.hpp"

#include <vtb/run_option.hpp>

#include <array>

namespace vtb::live {

/// A client's role. Each may do all that the ones before it may.
enum class Rank : std::uint8_t { Viewer, Trainee, Instructor };

inline constexpr std::array<std::string_view, 3> rankNames{"viewer", "trainee", "instructor"};

inline std::string nameOf(Rank rank) {
    return std::string(rankNames.at(static_cast<std::size_t>(rank)));
}

struct Caller {
    Rank rank = Rank::Viewer;
    std::string name;
};

/// What the operator has asked for.
struct Settings {
    Authority address;
    std::array<std::string, 3> tokens;  ///< By rank; empty where there is none.
    bool readOnly = false;
    std::string certificate;
    std::string key;
    std::vector<std::string> hosts;
    std::vector<std::string> origins;  ///< As Url::origin writes them.
    std::vector<Authority> notifyHosts;
    Duration ahead;
    bool paused = false;
    bool stays = false;
    std::string startPoints;
    std::string reportFile;
    std::optional<Url> broker;
    std::vector<std::string> mirrored;
    Duration mirrorEvery{100'000'000};
    std::optional<Url> mirrorBack;

    /// Throws, naming the option, if one is wrong.
    static Settings read(const RunRequest& request);
    /// Adds the options that go with --serve.
    static void provideOptions(Plugin& plugin);

    bool hasTokens() const { return tokens != decltype(tokens)(); }
};

}  // namespace vtb::live
