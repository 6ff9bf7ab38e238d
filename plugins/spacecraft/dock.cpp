#include "dock.hpp"

#include <fmt/core.h>

namespace vtb::spacecraft {

PortKind dockFaceKind() {
    return {.name = "spacecraft.Face", .help = "The part of a dock's port that carries force, power and heat"};
}

void Dock::describe(Class<Dock>& c) {
    c.help("Half of a docking interface, facing along z. Connect its 'port' to another's, and its 'spw' to a router.");
    c.port("face", &Dock::face_, dockFaceKind(), "The part of 'port' that is not SpaceWire").hidden();
    c.input("closed", &Dock::closed_, "It docks while both halves say so, once they are within reach");
    c.reference("bus", &Dock::bus_, "The power bus that it joins to its mate's").fixed();
    c.reference("heats", &Dock::heats_, "The thermal mass that it joins to its mate's").fixed();
    c.parameter("conductance", &Dock::conductance_, "Of this half; the two are in series").unit("W/K").atLeast(0);
    c.parameter("rate", &Dock::rate_, "Of its SpaceWire link").unit("bit/s").atLeast(2e6).fixed();
    c.parameter("reach", &Dock::reach_, "The widest gap over which it latches").unit("m").atLeast(0);
    c.parameter("misalignment", &Dock::misalignment_, "How far from face to face it latches").unit("rad").atLeast(0);
    c.output("docked", &Dock::docked_, "Force, data, power and heat can cross");
    c.output("gap", &Dock::gap_, "The distance to its mate; 0 without one").unit("m");
    c.output("heatFlow", &Dock::heatFlow_, "What came in through it in the last step").unit("W");
    c.state("begun", &Dock::begun_, "It has taken its first state").hidden();
    c.state("closing", &Dock::closing_, "'closed' as this step started").hidden();
    c.state("holding", &Dock::holding_, "This half does the work of both").hidden();
    c.state("dockedTo", &Dock::dockedTo_, "The path of the mate that it latched on").hidden();
    c.state("offset", &Dock::offset_, "Where it holds its mate's body, in its own").unit("m").hidden();
    c.state("turn", &Dock::turn_, "That body's orientation there").hidden();
    c.state("heating", &Dock::heating_, "What comes in, in this step").unit("W").hidden();
}

void Dock::prepare() {
    Attachment::prepare();
    Database& model = database();
    model.create(*this, "spacewire.Link", "link", {{"rate", *rate_}});
    const auto offer = [&](Node& parent, const char* name, const std::string& member) {
        model.create<Port>(parent, name, {{"of", member}});
    };
    offer(*this, "spw", "link:a");
    Port& bundle = model.create<Port>(*this, "port");
    offer(bundle, "face", ":face");
    offer(bundle, "data", "link:b");
}

void Dock::validate() {
    Attachment::validate();
    if (body() == nullptr) refuse("it must be in a body, or name one");
    checkSameWorld(bus_.target());
    checkSameWorld(heats_.target());
}

void Dock::initialize() {
    Attachment::initialize();
    keep(database().onConnection([this](Node& /*connector*/) { requestSettle(); }));
}

Dock* Dock::mate() const {
    return face_.isConnected() ? dynamic_cast<Dock*>(&face_.wires().front()->receiver().owner()) : nullptr;
}

void Dock::takeFirstState() {
    if (*begun_ || physics_ == nullptr) return;
    begun_ = true;
    settle();
    closing_ = *closed_;
    if (Dock* const other = mate(); other != nullptr && !*other->begun_) other->closing_ = *other->closed_;
    operate();
    if (!*docked_) setDocked(false);
}

void Dock::settle() {
    const Dock* const other = mate();
    if (*docked_ && (other == nullptr || other->path() != *dockedTo_)) setDocked(false);
    if (other == nullptr) return;
    checkSameWorld(other);
    if (other->body() == body()) refuse(fmt::format("it cannot dock to '{}', on the same body", other->path()));
}

void Dock::act(Physics& physics) {
    closing_ = *closed_;
    Dock* const other = mate();
    if (!*holding_ || other == nullptr) return;
    physics.hold(body(), other->body(), {*offset_, *turn_});
    if (heats_.target() == nullptr || other->heats_.target() == nullptr) return;
    const double inSeries = 1 / ((1 / *conductance_) + (1 / *other->conductance_));
    other->heating_ = exchangeHeat(*heats_.target(), *other->heats_.target(), inSeries);
    heating_ = -*other->heating_;
}

void Dock::observe(Physics& physics) {
    physics_ = &physics;
    heatFlow_ = *heating_;
    heating_ = 0;
    if (!*begun_) return;
    operate();
    if (!*docked_) setDocked(false);  // the link may have been restored from outside
}

void Dock::operate() {
    Dock* const other = mate();
    if (other == nullptr) {
        gap_ = 0;
        return;
    }
    const Pose own = poseInWorld(*this, *physics_);
    const Pose far = poseInWorld(*other, *physics_);
    gap_ = norm(far.position - own.position);
    const bool wanted = *closing_ && *other->closing_;
    if (wanted == *docked_) return;
    if (!wanted) {
        setDocked(false);
        other->setDocked(false);
        return;
    }
    const double askew = angleBetween(rotate(own.orientation, ownAxis), -1 * rotate(far.orientation, ownAxis));
    if (*gap_ <= std::min(*reach_, *other->reach_) && askew <= std::min(*misalignment_, *other->misalignment_))
        latch(*other);
}

void Dock::latch(Dock& other) {
    const Pose relative = inverse(physics_->motion(body()).pose) * physics_->motion(other.body()).pose;
    offset_ = relative.position;
    turn_ = relative.orientation;
    dockedTo_ = other.path();
    other.dockedTo_ = path();
    setDocked(true);
    other.setDocked(true);
    holding_ = true;
}

void Dock::setDocked(bool docked) {
    docked_ = docked;
    holding_ = false;
    if (Node* const link = findChild("link")) link->set("connected", docked);
}

}  // namespace vtb::spacecraft
