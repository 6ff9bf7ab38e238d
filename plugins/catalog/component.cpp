#include "component.hpp"

#include <vtb/catalog.hpp>
#include <vtb/database.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace vtb::catalog {
namespace {

constexpr int deepestParts = 20;

/// Gives what `work` throws the place of the blueprint.
template <class Work>
void blaming(const Blueprint& blueprint, Work work) {
    try {
        work();
    } catch (const Error& error) {
        if (!error.location().file.empty()) throw;
        throw Error(blueprint.location(), error.message());
    }
}

std::size_t endOfFormula(std::string_view text, std::size_t start) {
    for (int depth = 0; start < text.size(); ++start) {
        depth += text[start] == '(' ? 1 : text[start] == ')' ? -1 : 0;
        if (depth == 0) return start;
    }
    throw Error(fmt::format("'{}' lacks a closing bracket", text));
}

/// `text` is what `formula` has come to.
Value valueFrom(const Member& member, std::string_view formula, const std::string& text) {
    try {
        return member.format.parse(text);
    } catch (const Error& error) {
        throw Error(fmt::format(R"({}="{}": {})", member.name, formula, error.message()));
    }
}

void checkDepthOf(const Instance& part) {
    int depth = 0;
    bool recurs = false;
    for (const Node* above = part.parent(); above != nullptr; above = above->parent()) {
        const auto* const whole = dynamic_cast<const Instance*>(above);
        if (whole == nullptr) continue;
        ++depth;
        recurs = recurs || whole->type().folders.front() == part.type().folders.front();
    }
    if (depth <= deepestParts) return;
    throw Error(recurs ? fmt::format("the type '{}' is among its own parts", part.type().name)
                       : fmt::format("parts are nested more than {} deep", deepestParts));
}

}  // namespace

void Instance::describe(Class<Instance>& c) {
    c.help("Made from a type of the catalog, whose attributes, inputs and malfunctions become its members.");
    c.abstract();
    c.parameter("type", &Instance::type_, "A folder of the catalog").shaping().required();
    c.parameter("sheet", &Instance::sheet_, "The data sheet of a product, which fills in its attributes").shaping();
    c.parameter("catalog", &Instance::folder_, "A folder of types, to look in before the library's")
        .inputFile()
        .shaping();
    c.state("followed", &Instance::followed_, "What the formulas that read its inputs last came to").hidden();
    c.shape(&addTraits);
}

void Instance::addTraits(Shape& shape) {
    const auto type = std::make_shared<ComponentType>(readType(shape.text("type"), shape.text("catalog")));
    for (Diagnostic& warning : shape.text("sheet").empty() ? Diagnostics() : applySheet(*type, shape.text("sheet")))
        shape.warn(std::move(warning.location), std::move(warning.message));
    std::vector<std::string> inputs;
    for (const Trait& trait : type->traits) {
        if (shape.freeName(trait.name) != trait.name)
            throw Error(fmt::format("the type '{}' cannot have '{}', because every component has such a member",
                                    type->name, trait.name));
        const bool isFixed = trait.kind == Trait::Kind::Attribute;
        const std::string help =
            trait.kind == Trait::Kind::Malfunction ? "A malfunction, from 0 to 1: " + trait.help : trait.help;
        MemberBuilder member = shape.add(isFixed ? Role::Parameter : Role::Input, trait.name, *trait.format.type, help);
        member.member().format = trait.format;
        trait.initial.empty() ? member.required() : member.initially(trait.initial);
        if (isFixed) member.fixed();
        if (!isFixed) inputs.push_back(trait.name);
    }
    shape.feedThrough(inputs, {}, &Instance::follow);
    shape.share(type);
}

void Instance::validate() {
    if (type().isRoute == (dynamic_cast<Route*>(this) != nullptr)) return;
    throw Error(fmt::format("'{}' is a type for a catalog.{}", type().name, type().isRoute ? "Route" : "Component"));
}

