#include "engine.hpp"

#include "structure.hpp"

#include <vtb/packed.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace vtb::mechanics {
namespace {

static_assert(mjNEQDATA == 11, "a weld's data are two anchors, a rotation and a torque scale");

/// MuJoCo's callbacks are process-wide, and are not told whose they are.
thread_local Engine* calculating = nullptr;

struct Calculation {
    explicit Calculation(Engine& engine) { calculating = &engine; }
    ~Calculation() { calculating = nullptr; }
    Calculation(const Calculation&) = delete;
    Calculation& operator=(const Calculation&) = delete;
};

void requireFit(bool fits) {
    if (!fits) throw Error("its saved state does not fit this mechanism");
}

}  // namespace

Engine::Engine(const std::string& mjcf, const std::vector<Part*>& parts)
    : model_(compileModel(mjcf, "")), data_(mj_makeData(model_.get())) {
    static std::once_flag installed;
    std::call_once(installed, [] {
        // Called at each stage of a step, so that a force turns with its body.
        mjcb_control = [](const mjModel*, mjData*) {
            if (calculating != nullptr) calculating->applyPushes();
        };
        mjcb_contactfilter = [](const mjModel* m, mjData*, int a, int b) -> int {
            const int shared =
                (m->geom_contype[a] & m->geom_conaffinity[b]) | (m->geom_contype[b] & m->geom_conaffinity[a]);
            return static_cast<int>(shared == 0 || (calculating != nullptr && calculating->keepsApart(a, b)));
        };
    });
    for (const Part* part : parts) {
        if (!part->isStructure()) continue;
        const mjtObj type = dynamic_cast<const Body*>(part) != nullptr ? mjOBJ_BODY : mjOBJ_JOINT;
        ids_[part] = mj_name2id(model_.get(), type, ("/" + part->path()).c_str());
        setStart(*part);
    }
    checkHealth();
    locate();
}

void Engine::setStart(const Part& part) {
    const int id = idOf(&part);
    if (const auto* joint = dynamic_cast<const AxisJoint*>(&part)) {
        data_->qpos[model_->jnt_qposadr[id]] = joint->startTravel().position;
        data_->qvel[model_->jnt_dofadr[id]] = joint->startTravel().speed;
    }
    const auto* const body = dynamic_cast<const Body*>(&part);
    if (body == nullptr || model_->body_jntnum[id] == 0 || model_->jnt_type[model_->body_jntadr[id]] != mjJNT_FREE)
        return;
    const Motion start = body->startMotion();
    double* const speeds = data_->qvel + model_->body_dofadr[id];
    store(speeds, start.velocity);
    store(speeds + 3, rotate(inverse(start.pose.orientation), start.angularVelocity));
}

void Engine::release(Vector3 gravity) {
    if (!isFinite(gravity)) throw Error("its gravity is not a finite number");
    store(model_->opt.gravity, gravity);
    pushes_.clear();
    holds_.clear();
    mju_zero(data_->qfrc_applied, model_->nv);
    forcesSolved_ = false;
}

void Engine::push(const Body& body, Vector3 point, Vector3 force, Vector3 torque, Axes axes) {
    if (!isFinite(force) || !isFinite(torque)) throw Error("its force or torque is not a finite number");
    pushes_.push_back({idOf(&body), axes == Axes::Body, point, force, torque});
}

void Engine::drive(const Node& joint, double effort) {
    if (!std::isfinite(effort)) throw Error("its force or torque is not a finite number");
    data_->qfrc_applied[model_->jnt_dofadr[idOf(&joint)]] += effort;
}

void Engine::hold(const Body* first, const Body* second, const Pose& relative) {
    if (std::cmp_greater_equal(holds_.size(), model_->neq))
        throw Error(fmt::format("this world can keep only {} couplings closed at once", model_->neq));
    holds_.push_back({idOf(first), idOf(second), relative.position, relative.orientation});
}

