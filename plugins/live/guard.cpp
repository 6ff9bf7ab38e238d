#include "guard.hpp"

#include "limits.hpp"
#include "training.hpp"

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
    const std::string& name = node.classInfo().name();
    return name == "scenario.Fault" || name == "scenario.Action" || name == "Connector" || name.starts_with("live.");
}

}  // namespace

std::span<const std::string_view> Guard::harmlessPlugins() {
    static constexpr std::array<std::string_view, 6> names{"signal", "scene",     "hydraulics",
                                                           "can",    "spacewire", "serial"};
    return names;
}

void Guard::refresh() {
    using List = Training::List;
    for (std::set<Key>* keys : {&operable_, &shown_, &hidden_}) keys->clear();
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
    }
}

bool Guard::sees(Rank rank, const Node& node) const {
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
    return (isResult || operable_.contains(key) || shown_.contains(key)) && !hidden_.contains(key) && sees(rank, node);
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
        if (member == nullptr || (member->textUse == TextUse::Plain && !member->hidden)) continue;
        if (!isFault || member->name != "port")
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
