#include "parts.hpp"

#include <fmt/core.h>

#include <numbers>

namespace vtb::sumo {

void Part::describe(Class<Part>& c) {
    c.help("Stands for something in SUMO's files, inside a sumo.Traffic.");
    c.parameter("id", &Part::id_, "SUMO's name for it; by default the node's").fixed();
}

void Part::prepare() {
    if (parent()->classInfo().name() != "sumo.Traffic")
        throw Error(classInfo().name() + " belongs directly inside a sumo.Traffic");
    if (parent()->isRunning()) throw Error(classInfo().name() + " cannot be added while SUMO runs");
    if (sumoId().find_first_of("\t\r\n") != std::string::npos) throw Error("an id cannot hold tabs or line ends");
}

void Detector::describe(Class<Detector>& c) {
    c.help("An induction loop or lane area detector of SUMO's additional file, as of the last step.");
    c.output("vehicles", &Detector::vehicles_, "How many are on it");
    c.output("count", &Detector::count_, "How many have reached it so far");
    c.output("halting", &Detector::halting_, "How many stand on it");
    c.output("speed", &Detector::speed_, "Their mean speed; undefined if there are none").unit("m/s");
    c.output("occupancy", &Detector::occupancy_, "The share of the step, or of the area, that they cover: 0 to 1");
}

void Detector::show(Line& line) {
    vehicles_ = line.integer();
    count_ = *count_ + line.integer();
    halting_ = line.integer();
    const double speed = line.number();
    speed_ = *vehicles_ > 0 && speed >= 0 ? speed : std::nan("");
    occupancy_ = line.number() / 100;
}

void Light::describe(Class<Light>& c) {
    c.help("A junction's traffic lights. With neither input given, they follow their own program.");
    c.input("phase", &Light::phase_, "The phase of their program to hold, from 0; or -1 to let it run");
    c.input("state", &Light::state_, "Instead: SUMO's letter for each link, such as 'GGrr'");
    c.output("shownPhase", &Light::shownPhase_, "The phase during the last step");
    c.output("shownState", &Light::shownState_, "The letters during the last step");
}

void Light::show(Line& line) {
    shownPhase_ = line.integer();
    shownState_ = line.text();
}

void Light::appendControl(std::string& message) {
    const std::pair wanted{*phase_, *state_};
    if (std::exchange(sent_, wanted) == wanted) return;
    if (!(*phase_ >= -1 && *phase_ < 1e6) || *phase_ != std::trunc(*phase_))
        throw Error(fmt::format("{} is {}, but a phase is a whole number from -1 on", phase_.path(), *phase_));
    if (state_->find_first_not_of("rygGsuoO") != std::string::npos)
        throw Error(fmt::format("{} is '{}', but SUMO's letters are r y g G s u o O", state_.path(), *state_));
    appendLine(message, "control", sumoId(), *phase_, *state_);
}

void Vehicle::describe(Class<Vehicle>& c) {
    c.help("A vehicle that is under way. A sumo.Traffic makes and deletes these under its child 'vehicles'.");
    c.inner();
    c.output("position", &Vehicle::position_, "The middle of its front bumper").unit("m");
    c.output("speed", &Vehicle::speed_, "Its speed").unit("m/s");
    c.output("heading", &Vehicle::heading_, "Clockwise from north").unit("rad");
    c.output("waiting", &Vehicle::waiting_, "How long it has stood").unit("s");
    c.output("lane", &Vehicle::lane_, "The lane that it is on");
    c.output("type", &Vehicle::type_, "Its vehicle type");
}

void Vehicle::show(Line& line) {
    position_ = Vector3{line.number(), line.number(), line.number()};
    speed_ = line.number();
    heading_ = line.number() * std::numbers::pi / 180;
    waiting_ = line.number();
    lane_ = line.text();
    type_ = line.text();
}

}  // namespace vtb::sumo
