#include "guard.hpp"

#include "json.hpp"
#include "limits.hpp"

#include <vtb/connector.hpp>
#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::live {
namespace {

bool isFile(const Member& member) {
    return member.textUse == TextUse::InputFile || member.textUse == TextUse::OutputFile;
}

bool holdsText(const Type& type) {
    return type.kind == Kind::Text || (type.element != nullptr && holdsText(*type.element)) ||
           std::ranges::any_of(type.fields, [](const Type::Field& field) { return holdsText(*field.type); });
}

/// It runs a program, or works with files or devices.
bool reachesOut(const Node& node) {
    const ClassInfo& type = node.classInfo();
    return type.persistence() != Persistence::Saves || std::ranges::any_of(type.members(), isFile);
}

/// Why no client may give this member a value; empty if one may. Any text parameter could be a file's name or a
/// command, whatever its class says, and a method's argument could be code for the program behind its node.
std::string_view dangerOf(const Node& node, const Member& member) {
    if (member.format.type == nullptr) return {};
    if (isFile(member)) return "it is a file's name";
    if (member.role == Role::Method) return reachesOut(node) ? "its node works with files, programs or devices" : "";
    if (!holdsText(member.type())) return {};
    if (member.role == Role::Parameter) return "a text parameter could name a file or a program";
    return reachesOut(node) ? "text could name a file for its node" : "";
}

void refuseDanger(const MemberRef& target) {
    const std::string_view danger = dangerOf(*target.node, *target.member);
    if (!danger.empty()) throw Forbidden(fmt::format("no client may give a value to {}: {}", target.path(), danger));
}

bool isInstructorsTool(const Node& node) {
    const ClassInfo& type = node.classInfo();
    return std::ranges::any_of(type.members(), &Member::intercepts) || type.inherits("scenario.Action") ||
           type.inherits("Connector") || type.name().starts_with("live.");
}

/// Its state would show what a malfunction of the catalog component around it has done.
bool isInnerWorking(const Node& node) {
    const std::string& name = node.classInfo().name();
    const bool isOutward = name == "Node" || name.starts_with("scene.") || name.starts_with("catalog.") ||
                           dynamic_cast<const Port*>(&node) != nullptr;
    for (const Node* above = isOutward ? nullptr : node.parent(); above != nullptr; above = above->parent()) {
        if (above->classInfo().name().starts_with("catalog.")) return true;
    }
    return false;
}

bool isFinite(const Json& json) {
    if (json.is_structured()) return std::all_of(json.begin(), json.end(), isFinite);
    return !json.is_number_float() || std::isfinite(json.get<double>());
}

/// The value as the simulation will read it; empty if that will refuse it, or it is no quantity. Throws if it is not
/// finite.
Value finiteValue(const std::string& path, const Member& member, Value value) {
    if (member.format.type == nullptr || member.holdsReferences() || member.type().kind == Kind::Text) return {};
    try {
        if (value.kind() == Kind::Text) value = member.format.parse(value.as<std::string>());
    } catch (const Error&) {
        return {};
    }
    if (!isFinite(toJson(value))) throw Error(path + ": a client may give only finite numbers");
    return value;
}

}  // namespace

std::span<const std::string_view> Guard::harmlessPlugins() {
    static constexpr std::array<std::string_view, 6> names{"signal", "scene",     "hydraulics",
                                                           "can",    "spacewire", "serial"};
    return names;
}

void Guard::refresh() {
    using List = Training::List;
    for (std::set<Key>* keys : {&operable_, &shown_, &hidden_, &behindPorts_}) keys->clear();
    inner_.clear();
    ranges_.clear();
    controls_.clear();
    operablePaths_.clear();
    Node& root = database_.root();
    for (const Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        if (isInstructorsTool(*node) || (!made_.empty() && made_.contains(node->path())))
            hidden_.emplace(node, nullptr);
        const auto* const training = node->classInfo().isObserver() ? dynamic_cast<const Training*>(node) : nullptr;
        if (training == nullptr) continue;
        isTraining_ = true;
        for (const auto& [path, each] : training->find(List::Operable)) {
            operable_.emplace(each.node, each.member);
            operablePaths_.push_back(path);
        }
        for (const auto& [path, each] : training->find(List::Shown)) shown_.emplace(each.node, each.member);
        for (const auto& [path, each] : training->find(List::Hidden)) hidden_.emplace(each.node, each.member);
        for (const auto& [each, range] : training->ranges()) ranges_.emplace(Key{each.node, each.member}, range);
    }
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) notePart(*node);
}

