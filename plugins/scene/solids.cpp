#include "solids.hpp"

#include <algorithm>
#include <numbers>

namespace vtb::scene {
namespace {

/// How many of the axes x, y and z a form is round in.
int roundAxesOf(Form form) {
    return form == Form::Sphere ? 3 : form == Form::Cylinder ? 2 : 0;
}

float lengthOf(const std::vector<Solids::Point>& way) {
    float length = 0;
    for (std::size_t i = 1; i < way.size(); ++i) length += (way[i] - way[i - 1]).norm();
    return length;
}

}  // namespace

Solids::Solids(std::span<const Item> items) {
    constexpr double thinnest = 1e-4;
    for (const Item& item : items) {
        if (!item.solid) continue;
        const Eigen::Affine3d toWorld = Eigen::Translation3d(toEigen(item.position)) * toEigen(item.orientation) *
                                        Eigen::Scaling((toEigen(item.size) / 2).cwiseMax(thinnest).eval());
        solids_.push_back(
            {item.form, toWorld.inverse().cast<float>(), toWorld.cast<float>(), boundsOf(item).cast<float>()});
        bounds_.extend(solids_.back().bounds);
    }
}

bool Solids::Solid::holds(const Point& own) const {
    return own.cwiseAbs().maxCoeff() < 1 && own.head(roundAxesOf(form)).squaredNorm() < 1;
}

float Solids::Solid::entry(const Point& from, const Point& to) const {
    const Point way = to - from;
    float enters = 0;
    float leaves = 1;
    const auto narrow = [&](float one, float other) {
        enters = std::max(enters, std::min(one, other));
        leaves = std::min(leaves, std::max(one, other));
    };
    for (int axis = 0; axis < 3; ++axis) {
        if (way[axis] != 0) {
            narrow((-1 - from[axis]) / way[axis], (1 - from[axis]) / way[axis]);
        } else if (std::abs(from[axis]) >= 1) {
            return 1;
        }
    }
    const int round = roundAxesOf(form);
    const float a = way.head(round).squaredNorm();
    const float b = from.head(round).dot(way.head(round));
    const float c = from.head(round).squaredNorm() - 1;
    const float discriminant = (b * b) - (a * c);
    if (a == 0 ? c >= 0 : discriminant <= 0) return 1;
    if (a != 0) narrow((-b - std::sqrt(discriminant)) / a, (-b + std::sqrt(discriminant)) / a);
    return enters < leaves ? enters : 1;
}

float Solids::search(const Point& from, const Point& to, bool isGuess) const {
    const Eigen::AlignedBox3f reach(from.cwiseMin(to), from.cwiseMax(to));
    float share = 1;
    for (const Solid& solid : solids_) {
        if (!solid.bounds.intersects(reach)) continue;
        const Point start = solid.toOwn * from;
        const Point end = solid.toOwn * to;
        if (!solid.holds(start) && (isGuess || !solid.holds(end))) share = std::min(share, solid.entry(start, end));
    }
    return share;
}

std::vector<Solids::Point> Solids::wayRound(const Point& from, const Point& to) const {
    std::vector<Point> best;
    const auto consider = [&](const std::vector<Point>& way) {
        if (!best.empty() && lengthOf(way) >= lengthOf(best)) return;
        for (std::size_t i = 1; i < way.size(); ++i) {
            if (search(way[i - 1], way[i], i + 1 < way.size()) < 1) return;
        }
        best = way;
    };
    for (const Solid& solid : solids_) {
        const Point start = solid.toOwn * from;
        const Point end = solid.toOwn * to;
        if (solid.entry(start, end) == 1) continue;
        // The corners of a polygon just outside its outline, at the height of the way.
        const int sides = roundAxesOf(solid.form) == 0 ? 4 : 8;
        const float step = 2 * std::numbers::pi_v<float> / static_cast<float>(sides);
        const auto corner = [&](int index) -> Point {
            const float angle = (static_cast<float>(index) + 0.5F) * step;
            const float reach = 1.02F / std::cos(step / 2);
            return solid.toWorld * Point(reach * std::cos(angle), reach * std::sin(angle), (start.z() + end.z()) / 2);
        };
        for (int first = 0; first < sides; ++first) {
            for (const int turn : {-1, 1}) {
                std::vector<Point> way{from, to};
                for (int count = 0; count <= sides / 2; ++count) {
                    way.insert(way.end() - 1, corner(first + (turn * count)));
                    consider(way);
                }
            }
        }
    }
    return best;
}

}  // namespace vtb::scene
