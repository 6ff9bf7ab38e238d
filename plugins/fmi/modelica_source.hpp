#pragma once

#include "model_description.hpp"

#include <filesystem>

namespace vtb::fmi {

/// What a .mo file declares for one model, read without a compiler.
struct ModelicaSource {
    std::string model;                ///< Its full name.
    std::vector<Variable> variables;  ///< Public scalars, and the elements of arrays whose size is plain to see.
    std::optional<double> stepSize;   ///< The Interval of its experiment.
    double startTime = 0;             ///< Of its experiment, as is the next.
    std::optional<double> stopTime;
    std::vector<std::string> warnings;  ///< About what has members that cannot be seen.
};

/// The file; or if it is part of a package that is stored as a folder, that package's outermost package.mo.
std::filesystem::path outermostFileOf(const std::string& file);

/// With no name: the file's last outermost model or block. Throws if there is no such model.
ModelicaSource readModelica(const std::string& file, const std::string& model);

}  // namespace vtb::fmi
