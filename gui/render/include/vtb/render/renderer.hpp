#pragma once

/// Internal, like all in this header. Draws the items of a scene with OpenGL 3.3. It knows no window system: the caller
/// makes a context current, and gives a framebuffer, a view and a projection, so that a desktop view and each eye of a
/// headset are drawn alike.

#include <vtb/scene/playback.hpp>

#include <optional>
#include <span>

namespace vtb::render {

/// Column by column, as OpenGL has it.
using Matrix = std::array<float, 16>;

struct Ray {
    Vector3 origin;
    Vector3 direction;
};

struct Sphere {
    Vector3 centre;
    double radius = 0;
};

struct Target {
    unsigned framebuffer = 0;  ///< With a depth buffer.
    int width = 0;
    int height = 0;
    Matrix view{};
    Matrix projection{};
    scene::Colour background;
    double gridStep = 0;  ///< Of the lines on the plane z = 0, in metres; 0 for none.
};

inline bool isDrawn(const scene::Item& item) {
    return item.visible && item.opacity > 0 && (item.form != scene::Form::None || !item.file.empty());
}

/// Looks at a point from a distance, with z up.
struct VTB_EXPORT OrbitCamera {
    Vector3 centre;
    double distance = 5;
    double azimuth = -0.9;
    double elevation = 0.45;

    Matrix view() const;
    Matrix projection(double aspect) const;
    /// `x` and `y` go from -1 to 1 across the picture, to the right and up.
    Ray rayThrough(double x, double y, double aspect) const;
    void orbit(double byAzimuth, double byElevation);
    /// In heights of the picture.
    void pan(double right, double up);
    void frame(const Sphere& bounds, double aspect);
};

class VTB_EXPORT Renderer {
public:
    /// It touches OpenGL only in `draw`, and from then on as it is destroyed; that context must be current for both.
    Renderer();
    ~Renderer();
    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;

    /// One instanced call for each mesh, and one for each item that is not opaque. Returns how many. `lit` has the
    /// indexes of the items to highlight. Throws if the context is unfit.
    int draw(const Target& target, std::span<const scene::Item> items, std::span<const std::size_t> lit = {});
    /// With the picture's ambience, and one more call for each crowd.
    int draw(const Target& target, const scene::Picture& picture, std::span<const std::size_t> lit = {});
    /// The nearest item whose triangles the ray meets. What is opaque comes before what can be seen through.
    std::optional<std::size_t> pick(const Ray& ray, std::span<const scene::Item> items);
    Sphere bounds(std::span<const scene::Item> items);
    Sphere bounds(const scene::Picture& picture);
    /// Why files could not be read, each once. Such an item is drawn as a box.
    std::vector<std::string> takeProblems();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace vtb::render
