#include "barriers.hpp"

#include <numeric>

namespace vtb::agents {
namespace {

constexpr std::array axes{&Vector3::x, &Vector3::y, &Vector3::z};

}  // namespace

Barrier::Nearest Barrier::nearestTo(const Vector3& place, bool flat) const {
    const Vector3 own = place - centre;
    const double radial = std::sqrt((own.x * own.x) + (own.y * own.y));
    const Vector3 outwards = isCylinder && radial > 0 ? Vector3{own.x / radial, own.y / radial, 0}
                                                      : Vector3{std::copysign(1.0, own.x), 0, 0};
    // How far it is beyond the nearer face of each pair.
    const std::array<Nearest, 3> faces{
        {{(isCylinder ? radial : std::abs(own.x)) - half.x, outwards},
         {isCylinder ? -infinity : std::abs(own.y) - half.y, {0, std::copysign(1.0, own.y), 0}},
         {flat ? -infinity : std::abs(own.z) - half.z, {0, 0, std::copysign(1.0, own.z)}}}};
    Vector3 outside;
    Nearest shallowest = faces[0];
    for (const Nearest& face : faces) {
        if (face.distance > 0) outside = outside + face.distance * face.away;
        if (face.distance > shallowest.distance) shallowest = face;
    }
    const double distance = std::sqrt(dot(outside, outside));
    return distance > 0 ? Nearest{distance - rounding, 1 / distance * outside}
                        : Nearest{shallowest.distance - rounding, shallowest.away};
}

void Barriers::index(const std::vector<Barrier>& barriers, bool flat) {
    if (barriers == barriers_ && flat == flat_) return;
    barriers_ = barriers;
    flat_ = flat;
    boxes_.assign(barriers.empty() ? 0 : 1, {});
    std::vector<std::uint32_t> all(barriers.size());
    std::iota(all.begin(), all.end(), 0);
    if (!all.empty()) fill(0, all);
}

void Barriers::fill(std::size_t box, std::span<std::uint32_t> held) {
    Box bounds{.low = {infinity, infinity, infinity}, .high = {-infinity, -infinity, -infinity}, .barrier = held[0]};
    auto widest = axes[0];
    double widestSpread = 0;
    for (const auto axis : axes) {
        double first = infinity;
        double last = -infinity;
        const bool isIgnored = flat_ && axis == &Vector3::z;
        for (const std::uint32_t index : held) {
            const Barrier& barrier = barriers_[index];
            const double half = isIgnored ? infinity : barrier.half.*axis + barrier.rounding;
            bounds.low.*axis = std::min(bounds.low.*axis, barrier.centre.*axis - half);
            bounds.high.*axis = std::max(bounds.high.*axis, barrier.centre.*axis + half);
            first = std::min(first, barrier.centre.*axis);
            last = std::max(last, barrier.centre.*axis);
        }
        if (isIgnored || last - first <= widestSpread) continue;
        widestSpread = last - first;
        widest = axis;
    }
    if (held.size() > 1) bounds.halves = static_cast<std::uint32_t>(boxes_.size());
    boxes_[box] = bounds;
    if (held.size() == 1) return;

    // A stable sort gives the same tree with every standard library, and so the same sums.
    std::ranges::stable_sort(held, {}, [&](std::uint32_t index) { return barriers_[index].centre.*widest; });
    boxes_.resize(boxes_.size() + 2);
    fill(bounds.halves, held.first(held.size() / 2));
    fill(bounds.halves + 1, held.subspan(held.size() / 2));
}

}  // namespace vtb::agents