void Guard::notePart(Node& node) {
    if (inner_.contains(node.parent()) || isInnerWorking(node)) inner_.insert(&node);
    try {
        if (const auto* const port = dynamic_cast<const Port*>(&node); port != nullptr && sees(Rank::Trainee, node)) {
            for (const MemberRef& each : port->targets()) behindPorts_.emplace(each.node, each.member);
        } else if (node.classInfo().inherits("scene.Control")) {
            const Endpoint sets = database_.resolveEndpoint(node.get("sets").as<std::string>(), *node.parent());
            for (const MemberRef& each : sets.members()) controls_.emplace(Key{each.node, each.member}, &node);
        }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what it names has been deleted
    }
}

bool Guard::sees(Rank rank, const Node& node) const {
    return !restricts(rank) || (!inner_.contains(&node) && seesLooksOf(rank, node));
}

bool Guard::seesLooksOf(Rank rank, const Node& node) const {
    for (const Node* above = restricts(rank) ? &node : nullptr; above != nullptr; above = above->parent()) {
        if (hidden_.contains({above, nullptr})) return false;
    }
    return true;
}

bool Guard::sees(Rank rank, const Node& node, const Member& member) const {
    if (member.hidden || !member.isProperty()) return false;
    if (!restricts(rank)) return true;
    const Key key{&node, &member};
    // A malfunction is a parameter or an input, and so is whatever is derived from one. A check's reason quotes them.
    const bool isResult = member.isComputed() &&
                          !(node.classInfo().isObserver() && holdsText(member.type()) && member.role == Role::State);
    const bool isOutward = isResult && (!inner_.contains(&node) || behindPorts_.contains(key));
    return (isOutward || operable_.contains(key) || shown_.contains(key)) && !hidden_.contains(key) &&
           seesLooksOf(rank, node);
}

std::vector<Selection> Guard::select(Rank rank, const std::string& pattern) const {
    if (pattern.size() > limits::patternBytes) return {};
    try {
        std::vector<Selection> found = database_.select(pattern, database_.root());
        std::erase_if(
            found, [&](const Selection& each) { return !sees(rank, each.property->owner(), each.property->member()); });
        // A way through a hidden node, and back by "..", would tell that it is there.
        const bool wanders = restricts(rank) && pattern.find("..") != std::string::npos;
        return wanders ? std::vector<Selection>() : found;
    } catch (const Error&) {
        return {};
    }
}

bool Guard::mayWrite(Rank rank, Property& property) const {
    const Member& member = property.member();
    const Node& node = property.owner();
    const bool hasRight = rank == Rank::Instructor || (rank == Rank::Trainee && operable_.contains({&node, &member}));
    return hasRight && member.role < Role::Output && !member.fixed && !member.shaping && !member.hidden &&
           !property.isDriven() && dangerOf(node, member).empty();
}

const Member& Guard::admitMember(Rank rank, const Command& command) const {
    if (rank == Rank::Viewer) throw Forbidden("a viewer cannot change the run");
    // One answer for all else, so that a trainee cannot ask what exists.
    if (rank == Rank::Trainee && std::ranges::find(operablePaths_, command.path) == operablePaths_.end())
        throw Forbidden(fmt::format("{} is not one of the controls that a trainee may work", command.path));
    const std::vector<MemberRef> targets = database_.resolveEndpoint(command.path, database_.root()).members();
    if (targets.empty()) throw Error(fmt::format("{} is a bundle, which has no value", command.path));
    for (const MemberRef& target : targets) {
        if (target.member->hidden) throw Forbidden(fmt::format("{} is its node's own business", target.path()));
        refuseDanger(target);
    }
    return *targets.front().member;
}

