// MuJoCo reads the file, with its defaults, includes and meshes. This describes the result.
#include "translation.hpp"

#include "dialects.hpp"
#include "library.hpp"
#include "structure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace vtb::mechanics {
namespace {

std::pair<std::string, std::string> bodyOrGround(const std::string& attribute, const std::string& body) {
    if (body.empty()) return {"grounded", "true"};
    return {attribute, body};
}

std::string number(double value) {
    return fmt::format("{}", value);
}

class Translator {
public:
    Translator(const std::string& text, const std::string& file)
        : file_(file),
          m_(compileModel(text, file)),
          d_(mj_makeData(m_.get())),
          bodies_(m_->nbody),
          carriers_(m_->nbody),
          joints_(m_->njnt) {
        mj_kinematics(m_.get(), d_.get());
    }

    Translation run() {
        applyFlags();
        if (m_->ntendon != 0) lacks("tendons");
        if (m_->npair != 0) lacks("explicit contact pairs");
        if (m_->opt.density != 0 || m_->opt.viscosity != 0) lacks("a surrounding fluid");
        for (int id = 1; id < m_->nbody; ++id) addBody(id);
        for (int id = 1; id < m_->nbody; ++id) addJoints(id);
        for (int id = 0; id < m_->ngeom; ++id) addShape(id);
        for (int id = 0; id < m_->nu; ++id) addMotor(id);
        for (int id = 0; id < m_->neq; ++id) addCoupling(id);
        for (int id = 0; id < m_->nexclude; ++id) {
            const std::string& first = bodies_[(m_->exclude_signature[id] >> 16) - 1];
            const std::string& second = bodies_[(m_->exclude_signature[id] & 0xFFFF) - 1];
            if (!first.empty() && !second.empty())
                items_.push_back(
                    {"NoContact", nameOf(mjOBJ_EXCLUDE, id, "apart"), {{"first", first}, {"second", second}}});
        }
        return {std::move(items_), vectorAt(m_->opt.gravity), m_->opt.timestep, m_->opt.integrator == mjINT_RK4};
    }

private:
    [[noreturn]] void lacks(const std::string& what) const {
        throw Error({file_}, fmt::format("it uses {}, which vtb cannot import", what));
    }

    /// What the file switches off as a whole is switched off part by part.
    void applyFlags() {
        const auto clear = [this](int flags, auto* values, int count) {
            if ((m_->opt.disableflags & flags) != 0) std::fill_n(values, count, 0);
        };
        clear(mjDSBL_GRAVITY, m_->opt.gravity, 3);
        clear(mjDSBL_CONSTRAINT | mjDSBL_CONTACT, m_->geom_contype, m_->ngeom);
        clear(mjDSBL_CONSTRAINT | mjDSBL_CONTACT, m_->geom_conaffinity, m_->ngeom);
        clear(mjDSBL_CONSTRAINT | mjDSBL_LIMIT, m_->jnt_limited, m_->njnt);
        clear(mjDSBL_CONSTRAINT | mjDSBL_FRICTIONLOSS, m_->dof_frictionloss, m_->nv);
        clear(mjDSBL_CONSTRAINT | mjDSBL_EQUALITY, m_->eq_active, m_->neq);
        clear(mjDSBL_PASSIVE, m_->dof_damping, m_->nv);
        clear(mjDSBL_PASSIVE, m_->jnt_stiffness, m_->njnt);
        clear(mjDSBL_CLAMPCTRL, m_->actuator_ctrllimited, m_->nu);
        clear(mjDSBL_ACTUATION, &m_->nu, 1);
    }

    /// MuJoCo lets a body, a joint and a motor share a name; siblings cannot.
    std::string nameOf(mjtObj type, int id, const std::string& kind, const std::string& owner = {}) {
        const char* const given = id >= 0 ? mj_id2name(m_.get(), type, id) : nullptr;
        std::string base = given != nullptr && *given != '\0' ? given : (owner.empty() ? kind : owner + "_" + kind);
        std::replace_if(
            base.begin(), base.end(),
            [](char c) { return std::string_view("/:*\\ \t.").find(c) != std::string_view::npos; }, '_');
        if (taken_.contains(base) && !base.ends_with(kind)) base += "_" + kind;
        std::string name = base;
        for (int n = 2; !taken_.insert(name).second; ++n) name = base + std::to_string(n);
        return name;
    }

    Pose poseOf(int body) const { return {vectorAt(d_->xpos, body), quaternionAt(d_->xquat, body)}; }