void Engine::applyPushes() {
    mju_zero(data_->xfrc_applied, 6 * model_->nbody);
    for (const Push& each : pushes_) {
        const Pose pose{vectorAt(data_->xpos, each.body), quaternionAt(data_->xquat, each.body)};
        const Quaternion axes = each.inBodyAxes ? pose.orientation : Quaternion();
        const Vector3 force = rotate(axes, each.force);
        const Vector3 arm = pose * each.point - vectorAt(data_->xipos, each.body);
        double* const sum = rowOf(data_->xfrc_applied, each.body, 6);
        store(sum, vectorAt(sum) + force);
        store(sum + 3, vectorAt(sum + 3) + rotate(axes, each.torque) + cross(arm, force));
    }
}

void Engine::applyHolds() {
    std::fill_n(model_->eq_active, model_->neq, 0);
    int weld = 0;
    for (const Hold& each : holds_) {
        const Pose relative{each.offset, each.turn};
        model_->eq_active[weld] = 1;
        model_->eq_obj1id[weld] = each.first;
        model_->eq_obj2id[weld] = each.second;
        // The weld gives a little, and least where the bodies meet: halfway between their centres of mass.
        const Vector3 anchor =
            each.first == 0
                ? relative * vectorAt(model_->body_ipos, each.second)
                : 0.5 * (vectorAt(model_->body_ipos, each.first) + relative * vectorAt(model_->body_ipos, each.second));
        double* const data = rowOf(model_->eq_data, weld++, mjNEQDATA);
        store(data, inverse(relative) * anchor);
        store(data + 3, anchor);
        store(data + 6, relative.orientation);
    }
}

bool Engine::keepsApart(int firstShape, int secondShape) const {
    const int a = model_->geom_bodyid[firstShape];
    const int b = model_->geom_bodyid[secondShape];
    return std::any_of(holds_.begin(), holds_.end(),
                       [&](const Hold& each) { return std::minmax(each.first, each.second) == std::minmax(a, b); });
}

void Engine::step(double length) {
    const Calculation calculation(*this);
    applyHolds();
    model_->opt.timestep = length;
    if (model_->nv != 0) mj_step(model_.get(), data_.get());
    checkHealth();
    locate();
}

void Engine::checkHealth() const {
    const auto diverged = [&](int body) {
        return Error(fmt::format("the motion of '{}' has diverged or is not a number; shorten the world's period, or "
                                 "soften what acts on it",
                                 mj_id2name(model_.get(), mjOBJ_BODY, body) + 1),
                     ErrorCode::RunFailed);
    };
    for (const int kind : {mjWARN_BADQACC, mjWARN_BADQVEL, mjWARN_INERTIA}) {
        if (data_->warning[kind].number != 0) throw diverged(model_->dof_bodyid[data_->warning[kind].lastinfo]);
    }
    // Found here, these never reach the next step, which would reset the world.
    for (int i = 0; i < model_->nv; ++i) {
        if (mju_isBad(data_->qvel[i]) != 0) throw diverged(model_->dof_bodyid[i]);
    }
    for (int i = 0, joint = 0; i < model_->nq; ++i) {
        if (joint + 1 < model_->njnt && model_->jnt_qposadr[joint + 1] == i) ++joint;
        if (mju_isBad(data_->qpos[i]) != 0) throw diverged(model_->jnt_bodyid[joint]);
    }
    if (data_->warning[mjWARN_CONTACTFULL].number != 0 || data_->warning[mjWARN_CNSTRFULL].number != 0)
        throw Error(fmt::format("there are more than {} contacts; raise 'maxContacts'", model_->nconmax));
}

void Engine::locate() {
    keptPositions_.assign(data_->qpos, data_->qpos + model_->nq);  // MuJoCo normalises quaternions in place
    mj_kinematics(model_.get(), data_.get());
    mj_comPos(model_.get(), data_.get());
    mj_comVel(model_.get(), data_.get());
    std::copy(keptPositions_.begin(), keptPositions_.end(), data_->qpos);
    forcesSolved_ = false;
}

