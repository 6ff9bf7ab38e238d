#include "design.hpp"

#include <vtb/connector.hpp>
#include <vtb/path.hpp>
#include <vtb/scene/drawing.hpp>
#include <vtb/scheduler.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::gui {

std::optional<Position> Position::parse(std::string_view text) {
    constexpr double farthest = 1e7;
    const std::vector<std::string_view> parts = split(text, " ,\t\r\n");
    if (parts.size() != 2) return {};
    const std::optional<double> x = parseNumber(parts[0]);
    const std::optional<double> y = parseNumber(parts[1]);
    if (!x || !y || std::abs(*x) > farthest || std::abs(*y) > farthest) return {};
    return Position{static_cast<int>(*x), static_cast<int>(*y)};
}

bool isLook(const Node& node) {
    return node.classInfo().inherits("scene.Look") || dynamic_cast<const scene::Drawing*>(&node) != nullptr;
}

Design::Design(Plugins& plugins, const Document& document, std::size_t largeFrom)
    : plugins_(plugins), document_(document), largeFrom_(largeFrom) {
    rebuild();
}

void Design::rebuild() {
    traced_.database.reset();
    traced_ = traceModel(plugins_, document_);
    if (!traced_.database) {
        traced_.database = std::make_unique<Database>(plugins_);
        traced_.sources.resize(root().id().slot + std::size_t{1});
        traced_.sources.back() = {root().id(), &document_.root(), &document_};
    }
    index_.reset();
    classes_.clear();
    hasLooks_ = false;
    noteClasses(root());
}

void Design::noteClasses(const Node& top) {
    std::set<const ClassInfo*> seen;
    for (const Node* node = &top; node != nullptr; node = node->nextUnder(top)) {
        if (!seen.insert(&node->classInfo()).second) continue;
        classes_.insert(node->classInfo().name());
        hasLooks_ = hasLooks_ || isLook(*node);
    }
}

Node* Design::find(std::string_view key) const {
    Path path(key);
    Node* node = &root();
    while (const auto step = path.takeStep()) {
        node = node->findChild(unescapeName(*step));
        if (node == nullptr) return nullptr;
    }
    if (!path.member()) return node;
    const std::string name = unescapeName(*path.member());
    Node* child = node->findChild(name);
    if (child == nullptr || isPortNode(*child)) return child;
    child = node->firstChild();
    while (child != nullptr && (child->name() != name || !isPortNode(*child))) child = child->nextSibling();
    return child;
}

Node& Design::get(std::string_view key) const {
    if (Node* node = find(key)) return *node;
    throw Error(fmt::format("there is no node '{}'", key));
}

std::string Design::freeName(const Node& parent, const std::string& wanted) {
    const auto taken = [&](const std::string& name) {
        return parent.findChild(name) != nullptr || parent.classInfo().findMember(name) != nullptr;
    };
    if (!taken(wanted)) return wanted;
    const std::string stem = wanted.substr(0, wanted.find_last_not_of("0123456789") + 1);
    std::size_t used = 1;
    std::size_t unused = 2;
    while (taken(stem + std::to_string(unused))) used = std::exchange(unused, 2 * unused);
    while (unused - used > 1) {
        const std::size_t middle = (used + unused) / 2;
        (taken(stem + std::to_string(middle)) ? used : unused) = middle;
    }
    return stem + std::to_string(unused);
}

const TracedModel::Source* Design::sourceOf(const Node& node) const {
    const std::size_t slot = node.id().slot;
    return slot < traced_.sources.size() && traced_.sources[slot].node == node.id() ? &traced_.sources[slot] : nullptr;
}

const Element* Design::ownElement(const Node& node) const {
    const TracedModel::Source* const source = sourceOf(node);
    return source != nullptr && source->document == &document_ ? source->element : nullptr;
}

Node* Design::nodeOf(const Element& element) {
    const auto found = index().nodes.find(&element);
    return found != index().nodes.end() ? database().find(found->second) : nullptr;
}

std::string Design::classNameOf(const Node& node) const {
    return standsIn(node) ? std::string(sourceOf(node)->element->tag()) : node.classInfo().name();
}

bool Design::standsIn(const Node& node) const {
    const TracedModel::Source* const source = sourceOf(node);
    return source != nullptr && source->standsIn;
}

std::optional<Position> Design::positionOf(const Node& node) const {
    const TracedModel::Source* const source = sourceOf(node);
    return source != nullptr ? Position::parse(source->element->attribute(positionAttribute).value_or(""))
                             : std::nullopt;
}

Given Design::given(const Node& node, const std::string& member) const {
    Given found;
    const TracedModel::Source* const source = sourceOf(node);
    if (source == nullptr) return found;
    if (const auto text = source->element->attribute(member)) found.text = *text;
    const auto [first, last] = traced_.setters.equal_range(node.id().slot);
    for (auto entry = first; entry != last; ++entry) {
        const TracedModel::Setter& setter = entry->second;
        if (setter.member != member && unescapeName(setter.member) != member) continue;
        if (found.ownSet == nullptr) found.otherwise = found.text;
        found.text = setter.element->attribute("value").value_or("");
        found.ownSet = setter.document == &document_ ? setter.element : nullptr;
    }
    found.overridesInclude = found.ownSet != nullptr && source->document != &document_;
    return found;
}

