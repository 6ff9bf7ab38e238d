#pragma once

#include <string>
#include <vector>

namespace vtb::mechanics {

struct Rewritten {
    std::string text;
    std::vector<std::string> warnings;
};

/// Rewrites a URDF or MJCF file, as people publish it, into what MuJoCo 2.2.2 reads. With `freesBase`, a URDF's root
/// link floats.
Rewritten rewriteForMujoco(const std::string& file, bool freesBase);

}  // namespace vtb::mechanics
