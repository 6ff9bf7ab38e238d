#include "plan.hpp"

#include "link.hpp"

#include <vtb/connector.hpp>
#include <vtb/judge.hpp>
#include <vtb/path.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::partitions {
namespace {

template <class T>
bool is(const Node& node) {
    return dynamic_cast<const T*>(&node) != nullptr;
}

/// It does nothing in a run, so it may name or hold nodes of any partition.
bool isPassive(const Node& node) {
    return typeid(node) == typeid(Node) || is<Model>(node) || is<Connector>(node) || is<Port>(node) || is<Link>(node) ||
           node.classInfo().name() == "Include" || (node.classInfo().isObserver() && !is<Component>(node));
}

void addNamed(std::vector<MemberRef>& named, std::string_view path, Node& start) {
    // An operand may name a part of a member, as in "body:position.x" or "filter:x[0]".
    while (true) {
        try {
            if (path.find(':') == std::string_view::npos)
                return named.push_back({&start.database().resolveNode(path, start)});
            const std::vector<MemberRef> members = start.database().resolveEndpoint(path, start).members();
            named.insert(named.end(), members.begin(), members.end());
            return;
        } catch (const Error&) {
            const std::size_t part = path.find_last_of(".[:");
            if (part == std::string_view::npos || path[part] == ':') return;  // no path, or one that its node refuses
            path = path.substr(0, part);
        }
    }
}

}  // namespace

std::vector<Node*> nodesOf(Database& database) {
    std::vector<Node*> nodes;
    for (Node* node = &database.root(); node != nullptr; node = node->nextUnder(database.root())) nodes.push_back(node);
    return nodes;
}

