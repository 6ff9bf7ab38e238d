#pragma once

#include "model_description.hpp"

namespace vtb::fmi {

/// How to compile an FMU. Files and folders start at its `sources` folder.
struct Recipe {
    struct Source {
        std::string file;
        std::vector<std::string> options;
    };

    std::vector<Source> sources;  ///< None if the FMU does not say how.
    std::vector<std::string> libraries;
};

/// From its build description, or else from the list in its model description. Throws if a file is missing.
Recipe findSources(const std::string& file, const Capabilities& capabilities);

/// The library compiled from the FMU `file`, which is unpacked in `folder`. It is kept in the user's cache.
std::string compileSources(const std::string& file, const std::string& folder, const Recipe& recipe);

}  // namespace vtb::fmi