std::string Instance::expand(std::string_view text, bool* isLive) {
    std::string result;
    for (std::size_t start = text.find("$("); start != std::string_view::npos; start = text.find("$(")) {
        const std::size_t end = endOfFormula(text, start + 1);
        const std::string_view formula = trim(text.substr(start + 2, end - start - 2));
        result += text.substr(0, start);
        text.remove_prefix(end + 1);
        if (const Trait* const trait = type().findTrait(formula); trait != nullptr && !trait->format.type->isNumber()) {
            result += trait->format.format(get(formula));
            continue;
        }
        Expression expression(formula);
        for (std::size_t i = 0; i < expression.operands().size(); ++i) {
            const std::string& name = expression.operands()[i];
            const Trait* const trait = type().findTrait(name);
            if (trait == nullptr && !variables_.contains(name)) {
                NearestName nearest(name);
                for (const Trait& each : type().traits) nearest.consider(each.name);
                throw Error(fmt::format("the type '{}' has no '{}'{}", type().name, name, nearest.hint()));
            }
            const double value = trait != nullptr ? get(name).as<double>() : variables_.find(name)->second;
            expression.values()[i] =
                trait != nullptr && trait->kind == Trait::Kind::Malfunction ? std::clamp(value, 0.0, 1.0) : value;
            if (isLive != nullptr && trait != nullptr && trait->kind != Trait::Kind::Attribute) *isLive = true;
        }
        appendNumber(result, expression.evaluate());
    }
    return result += text;
}

Value Instance::defaultOf(const Trait& trait) {
    return trait.formula.empty() ? trait.initial : trait.format.parse(expand(trait.formula));
}

void Instance::build(const Pose& pose, const std::vector<Segment>& segments) {
    checkDepthOf(*this);
    variables_.insert({{"x", pose.position.x}, {"y", pose.position.y}, {"z", pose.position.z}});
    for (const Trait& trait : type().traits) {
        if (!trait.formula.empty() && std::isnan(get(trait.name).as<double>())) set(trait.name, defaultOf(trait));
    }
    unfinished_.clear();
    for (const Blueprint& socket : type().sockets) blaming(socket, [&] { addSocket(socket, pose); });
    for (const Blueprint& part : type().parts) {
        if (part.element->tag() != "EachSegment") make(*this, part);
        for (std::size_t i = 0; part.element->tag() == "EachSegment" && i < segments.size(); ++i)
            makeAlong(part, segments[i], i + 1);
    }
    for (const Unfinished& each : unfinished_) {
        blaming(each.blueprint, [&] {
            for (const auto& [name, text] : each.references)
                each.node->set(name, database().parse(each.node->classInfo().member(name), text, *each.node->parent()));
        });
    }
    for (const Unfinished& each : std::exchange(unfinished_, {}))
        blaming(each.blueprint, [&] { database().prepare(*each.node); });
}

void Instance::addSocket(const Blueprint& blueprint, const Pose& pose) {
    const auto vectorOf = [&](std::string_view attribute, Vector3 otherwise) {
        if (!blueprint.element->attribute(attribute)) return otherwise;
        const Value value = ValueFormat{&typeOf<Vector3>(), Unit("m")}.parse(expand(blueprint.text(attribute)));
        return value.as<Vector3>();
    };
    const bool isOutlet = blueprint.element->tag() == "Outlet";
    const Vector3 direction = vectorOf("direction", {isOutlet ? 1.0 : -1.0, 0, 0});
    if (norm(direction) == 0) throw Error("its direction cannot be 0");
    const Socket& socket = sockets_.emplace_back(Socket{blueprint.text("name"), pose * vectorOf("at", {}),
                                                        rotate(pose.orientation, (1 / norm(direction)) * direction),
                                                        blueprint.text("route"), isOutlet});
    variables_.emplace(socket.name + "_z", socket.position.z);
    unfinished_.push_back({&database().create<Port>(*this, socket.name, {{"of", blueprint.text("of")}}), blueprint});
}

