// The part of Database that follows paths and patterns.
#include <vtb/database.hpp>
#include <vtb/path.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

namespace vtb {
namespace {

std::string placeName(const Node& node) {
    return node.parent() == nullptr ? "the model" : "'" + node.path() + "'";
}

Node* step(const Node& node, std::string_view written) {
    if (written == "..") return node.parent();
    return written.find('\\') == std::string_view::npos ? node.findChild(written)
                                                        : node.findChild(unescapeName(written));
}

/// A node may make children as it prepares, so one that lacks what a path names is prepared before its turn.
void prepareEarly(Node& node, std::uint64_t& preparedAs) {
    try {
        node.database().prepare(node);
    } catch (const Error&) {
        preparedAs = 0;  // its turn will come, and the error is then reported as its own
    }
}

template <class Prepare>
Node& walk(Path& path, Node& start, Prepare prepare) {
    Node* node = path.isAbsolute() ? &start.database().root() : &start;
    while (const auto name = path.takeStep()) {
        Node* next = step(*node, *name);
        if (next == nullptr) {
            prepare(*node);
            next = step(*node, *name);
        }
        if (next == nullptr) {
            NearestName nearest(*name);
            for (const Node* child = node->firstChild(); child != nullptr; child = child->nextSibling())
                nearest.consider(child->name());
            throw Error(fmt::format("there is no node '{}' in {}{}", *name, placeName(*node), nearest.hint()));
        }
        node = next;
    }
    return *node;
}

/// For a step such as "a**c", whose `**` stands at `stars`.
bool matchesAcrossLevels(std::string_view pattern, std::size_t stars, const Node& top, const Node& node) {
    const Node* first = &node;
    while (first->parent() != &top) first = first->parent();
    if (first == &node) return matchesName(pattern, node.name());
    return matchesName(pattern.substr(0, stars + 1), first->name()) &&
           matchesName(pattern.substr(stars + 1), node.name());
}

/// The nodes that the steps of a pattern lead to, in model order.
std::vector<Node*> matchNodes(Path& pattern, Node& start) {
    std::vector<Node*> nodes{pattern.isAbsolute() ? &start.database().root() : &start};
    for (auto name = pattern.takeStep(); name;) {
        const auto following = pattern.takeStep();
        std::vector<Node*> found;
        std::unordered_set<const Node*> seen;
        const auto take = [&](Node* node) {
            if (node != nullptr && (nodes.size() == 1 || seen.insert(node).second)) found.push_back(node);
        };
        for (Node* node : nodes) {
            if (*name == "**") {
                if (following) take(node);  // "a/**/b" finds a/b, but "a/**" is only what lies under a
                for (Node* under = node->firstChild(); under != nullptr; under = under->nextUnder(*node)) take(under);
            } else if (const std::size_t stars = name->find("**"); stars != std::string_view::npos) {
                for (Node* under = node->firstChild(); under != nullptr; under = under->nextUnder(*node)) {
                    if (matchesAcrossLevels(*name, stars, *node, *under)) take(under);
                }
            } else if (hasWildcard(*name)) {
                for (Node* child = node->firstChild(); child != nullptr; child = child->nextSibling()) {
                    if (matchesName(*name, child->name())) take(child);
                }
            } else {
                take(step(*node, *name));
            }
        }
        if (nodes.size() > 1)
            std::sort(found.begin(), found.end(), [](const Node* a, const Node* b) { return a->precedes(*b); });
        nodes = std::move(found);
        name = following;
    }
    return nodes;
}

bool isWanted(const Member& member, const std::optional<std::string_view>& pattern) {
    if (!pattern) return member.role == Role::Output && !member.hidden;
    if (!member.isProperty()) return false;
    if (member.name == *pattern) return true;
    const bool varies = member.role != Role::Parameter && member.role != Role::Event && !member.hidden;
    return (varies || !hasWildcard(*pattern)) && matchesName(*pattern, member.name);
}

void selectMembers(Node& node, const std::optional<std::string_view>& pattern, bool withPorts,
                   std::vector<Selection>& found) {
    for (const Member& member : node.classInfo().members()) {
        if (isWanted(member, pattern)) found.push_back({node.path() + ":" + member.name, &node.property(member)});
    }
    for (const Node* child = node.firstChild(); withPorts && child != nullptr; child = child->nextSibling()) {
        const auto* port = dynamic_cast<const Port*>(child);
        if (port == nullptr || (pattern && !matchesName(*pattern, port->name()))) continue;
        const std::vector<MemberRef> targets = port->targets();
        if (targets.empty() || !targets.front().member->isProperty()) continue;
        if (pattern || targets.front().member->role == Role::Output) {
            found.push_back({Endpoint{.port = port}.path(), &targets.front().property()});
        }
    }
}

}  // namespace

std::vector<MemberRef> Endpoint::members() const {
    return port != nullptr ? port->targets() : std::vector{member};
}

std::string Endpoint::path() const {
    return port != nullptr ? port->parent()->path() + ":" + port->name() : member.path();
}

Node& Database::resolveNode(std::string_view text, Node& start) const {
    Path path(text);
    if (path.member()) throw Error(fmt::format("'{}' names a member, where a node is wanted", text));
    return walk(path, path.isAbsolute() ? *root_ : start, [](Node& each) { prepareEarly(each, each.preparedAs_); });
}

Endpoint Database::resolveEndpoint(std::string_view text, Node& start) const {
    Path path(text);
    const std::optional<std::string_view> written = path.member();
    if (!written) throw Error(fmt::format("'{}' names no member; write NODE:MEMBER, such as '{}:out'", text, text));
    Node& node =
        walk(path, path.isAbsolute() ? *root_ : start, [](Node& each) { prepareEarly(each, each.preparedAs_); });
    if (const Member* member = node.classInfo().findMember(*written)) return {.member = {&node, member}};
    const std::string name = unescapeName(*written);
    if (const Member* member = node.classInfo().findMember(name)) return {.member = {&node, member}};
    if (node.findChild(name, true) == nullptr) prepareEarly(node, node.preparedAs_);
    if (const Node* port = node.findChild(name, true)) return {.port = static_cast<const Port*>(port)};

    NearestName nearest(name);
    for (const Member& member : node.classInfo().members()) {
        if (!member.hidden) nearest.consider(member.name);
    }
    for (const Node* child = node.firstChild(); child != nullptr; child = child->nextSibling()) {
        if (child->isPort_) nearest.consider(child->name());
    }
    throw Error(
        fmt::format("{} ({}) has no member '{}'{}", placeName(node), node.classInfo().name(), name, nearest.hint()));
}

Property& Database::property(std::string_view path) const {
    const std::vector<MemberRef> members = resolveEndpoint(path, *root_).members();
    if (members.empty()) throw Error(fmt::format("{} is a bundle, which has no value", path));
    return members.front().property();
}

std::vector<Selection> Database::select(std::string_view pattern, Node& start) const {
    Path path(pattern);
    // Under "**" a Port would only repeat what is found anyway.
    const bool withPorts = pattern.find("**") == std::string_view::npos;
    std::vector<Selection> found;
    for (Node* node : matchNodes(path, start)) selectMembers(*node, path.member(), withPorts, found);
    if (found.empty() && !withPorts) {
        Path again(pattern);
        for (Node* node : matchNodes(again, start)) selectMembers(*node, path.member(), true, found);
    }
    if (!found.empty()) return found;
    if (!hasWildcard(pattern)) {
        if (!path.member()) throw Error(fmt::format("{} has no outputs", placeName(resolveNode(pattern, start))));
        for (const MemberRef& member : resolveEndpoint(pattern, start).members())
            found.push_back({member.path(), &member.property()});
    }
    if (found.empty()) throw Error(fmt::format("'{}' finds nothing that has a value", pattern));
    return found;
}

}  // namespace vtb
