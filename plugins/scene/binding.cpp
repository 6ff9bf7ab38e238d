#include "colour.hpp"
#include "geometry.hpp"
#include "look.hpp"

#include <vtb/text.hpp>

#include <algorithm>

namespace vtb::scene {
namespace {

std::vector<Colour> parseColours(const std::string& text) {
    std::vector<Colour> colours;
    for (const std::string_view word : split(text, " \t\r\n,;")) colours.push_back(parseColour(word));
    if (colours.empty()) throw Error("'colours' needs at least one colour");
    return colours;
}

}  // namespace

void Binding::describe(Class<Binding>& c) {
    c.help("Lets a value drive one aspect of a look. Its share is 0 at 'low' and 1 at 'high'.");
    c.observer();
    c.reference("look", &Binding::look_, "The look that it changes; by default its parent");
    c.parameter("value", &Binding::value_, "A formula, such as '{tank:level}'").fixed().required();
    c.parameter("drives", &Binding::drives_, "What the share changes; it is visible from a share of 0.5")
        .choices({"colour", "opacity", "visible", "shift", "turn", "stretch"});
    c.parameter("low", &Binding::low_, "In the unit of the formula");
    c.parameter("high", &Binding::high_, "Likewise");
    c.parameter("limited", &Binding::limited_, "The share stays from 0 to 1; false lets a wheel turn on");
    c.parameter("colours", &Binding::colours_, "Evenly spaced, from 'low' to 'high'");
    c.parameter("by", &Binding::by_, "At a share of 1, in the look's own axes: metres, or radians about this vector");
}

void Binding::prepare() {
    formula_.emplace(*value_, *parent());
    if (look() == nullptr) throw Error("a binding belongs inside a scene.Look, or names one in 'look'");
}

void Binding::validate() {
    parseColours(*colours_);
    if (!std::isnormal(*high_ - *low_)) throw Error("'low' and 'high' must differ, and be finite");
    if (*drives_ >= Aspect::Shift && !std::isnormal(toEigen(*by_).norm()))
        throw Error("a shift, turn or stretch needs its direction and amount in 'by'");
}

const Look* Binding::look() const {
    return look_.target() != nullptr ? look_.target() : dynamic_cast<const Look*>(parent());
}

void Binding::applyTo(Item& item) {
    if (!formula_) return;
    const double unlimited = (formula_->evaluate() - *low_) / (*high_ - *low_);
    const double share = *limited_ ? std::clamp(unlimited, 0.0, 1.0) : unlimited;
    if (!std::isfinite(share)) return;
    const Eigen::Vector3d by = toEigen(*by_);
    Item change;
    switch (*drives_) {
        case Aspect::Colour: item.colour = blend(parseColours(*colours_), share); return;
        case Aspect::Opacity: item.opacity *= std::clamp(share, 0.0, 1.0); return;
        case Aspect::Visible: item.visible = item.visible && share >= 0.5; return;
        case Aspect::Shift: change.position = toVector(share * by); break;
        case Aspect::Turn:
            change.orientation =
                toQuaternion(Eigen::Quaterniond(Eigen::AngleAxisd(share * by.norm(), by.normalized())));
            break;
        case Aspect::Stretch:
            // The far face stays where it is, as the bottom of a tank's water does.
            item.size = toVector((toEigen(item.size) + (share * by.cwiseAbs())).cwiseMax(0));
            change.position = toVector(share / 2 * by);
            break;
    }
    placeIn(item, change);
    item.position = change.position;
    item.orientation = change.orientation;
}

}  // namespace vtb::scene
