#include "plant.hpp"

#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::gui {

std::vector<FreeSocket> freeSocketsUnder(Node& parent) {
    std::set<const Node*> taken;
    for (Node* child : parent.children()) {
        if (child->classInfo().name() != routeClass && !isConnector(*child)) continue;
        for (const char* end : {"from", "to"}) {
            try {
                taken.insert(parent.database().resolveEndpoint(child->get(end).as<std::string>(), parent).port);
            } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is among the model's problems
            }
        }
    }
    std::vector<FreeSocket> sockets;
    for (Node* child : parent.children()) {
        for (const catalog::Socket& socket : catalog::socketsOf(*child)) {
            const auto isTaken = [&](const Node* port) {
                return port != nullptr && port->parent() == child && port->name() == socket.name;
            };
            if (std::ranges::none_of(taken, isTaken)) sockets.push_back({child, socket});
        }
    }
    return sockets;
}

namespace {

bool fit(const FreeSocket& a, const FreeSocket& b) {
    return a.part != b.part && a.socket.isOutlet != b.socket.isOutlet && a.socket.route == b.socket.route;
}

Joint jointOf(const FreeSocket& a, const FreeSocket& b) {
    if (!a.socket.isOutlet) return jointOf(b, a);
    const auto pathOf = [](const FreeSocket& end) {
        return escapeName(end.part->name()) + ":" + escapeName(end.socket.name);
    };
    return {a.part->parent()->path(), pathOf(a), pathOf(b), a.socket.route};
}

/// It stays upright, and leaves room for a short route.
Snap snapOf(const FreeSocket& own, const FreeSocket& other) {
    const Vector3 outwards = own.socket.direction;
    const Vector3 wanted = -1 * other.socket.direction;
    const bool areLevel = std::abs(outwards.z) < 0.5 && std::abs(wanted.z) < 0.5;
    const double angle = std::atan2(cross(outwards, wanted).z, (outwards.x * wanted.x) + (outwards.y * wanted.y));
    const Quaternion turn = areLevel && std::abs(angle) > 1e-9 ? turnAbout({0, 0, 1}, angle) : Quaternion();
    const double lead = own.socket.route.empty() ? 0 : 0.1;
    const Vector3 target = other.socket.position + (lead * (other.socket.direction - rotate(turn, outwards)));
    const auto origin = own.part->get("position").as<Vector3>();
    return {target - origin - rotate(turn, own.socket.position - origin), turn, jointOf(own, other)};
}

}  // namespace

Node* partAround(Node& node) {
    Node* outermost = nullptr;
    for (Node* each = &node; each != nullptr; each = each->parent()) {
        if (each->classInfo().name() == partClass || each->classInfo().name() == routeClass) outermost = each;
    }
    return outermost;
}

std::string addPart(Editor& editor, const std::string& parent, const std::string& type,
                    std::vector<Attribute> attributes) {
    attributes.insert(attributes.begin(), {{"name", lowerCase(type.substr(0, 1)) + type.substr(1)}, {"type", type}});
    std::string key;
    editor.edit("Add " + type, [&] {
        for (const catalog::TypeSummary& summary : catalog::listTypes()) {
            for (const std::string& needed : summary.needs) {
                if (summary.name == type && !editor.design().usesClass(needed)) editor.add("", needed);
            }
        }
        key = editor.add(parent, std::string(partClass), attributes);
    });
    return key;
}

std::optional<Snap> findSnap(const Node& part, Vector3 shift, Vector3 eye) {
    const std::vector<FreeSocket> sockets = freeSocketsUnder(*part.parent());
    double nearest = 0.06;  // in radians
    std::optional<Snap> best;
    for (const FreeSocket& own : sockets) {
        if (own.part != &part) continue;
        const Vector3 toOwn = own.socket.position + shift - eye;
        for (const FreeSocket& other : sockets) {
            const Vector3 toOther = other.socket.position - eye;
            const double angle = std::atan2(norm(cross(toOwn, toOther)), dot(toOwn, toOther));
            if (!fit(own, other) || angle >= nearest) continue;
            nearest = angle;
            best = snapOf(own, other);
        }
    }
    return best;
}

Joint findJoint(const Node& first, const Node& second) {
    const std::vector<FreeSocket> sockets = freeSocketsUnder(*first.parent());
    std::map<std::pair<bool, double>, Joint> joints;
    for (const FreeSocket& a : sockets) {
        for (const FreeSocket& b : sockets) {
            if (a.part == &first && b.part == &second && fit(a, b))
                joints.emplace(std::pair(!a.socket.isOutlet, norm(a.socket.position - b.socket.position)),
                               jointOf(a, b));
        }
    }
    if (joints.empty())
        throw Error(fmt::format("'{}' and '{}' have no free inlet and outlet that fit, or are in different groups",
                                first.name(), second.name()));
    return joints.begin()->second;
}

void addJoint(Editor& editor, const Joint& joint) {
    std::vector<Attribute> attributes{{"from", joint.from}, {"to", joint.to}};
    if (!joint.route.empty())
        attributes.insert(attributes.begin(), {{"name", lowerCase(joint.route)}, {"type", joint.route}});
    editor.add(joint.parent, joint.route.empty() ? "Connector" : std::string(routeClass), attributes);
}

}  // namespace vtb::gui