std::vector<MemberRef> namedBy(Node& node) {
    std::vector<MemberRef> named;
    for (const Member& member : node.classInfo().members()) {
        if (member.role != Role::Parameter || (!member.holdsReferences() && member.type().kind != Kind::Text)) continue;
        const Value value = node.property(member).get();
        if (member.holdsReferences()) {
            for (const NodeId id :
                 value.kind() == Kind::Reference ? std::vector{value.as<NodeId>()} : value.as<std::vector<NodeId>>()) {
                if (Node* const target = node.database().find(id)) named.push_back({target});
            }
            continue;
        }
        const std::string_view text = value.as<std::string>();
        if (member.textUse == TextUse::Paths) {
            for (const std::string_view path : splitPaths(text)) addNamed(named, path, *node.parent());
        }
        for (std::size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{', open + 1))
            addNamed(named, text.substr(open + 1, text.find('}', open) - open - 1), *node.parent());
    }
    return named;
}

void Partition::describe(Class<Partition>& c) {
    c.help("Marks what one process runs under --distributed or --partition: the nodes in it, and those that it names.");
    c.observer();
    c.reference("nodes", &Partition::nodes_, "Further subtrees, which stay where they are").fixed();
}

void Partition::validate() {
    const std::vector<Node*> nodes = nodesOf(database());
    if (*std::find_if(nodes.begin(), nodes.end(), [](const Node* node) { return is<Partition>(*node); }) == this)
        Plan{database()};
}

void Settings::describe(Class<Settings>& c) {
    c.help("How the partitions of a model work together.");
    c.observer();
    c.parameter("mode", &Settings::mode, "One clock and exact results; or each at its own pace, with data as it comes")
        .choices({"synchronized", "free"})
        .fixed();
    c.parameter("timeout", &Settings::timeout, "Wall time after which a silent partition is given up")
        .above(0)
        .atMost(1e6)
        .fixed();
    c.parameter("joinTimeout", &Settings::joinTimeout, "Wall time that partitions wait for each other at the start")
        .above(0)
        .atMost(1e6)
        .fixed();
}

std::string Cut::name() const {
    return fmt::format("the connector '{}' from {} to {}", wire->connector().path(), wire->from().path(),
                       wire->to().path());
}

Plan::Plan(Database& database) {
    const std::vector<Node*> nodes = nodesOf(database);
    std::unordered_map<const Node*, int> claims;
    for (Node* node : nodes) {
        if (const auto* const settings = dynamic_cast<const Settings*>(node)) {
            isFree = *settings->mode == Settings::Mode::Free;
            timeout = *settings->timeout;
            joinTimeout = *settings->joinTimeout;
        }
        const auto* const partition = dynamic_cast<const Partition*>(node);
        if (partition == nullptr) continue;
        if (std::count(names_.begin(), names_.end(), node->name()) != 0)
            throw Error(fmt::format("two partitions are called '{}'", node->name()));
        names_.push_back(node->name());
        claim(*node, static_cast<int>(names_.size()) - 1, claims);
        for (Node* top : partition->claimed()) claim(*top, static_cast<int>(names_.size()) - 1, claims);
    }
    if (names_.empty()) throw Error("the model has no partitions.Partition, so there is nothing to distribute");
    for (int pass = 0; pass < 3; ++pass) {  // a fault follows a connector, which follows a node
        for (Node* node : nodes) place(*node, claims);
    }
    for (Node* node : nodes) {
        if (const auto* const end = dynamic_cast<const LinkEnd*>(node)) end->check();
    }
    for (Node* node : nodes) {
        if (auto* const connector = dynamic_cast<Connector*>(node)) findCuts(*connector);
    }
    for (Node* node : nodes) refuseTies(*node);
    for (Node* node : nodes) {
        if (std::ranges::any_of(node->classInfo().members(), &Member::intercepts)) refuseFaultAtCut(*node);
    }
}

void Plan::claim(Node& top, int partition, std::unordered_map<const Node*, int>& claims) const {
    const int holder = claims.emplace(&top, partition).first->second;
    if (holder != partition)
        throw Error(
            fmt::format("'{}' is in two partitions, '{}' and '{}'", top.path(), names_[holder], names_[partition]));
}

void Plan::place(Node& node, const std::unordered_map<const Node*, int>& claims) {
    const Node* top = &node;
    while (top != nullptr && !claims.contains(top)) top = top->parent();
    int partition = top != nullptr ? claims.at(top) : 0;
    if (is<Judge>(node)) {
        partition = everywhere;
    } else if (const auto* const end = dynamic_cast<const LinkEnd*>(&node);
               end != nullptr && end->neighbour().node != nullptr) {
        partition = partitionOf(*end->neighbour().node);
    } else if (auto* const connector = dynamic_cast<Connector*>(&node);
               connector != nullptr && !connector->wires().empty()) {
        partition = partitionOf(*connector->wires().front().to().node);
    } else if (top == nullptr && !isPassive(node)) {
        // An action, a fault or a publisher goes to what it works on.
        const std::vector<MemberRef> named =
            isPassive(*node.parent()) ? namedBy(node) : std::vector<MemberRef>{{node.parent()}};
        if (!named.empty()) partition = std::max(partitionOf(*named.front().node), 0);
    }
    places_[node.id().slot] = {node.id(), partition};
}

int Plan::partitionOf(const Node& node) const {
    for (const Node* above = &node; above != nullptr; above = above->parent()) {
        const auto found = places_.find(above->id().slot);
        if (found != places_.end() && found->second.first == above->id()) return found->second.second;
    }
    return 0;
}

void Plan::findCuts(Connector& connector) {
    for (Wire& wire : connector.wires()) {
        const Node& from = *wire.from().node;
        const Node& to = *wire.to().node;
        if (partitionOf(from) == partitionOf(to)) continue;
        Cut cut{&wire};
        const auto refusal = [&](std::string_view advice) {
            const auto nameOf = [&](const Node& node) { return names_[std::max(partitionOf(node), 0)]; };
            return Error(fmt::format("{} joins the partitions '{}' and '{}' with no lookahead: {}", cut.name(),
                                     nameOf(from), nameOf(to), advice));
        };
        if (wire.carriesMessages()) {
            if (!is<LinkEnd>(from) || !is<LinkEnd>(to)) throw refusal("put a partitions.Link with a latency there");
            cut.lookahead = Cut::Lookahead::Latency;
        } else if (is<TaskStep>(from) || is<TaskStep>(to)) {
            cut.lookahead = is<TaskStep>(from) ? Cut::Lookahead::SourceTask : Cut::Lookahead::InputTask;
        } else if (!isFree) {
            throw refusal("a signal can be cut only where it leaves or enters a periodic task");
        }
        cuts_.push_back(cut);
    }
}

void Plan::refuseFaultAtCut(Node& fault) const {
    for (const MemberRef& port : namedBy(fault)) {
        const auto isPort = [&](const MemberRef& end) { return end.node == port.node && end.member == port.member; };
        for (const Cut& cut : cuts_) {
            if (isPort(cut.wire->from())) {
                throw Error(fmt::format("{} leaves the partition, so the fault '{}' can stand only on its input",
                                        cut.name(), fault.path()));
            }
            if (isPort(cut.wire->to()) && cut.lookahead == Cut::Lookahead::InputTask && !isFree) {
                throw Error(
                    fmt::format("{} has no lookahead, since the fault '{}' looks at it between its task's steps",
                                cut.name(), fault.path()));
            }
        }
    }
}

void Plan::refuseTies(Node& node) const {
    if (isPassive(node) || is<Judge>(node)) return;
    std::vector<MemberRef> tied = namedBy(node);
    tied.push_back({node.parent()});
    for (const MemberRef& other : tied) {
        const bool holdsOnly = other.node == node.parent() && isPassive(*other.node);
        if (holdsOnly || partitionOf(*other.node) == partitionOf(node)) continue;
        const int theirs = partitionOf(*other.node);
        throw Error(fmt::format("'{}' of the partition '{}' works directly on '{}', {}; only connectors can cross",
                                node.path(), names_[partitionOf(node)], other.node->path(),
                                theirs == everywhere ? "a check" : "which is in '" + names_[theirs] + "'"));
    }
}

}  // namespace vtb::partitions
