#include "obstacle.hpp"

namespace vtb::agents {

void Obstacle::describe(Class<Obstacle>& c) {
    c.help("Something that agents steer round, and never enter. It lies along the world's axes, and shows itself.");
    c.parameter("form", &Obstacle::form_, "Its shape; a cylinder stands upright")
        .choices({"box", "sphere", "cylinder"});
    c.parameter("at", &Obstacle::at_, "Its centre, in the world").unit("m");
    c.parameter("size", &Obstacle::size_, "Of the box that the form fills").unit("m");
    c.parameter("colour", &Obstacle::colour_, "Such as #ff8000 or orange");
    c.parameter("opacity", &Obstacle::opacity_, "0 is clear").atLeast(0).atMost(1);
}

void Obstacle::validate() {
    scene::parseColour(*colour_);
    const Vector3& size = *size_;
    if (!isFinite(*at_) || !isFinite(size) || std::min({size.x, size.y, size.z}) <= 0)
        throw Error("its place must be finite, and its size above 0");
    if ((*form_ != scene::Form::Box && size.x != size.y) || (*form_ == scene::Form::Sphere && size.x != size.z))
        throw Error("it must be round: a sphere has one size along x, y and z, and a cylinder along x and y");
}

Barrier Obstacle::barrier() const {
    if (*form_ == scene::Form::Sphere) return {.centre = *at_, .rounding = size_->x / 2};
    return {.centre = *at_, .half = 0.5 * *size_, .isCylinder = *form_ == scene::Form::Cylinder};
}

void Obstacle::draw(scene::Stage& stage) const {
    stage.items.push_back({.look = id(),
                           .subject = id(),
                           .form = *form_,
                           .size = *size_,
                           .position = *at_,
                           .colour = scene::parseColour(*colour_),
                           .opacity = *opacity_,
                           .solid = true});
}

}  // namespace vtb::agents
