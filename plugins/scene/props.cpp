#include "props.hpp"

#include "geometry.hpp"

#include <vtb/geometry.hpp>
#include <vtb/scene/visitor.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::scene {

void ControlNode::describe(Class<ControlNode>& c) {
    c.help(
        "Lets a viewer's hand turn a look, and so set a number. A binding with the same 'by' makes the look follow.");
    c.observer();
    c.reference("look", &ControlNode::look_, "The look that is grabbed; by default its parent");
    c.parameter("sets", &ControlNode::sets_, "A real parameter or input, such as 'valve:turns'").fixed().required();
    c.parameter("kind", &ControlNode::kind_, "How it is worked").choices({"wheel", "lever"});
    c.parameter("label", &ControlNode::label_, "What viewers call it; by default the path that it sets");
    c.parameter("low", &ControlNode::low_, "In the unit of what it sets");
    c.parameter("high", &ControlNode::high_, "Likewise");
    c.parameter("by", &ControlNode::by_,
                "From 'low' to 'high' it turns so many radians about this, in the look's axes");
}

void ControlNode::prepare() {
    if (look() == nullptr) throw Error("a control belongs inside a scene.Look, or names one in 'look'");
    const std::vector<MemberRef> found = database().resolveEndpoint(*sets_, *parent()).members();
    const Member* const member = found.size() == 1 ? found[0].member : nullptr;
    if (member == nullptr || (member->role != Role::Input && member->role != Role::Parameter) ||
        member->type().kind != Kind::Real)
        throw Error(fmt::format("'{}' is no real parameter or input, so a hand cannot set it", *sets_));
    target_ = found[0].node->id();
    member_ = member;
}

void ControlNode::validate() {
    if (!std::isnormal(*high_ - *low_)) throw Error("'low' and 'high' must differ, and be finite");
    if (!std::isnormal(toEigen(*by_).norm())) throw Error("a control needs its axis and angle in 'by'");
}

const Look* ControlNode::look() const {
    return look_.target() != nullptr ? look_.target() : dynamic_cast<const Look*>(parent());
}

std::optional<Control> ControlNode::on(const Item& item) const {
    Node* const target = database().find(target_);
    if (target == nullptr) return {};
    const std::string path = MemberRef{target, member_}.path();
    return Control{.look = item.look,
                   .kind = *kind_,
                   .label = label_->empty() ? path : *label_,
                   .sets = path,
                   .value = target->property(*member_).get().as<double>(),
                   .low = *low_,
                   .high = *high_,
                   .pivot = item.position,
                   .axis = toVector(toEigen(item.orientation) * toEigen(*by_).normalized()),
                   .angle = toEigen(*by_).norm()};
}

void SignNode::describe(Class<SignNode>& c) {
    c.help("Words that stand in the world, above the looks of their subject.");
    c.observer();
    c.reference("subject", &SignNode::subject_, "By default its parent");
    c.parameter("text", &SignNode::text_, "What it says").required();
    c.parameter("when", &SignNode::when_, "A formula, such as '{pump:dry}'; it shows unless that is 0").fixed();
    c.parameter("warns", &SignNode::warns_, "It is shown as a warning");
}

void SignNode::prepare() {
    formula_.emplace(*when_, *parent());
}

void SignNode::draw(Stage& stage) const {
    if (!formula_ || !(std::abs(formula_->evaluate()) > 0)) return;
    const Node* const subject = subject_.target() != nullptr ? subject_.target() : parent();
    stage.signs.push_back({.subject = subject->id(), .text = *text_, .warns = *warns_});
}

void AmbienceNode::describe(Class<AmbienceNode>& c) {
    c.help(
        "Fog, night and an alarm's light, for the whole world. Of several, the densest, darkest and strongest count.");
    c.observer();
    c.parameter("fog", &AmbienceNode::fog_, "A formula for its density, in 1/m").fixed();
    c.parameter("daylight", &AmbienceNode::daylight_, "A formula from 0, which is night, to 1").fixed();
    c.parameter("alarm", &AmbienceNode::alarm_, "A formula from 0 to 1, for how strongly red light flashes").fixed();
}

void AmbienceNode::prepare() {
    std::vector<Formula> formulas;
    for (const std::string& text : {*fog_, *daylight_, *alarm_}) formulas.emplace_back(text, *parent());
    formulas_ = std::move(formulas);
}

void AmbienceNode::draw(Stage& stage) const {
    if (formulas_.empty()) return;
    constexpr double densestFog = 1e6;
    Ambience& all = stage.ambience;
    all.fog = std::fmax(all.fog, std::min(formulas_[0].evaluate(), densestFog));
    all.daylight = std::fmin(all.daylight, std::max(formulas_[1].evaluate(), 0.0));
    all.alarm = std::fmax(all.alarm, std::min(formulas_[2].evaluate(), 1.0));
}

void Visitor::describe(Class<Visitor>& c) {
    c.help("A person who walks about in the model. A viewer takes it over, and moves it by commands.");
    c.parameter("present", &Visitor::present_, "Somebody is there");
    c.parameter("position", &Visitor::position_, "Of the head, in the world").unit("m");
    c.parameter("radius", &Visitor::radius_, "The room that the body takes").unit("m").above(0);
}

void Visitor::validate() {
    if (!toEigen(*position_).allFinite()) throw Error("its position must be finite");
}

void Visitor::draw(Stage& stage) const {
    if (!*present_) return;
    constexpr double head = 0.24;
    constexpr double trunk = 1.4;
    constexpr Colour colour{0.2, 0.75, 0.95};
    stage.items.push_back({.look = id(),
                           .subject = id(),
                           .form = Form::Sphere,
                           .size = {head, head, head},
                           .position = *position_,
                           .colour = colour});
    stage.items.push_back({.look = id(),
                           .subject = id(),
                           .form = Form::Capsule,
                           .size = {*radius_, *radius_, trunk},
                           .position = *position_ - Vector3{0, 0, (head + trunk) / 2},
                           .colour = colour});
}

}  // namespace vtb::scene