void Instance::make(Node& parent, const Blueprint& blueprint) {
    blaming(blueprint, [&] {
        const std::shared_ptr<const ClassInfo> plain = database().catalog().get(blueprint.element->tag());
        const auto valueOf = [&](const Member& member, const std::string& text) {
            if (member.textUse == TextUse::InputFile) return Value(findFile(text, blueprint.document->file()));
            return valueFrom(member, blueprint.text(member.name), text);
        };
        std::vector<Setting> settings;
        for (const ElementAttribute& attribute : blueprint.element->attributes()) {
            const Member* const member = plain->findMember(attribute.name);
            if (member != nullptr && member->shaping)
                settings.push_back({attribute.name, valueOf(*member, expand(attribute.value))});
        }
        // A part's type is looked for first where this one's is.
        if (plain->name().starts_with("catalog.") && !blueprint.element->attribute("catalog"))
            settings.push_back({"catalog", type().catalogFolder()});
        Node& node = database().create(parent, plain, blueprint.text("name"), settings);
        Unfinished& later = unfinished_.emplace_back(Unfinished{&node, blueprint});
        for (const ElementAttribute& attribute : blueprint.element->attributes()) {
            if (attribute.name == "name" ||
                std::ranges::find(settings, attribute.name, &Setting::name) != settings.end())
                continue;
            const Member& member = node.classInfo().member(attribute.name);
            bool isLive = false;
            const std::string text = expand(attribute.value, &isLive);
            if (isLive && member.fixed)
                throw Error(fmt::format("'{}' is fixed, so it cannot follow an input or a malfunction", member.name));
            if (isLive) liveValues_.push_back({node.id(), member.name, std::string(attribute.value)});
            if (member.holdsReferences()) {
                later.references.emplace_back(attribute.name, text);
            } else {
                node.set(member.name, valueOf(member, text));
            }
        }
        for (const Element* child = blueprint.element->firstChild(); child != nullptr; child = child->nextSibling())
            make(node, {child, blueprint.document});
    });
}

void Instance::makeAlong(const Blueprint& blueprint, const Segment& segment, std::size_t number) {
    variables_["span"] = norm(segment.to - segment.from);
    Node& carrier = database().create(
        *this, "scene.Look", fmt::format("segment{}", number),
        {{"at", 0.5 * (segment.from + segment.to)}, {"rotation", turnTowards(segment.to - segment.from)}});
    carrier.set("form", carrier.classInfo().member("form").format.parse("none"));
    for (const Element* child = blueprint.element->firstChild(); child != nullptr; child = child->nextSibling())
        make(carrier, {child, blueprint.document});
}

/// Only what has changed is set, so that a malfunction that was set on a part stays.
void Instance::follow() {
    for (const Trait& trait : type().traits) {
        if (trait.kind == Trait::Kind::Attribute || !std::isnan(get(trait.name).as<double>())) continue;
        throw Error(fmt::format("its input '{}' is undefined (NaN). If that comes from the pressure of a part that is "
                                "cut off from its sources, read the part's 'gauge' instead",
                                trait.name),
                    ErrorCode::RunFailed);
    }
    std::vector<std::string> texts;
    for (const LiveValue& live : liveValues_) {
        const bool wasFollowed = texts.size() < followed_->size();
        const std::string& text = texts.emplace_back(expand(live.text));
        Node* const node = database().find(live.node);
        if (node != nullptr && !(wasFollowed && text == (*followed_)[texts.size() - 1]))
            node->set(live.member, valueFrom(node->classInfo().member(live.member), live.text, text));
    }
    followed_ = texts;
}

void PlacedInstance::describe(Class<PlacedInstance>& c) {
    c.help(
        "A component of the catalog, with its place. Its type's attributes, inputs and malfunctions become its "
        "members.");
    c.parameter("at", &PlacedInstance::at_, "Its origin; for a part, in the component around it").unit("m").fixed();
    c.parameter("rotation", &PlacedInstance::rotation_, "Its axes there").fixed();
    c.parameter("rollPitchYaw", &PlacedInstance::rollPitchYaw_, "Or turns about the fixed x, y and z, in that order")
        .unit("rad")
        .fixed();
    c.state("position", &PlacedInstance::position_, "In the world").unit("m");
    c.state("orientation", &PlacedInstance::orientation_, "In the world");
}

Pose PlacedInstance::localPose() const {
    const Quaternion q = *rotation_;
    const double length = std::hypot(q.w, norm({q.x, q.y, q.z}));
    if (length == 0) throw Error("its rotation cannot be all zero");
    return {*at_, Quaternion{q.w / length, q.x / length, q.y / length, q.z / length} * turnByAngles(*rollPitchYaw_)};
}

void PlacedInstance::prepare() {
    Pose pose = localPose();
    for (const Node* above = parent(); above != nullptr; above = above->parent()) {
        if (const auto* const outer = dynamic_cast<const PlacedInstance*>(above)) pose = outer->localPose() * pose;
    }
    position_ = pose.position;
    orientation_ = pose.orientation;
    validate();
    build(pose, {});
}

std::vector<Socket> socketsOf(const Node& node) {
    const auto* const placed = dynamic_cast<const PlacedInstance*>(&node);
    return placed != nullptr ? placed->sockets() : std::vector<Socket>();
}

}  // namespace vtb::catalog
