#include "hand.hpp"

#include <vtb/path.hpp>

#include <fmt/core.h>

#include <numbers>

namespace vtb::openxr {
namespace {

// In metres of the room.
constexpr double handReach = 0.08;
constexpr double deadRadius = 0.008;
constexpr double stepHeight = 0.05;  // what lies so near the floor, such as a slab or a mat, is a place to stand
constexpr double idleBeam = 3;
constexpr double cardDistance = 1.2;

constexpr double snapAngle = std::numbers::pi / 6;
constexpr double holdSeconds = 1;  // while the display catches up

/// Without a label of its own, a control has its path for one.
std::string labelOf(const scene::Control& control) {
    return control.label == control.sets ? unescapeName(control.label) : control.label;
}

/// How far along a ray it enters the box of an item's size.
double entryOf(const Pose& ray, const scene::Item& item) {
    const glm::dquat back = glm::conjugate(toGlm(item.orientation));
    const Point origin = back * (ray.position - toGlm(item.position));
    const Point way = back * ray.direction();
    const Point entries = (-glm::sign(way) * toGlm(item.size) / 2.0 - origin) / way;
    double far = 0;
    for (int axis = 0; axis < 3; ++axis) far = way[axis] != 0 ? std::max(far, entries[axis]) : far;
    return far;
}

}  // namespace

bool isPartOf(const scene::Item& item, const scene::Stage& stage, const std::string& look) {
    const std::string& path = stage.pathOf(item.look);
    return !look.empty() && path.starts_with(look) && (path.size() == look.size() || path[look.size()] == '/');
}

bool Hand::update(const HandState& state, const scene::Picture& picture, const Point& head, bool mayMove) {
    const HandState former = std::exchange(state_, state);
    if (!state.selects && !state.squeezes) release();
    goal_.reset();
    if (drag_) {
        turn();
        return false;
    }
    aim_ = find(picture);
    const bool isOnFloor = !aim_ || (aim_->look.empty() && stance_.toRoom(aim_->point).y < stepHeight);
    if (state.pose && isOnFloor) goal_ = floorPoint(*state.pose);
    if (goal_) aim_.reset();

    const bool selects = state.selects && !former.selects;
    const bool wasOut = isStickOut_;
    isStickOut_ = std::abs(state.sideways) > (wasOut ? 0.3 : 0.7);
    if (mayMove && isStickOut_ && !wasOut) stance_.turnAbout(head, -std::copysign(snapAngle, state.sideways));
    if (mayMove && selects && goal_) stance_.teleport(head, *goal_);
    return (selects || (state.squeezes && !former.squeezes)) && grab();
}

const scene::Control* Hand::control() const {
    const scene::Control* last = nullptr;  // of several for one look, that counts
    for (const scene::Control& control : twin_.newest().controls) {
        if (aim_ && twin_.newest().pathOf(control.look) == aim_->look) last = &control;
    }
    return last;
}

std::optional<Hand::Aim> Hand::find(const scene::Picture& picture) const {
    if (!state_.pose || picture.stage == nullptr) return {};
    const scene::Stage& stage = *picture.stage;
    const Pose hand = stance_.toWorld(*state_.pose);
    const auto aimAt = [&](const scene::Item& item, const Point& point, bool touches) {
        Aim aim{stage.pathOf(item.subject), "", point, touches};
        for (const scene::Control& control : stage.controls) {
            if (isPartOf(item, stage, stage.pathOf(control.look))) aim.look = stage.pathOf(control.look);
        }
        return aim;
    };
    std::optional<Aim> touched;
    double least = handReach * stance_.scale;
    for (const scene::Item& item : picture.items) {
        if (!render::isDrawn(item) || gapTo(item, hand.position) >= least) continue;
        if (Aim aim = aimAt(item, hand.position, true); !aim.look.empty()) {
            touched = std::move(aim);
            least = gapTo(item, hand.position);
        }
    }
    if (touched) return touched;
    const render::Ray ray{fromGlm(hand.position), fromGlm(hand.direction())};
    std::optional<std::size_t> hit = renderer_.pick(ray, picture.items);
    if (!hit) return {};
    // Through a tank's wall one means its water, but not the floor behind it.
    const double far = entryOf(hand, picture.items[*hit]);
    for (const scene::Item& clear : picture.items) {
        if (clear.opacity >= 1 || !renderer_.pick(ray, {&clear, 1})) continue;
        if (far - entryOf(hand, clear) > glm::length(toGlm(clear.size)))
            return aimAt(clear, hand.ahead(entryOf(hand, clear)), false);
    }
    return aimAt(picture.items[*hit], hand.ahead(far), false);
}

bool Hand::grab() {
    const scene::Control* const held = control();
    if (held == nullptr) return false;
    if (!twin_.maySet(held->sets)) {
        twin_.complain(twin_.present().connected ? "You may not work " + labelOf(*held) : "There is no connection");
        return false;
    }
    const double value = hold() && hold_.look == aim_->look ? hold_.value : held->value;
    drag_.emplace(std::isnan(value) ? held->low : value, deadRadius * stance_.scale);
    gripDistance_ = glm::distance(aim_->point, stance_.toWorld(state_.pose->position));
    turn();
    return true;
}

void Hand::turn() {
    const scene::Control* const held = control();
    if (held == nullptr || !twin_.maySet(held->sets)) {
        drag_.reset();
        return;
    }
    if (state_.pose) {
        const Pose hand = stance_.toWorld(*state_.pose);
        aim_->point = aim_->touches ? hand.position : gripOfRay(hand, *held, gripDistance_);
        if (const auto value = drag_->move(aim_->point, *held, twin_.now(), twin_.allowedFor(held->sets)))
            twin_.drag(held->sets, *value);
    }
    hold_ = {aim_->look, drag_->value(), twin_.now() + holdSeconds};
}

void Hand::release() {
    const std::optional<double> value = drag_ ? drag_->flush() : std::nullopt;
    if (value && control() != nullptr) twin_.drag(control()->sets, *value);
    drag_.reset();
}

std::optional<Card> Hand::card(const Point& head) const {
    if (!aim_) return {};
    const scene::Control* const held = control();
    std::string text = aim_->subject.empty() ? twin_.present().hello.model : unescapeName(aim_->subject);
    if (held != nullptr)
        text += fmt::format("\n{}\t{:.4g} of {:.4g}", labelOf(*held), drag_ ? drag_->value() : held->value, held->high);
    const Point way = stance_.toRoom(held != nullptr ? toGlm(held->pivot) : aim_->point) - head;
    const double far = std::min(glm::length(way), cardDistance);
    return Card{text + twin_.readingsOf(aim_->subject), false, head + (glm::normalize(way) + Point(0, 0.18, 0)) * far};
}

void Hand::draw(std::vector<scene::Item>& items) const {
    if (!state_.pose) return;
    const auto add = [&](scene::Form form, const Pose& inRoom, const Point& size, scene::Colour colour) {
        const Pose pose = stance_.toWorld(inRoom);
        items.push_back({.form = form,
                         .size = fromGlm(size * stance_.scale),
                         .position = fromGlm(pose.position),
                         .orientation = fromGlm(pose.turn),
                         .colour = colour});
    };
    const Pose& hand = *state_.pose;
    const Point end = goal_.value_or(aim_ ? stance_.toRoom(aim_->point) : hand.ahead(idleBeam));
    const double beam = glm::distance(hand.position, end);
    add(scene::Form::Capsule, {hand.ahead(-0.05), hand.turn}, {0.03, 0.03, 0.1}, {0.22, 0.26, 0.31});
    add(scene::Form::Box, {hand.ahead(beam / 2), hand.turn}, {0.003, 0.003, beam}, {0.18, 0.55, 1});
    const glm::dquat flat = glm::angleAxis(-std::numbers::pi / 2, Point(1, 0, 0));
    if (goal_) add(scene::Form::Cylinder, {*goal_, flat}, {0.5, 0.5, 0.02}, {0.1, 0.7, 0.42});
}

}  // namespace vtb::openxr
