#include "node_extras.hpp"

#include <vtb/database.hpp>
#include <vtb/path.hpp>

#include <fmt/core.h>

namespace vtb {

void ChildIndex::place(const Entry& entry) {
    std::size_t at = wrap(entry.hash);
    while (entries_[at].node != nullptr) at = wrap(at + 1);
    entries_[at] = entry;
}

void ChildIndex::insert(Node& child) {
    if (2 * ++count_ > entries_.size()) {
        const std::vector<Entry> old =
            std::exchange(entries_, std::vector<Entry>(std::max<std::size_t>(64, 2 * entries_.size())));
        for (const Entry& entry : old) {
            if (entry.node != nullptr) place(entry);
        }
    }
    place({std::hash<std::string_view>()(child.name()), &child});
}

void ChildIndex::erase(const Node& child) {
    std::size_t at = wrap(std::hash<std::string_view>()(child.name()));
    while (entries_[at].node != &child) at = wrap(at + 1);
    entries_[at] = {};
    --count_;
    for (at = wrap(at + 1); entries_[at].node != nullptr; at = wrap(at + 1)) place(std::exchange(entries_[at], {}));
}

std::string MemberRef::path() const {
    return node->path() + ":" + member->name;
}

Property& MemberRef::property() const {
    if (!member->isProperty())
        throw Error(fmt::format("{} is a {}, which has no value", path(), roleName(member->role)));
    return node->property(*member);
}

Node::Node() = default;
Node::~Node() = default;

Node::Extras& Node::extras() {
    if (!extras_) extras_ = std::make_unique<Extras>();
    return *extras_;
}

std::string Node::path() const {
    if (parent_ == nullptr) return {};
    if (parent_->parent_ == nullptr) return escapeName(name_);
    return parent_->path() + "/" + escapeName(name_);
}

Uuid Node::uuid() const {
    if (extras_ && extras_->givenUuid) {
        const Uuid given = *extras_->givenUuid;
        for (const Node* above = parent_; above != nullptr; above = above->parent_) {
            if (above->extras_ && above->extras_->scopesUuids) return above->uuid().derive(given.toString());
        }
        return given;
    }
    if (parent_ == nullptr) return Uuid().derive("vtb");
    return parent_->uuid().derive((isPort_ ? ":" : "/") + name_);
}

std::vector<Node*> Node::children() const {
    std::vector<Node*> list;
    for (Node* child = firstChild_; child != nullptr; child = child->next_) list.push_back(child);
    return list;
}

Node* Node::findChild(std::string_view name) const {
    Node* const child = findChild(name, false);
    return child != nullptr ? child : findChild(name, true);
}

Node* Node::findChild(std::string_view name, bool port) const {
    if (extras_ && !extras_->children.empty()) {
        return extras_->children.find(name, [&](const Node& child) { return child.isPort_ == port; });
    }
    for (Node* child = firstChild_; child != nullptr; child = child->next_) {
        if (child->name_ == name && child->isPort_ == port) return child;
    }
    return nullptr;
}

Node* Node::nextUnder(const Node& top) const {
    if (firstChild_ != nullptr) return firstChild_;
    for (const Node* node = this; node != &top; node = node->parent_) {
        if (node->next_ != nullptr) return node->next_;
    }
    return nullptr;
}

bool Node::precedes(const Node& other) const {
    const Node* a = this;
    const Node* b = &other;
    while (a->depth_ > b->depth_) a = a->parent_;
    while (b->depth_ > a->depth_) b = b->parent_;
    if (a == b) return depth_ < other.depth_;
    while (a->parent_ != b->parent_) {
        a = a->parent_;
        b = b->parent_;
    }
    return a->serial_ < b->serial_;
}

void Node::attach(Node& child) {
    child.parent_ = this;
    child.depth_ = depth_ + 1;
    if (firstChild_ == nullptr) {
        firstChild_ = &child;
    } else {
        child.previous_ = firstChild_->previous_;
        child.previous_->next_ = &child;
        child.serial_ = child.previous_->serial_ + 1;
    }
    firstChild_->previous_ = &child;

    constexpr std::uint64_t longestPlainList = 16;
    if (extras_ && !extras_->children.empty()) {
        extras_->children.insert(child);
    } else if (child.serial_ >= longestPlainList) {
        for (Node* each = firstChild_; each != nullptr; each = each->next_) extras().children.insert(*each);
    }
}

void Node::detach(Node& child) {
    if (extras_ && !extras_->children.empty()) extras_->children.erase(child);
    (child.next_ != nullptr ? child.next_ : firstChild_)->previous_ = child.previous_;
    (firstChild_ == &child ? firstChild_ : child.previous_->next_) = child.next_;
    child.next_ = nullptr;
}

Property& Node::property(std::string_view name) {
    return MemberRef{this, &class_->member(name)}.property();
}

Property& Node::propertyOfType(std::string_view name, const Type& type) {
    Property& found = property(name);
    if (!found.member().type().is(type)) {
        throw Error(fmt::format("{} holds {}, not {}", found.path(), found.member().type().name, type.name));
    }
    return found;
}

Value Node::call(std::string_view method, const Value& argument) {
    const Member& member = class_->member(method);
    if (member.role != Role::Method)
        throw Error(fmt::format("{}:{} is a {}, not a method", path(), method, roleName(member.role)));
    member.format.check(argument);
    return member.invoke(member, *this, argument);
}

void Node::latchInputs() {
    if (!class_->latches()) return;
    for (const Member& member : class_->members()) {
        if (member.role != Role::Parameter && member.role != Role::Input) continue;
        if (member.type().kind != Kind::Real) {
            property(member).latch();
        } else if (property(member).isLatched()) {
            auto* const copies = reinterpret_cast<double*>(address(member) + sizeof(Property));
            copies[1] = copies[0];
        }
    }
}

void Node::publishOutputs() {
    std::vector<Property*>& changed = database_->changed_;
    const std::size_t first = changed.size();  // a subscriber may publish another node's meanwhile
    for (const Member& member : class_->members()) {
        if (member.isComputed() && property(member).commit()) changed.push_back(&property(member));
    }
    for (std::size_t i = first; i < changed.size(); ++i) changed[i]->notify();
    changed.resize(first);
}

void Node::keep(Subscription subscription) {
    extras().subscriptions.push_back(std::move(subscription));
}

void Node::log(Severity severity, const std::string& message) const {
    database_->log(severity, *this, message);
}

Node* detail::findNode(const Property& holder, NodeId id) {
    return holder.owner().database().find(id);
}

}  // namespace vtb
