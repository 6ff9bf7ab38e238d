#pragma once

#include <vtb/scene/stage.hpp>

namespace vtb::scene {

/// A second base for a node that shows many things by itself, where a look for each would be too much.
class VTB_EXPORT Drawing {
public:
    /// Adds crowds, signs, or items that are placed in the world. Those without a `look` also make the GUI's map. It
    /// is called before a run too.
    virtual void draw(Stage& stage) const = 0;

protected:
    ~Drawing() = default;
};

/// `#rgb`, `#rrggbb` or a basic name of CSS. Throws for anything else.
VTB_EXPORT Colour parseColour(std::string_view text);
/// From blue at 0 through green and yellow to red at 1; grey for what is undefined.
VTB_EXPORT Colour colourOnScale(double share);

}  // namespace vtb::scene