Range Guard::rangeFor(Rank rank, const Node& node, const Member& member) const {
    Range range;
    if (rank != Rank::Trainee) return range;
    const auto narrow = [&](double one, double other) {
        range = {std::max(range.low, std::min(one, other)), std::min(range.high, std::max(one, other))};
    };
    for (auto [each, end] = ranges_.equal_range({&node, &member}); each != end; ++each)
        narrow(each->second.low, each->second.high);
    for (auto [each, end] = controls_.equal_range({&node, &member}); each != end; ++each)
        narrow(each->second->get("low").as<double>(), each->second->get("high").as<double>());
    return range;
}

void Guard::admitValue(Rank rank, const std::string& path, const Value& value) const {
    if (rank != Rank::Trainee && value.kind() == Kind::Real && std::isfinite(value.as<double>())) return;
    for (const MemberRef& target : database_.resolveEndpoint(path, database_.root()).members())
        admitValue(rank, path, target, value);
}

void Guard::admitValue(Rank rank, const std::string& path, const MemberRef& target, const Value& value) const {
    const Value given = finiteValue(path, *target.member, value);
    if (given.kind() != Kind::Real && given.kind() != Kind::Integer) return;
    const Range range = rangeFor(rank, *target.node, *target.member);
    if (given.as<double>() < range.low || given.as<double>() > range.high)
        throw Forbidden(fmt::format("a trainee may give {} only values from {} to {}", path, range.low, range.high));
}

void Guard::admitEdit(Rank rank, const Command& command) const {
    if (rank != Rank::Instructor)
        throw Forbidden(fmt::format("a {} cannot change the model's structure", nameOf(rank)));
    if (command.action == Command::Action::Create) admitCreation(command);
    if (command.action != Command::Action::Connect) return;
    for (const std::string& end : {command.path, command.value.as<std::string>()}) {
        std::vector<MemberRef> members;
        try {
            members = database_.resolveEndpoint(end, database_.root()).members();
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): this batch makes its node, or is refused later
        }
        for (const MemberRef& each : members) {
            if (each.member->role == Role::Input) refuseDanger(each);
        }
    }
}

void Guard::admitCreation(const Command& command) const {
    const auto& name = command.value.as<std::string>();
    const bool isFault = name == "scenario.Fault";
    const bool isHarmless = name.find('.') != std::string::npos &&
                            std::ranges::count(harmlessPlugins(), name.substr(0, name.find('.'))) != 0;
    if (!isHarmless && !isFault && name != "Node" && name != "scenario.Check") {
        throw Forbidden(
            fmt::format("no client may make a {}; it may make a Node, a scenario.Fault or Check, and those of {}", name,
                        join({harmlessPlugins().begin(), harmlessPlugins().end()}, ", ")));
    }
    if (made_.size() >= limits::madeNodes) throw Error(fmt::format("clients may make {} nodes", limits::madeNodes));
    const auto type = database_.catalog().get(name);
    for (const Attribute& attribute : command.attributes) {
        const Member* const member = type->findMember(attribute.name);
        if (member != nullptr) finiteValue(command.path + ":" + member->name, *member, attribute.text);
        if (member == nullptr || (member->textUse == TextUse::Plain && !member->hidden)) continue;
        if (!member->intercepts)
            throw Forbidden(
                fmt::format("no client may give '{}' of a {}, which names files or paths", member->name, name));
        Node& parent = database_.resolveNode(command.path.substr(0, command.path.rfind('/') + 1), database_.root());
        for (const MemberRef& target : database_.resolveEndpoint(attribute.text, parent).members()) {
            if (target.member->format.type != nullptr && holdsText(target.member->type()))
                throw Forbidden(fmt::format("no client may put a fault on {}, which is text", target.path()));
        }
    }
    const std::size_t slash = command.path.rfind('/');
    if (isFault && slash != std::string::npos && slash > 0 && command.path[slash - 1] == '\\')
        throw Error("a fault's name cannot hold a slash");
}

void Guard::noteMade(const std::string& path) {
    try {
        made_.insert(database_.resolveNode(path, database_.root()).path());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the same batch has deleted it
    }
}

}  // namespace vtb::live
