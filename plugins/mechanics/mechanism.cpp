// Arranges a world's bodies as the trees that MuJoCo wants.
#include "library.hpp"
#include "structure.hpp"

#include <vtb/document.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

namespace vtb::mechanics {
namespace {

/// What hangs on one body, or on the ground.
struct Branch {
    std::vector<const Joint*> joints;
    std::vector<const Solid*> shapes;
    std::vector<const Body*> children;

    const Body* parent() const { return joints.empty() ? nullptr : joints.front()->parentBody(); }
};
using Branches = std::map<const Body*, Branch>;

std::string massAndShapes(const Body* body, const Branch& branch) {
    std::string text;
    double density = 0;
    if (const auto inertia = body != nullptr ? body->inertia() : std::nullopt) {
        text =
            fmt::format(R"(<inertial mass="{}" diaginertia="{}" pos="{}" quat="{}"/>)", body->mass(),
                        numbers(inertia->moments), numbers(inertia->axes.position), numbers(inertia->axes.orientation));
    } else if (body != nullptr) {
        double volume = 0;
        for (const Solid* shape : branch.shapes) volume += shape->volume();
        density = body->mass() / volume;
    }
    for (const Solid* shape : branch.shapes) text += shape->mjcf(density * shape->volume());
    return text;
}

void writeBranch(std::string& text, Branches& branches, const Body* body) {
    Branch& branch = branches[body];
    text += massAndShapes(body, branch);
    if (body != nullptr && branch.joints.empty()) text += "<freejoint/>";
    for (const Joint* joint : branch.joints) text += joint->mjcf();
    for (const Body* child : branch.children) {
        const Pose pose = body != nullptr ? inverse(body->drawnPose()) * child->drawnPose() : child->drawnPose();
        text += fmt::format(R"(<body name="{}" pos="{}" quat="{}">)", mjcfName(*child), numbers(pose.position),
                            numbers(pose.orientation));
        writeBranch(text, branches, child);
        text += "</body>";
    }
}

void addJoint(Branch& branch, const Joint& joint) {
    if (!branch.joints.empty() && branch.joints.front()->parentBody() != joint.parentBody()) {
        throw Error(fmt::format("'{}' and '{}' give '{}' two parents; close a loop with a mechanics.Coupling",
                                branch.joints.front()->path(), joint.path(), joint.childBody()->path()));
    }
    branch.joints.push_back(&joint);
}

void checkBody(Branches& branches, const Body& body) {
    const std::vector<const Solid*>& shapes = branches[&body].shapes;
    if (!body.givesInertia() && std::none_of(shapes.begin(), shapes.end(), std::mem_fn(&Solid::hasVolume)))
        throw Error(fmt::format("'{}' needs 'inertia', or a shape other than a hull to take it from", body.path()));
    std::size_t depth = 0;
    for (const Body* above = &body; above != nullptr; above = branches[above].parent()) {
        if (++depth > branches.size())
            throw Error(
                fmt::format("'{}' hangs on a loop of joints; close a loop with a mechanics.Coupling", body.path()));
    }
}

Branches arrange(const std::vector<Part*>& parts) {
    Branches branches;
    for (const Part* part : parts) {
        if (const auto* shape = dynamic_cast<const Solid*>(part)) branches[shape->body()].shapes.push_back(shape);
        const auto* const joint = dynamic_cast<const Joint*>(part);
        // A joint without two bodies of its own reports that itself.
        if (joint != nullptr && joint->childBody() != nullptr && joint->childBody() != joint->parentBody())
            addJoint(branches[joint->childBody()], *joint);
    }
    for (const Part* part : parts) {
        if (const auto* body = dynamic_cast<const Body*>(part)) {
            branches[branches[body].parent()].children.push_back(body);
            checkBody(branches, *body);
        }
    }
    return branches;
}

}  // namespace

std::string mjcfName(const Node& node) {
    return escapeAttribute("/" + node.path());
}

void checkMechanism(const std::vector<Part*>& parts) {
    arrange(parts);
}

std::string mjcfOf(const std::vector<Part*>& parts, std::size_t welds) {
    Branches branches = arrange(parts);
    std::string assets;
    std::string exclusions;
    for (const Part* part : parts) {
        if (const auto* pair = dynamic_cast<const NoContact*>(part)) exclusions += pair->mjcf();
        if (const auto* shape = dynamic_cast<const Solid*>(part)) assets += shape->mjcfAsset();
    }
    std::string text = "<asset>" + assets + "</asset><worldbody>";
    writeBranch(text, branches, nullptr);
    text += "</worldbody><contact>" + exclusions + "</contact><equality>";
    // A weld gets its bodies as it closes. It is as stiff as can be: MuJoCo raises the time constant to two steps.
    const std::vector<const Body*>& roots = branches[nullptr].children;
    for (std::size_t i = 0; i < welds && !roots.empty(); ++i) {
        text += fmt::format(R"(<weld body1="{}" active="false" solref="1e-9 1" solimp="0.9999 0.9999 0.001"/>)",
                            mjcfName(*roots.front()));
    }
    return text + "</equality>";
}

}  // namespace vtb::mechanics
