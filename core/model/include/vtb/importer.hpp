#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace vtb {

class Plugins;

/// Turns another kind of file into a model. A plugin provides one for an extension, such as ".fmu", or for an XML root
/// element as "<name>".
struct Importer {
    static constexpr std::string_view point = "importer";

    struct Job {
        Plugins& plugins;
        std::string file;
        std::string name;  ///< What the model must call the file, where it refers to it.
    };

    std::string help;
    /// Returns the text of a model file.
    std::function<std::string(const Job& job)> import;
};

}  // namespace vtb