    void addBody(int id) {
        const int parent = m_->body_parentid[id];
        // What never moves is ground, and what has no mass is only a frame on its parent.
        if (m_->body_weldid[id] == 0 || (m_->body_mass[id] == 0 && m_->body_jntnum[id] == 0)) {
            carriers_[id] = carriers_[parent];
            bodies_[id] = bodies_[parent];
            return;
        }
        carriers_[id] = id;
        bodies_[id] = nameOf(mjOBJ_BODY, id, "body");
        Array inertia(6);
        for (int i = 0; i < 3; ++i) {
            const Vector3 a =
                rotate(quaternionAt(m_->body_iquat, id), {i == 0 ? 1.0 : 0, i == 1 ? 1.0 : 0, i == 2 ? 1.0 : 0});
            const std::array products{a.x * a.x, a.y * a.y, a.z * a.z, a.x * a.y, a.x * a.z, a.y * a.z};
            for (std::size_t k = 0; k < 6; ++k) inertia[k] += rowOf(m_->body_inertia, id, 3)[i] * products[k];
        }
        items_.push_back({"Body",
                          bodies_[id],
                          {{"at", numbers(poseOf(id).position)},
                           {"rotation", numbers(poseOf(id).orientation)},
                           {"mass", number(m_->body_mass[id])},
                           {"inertia", numbers(inertia)},
                           {"centre", numbers(vectorAt(m_->body_ipos, id))}}});
    }

    void addJoints(int body) {
        if (carriers_[body] != body) return;
        const Translation::Item rigid{
            "Joint", "", {bodyOrGround("parent", bodies_[m_->body_parentid[body]]), {"child", bodies_[body]}}};
        if (m_->body_jntnum[body] == 0)
            items_.emplace_back(rigid).name = nameOf(mjOBJ_JOINT, -1, "joint", bodies_[body]);
        for (int id = m_->body_jntadr[body]; id < m_->body_jntadr[body] + m_->body_jntnum[body]; ++id) {
            if (m_->jnt_type[id] == mjJNT_FREE) continue;
            Translation::Item& item = items_.emplace_back(rigid);
            item.name = joints_[id] = nameOf(mjOBJ_JOINT, id, "joint", bodies_[body]);
            item.attributes.emplace_back("at", numbers(vectorAt(m_->jnt_pos, id)));
            item.attributes.emplace_back("damping", number(m_->dof_damping[m_->jnt_dofadr[id]]));
            item.className = "BallJoint";
            if (m_->jnt_type[id] != mjJNT_BALL) {
                describeAxis(id, item);
            } else if (m_->jnt_limited[id] != 0 || m_->jnt_stiffness[id] != 0) {
                lacks(fmt::format("a stop or spring on the ball joint '{}'", item.name));
            }
        }
    }

    void describeAxis(int id, Translation::Item& item) const {
        const bool turns = m_->jnt_type[id] == mjJNT_HINGE;
        const int dof = m_->jnt_dofadr[id];
        const int place = m_->jnt_qposadr[id];
        item.className = turns ? "Hinge" : "Slider";
        item.attributes.emplace_back("axis", numbers(vectorAt(m_->jnt_axis, id)));
        const double* const range = rowOf(m_->jnt_range, id, 2);
        if (m_->jnt_limited[id] != 0) item.attributes.emplace_back("range", numbers(Array(range, range + 2)));
        for (const auto& [name, value] : {std::pair{"stiffness", m_->jnt_stiffness[id]},
                                          {"rest", m_->qpos_spring[place]},
                                          {"friction", m_->dof_frictionloss[dof]},
                                          {"armature", m_->dof_armature[dof]},
                                          {"drawnAt", m_->qpos0[place]},
                                          {(turns ? Hinge::freedom : Slider::freedom).start, m_->qpos0[place]}}) {
            if (value != 0) item.attributes.emplace_back(name, number(value));
        }
    }

    /// Only the corners of its hull, where MuJoCo has worked that out.
    Array pointsOf(int mesh) const {
        const int* const graph = m_->mesh_graphadr[mesh] >= 0 ? m_->mesh_graph + m_->mesh_graphadr[mesh] : nullptr;
        const int count = graph != nullptr ? graph[0] : m_->mesh_vertnum[mesh];
        Array points;
        for (int i = 0; i < count; ++i) {
            const float* const point =
                rowOf(m_->mesh_vert, m_->mesh_vertadr[mesh] + (graph != nullptr ? graph[2 + count + i] : i), 3);
            points.insert(points.end(), point, point + 3);
        }
        return points;
    }

    std::pair<std::string, Array> formOf(int id) const {
        const Vector3 s = vectorAt(m_->geom_size, id);
        switch (m_->geom_type[id]) {
            case mjGEOM_PLANE: return {"plane", {}};
            case mjGEOM_SPHERE: return {"sphere", {s.x}};
            case mjGEOM_CAPSULE: return {"capsule", {s.x, 2 * s.y}};
            case mjGEOM_CYLINDER: return {"cylinder", {s.x, 2 * s.y}};
            case mjGEOM_ELLIPSOID: return {"ellipsoid", {s.x, s.y, s.z}};
            case mjGEOM_BOX: return {"box", {2 * s.x, 2 * s.y, 2 * s.z}};
            case mjGEOM_MESH: return {"hull", pointsOf(m_->geom_dataid[id])};
            default: lacks("a height field");
        }
    }

