#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace vtb {

class Plugins;

/// Describes a file for `vtb inspect`. It is provided under the same kinds of key as an Importer.
struct Inspector {
    static constexpr std::string_view point = "inspector";

    struct Job {
        Plugins& plugins;
        std::string file;
        bool json = false;
    };

    std::string help;
    /// Returns text for people, or one JSON object.
    std::function<std::string(const Job& job)> inspect;
};

}  // namespace vtb
