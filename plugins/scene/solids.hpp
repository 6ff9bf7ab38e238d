#pragma once

#include "geometry.hpp"

#include <span>

namespace vtb::scene {

/// The solid items of a stage, for keeping what moves between two places outside them. One that holds either place
/// does not count: the simulation itself has put it there.
class Solids {
public:
    using Point = Eigen::Vector3f;

    explicit Solids(std::span<const Item> items);

    /// The share of the straight way that can be gone before it enters one; 1 if it is free.
    float freeShare(const Point& from, const Point& to) const {
        return bounds_.intersects(Eigen::AlignedBox3f(from.cwiseMin(to), from.cwiseMax(to))) ? search(from, to, false)
                                                                                             : 1;
    }
    /// The same towards a place that is only guessed, and so may be inside one.
    float freeShareTowards(const Point& from, const Point& to) const { return search(from, to, true); }
    /// The corners of a short free way round, with both ends. Empty if none is found.
    std::vector<Point> wayRound(const Point& from, const Point& to) const;

private:
    /// In its own axes it fills the cube from -1 to 1.
    struct Solid {
        Form form;
        Eigen::Affine3f toOwn;
        Eigen::Affine3f toWorld;
        Eigen::AlignedBox3f bounds;

        bool holds(const Point& own) const;
        float entry(const Point& from, const Point& to) const;
    };

    float search(const Point& from, const Point& to, bool isGuess) const;

    std::vector<Solid> solids_;
    Eigen::AlignedBox3f bounds_;
};

}  // namespace vtb::scene