void Engine::solveForces() {
    if (std::exchange(forcesSolved_, true)) return;
    const Calculation calculation(*this);
    applyHolds();
    keptGuess_.assign(data_->qacc_warmstart, data_->qacc_warmstart + model_->nv);
    mj_forward(model_.get(), data_.get());
    mj_rnePostConstraint(model_.get(), data_.get());
    std::copy(keptGuess_.begin(), keptGuess_.end(), data_->qacc_warmstart);
    std::copy(keptPositions_.begin(), keptPositions_.end(), data_->qpos);
    checkHealth();
}

void Engine::Push::describe(Record<Push>& r) {
    r.name("mechanics.Push").field("body", &Push::body).field("inBodyAxes", &Push::inBodyAxes);
    r.field("point", &Push::point).field("force", &Push::force).field("torque", &Push::torque);
}

void Engine::Hold::describe(Record<Hold>& r) {
    r.name("mechanics.Hold").field("first", &Hold::first).field("second", &Hold::second);
    r.field("offset", &Hold::offset).field("turn", &Hold::turn);
}

struct Engine::Saved {
    Array positions;
    Array velocities;
    Array guessedAccelerations;
    Array efforts;
    Vector3 gravity;
    double stepLength = 0;
    std::vector<Push> pushes;
    std::vector<Hold> holds;

    static void describe(Record<Saved>& r) {
        r.name("mechanics.Saved").field("positions", &Saved::positions).field("velocities", &Saved::velocities);
        r.field("guessedAccelerations", &Saved::guessedAccelerations).field("efforts", &Saved::efforts);
        r.field("gravity", &Saved::gravity).field("stepLength", &Saved::stepLength);
        r.field("pushes", &Saved::pushes).field("holds", &Saved::holds);
    }
};

std::string Engine::save() const {
    const auto copyOf = [](const double* array, int size) { return Array(array, array + size); };
    const Saved saved{.positions = copyOf(data_->qpos, model_->nq),
                      .velocities = copyOf(data_->qvel, model_->nv),
                      .guessedAccelerations = copyOf(data_->qacc_warmstart, model_->nv),
                      .efforts = copyOf(data_->qfrc_applied, model_->nv),
                      .gravity = vectorAt(model_->opt.gravity),
                      .stepLength = model_->opt.timestep,
                      .pushes = pushes_,
                      .holds = holds_};
    std::string bytes;
    packObject(typeOf<Saved>(), &saved, bytes);
    return bytes;
}

void Engine::restore(std::string_view bytes) {
    Saved saved;
    unpackObject(bytes, typeOf<Saved>(), &saved);
    const auto fill = [](double* array, int size, const Array& values) {
        requireFit(std::cmp_equal(values.size(), size));
        std::ranges::copy(values, array);
    };
    mj_resetData(model_.get(), data_.get());
    fill(data_->qpos, model_->nq, saved.positions);
    fill(data_->qvel, model_->nv, saved.velocities);
    fill(data_->qacc_warmstart, model_->nv, saved.guessedAccelerations);
    fill(data_->qfrc_applied, model_->nv, saved.efforts);
    store(model_->opt.gravity, saved.gravity);
    model_->opt.timestep = saved.stepLength;
    pushes_ = std::move(saved.pushes);
    holds_ = std::move(saved.holds);
    const auto isBody = [&](int id) { return id >= 0 && id < model_->nbody; };
    requireFit(std::cmp_less_equal(holds_.size(), model_->neq));
    for (const Push& each : pushes_) requireFit(isBody(each.body));
    for (const Hold& each : holds_) requireFit(isBody(each.first) && isBody(each.second));
    locate();
}

Motion Engine::motion(const Body* body) const {
    const int id = idOf(body);
    std::array<double, 6> twist{};
    mj_objectVelocity(model_.get(), data_.get(), mjOBJ_XBODY, id, twist.data(), 0);
    return {
        {vectorAt(data_->xpos, id), quaternionAt(data_->xquat, id)}, vectorAt(twist.data(), 1), vectorAt(twist.data())};
}

Travel Engine::travel(const Node& joint) const {
    const int id = idOf(&joint);
    return {data_->qpos[model_->jnt_qposadr[id]], data_->qvel[model_->jnt_dofadr[id]]};
}

