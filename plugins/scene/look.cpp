#include "look.hpp"

#include "colour.hpp"
#include "geometry.hpp"

#include <vtb/files.hpp>

#include <fmt/core.h>

#include <set>

namespace vtb::scene {
namespace {

template <class T>
const Member* memberOfType(const Node& node, std::string_view name) {
    const Member* const member = node.classInfo().findMember(name);
    return member != nullptr && member->isProperty() && &member->type() == &typeOf<T>() ? member : nullptr;
}

template <class T>
T valueOr(Node& node, std::string_view name) {
    const Member* const member = memberOfType<T>(node, name);
    return member != nullptr ? node.property(*member).get().template as<T>() : T();
}

Quaternion turned(const Quaternion& rotation, const Vector3& rollPitchYaw) {
    using Eigen::AngleAxisd;
    using Eigen::Vector3d;
    return toQuaternion(toEigen(rotation) * AngleAxisd(rollPitchYaw.z, Vector3d::UnitZ()) *
                        AngleAxisd(rollPitchYaw.y, Vector3d::UnitY()) * AngleAxisd(rollPitchYaw.x, Vector3d::UnitX()));
}

}  // namespace

void Look::describe(Class<Look>& c) {
    c.help("How a node looks in a 3D view. It moves with the nearest look or moving node around its subject.");
    c.observer();
    c.reference("subject", &Look::subject_, "The node that it shows; by default its parent");
    c.parameter("form", &Look::form_, "Its shape; 'none' only carries other looks")
        .choices({"box", "sphere", "cylinder", "cone", "capsule", "plane", "none"});
    c.parameter("file", &Look::file_, "A .gltf or .glb file, drawn instead of the form").inputFile();
    c.parameter("size", &Look::size_, "Of the box that the form fills; for a file, its scale").unit("m");
    c.parameter("at", &Look::at_, "Its centre, in what carries it").unit("m");
    c.parameter("rotation", &Look::rotation_, "Its orientation there");
    c.parameter("rollPitchYaw", &Look::rollPitchYaw_, "Or turns about the fixed x, y and z, in that order").unit("rad");
    c.parameter("colour", &Look::colour_, "Such as #ff8000 or orange");
    c.parameter("opacity", &Look::opacity_, "0 is clear").atLeast(0).atMost(1);
    c.parameter("visible", &Look::visible_, "False hides it, and the looks that it carries");
    c.parameter("solid", &Look::solid_, "Between two states, entities are shown going round it");
}

void Look::validate() {
    parseColour(*colour_);
    if (!file_->empty() && extensionOf(*file_) != ".gltf" && extensionOf(*file_) != ".glb")
        throw Error(fmt::format("'{}' is no glTF file; export it as .glb or .gltf", *file_));
    if (*rotation_ != Quaternion() && *rollPitchYaw_ != Vector3())
        throw Error("give 'rotation' or 'rollPitchYaw', not both");
    const Item item = ownItem();
    if (!toEigen(item.position).allFinite() || !(std::abs(toEigen(item.orientation).norm() - 1) < 0.5))
        throw Error("its place must be finite, and its rotation not all zero");
    if (!toEigen(item.size).allFinite() || toEigen(item.size).minCoeff() < 0)
        throw Error("its size must be finite, and not negative");
    std::set<const Look*> seen;
    for (const Look* look = this; look != nullptr; look = dynamic_cast<const Look*>(look->carrier())) {
        if (!seen.insert(look).second) throw Error("'subject' leads to looks that carry each other");
    }
}

Item Look::ownItem() const {
    return {.look = id(),
            .subject = subject()->id(),
            .form = *form_,
            .file = *file_,
            .size = *size_,
            .position = *at_,
            .orientation = turned(*rotation_, *rollPitchYaw_),
            .colour = parseColour(*colour_),
            .opacity = *opacity_,
            .visible = *visible_,
            .solid = *solid_};
}

Node* Look::carrier() const {
    Node* node = subject();
    while (node != nullptr && dynamic_cast<Look*>(node) == nullptr &&
           memberOfType<Vector3>(*node, "position") == nullptr)
        node = node->parent();
    return node;
}

std::optional<Item> placeGivenTo(Node& node) {
    if (memberOfType<Vector3>(node, "at") == nullptr) return {};
    return Item{.position = valueOr<Vector3>(node, "at"),
                .orientation = turned(valueOr<Quaternion>(node, "rotation"), valueOr<Vector3>(node, "rollPitchYaw"))};
}

Item startingPlaceOf(Node* node) {
    Item place;
    for (; node != nullptr; node = node->parent()) {
        if (const std::optional<Item> given = placeGivenTo(*node)) placeIn(*given, place);
    }
    return place;
}

std::optional<Item> placeShownBy(Node& node) {
    const Member* const position = memberOfType<Vector3>(node, "position");
    if (position == nullptr) return {};
    if (!node.isRunning() && placeGivenTo(node)) return startingPlaceOf(&node);
    Item place{.position = node.property(*position).get().as<Vector3>()};
    if (const Member* const orientation = memberOfType<Quaternion>(node, "orientation"))
        place.orientation = node.property(*orientation).get().as<Quaternion>();
    return place;
}

void placeIn(const Item& outer, Item& item) {
    const Eigen::Quaterniond turn = toEigen(outer.orientation);
    item.position = toVector(toEigen(outer.position) + (turn * toEigen(item.position)));
    item.orientation = toQuaternion(turn * toEigen(item.orientation));
}

Handle handleOf(Node& node) {
    const auto* const look = dynamic_cast<Look*>(&node);
    Node* const carrier = look != nullptr ? look->carrier() : &node;
    const bool movesCarrier = carrier != nullptr && dynamic_cast<Look*>(carrier) == nullptr && placeGivenTo(*carrier);
    Node& moved = movesCarrier ? *carrier : node;
    const Item given = placeGivenTo(moved).value();
    return {moved.id(), given.position, given.orientation,
            startingPlaceOf(movesCarrier ? moved.parent() : carrier).orientation};
}

}  // namespace vtb::scene
