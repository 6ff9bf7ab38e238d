#include "drag.hpp"

#include <algorithm>

namespace vtb::openxr {

std::optional<double> Drag::move(const Point& grip, const scene::Control& control, double now) {
    constexpr double commandInterval = 0.1;
    constexpr double leastChange = 0.005;  // of the range; less waits for the end of the drag
    const Point axis = toPoint(control.axis);
    const Point offset = grip - toPoint(control.pivot);
    const Point arm = offset - (axis * glm::dot(offset, axis));
    const bool hasLeverage = glm::length(arm) > deadRadius_;
    const auto [least, most] = std::minmax(control.low, control.high);
    if (arm_ && hasLeverage) {
        const double turned = std::atan2(glm::dot(glm::cross(*arm_, arm), axis), glm::dot(*arm_, arm));
        value_ = std::clamp(value_ + (turned / control.angle * (control.high - control.low)), least, most);
    }
    arm_.reset();
    if (hasLeverage) arm_ = arm;
    const bool matters = value_ == least || value_ == most || std::abs(value_ - sent_) >= leastChange * (most - least);
    if (!matters || value_ == sent_ || now - sentAt_ < commandInterval) return {};
    sentAt_ = now;
    return flush();
}

std::optional<double> Drag::flush() {
    if (std::exchange(sent_, value_) == value_) return {};
    return value_;
}

Point gripOfRay(const Pose& hand, const scene::Control& control, double far) {
    const Point axis = toPoint(control.axis);
    const double slope = glm::dot(hand.direction(), axis);
    const double toPlane = glm::dot(toPoint(control.pivot) - hand.position, axis) / slope;
    return hand.ahead(std::abs(slope) > 0.15 && toPlane > 0 ? toPlane : far);
}

scene::Item turnedTo(scene::Item part, const scene::Control& control, double value) {
    const double angle = (value - control.value) / (control.high - control.low) * control.angle;
    const glm::dquat turn = glm::angleAxis(angle, toPoint(control.axis));
    part.position = toVector(toPoint(control.pivot) + (turn * (toPoint(part.position) - toPoint(control.pivot))));
    part.orientation = toQuaternion(turn * toTurn(part.orientation));
    return part;
}

}  // namespace vtb::openxr