Vector3 Engine::specificForce(const Body* body, Vector3 point) {
    solveForces();
    const Motion now = motion(body);
    std::array<double, 6> change{};
    mj_objectAcceleration(model_.get(), data_.get(), mjOBJ_XBODY, idOf(body), change.data(), 0);
    const Vector3 arm = rotate(now.pose.orientation, point);
    return vectorAt(change.data(), 1) + cross(vectorAt(change.data()), arm) +
           cross(now.angularVelocity, cross(now.angularVelocity, arm));
}

double Engine::contactForce(const Body* body) {
    solveForces();
    const int id = idOf(body);
    double sum = 0;
    for (int i = 0; i < data_->ncon; ++i) {
        const mjContact& contact = data_->contact[i];
        if (model_->geom_bodyid[contact.geom1] != id && model_->geom_bodyid[contact.geom2] != id) continue;
        std::array<double, 6> force{};
        mj_contactForce(model_.get(), data_.get(), i, force.data());
        sum += force[0];
    }
    return sum;
}

double Engine::castRay(Vector3 origin, Vector3 unitDirection, const Body* carrier) const {
    const std::array from{origin.x, origin.y, origin.z};
    const std::array along{unitDirection.x, unitDirection.y, unitDirection.z};
    const int ownRoot = carrier != nullptr ? model_->body_rootid[idOf(carrier)] : -1;
    double nearest = unlimited;
    for (int i = 0; i < model_->ngeom; ++i) {
        if (model_->body_rootid[model_->geom_bodyid[i]] == ownRoot) continue;
        const double distance =
            model_->geom_type[i] == mjGEOM_MESH
                ? mj_rayMesh(model_.get(), data_.get(), i, from.data(), along.data())
                : mju_rayGeom(rowOf(data_->geom_xpos, i, 3), rowOf(data_->geom_xmat, i, 9),
                              rowOf(model_->geom_size, i, 3), from.data(), along.data(), model_->geom_type[i]);
        if (distance >= 0) nearest = std::min(nearest, distance);
    }
    return nearest;
}

Engine::Totals Engine::totals() {
    Totals sum;
    double mass = 0;
    Vector3 moment;
    model_->opt.enableflags |= mjENBL_ENERGY;  // only here, to spare each stage of a step the work
    mj_energyPos(model_.get(), data_.get());
    model_->opt.enableflags &= ~mjENBL_ENERGY;
    sum.energy = data_->energy[0];
    for (int i = 0; i < model_->nv; ++i) sum.energy += model_->dof_armature[i] * data_->qvel[i] * data_->qvel[i] / 2;
    for (int id = 1; id < model_->nbody; ++id) {
        if (model_->body_weldid[id] == 0) continue;
        std::array<double, 6> twist{};  // in the principal axes, at the centre of mass
        mj_objectVelocity(model_.get(), data_.get(), mjOBJ_BODY, id, twist.data(), 1);
        const Quaternion axes = quaternionAt(data_->xquat, id) * quaternionAt(model_->body_iquat, id);
        const Vector3 inertia = vectorAt(model_->body_inertia, id);
        const Vector3 spin{inertia.x * twist[0], inertia.y * twist[1], inertia.z * twist[2]};
        const Vector3 velocity = rotate(axes, vectorAt(twist.data(), 1));
        const Vector3 momentum = model_->body_mass[id] * velocity;
        mass += model_->body_mass[id];
        moment = moment + model_->body_mass[id] * vectorAt(data_->xipos, id);
        sum.momentum = sum.momentum + momentum;
        sum.angularMomentum = sum.angularMomentum + rotate(axes, spin) + cross(vectorAt(data_->xipos, id), momentum);
        sum.energy += (dot(spin, vectorAt(twist.data())) + dot(momentum, velocity)) / 2;
    }
    if (mass > 0) sum.angularMomentum = sum.angularMomentum - cross((1 / mass) * moment, sum.momentum);
    return sum;
}

}  // namespace vtb::mechanics
