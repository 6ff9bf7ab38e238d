#include "world.hpp"

#include "structure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::mechanics {
namespace {

World* worldAbove(const Node& node) {
    World* outermost = nullptr;
    for (Node* above = node.parent(); above != nullptr; above = above->parent()) {
        if (auto* world = dynamic_cast<World*>(above)) outermost = world;
    }
    return outermost;
}

template <class Kind>
std::size_t countOf(const std::vector<Part*>& parts) {
    return std::ranges::count_if(parts, [](const Part* part) { return dynamic_cast<const Kind*>(part) != nullptr; });
}

}  // namespace

void World::describe(Class<World>& c) {
    c.help("Moves the bodies anywhere under it, with MuJoCo. A world inside another only groups its parts.");
    c.input("gravity", &World::gravity_, "Acceleration of free fall").unit("m/s2");
    c.parameter("integrator", &World::integrator_, "Euler is quicker, and stable under stiff joint damping")
        .choices({"rk4", "euler"})
        .fixed();
    c.parameter("maxContacts", &World::maxContacts_, "Room for contact points; more stop the run")
        .atLeast(1)
        .atMost(2000)
        .fixed();
    c.output("momentum", &World::momentum_, "Of all bodies that can move").unit("N.s");
    c.output("angularMomentum", &World::angularMomentum_, "About their centre of mass, in the world's axes")
        .unit("N.m.s");
    c.output("energy", &World::energy_, "Kinetic, of height and of joint springs").unit("J");
}

World& World::of(const Node& part) {
    World* const world = worldAbove(part);
    if (world == nullptr) throw Error(fmt::format("'{}' must be somewhere under a mechanics.World", part.path()));
    return *world;
}

void World::prepare() {
    if (worldAbove(*this) != nullptr) leaveToAncestor();
}

void World::validate() {
    TaskStep::validate();
    if (worldAbove(*this) == nullptr) checkMechanism(findParts());
}

std::vector<Part*> World::findParts() const {
    std::vector<Part*> parts;
    for (Node* node = firstChild(); node != nullptr; node = node->nextUnder(*this)) {
        if (auto* part = dynamic_cast<Part*>(node)) parts.push_back(part);
    }
    return parts;
}

void World::initialize() {
    if (worldAbove(*this) != nullptr) return;
    for (Node* node = firstChild(); node != nullptr; node = node->nextUnder(*this)) database().prepare(*node);
    const std::vector<Part*> parts = findParts();
    // MuJoCo's memory grows with the square of its rows, so few welds are kept for couplings that are made later.
    constexpr std::size_t mostSpareWelds = 16;
    const std::size_t welds =
        std::ranges::count_if(parts, &Part::mayHold) + std::min(countOf<Body>(parts), mostSpareWelds);
    // A contact takes four rows, a weld six, and a joint's stop and friction one each.
    const std::size_t rows = (4 * static_cast<std::size_t>(*maxContacts_)) + (6 * welds) + (2 * countOf<Joint>(parts));
    engine_ =
        std::make_unique<Engine>(fmt::format(R"(<mujoco><compiler angle="radian"/><size nconmax="{}" njmax="{}"/>)"
                                             R"(<option timestep="{}" integrator="{}"/>{}</mujoco>)",
                                             *maxContacts_, rows, seconds(period()),
                                             *integrator_ == Integrator::Euler ? "Euler" : "RK4", mjcfOf(parts, welds)),
                                 parts);
    engine_->release(gravity_.published());
    publishTotals();
    partsChanged();
    keep(database().onDelete([this](const Node& node) { guard(node); }));
}

void World::guard(const Node& deleted) const {
    if (!isAlive() || !engine_->contains(deleted)) return;
    std::string user;
    for (const Part* part : findParts()) {
        const auto* const joint = dynamic_cast<const Joint*>(part);
        if (joint != nullptr && (joint->parentBody() == &deleted || joint->childBody() == &deleted))
            user = fmt::format(", and the joint '{}' refers to it", joint->path());
    }
    throw Error(
        fmt::format("'{}' cannot be deleted: it is built into the running world '{}'{}", deleted.path(), path(), user),
        ErrorCode::RunFailed);
}

void World::forEachPart(void (Part::*hook)(Physics&)) {
    if (!std::exchange(partsKnown_, true)) parts_ = findParts();
    for (Part* part : parts_) {
        if (!part->isAlive() || !part->isRunning()) continue;
        try {
            (part->*hook)(*engine_);
        } catch (const Error& error) {
            throw Error(fmt::format("'{}': {}", part->path(), error.what()), ErrorCode::RunFailed);
        }
    }
}

void World::load() {
    engine_->release(*gravity_);
    forEachPart(&Part::act);
}

void World::save() {
    publishTotals();
    forEachPart(&Part::observe);
}

void World::publishTotals() {
    const Engine::Totals totals = engine_->totals();
    momentum_ = totals.momentum;
    angularMomentum_ = totals.angularMomentum;
    energy_ = totals.energy;
    publishOutputs();
}

bool World::saveState(PrivateState& state) {
    if (!engine_) return true;
    state.program = std::string("MuJoCo ") + mj_versionString();
    state.bytes = engine_->save();
    return true;
}

void World::restoreState(const PrivateState& state) {
    if (engine_) engine_->restore(state.bytes);
    partsChanged();
}

}  // namespace vtb::mechanics
