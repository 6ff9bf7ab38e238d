#pragma once

#include "binary.hpp"

#include <vtb/class_builder.hpp>

#include <mutex>

namespace vtb::fmi {

/// Which of an FMU's interfaces to use.
enum class Use : std::uint8_t { Automatic, CoSimulation, ModelExchange };

/// An FMU file that vtb can run, through one of its interfaces. Its nodes share it.
struct Package {
    /// Throws if it cannot be run in that way.
    Package(std::string path, Use use, bool allowsEvents);

    const Capabilities& capabilities() const {
        return modelExchange ? description.modelExchange : description.coSimulation;
    }

    std::string file;
    ModelDescription description;
    bool modelExchange = false;
    bool hasEvents = false;  ///< It may stop between its ticks.
    Code code;
    std::unique_ptr<TemporaryFolder> extracted;  ///< Holds the file, if that came out of another archive.
};

/// An FMU's folder, and its library if that is loaded here.
struct Loaded {
    explicit Loaded(const Package& package) : unpacked(package.file, package.code) {}

    Unpacked unpacked;
    std::optional<Binary> binary;
};

/// What the nodes of one class share.
struct FmuClass {
    /// The last members of the class stand for these, in their order. They are the package's, unless that is made only
    /// when the model runs.
    const std::vector<Variable>& variables() const { return declared ? *declared : package->description.variables; }

    std::optional<std::vector<Variable>> declared;
    std::vector<std::string> inputs;
    std::vector<std::string> outputsThatFollowInputs;  ///< Before time 0.
    std::mutex mutex;                                  ///< For the rest: branches on other threads share the class.
    std::unique_ptr<Package> package;
    std::weak_ptr<Loaded> loaded;
};

/// `entry` names an FMU inside the archive `file`, if it is not empty.
std::unique_ptr<Package> openPackage(const std::string& file, const std::string& entry, Use use, bool allowsEvents);

/// Adds a member for each variable, and leaves `fmu` for the nodes.
void addVariables(Shape& shape, const std::shared_ptr<FmuClass>& fmu);

}  // namespace vtb::fmi
