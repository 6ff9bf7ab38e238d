#pragma once

#include <vtb/geometry.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <span>

namespace vtb::agents {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// All that lies within `rounding` of a box, which makes a box, a sphere or an upright capsule; or else a cylinder.
struct Barrier {
    struct Nearest {
        double distance = 0;  ///< Negative inside.
        Vector3 away;         ///< Of length 1.
    };

    Vector3 centre;
    Vector3 half;
    double rounding = 0;
    bool isCylinder = false;

    /// With `flat`, in its outline from above.
    Nearest nearestTo(const Vector3& place, bool flat) const;
    bool operator==(const Barrier&) const = default;
};

/// Barriers in a tree of bounding boxes, so that an agent meets only those near it.
class Barriers {
public:
    /// Keeps the tree if nothing has changed.
    void index(const std::vector<Barrier>& barriers, bool flat);

    /// Calls `visit(barrier)` once for each that is nearer to `place` than `reach`, and for some others. The call may
    /// move the place and shorten the reach, which must stay above 0. Many threads may do so at once.
    template <class Visit>
    void around(const Vector3& place, const double& reach, Visit&& visit) const {
        if (boxes_.empty()) return;
        std::array<std::uint32_t, 34> waiting;  // NOLINT(*-member-init): one for each level, written before it is read
        std::size_t count = 0;
        waiting[count++] = 0;
        while (count > 0) {
            const Box& box = boxes_[waiting[--count]];
            if (box.squaredDistanceTo(place) >= reach * reach) continue;
            if (box.halves == 0) {
                visit(barriers_[box.barrier]);
                continue;
            }
            // The nearer half goes first, since it may shorten the reach.
            const bool secondIsNearer =
                boxes_[box.halves + 1].squaredDistanceTo(place) < boxes_[box.halves].squaredDistanceTo(place);
            waiting[count++] = box.halves + (secondIsNearer ? 0 : 1);
            waiting[count++] = box.halves + (secondIsNearer ? 1 : 0);
        }
    }

private:
    struct Box {
        Vector3 low;
        Vector3 high;
        std::uint32_t halves = 0;  ///< The first of the two boxes in it; 0 if it holds one barrier instead.
        std::uint32_t barrier = 0;

        double squaredDistanceTo(const Vector3& place) const {
            const Vector3 gap{place.x - std::min(std::max(place.x, low.x), high.x),
                              place.y - std::min(std::max(place.y, low.y), high.y),
                              place.z - std::min(std::max(place.z, low.z), high.z)};
            return dot(gap, gap);
        }
    };

    void fill(std::size_t box, std::span<std::uint32_t> held);

    std::vector<Barrier> barriers_;
    bool flat_ = false;
    std::vector<Box> boxes_;
};

}  // namespace vtb::agents
