// The part of Design that follows an edit of a large model in time that does not depend on its size. Whatever it is
// unsure of, it leaves to a full build.
#include "design.hpp"

#include <vtb/connector.hpp>
#include <vtb/files.hpp>

#include <algorithm>

namespace vtb::gui {
namespace {

bool namesMember(std::string_view attribute) {
    return attribute != "name" && attribute != positionAttribute;
}

[[noreturn]] void needFullBuild() {
    throw Error("this edit needs a full build");
}

}  // namespace

bool Design::follow(const std::vector<const Element*>& edited) {
    try {
        if (isLarge()) {
            patch(edited);
            return false;
        }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the full build says what is wrong
    }
    rebuild();
    return true;
}

bool Design::isAttached(const Element& element) const {
    const Element* top = &element;
    while (top->parent() != nullptr) top = top->parent();
    return top == &document_.root();
}

Value Design::valueOf(const Member& member, std::string_view text, Node& scope) const {
    if (member.role != Role::Parameter && member.role != Role::Input) needFullBuild();
    if (member.textUse == TextUse::InputFile) return findFile(text, document_.file());
    return database().parse(member, text, scope);
}

/// False if the node has to be made anew.
bool Design::updateValues(Node& node, const Element& element) {
    const bool isRoot = node.parent() == nullptr;
    if (standsIn(node) || traced_.setters.contains(node.id().slot)) needFullBuild();
    if (!isRoot && (isConnector(node) || ownElement(*node.parent()) != element.parent() ||
                    element.attribute("name").value_or(node.name()) != node.name())) {
        return false;
    }
    for (const ElementAttribute& each : element.attributes()) {
        if (!isRoot && namesMember(each.name) && node.classInfo().findMember(each.name) == nullptr) needFullBuild();
    }
    for (const Member& member : node.classInfo().members()) {
        if (member.role != Role::Parameter && member.role != Role::Input) continue;
        const auto text = element.attribute(member.name);
        const ClassInfo& plain = member.shaping ? *node.classInfo().base() : node.classInfo();
        const Value value =
            text ? valueOf(member, *text, isRoot ? node : *node.parent()) : plain.members()[member.index].defaultValue;
        Property& property = node.property(member);
        if (property.isDriven() || value == property.get()) continue;
        if (member.shaping || pathUseOf(&member, text.value_or("")) != PathUse::None) return false;
        property.publish(value);
    }
    Database::validate(node);
    return true;
}

void Design::make(const Element& element, Node& parent, std::vector<Node*>& made) {
    if (element.tag() == "Include") needFullBuild();
    const std::shared_ptr<const ClassInfo> type = plugins_.get(element.tag());  // refuses Set, Replace and Remove
    std::vector<Setting> shaping;
    for (const ElementAttribute& each : element.attributes()) {
        const Member* const member = type->findMember(each.name);
        if (member != nullptr && member->shaping) shaping.push_back({each.name, valueOf(*member, each.value, parent)});
    }
    if (!element.attribute("name") && element.tag() != "Connector") needFullBuild();
    Node& node = database().create(parent, type, element.attribute("name").value_or(""), shaping);
    if (node.id().slot >= traced_.sources.size()) traced_.sources.resize(node.id().slot + std::size_t{1});
    traced_.sources[node.id().slot] = {node.id(), &element, &document_};
    index_->nodes[&element] = node.id();

    made.push_back(&node);
    for (const ElementAttribute& each : element.attributes()) {
        if (!namesMember(each.name)) continue;
        const Member& member = node.classInfo().member(each.name);
        if (!member.shaping) node.property(member).publish(valueOf(member, each.value, parent));
    }
    for (const Element* child = element.firstChild(); child != nullptr; child = child->nextSibling())
        make(*child, node, made);
}

void Design::patch(const std::vector<const Element*>& edited) {
    index();
    std::vector<const Element*> wanted = edited;
    const Subscription losses = database().onDelete([&](Node& node) {
        if (traced_.setters.contains(node.id().slot)) wanted.push_back(nullptr);
        if (sourceOf(node) != nullptr) wanted.push_back(ownElement(node));
    });
    for (const Element* element : edited) {
        if (element->tag() == "Set" || element->tag() == "Replace" || element->tag() == "Remove") needFullBuild();
        Node* const node = nodeOf(*element);
        if (node != nullptr && (!isAttached(*element) || !updateValues(*node, *element))) database().remove(*node);
    }
    if (std::find(wanted.begin(), wanted.end(), nullptr) != wanted.end()) needFullBuild();

    std::vector<Node*> made;
    for (const Element* element : std::vector(wanted)) {
        if (!isAttached(*element) || nodeOf(*element) != nullptr) continue;
        while (nodeOf(*element->parent()) == nullptr) element = element->parent();
        make(*element, *nodeOf(*element->parent()), made);
    }
    const auto rank = [](const Node* node) { return isPortNode(*node) ? 0 : isConnector(*node) ? 1 : 2; };
    std::stable_sort(made.begin(), made.end(), [&](const Node* a, const Node* b) { return rank(a) < rank(b); });
    for (Node* node : made) database().prepare(*node);
    for (Node* node : made) {
        addToIndex(*node);
        noteClasses(*node);
    }
    database().collectGarbage();
}

}  // namespace vtb::gui
