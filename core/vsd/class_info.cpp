#include <vtb/class_info.hpp>
#include <vtb/node.hpp>
#include <vtb/port.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb {

/// The head of a property that no C++ class declares; its two copies follow it.
struct RunTimeProperty final : Property {};

bool PortKind::accepts(const PortKind& other) const {
    const auto names = [](const PortKind& kind, const std::string& mate) {
        return kind.mates.empty() ? kind.name == mate
                                  : std::find(kind.mates.begin(), kind.mates.end(), mate) != kind.mates.end();
    };
    return names(*this, other.name) || names(other, name) || names(*this, "*") || names(other, "*");
}

std::string_view roleName(Role role) {
    constexpr auto names = std::to_array<std::string_view>(
        {"parameter", "state", "input", "output", "event", "message port", "bundle", "method"});
    return names.at(static_cast<std::size_t>(role));
}

ClassInfo::ClassInfo() = default;
ClassInfo::ClassInfo(const ClassInfo&) = default;
ClassInfo::~ClassInfo() = default;

bool ClassInfo::inherits(std::string_view className) const {
    return name_ == className || (base_ && base_->inherits(className));
}

bool ClassInfo::inherits(const ClassInfo& other) const {
    for (const ClassInfo* level = this; level != nullptr; level = level->base()) {
        if (level == &other) return true;
    }
    return false;
}

const Member* ClassInfo::findMember(std::string_view name) const {
    constexpr std::size_t fewMembers = 24;
    if (name.empty()) return nullptr;
    if (members_.size() <= fewMembers || byName_.size() != members_.size()) {
        for (const Member& member : members_) {
            if (member.name.size() == name.size() && member.name.back() == name.back() && member.name == name)
                return &member;
        }
    } else {
        const auto found = std::partition_point(byName_.begin(), byName_.end(),
                                                [&](std::uint32_t index) { return members_[index].name < name; });
        if (found != byName_.end() && members_[*found].name == name) return &members_[*found];
    }
    for (const Member& member : members_) {
        if (std::find(member.formerNames.begin(), member.formerNames.end(), name) != member.formerNames.end())
            return &member;
    }
    return nullptr;
}

const Member& ClassInfo::member(std::string_view name) const {
    if (const Member* found = findMember(name)) return *found;
    NearestName nearest(name);
    for (const Member& member : members_) {
        if (!member.hidden) nearest.consider(member.name);
    }
    throw Error(fmt::format("{} has no member '{}'{}", name_, name, nearest.hint()));
}

void ClassInfo::refuseMethod() const {
    throw Error(fmt::format("an event can only call a method that {} describes; add it with c.method(...)", name_));
}

Node* ClassInfo::build(void* place) const {
    Node* node = construct_(place);
    if (node != place) throw Error(fmt::format("{} must name its vtb base class before any other", name_));
    node->class_ = this;
    for (const Member& member : members_) {
        std::byte* const address = static_cast<std::byte*>(place) + member.offset;
        const bool madeAtRunTime = member.offset >= objectSize_;
        if (member.role == Role::MessagePort) {
            auto* port = madeAtRunTime ? new (address) MessagePort : reinterpret_cast<MessagePort*>(address);
            port->owner_ = node;
            port->member_ = &member;
        } else if (member.isProperty()) {
            auto* property = madeAtRunTime ? new (address) RunTimeProperty : reinterpret_cast<Property*>(address);
            property->offset_ = member.offset;
            property->index_ = member.index & 0xffffffU;
            property->latched_ = latches_ && !member.fixed && !member.onDemand && member.role != Role::Event ? 1 : 0;
            if (!madeAtRunTime) continue;
            member.type().construct(address + sizeof(Property));
            member.type().construct(address + sizeof(Property) + member.type().size);
        }
    }
    for (const std::uint32_t index : redefined_) {
        const Member& member = members_[index];
        auto* const copies = static_cast<std::byte*>(node->property(member).publishedData());
        member.defaultValue.assignTo(member.type(), copies);
        member.type().assign(copies + member.type().size, copies);
    }
    return node;
}

void ClassInfo::destroy(Node& node) const {
    auto* const place = reinterpret_cast<std::byte*>(&node);
    node.~Node();
    for (const Member& member : members_) {
        if (member.offset < objectSize_) continue;
        std::byte* const address = place + member.offset;
        if (member.role == Role::MessagePort) {
            reinterpret_cast<MessagePort*>(address)->~MessagePort();
        } else {
            member.type().destroy(address + sizeof(Property));
            member.type().destroy(address + sizeof(Property) + member.type().size);
            reinterpret_cast<RunTimeProperty*>(address)->~RunTimeProperty();
        }
    }
}

}  // namespace vtb
