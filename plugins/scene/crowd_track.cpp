#include "crowd_track.hpp"

#include <algorithm>
#include <cmath>

namespace vtb::scene {
namespace {

using Point = Solids::Point;

constexpr std::int64_t nobody = -1;
constexpr float noClip = -1;

Eigen::Map<Point> pointOf(std::array<float, 3>& numbers) {
    return Eigen::Map<Point>(numbers.data());
}

Point placeIn(const Crowd& crowd, std::size_t row) {
    return Point(&crowd.positions[3 * row]);
}

/// For each id, its index among the others, or -1. Ids mostly keep their order, so few need looking up.
std::vector<std::int32_t> rowsAmong(std::span<const std::int64_t> ids, std::span<const std::int64_t> others) {
    std::vector<std::int32_t> rows(ids.size(), -1);
    if (std::ranges::is_sorted(ids) && std::ranges::is_sorted(others)) {
        for (std::size_t row = 0, other = 0; row < ids.size(); ++row) {
            while (other < others.size() && others[other] < ids[row]) ++other;
            if (other < others.size() && others[other] == ids[row]) rows[row] = static_cast<std::int32_t>(other);
        }
        return rows;
    }
    const auto same = static_cast<std::size_t>(std::ranges::mismatch(ids, others).in1 - ids.begin());
    for (std::size_t row = 0; row < same; ++row) rows[row] = static_cast<std::int32_t>(row);
    std::unordered_map<std::int64_t, std::int32_t> rowOf;
    for (std::size_t other = same; other < others.size(); ++other) rowOf.emplace(others[other], other);
    for (std::size_t row = same; row < ids.size(); ++row) {
        if (const auto found = rowOf.find(ids[row]); found != rowOf.end()) rows[row] = found->second;
    }
    return rows;
}

}  // namespace

void CrowdTrack::aim(const State& goal, double start, const State* earlier, double beyond) {
    const Crowd& crowd = *goal.crowd;
    const Solids solids(goal.stage->items);
    takeOver(crowd);
    for (std::size_t row = 0; row < crowd.ids.size(); ++row) {
        pointOf(to_[row].position) = placeIn(crowd, row);
        to_[row].size = crowd.sizes[crowd.sizes.size() == 1 ? 0 : row];
    }
    if (earlier != nullptr) reckon(crowd, *earlier->crowd, static_cast<float>(beyond), solids);
    detours_.clear();
    for (std::size_t row = 0; row < crowd.ids.size(); ++row) {
        const Point from = pointOf(from_[row].position);
        const Point to = pointOf(to_[row].position);
        if (solids.freeShare(from, to) < 1) detours_.push_back({row, solids.wayRound(from, to)});
    }
    turn(crowd);
    act(crowd, static_cast<float>(start));
    looks_ = &crowd;
}

void CrowdTrack::takeOver(const Crowd& crowd) {
    const bool acts = !crowd.clips.empty();
    const Gesture unstarted{noClip, 0, noClip, 0};
    gestures_.resize(acts ? ids_.size() : 0, unstarted);
    partnerIds_.resize(gestures_.size(), nobody);
    if (ids_ == crowd.ids) {
        from_.swap(shown_);
        return;
    }
    std::vector<std::int32_t> before = rowsAmong(crowd.ids, ids_);
    std::vector<bool> stays(ids_.size());
    for (const std::int32_t row : before) {
        if (row >= 0) stays[row] = true;
    }
    std::vector<std::int64_t> ids = crowd.ids;
    for (std::size_t row = 0; row < ids_.size(); ++row) {
        if (stays[row] || shown_[row].size == 0) continue;
        before.push_back(static_cast<std::int32_t>(row));
        ids.push_back(ids_[row]);
    }
    const std::vector<Gesture> gestures = std::exchange(gestures_, {});
    const std::vector<std::int64_t> partnerIds = std::exchange(partnerIds_, {});
    from_.resize(ids.size());
    to_.resize(ids.size());
    for (std::size_t row = 0; row < ids.size(); ++row) {
        const bool isNew = before[row] < 0;
        from_[row] = isNew ? Placement{{}, {1, 0, 0}, 0} : shown_[before[row]];
        if (isNew) pointOf(from_[row].position) = placeIn(crowd, row);
        to_[row] = {from_[row].position, from_[row].facing, 0};
        if (!acts) continue;
        gestures_.push_back(isNew ? unstarted : gestures[before[row]]);
        partnerIds_.push_back(isNew ? nobody : partnerIds[before[row]]);
    }
    ids_ = std::move(ids);
    shown_.resize(ids_.size());
}

void CrowdTrack::reckon(const Crowd& crowd, const Crowd& earlier, float beyond, const Solids& solids) {
    constexpr float shortOfSolid = 0.95F;
    const std::vector<std::int32_t> before = rowsAmong(crowd.ids, earlier.ids);
    for (std::size_t row = 0; row < before.size(); ++row) {
        if (before[row] < 0) continue;
        const Point last = placeIn(crowd, row);
        const Point on = beyond * (last - placeIn(earlier, before[row]));
        const float free = solids.freeShareTowards(last, last + on);
        pointOf(to_[row].position) = last + (free < 1 ? free * shortOfSolid : 1) * on;
    }
}

void CrowdTrack::turn(const Crowd& crowd) {
    constexpr float leastMove = 1e-3F;  // of its size
    for (std::size_t row = 0; row < crowd.ids.size(); ++row) {
        const bool hasPartner = !crowd.partners.empty() && crowd.partners[row] >= 0;
        Point way = hasPartner ? Point(placeIn(crowd, crowd.partners[row]) - placeIn(crowd, row))
                               : Point(pointOf(to_[row].position) - pointOf(from_[row].position));
        if (crowd.upright) way.z() = 0;
        const float length = way.norm();
        auto was = pointOf(from_[row].facing);
        was /= was.norm();
        Point facing = length > leastMove * to_[row].size ? Point(way / length) : Point(was);
        // Half way through an exact about-turn, it would face nowhere.
        if (facing.dot(was) < -0.99F) facing += 0.2F * was.unitOrthogonal();
        pointOf(to_[row].facing) = facing;
        if (from_[row].size == 0) was = facing;
    }
}

void CrowdTrack::act(const Crowd& crowd, float start) {
    if (crowd.clips.empty()) return;
    const auto clipOf = [&](std::size_t row) {
        return static_cast<float>(
            crowd.states.empty() ? 0 : std::min<std::size_t>(crowd.states[row], crowd.clips.size() - 1));
    };
    std::vector<bool> starts(crowd.ids.size());
    for (std::size_t row = 0; row < crowd.ids.size(); ++row) {
        const float clip = clipOf(row);
        const std::int32_t partner = crowd.partners.empty() ? -1 : crowd.partners[row];
        Gesture& gesture = gestures_[row];
        const bool waits = partner >= 0 && std::cmp_not_equal(crowd.partners[partner], row);
        if (gesture.clip == noClip) {
            // Those that appear together would otherwise march in step.
            const float offset =
                partner >= 0 ? 0
                             : static_cast<float>(static_cast<std::uint64_t>(ids_[row]) * 2654435761U % 1000U) / 1000;
            gesture = {waits ? 0 : clip, start - offset, waits ? 0 : clip, start - offset};
        }
        const std::int64_t partnerId = partner >= 0 && !waits ? crowd.ids[partner] : nobody;
        const bool meets = std::exchange(partnerIds_[row], partnerId) != partnerId && partnerId != nobody;
        if (waits || (!meets && clip == gesture.clip)) continue;
        starts[row] = true;
        if (partner >= 0) starts[partner] = true;
    }
    for (std::size_t row = 0; row < starts.size(); ++row) {
        if (starts[row]) gestures_[row] = {clipOf(row), start, gestures_[row].clip, gestures_[row].since};
    }
}

void CrowdTrack::forget() {
    ids_.clear();
    gestures_.clear();
    partnerIds_.clear();
    from_.clear();
    to_.clear();
    shown_.clear();
}

void CrowdTrack::draw(double share) {
    const auto part = static_cast<float>(share);
    const auto numbers = [](std::vector<Placement>& placements) {
        const auto count = static_cast<Eigen::Index>(placements.size() * sizeof(Placement) / sizeof(float));
        return Eigen::Map<Eigen::ArrayXf>(reinterpret_cast<float*>(placements.data()), count);
    };
    numbers(shown_) = numbers(from_) * (1 - part) + numbers(to_) * part;
    for (const Detour& detour : detours_) follow(detour, part);
}

void CrowdTrack::follow(const Detour& detour, float share) {
    Placement& shown = shown_[detour.row];
    const std::vector<Point>& corners = detour.corners;
    if (corners.empty() || share == 1) {
        // With no way round, it vanishes on one side and appears on the other.
        shown.position = (share < 0.5F ? from_ : to_)[detour.row].position;
        shown.size *= std::abs((2 * share) - 1);
        return;
    }
    float left = 0;
    for (std::size_t i = 1; i < corners.size(); ++i) left += share * (corners[i] - corners[i - 1]).norm();
    for (std::size_t i = 1; i < corners.size() && left >= 0; ++i) {
        const Point leg = corners[i] - corners[i - 1];
        pointOf(shown.position) = corners[i - 1] + leg * std::fmin(1.0F, left / leg.norm());
        left -= leg.norm();
    }
}

}  // namespace vtb::scene
