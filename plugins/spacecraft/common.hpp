#pragma once

#include <vtb/database.hpp>
#include <vtb/mechanics/part.hpp>

#include <algorithm>
#include <limits>
#include <numbers>

namespace vtb::spacecraft {

using namespace mechanics;
using std::numbers::pi;

inline constexpr double noLimit = std::numeric_limits<double>::infinity();
inline constexpr double degree = pi / 180;
/// Every part works along its own z axis.
inline constexpr Vector3 ownAxis{0, 0, 1};

inline double angleBetween(Vector3 a, Vector3 b) {
    return std::atan2(norm(cross(a, b)), dot(a, b));
}
/// The turn about `angles`, by its length.
inline Quaternion turnBy(Vector3 angles) {
    const double angle = norm(angles);
    return angle > 0 ? turnAbout((1 / angle) * angles, angle) : Quaternion();
}
inline Pose poseInWorld(const Attachment& part, const Physics& physics) {
    return physics.motion(part.body()).pose * part.poseInBody();
}
inline Vector3 axisInWorld(const Attachment& part, const Physics& physics) {
    return rotate(poseInWorld(part, physics).orientation, ownAxis);
}
/// For `act` and `observe`, where the world adds the part's path.
inline double finite(double value, const char* what) {
    if (!std::isfinite(value)) throw Error(std::string("its ") + what + " is not a finite number");
    return value;
}

/// The outermost world above it; without one, the root.
inline Node& worldOf(const Node& part) {
    Node* world = &part.database().root();
    for (Node* above = part.parent(); above != nullptr; above = above->parent()) {
        if (above->classInfo().inherits("mechanics.World")) world = above;
    }
    return *world;
}

/// The nodes of one class in a part's world, in model order. It looks again once nodes have come or gone.
template <class T>
class Roster {
public:
    const std::vector<T*>& around(const Node& part) {
        if (std::exchange(known_, true)) return found_;
        created_ = part.database().onCreate([this](Node& /*node*/) { known_ = false; });
        deleted_ = part.database().onDelete([this](Node& /*node*/) { known_ = false; });
        const Node& world = worldOf(part);
        found_.clear();
        for (Node* node = world.firstChild(); node != nullptr; node = node->nextUnder(world)) {
            if (auto* const each = dynamic_cast<T*>(node)) found_.push_back(each);
        }
        return found_;
    }
    /// Null if there is none.
    T* first(const Node& part) { return around(part).empty() ? nullptr : found_.front(); }

private:
    std::vector<T*> found_;
    bool known_ = false;
    Subscription created_;
    Subscription deleted_;
};

void addActuators(Plugin& plugin);
void addSensors(Plugin& plugin);
void addThermal(Plugin& plugin);

}  // namespace vtb::spacecraft
