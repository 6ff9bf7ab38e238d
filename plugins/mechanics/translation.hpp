#pragma once

#include <vtb/type.hpp>

namespace vtb::mechanics {

/// A URDF or MJCF file as this plugin's nodes.
struct Translation {
    struct Item {
        std::string className;
        std::string name;
        std::vector<std::pair<std::string, std::string>> attributes;
    };

    std::vector<Item> items;  ///< Siblings, each after those that it refers to.
    Vector3 gravity;
    double step = 0;
    bool rungeKutta = false;
    std::vector<std::string> warnings;
};

/// Throws if the file is wrong, or moves by something that the nodes lack.
Translation translate(const std::string& file, bool freesBase = false);

}  // namespace vtb::mechanics
