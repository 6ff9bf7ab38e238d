#include "library.hpp"
#include "structure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

namespace vtb::mechanics {
namespace {

struct FormFacts {
    const char* mjcfType;
    std::size_t sizes;
    const char* meaning;
};
constexpr std::array<FormFacts, 7> formFacts{{{"box", 3, "three edge lengths"},
                                              {"sphere", 1, "a radius"},
                                              {"cylinder", 2, "a radius and a length"},
                                              {"capsule", 2, "a radius and a length"},
                                              {"ellipsoid", 3, "three radii"},
                                              {"plane", 0, "nothing, for a plane is endless"},
                                              {"mesh", 12, "x y z of four points or more"}}};

}  // namespace

void Solid::describe(Class<Solid>& c) {
    c.help("A surface for contact and rays, on a body or on the ground.");
    c.parameter("form", &Solid::form_, "A cylinder or capsule lies along z, and a plane faces z")
        .choices({"box", "sphere", "cylinder", "capsule", "ellipsoid", "plane", "hull"})
        .fixed();
    c.parameter("size", &Solid::size_,
                "Box: edges. Sphere: radius. Cylinder, capsule: radius and length. Ellipsoid: radii. Hull: points")
        .unit("m")
        .fixed();
    c.parameter("friction", &Solid::friction_, "Coefficient; a contact takes the larger").atLeast(0).fixed();
    c.parameter("contactTime", &Solid::contactTime_, "Time constant of a contact; two steps at least are used")
        .unit("s")
        .above(0)
        .fixed();
    c.parameter("contactDamping", &Solid::contactDamping_, "Damping ratio of a contact; below 1 it bounces")
        .above(0)
        .fixed();
    c.parameter("layers", &Solid::layers_, "The layers that it is in, as bits").atLeast(0).fixed();
    c.parameter("collidesWith", &Solid::collidesWith_, "The layers that it touches; one side's word is enough")
        .atLeast(0)
        .fixed();
}

void Solid::validate() {
    Attachment::validate();
    const FormFacts& facts = formFacts.at(static_cast<std::size_t>(*form_));
    const bool isHull = *form_ == Form::Hull;
    const bool counted = isHull ? size_->size() >= facts.sizes && size_->size() % 3 == 0 : size_->size() == facts.sizes;
    if (!counted) refuse(fmt::format("its size takes {}", facts.meaning));
    if (!std::all_of(size_->begin(), size_->end(),
                     [&](double each) { return std::isfinite(each) && (isHull || each > 0); }))
        refuse("its sizes must be above 0 and finite");
    if (*form_ == Form::Plane && body() != nullptr) refuse("a plane belongs to the ground, not to a body");
}

double Solid::volume() const {
    using std::numbers::pi;
    const Array& s = *size_;
    switch (*form_) {
        case Form::Box: return s[0] * s[1] * s[2];
        case Form::Sphere: return 4 * pi / 3 * s[0] * s[0] * s[0];
        case Form::Cylinder: return pi * s[0] * s[0] * s[1];
        case Form::Capsule: return pi * s[0] * s[0] * (s[1] + (4 * s[0] / 3));
        case Form::Ellipsoid: return 4 * pi / 3 * s[0] * s[1] * s[2];
        default: return 0;
    }
}

std::string Solid::mjcf(double mass) const {
    Array size = *form_ == Form::Plane ? Array{0, 0, 1} : *size_;
    if (*form_ == Form::Box) size = {size[0] / 2, size[1] / 2, size[2] / 2};
    if (*form_ == Form::Cylinder || *form_ == Form::Capsule) size[1] /= 2;
    const Pose pose = poseInBody();
    return fmt::format(R"(<geom name="{}" type="{}" {}="{}" pos="{}" quat="{}" mass="{}" friction="{}" condim="{}" )"
                       R"(solref="{} {}" contype="{}" conaffinity="{}"/>)",
                       mjcfName(*this), formFacts.at(static_cast<std::size_t>(*form_)).mjcfType,
                       *form_ == Form::Hull ? "mesh" : "size", *form_ == Form::Hull ? mjcfName(*this) : numbers(size),
                       numbers(pose.position), numbers(pose.orientation), mass, *friction_, *friction_ > 0 ? 3 : 1,
                       *contactTime_, *contactDamping_, *layers_, *collidesWith_);
}

std::string Solid::mjcfAsset() const {
    if (*form_ != Form::Hull) return {};
    return fmt::format(R"(<mesh name="{}" vertex="{}"/>)", mjcfName(*this), numbers(*size_));
}

void NoContact::describe(Class<NoContact>& c) {
    c.help("Lets two bodies pass through each other.");
    c.reference("first", &NoContact::first_, "One body").required().fixed();
    c.reference("second", &NoContact::second_, "The other").required().fixed();
}

void NoContact::validate() {
    if (first_.target() == nullptr || second_.target() == nullptr) refuse("one of its bodies is missing or deleted");
    checkSameWorld(first_.target());
    checkSameWorld(second_.target());
}

std::string NoContact::mjcf() const {
    return fmt::format(R"(<exclude body1="{}" body2="{}"/>)", mjcfName(*first_.target()), mjcfName(*second_.target()));
}

}  // namespace vtb::mechanics
