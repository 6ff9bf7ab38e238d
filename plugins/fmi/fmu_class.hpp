#pragma once

#include "binary.hpp"

#include <vtb/class_builder.hpp>

#include <mutex>

namespace vtb::fmi {

/// What the nodes of one FMU file share.
struct FmuClass {
    ModelDescription description;  ///< Its variables are the last members of the class, in their order.
    std::string binaryEntry;
    std::vector<std::string> inputs;
    std::vector<std::string> outputsThatFollowInputs;  ///< Before time 0.
    std::mutex binaryMutex;                            ///< Branches on other threads share the class.
    std::weak_ptr<Binary> binary;
};

/// Reads the FMU that the parameter `file` names, and adds a member for each of its variables.
std::shared_ptr<FmuClass> addVariables(Shape& shape);

}  // namespace vtb::fmi
