#include "drag.hpp"

#include <algorithm>

namespace vtb::openxr {

std::optional<double> Drag::move(const Point& grip, const scene::Control& control, double now, const Allowed& allowed) {
    constexpr double commandInterval = 0.1;
    constexpr double leastChange = 0.005;  // of the range; less waits for the end of the drag
    const Point axis = toGlm(control.axis);
    const Point offset = grip - toGlm(control.pivot);
    const Point arm = offset - (axis * glm::dot(offset, axis));
    const bool hasLeverage = glm::length(arm) > deadRadius_;
    const double least = std::max(std::min(control.low, control.high), allowed.least);
    const double most = std::max(std::min(std::max(control.low, control.high), allowed.most), least);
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
    const Point axis = toGlm(control.axis);
    const double slope = glm::dot(hand.direction(), axis);
    const double toPlane = glm::dot(toGlm(control.pivot) - hand.position, axis) / slope;
    return hand.ahead(std::abs(slope) > 0.15 && toPlane > 0 ? toPlane : far);
}

scene::Item turnedTo(scene::Item part, const scene::Control& control, double value) {
    const double angle = (value - control.value) / (control.high - control.low) * control.angle;
    const glm::dquat turn = glm::angleAxis(angle, toGlm(control.axis));
    part.position = fromGlm(toGlm(control.pivot) + (turn * (toGlm(part.position) - toGlm(control.pivot))));
    part.orientation = fromGlm(turn * toGlm(part.orientation));
    return part;
}

}  // namespace vtb::openxr
