#pragma once

#include "cards.hpp"
#include "drag.hpp"
#include "stance.hpp"
#include "twin.hpp"

namespace vtb::openxr {

/// Whether an item of that stage is grabbed with the control whose look has this path.
bool isPartOf(const scene::Item& item, const scene::Stage& stage, const std::string& look);

/// One hand: it points at parts and reads their values, turns controls, and teleports.
class Hand {
public:
    /// What it points at or touches.
    struct Aim {
        std::string subject;
        std::string look;  ///< Of its control; empty if it has none.
        Point point;       ///< In the world.
        bool touches = false;
    };

    /// A control that it holds, or has just let go of.
    struct Hold {
        std::string look;
        double value = 0;
        double until = 0;
    };

    Hand(Twin& twin, Stance& stance, render::Renderer& renderer) : twin_(twin), stance_(stance), renderer_(renderer) {}

    /// `mayMove` allows teleports and turns. Returns true if it has just taken hold of a control.
    bool update(const HandState& state, const scene::Picture& picture, const Point& head, bool mayMove);
    bool isDragging() const { return drag_.has_value(); }
    const std::optional<Aim>& aim() const { return aim_; }
    std::optional<Hold> hold() const { return hold_.until > twin_.now() ? std::optional(hold_) : std::nullopt; }

    /// The values of what it aims at, above that, but near enough to be read with both eyes.
    std::optional<Card> card(const Point& head) const;
    /// Adds itself, its beam, and the place to which it would teleport.
    void draw(std::vector<scene::Item>& items) const;

private:
    const scene::Control* control() const;
    std::optional<Aim> find(const scene::Picture& picture) const;
    bool grab();
    void turn();
    void release();

    Twin& twin_;
    Stance& stance_;
    render::Renderer& renderer_;
    HandState state_;
    std::optional<Aim> aim_;
    std::optional<Point> goal_;  // in the room
    std::optional<Drag> drag_;
    double gripDistance_ = 0;
    Hold hold_;
    bool isStickOut_ = false;
};

}  // namespace vtb::openxr