    void addShape(int id) {
        const int body = m_->geom_bodyid[id];
        Pose pose{vectorAt(m_->geom_pos, id), quaternionAt(m_->geom_quat, id)};
        if (carriers_[body] != body) pose = inverse(poseOf(carriers_[body])) * poseOf(body) * pose;
        const auto [form, size] = formOf(id);
        items_.push_back({"Shape",
                          nameOf(mjOBJ_GEOM, id, "shape", bodies_[body]),
                          {{"body", bodies_[body]},
                           {"form", form},
                           {"size", numbers(size)},
                           {"at", numbers(pose.position)},
                           {"rotation", numbers(pose.orientation)},
                           {"friction", number(m_->geom_condim[id] > 1 ? *rowOf(m_->geom_friction, id, 3) : 0)},
                           {"layers", std::to_string(m_->geom_contype[id])},
                           {"collidesWith", std::to_string(m_->geom_conaffinity[id])}}});
        const double* const softness = rowOf(m_->geom_solref, id, mjNREF);
        if (softness[0] <= 0) lacks("a contact given by stiffness (a negative solref)");
        items_.back().attributes.emplace_back("contactTime", number(softness[0]));
        items_.back().attributes.emplace_back("contactDamping", number(softness[1]));
    }

    void addMotor(int id) {
        const int joint = *rowOf(m_->actuator_trnid, id, 2);
        const double* const bias = rowOf(m_->actuator_biasprm, id, mjNBIAS);
        const bool isServo = m_->actuator_biastype[id] == mjBIAS_AFFINE;
        if (m_->actuator_trntype[id] != mjTRN_JOINT || m_->jnt_type[joint] < mjJNT_SLIDE ||
            m_->actuator_dyntype[id] != mjDYN_NONE || m_->actuator_gaintype[id] != mjGAIN_FIXED ||
            (isServo ? bias[0] != 0 : m_->actuator_biastype[id] != mjBIAS_NONE)) {
            lacks(fmt::format("the actuator '{}', of a kind other than a motor or servo on a hinge or slider",
                              nameOf(mjOBJ_ACTUATOR, id, "actuator")));
        }
        const double gear = *rowOf(m_->actuator_gear, id, 6);
        const double gain = gear * *rowOf(m_->actuator_gainprm, id, mjNGAIN);
        const auto widest = [&](const double* ranges) {
            return std::max(-*rowOf(ranges, id, 2), rowOf(ranges, id, 2)[1]);
        };
        double limit = unlimited;
        if (m_->actuator_ctrllimited[id] != 0 && !isServo) limit = std::abs(gain) * widest(m_->actuator_ctrlrange);
        if (m_->actuator_forcelimited[id] != 0)
            limit = std::min(limit, std::abs(gear) * widest(m_->actuator_forcerange));
        items_.push_back({m_->jnt_type[joint] == mjJNT_HINGE ? "Motor" : "LinearMotor",
                          nameOf(mjOBJ_ACTUATOR, id, "motor", joints_[joint]),
                          {{"joint", joints_[joint]},
                           {"gear", number(isServo ? 1 : gain)},
                           {"limit", number(limit)},
                           {"stiffness", isServo ? number(0 - (bias[1] * gear * gear)) : ""},
                           {"damping", isServo ? number(0 - (bias[2] * gear * gear)) : ""}}});
    }

    void addCoupling(int id) {
        if (m_->eq_type[id] != mjEQ_WELD) lacks("an equality other than a weld");
        std::string first = bodies_[m_->eq_obj1id[id]];
        std::string second = bodies_[m_->eq_obj2id[id]];
        if (second.empty()) std::swap(first, second);
        items_.push_back({"Coupling",
                          nameOf(mjOBJ_EQUALITY, id, "coupling"),
                          {bodyOrGround("first", first),
                           {"second", second},
                           {"closed", m_->eq_active[id] != 0 ? "true" : "false"}}});
    }

    std::string file_;
    ModelPointer m_;
    DataPointer d_;
    std::vector<std::string> bodies_;  // by MuJoCo's ids; empty for the ground
    std::vector<int> carriers_;
    std::vector<std::string> joints_;
    std::set<std::string> taken_;
    std::vector<Translation::Item> items_;
};

}  // namespace

Translation translate(const std::string& file, bool freesBase) {
    Rewritten rewritten = rewriteForMujoco(file, freesBase);
    Translation translation = Translator(rewritten.text, file).run();
    translation.warnings = std::move(rewritten.warnings);
    for (Translation::Item& item : translation.items) {
        item.className.insert(0, "mechanics.");
        std::erase_if(item.attributes, [](const auto& attribute) { return attribute.second.empty(); });
    }
    return translation;
}

}  // namespace vtb::mechanics