bool Design::isOverridden(const Node& node) const {
    const auto [first, last] = traced_.setters.equal_range(node.id().slot);
    return ownElement(node) == nullptr &&
           std::any_of(first, last, [&](const auto& entry) { return entry.second.document == &document_; });
}

Design::Index& Design::index() {
    if (index_) return *index_;
    index_.emplace().nodes.reserve(2 * database().size());
    for (Node* node = &root(); node != nullptr; node = node->nextUnder(root())) addToIndex(*node);
    return *index_;
}

void Design::addToIndex(Node& node) {
    const Element* const element = ownElement(node);
    if (element != nullptr) index_->nodes[element] = node.id();
    auto* const connector = dynamic_cast<Connector*>(&node);
    if (connector != nullptr && !connector->wires().empty()) return;
    bool refers = traced_.setters.contains(node.id().slot);
    if (element != nullptr) {
        refers = refers || element->firstChild() != nullptr;  // it may hold a Set, Replace or Remove
        for (const ElementAttribute& each : element->attributes())
            refers = refers || pathUseOf(node.classInfo().findMember(each.name), each.value) != PathUse::None;
        if (connector == nullptr && node.parent() != nullptr && !element->attribute("name"))
            index_->unnamed.push_back(node.id());
    }
    if (refers) index_->referrers.push_back(node.id());
}

void Design::addMentions(const Node& node, std::vector<Mention>& mentions) {
    const auto [first, last] = traced_.setters.equal_range(node.id().slot);
    for (auto entry = first; entry != last; ++entry) {
        const Element& set = *entry->second.element;
        const Node* const holder = entry->second.document == &document_ ? nodeOf(*set.parent()) : nullptr;
        if (holder == nullptr) continue;
        mentions.push_back({&set, "path", PathUse::One, holder});
        const PathUse use = pathUseOf(node.classInfo().findMember(entry->second.member), *set.attribute("value"));
        if (use == PathUse::Formula && node.parent() != nullptr) mentions.push_back({&set, "value", use, &node, 1});
        if (use == PathUse::One || use == PathUse::List) mentions.push_back({&set, "value", use, holder});
    }
    const Element* const element = ownElement(node);
    if (element == nullptr) return;
    std::size_t up = 1;
    for (const Node* above = node.parent(); above != nullptr && isPortNode(*above); above = above->parent()) ++up;
    for (const ElementAttribute& each : element->attributes()) {
        const bool isEnd = element->tag() == "Connector" && (each.name == "from" || each.name == "to");
        const PathUse use = isEnd ? PathUse::One : pathUseOf(node.classInfo().findMember(each.name), each.value);
        if (use != PathUse::None && node.parent() != nullptr && each.name != "name")
            mentions.push_back({element, std::string(each.name), use, &node, up});
    }
    if (isLarge() && element->tag() != "Include") return;  // its children may be all the model
    for (const Element* child = element->firstChild(); child != nullptr; child = child->nextSibling()) {
        if ((child->tag() == "Replace" || child->tag() == "Remove") && child->attribute("path"))
            mentions.push_back({child, "path", PathUse::One, &node});
    }
}

std::vector<Mention> Design::mentionsAround(const std::vector<Node*>& nodes) {
    std::vector<const Node*> candidates;
    for (const NodeId id : index().referrers) candidates.push_back(database().find(id));
    for (const Node* top : isLarge() ? nodes : std::vector{&root()}) {
        if (isPortNode(*top)) top = top->parent();
        for (const Node* node = top; node != nullptr; node = node->nextUnder(*top)) {
            candidates.push_back(node);
            for (const Connector* connector : database().connectorsOf(*node)) candidates.push_back(connector);
        }
    }
    std::vector<Mention> mentions;
    std::set<const Node*> seen{nullptr};
    for (const Node* node : candidates) {
        if (seen.insert(node).second) addMentions(*node, mentions);
    }
    std::set<std::pair<const Element*, std::string>> listed;  // a Set can reach several nodes through a Port
    std::erase_if(mentions, [&](const Mention& each) { return !listed.emplace(each.element, each.attribute).second; });
    return mentions;
}

std::vector<Node*> Design::unnamedNodes() {
    std::vector<Node*> nodes;
    for (const NodeId id : index().unnamed) {
        if (Node* node = database().find(id)) nodes.push_back(node);
    }
    return nodes;
}

std::string Design::refusal(const std::string& from, const std::string& to) const {
    std::string reason;
    Node& trial = database().create<Connector>(root(), {}, {{"from", from}, {"to", to}});
    try {
        database().prepare(trial);
        // In a large model, the check that follows each edit finds loops.
        for (const FeedThroughLoop& loop :
             isLarge() ? std::vector<FeedThroughLoop>() : Scheduler::findLoops(database()))
            reason = loop.closedBy == &trial ? loop.message : reason;
    } catch (const Error& error) {
        reason = error.what();
    }
    database().remove(trial);
    database().collectGarbage();
    return reason;
}

}  // namespace vtb::gui
