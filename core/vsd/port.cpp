#include <vtb/class.hpp>
#include <vtb/database.hpp>
#include <vtb/path.hpp>
#include <vtb/port.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb {
namespace {

/// Notices a Port that leads back to itself.
class Visit {
public:
    Visit(const Port& port, bool& flag) : flag_(flag) {
        if (flag) throw Error(fmt::format("the Port '{}' stands for itself; give it a child's port", port.name()));
        flag = true;
    }
    ~Visit() { flag_ = false; }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;

private:
    bool& flag_;
};

/// The ports of a bundle are written from where the bundle is.
Node& scopeOf(const Port& port) {
    Node* scope = port.parent();
    while (dynamic_cast<Port*>(scope) != nullptr) scope = scope->parent();
    return *scope;
}

}  // namespace

void Port::describe(Class<Port>& c) {
    c.help("Offers a child's port as its parent's. A Port that holds other Ports is a bundle of them.");
    c.parameter("of", &Port::of_, "The child's port; or several inputs, to drive them together").paths().fixed();
    c.parameter("mate", &Port::mate_, "In a bundle: the part of the other bundle to join, if its name differs").fixed();
}

void Port::prepare() {
    if (isBundle()) {
        if (firstChild() == nullptr) throw Error("a Port needs 'of', such as of=\"sum:a\", or Ports inside it");
    } else if (const std::vector<MemberRef> members = targets(); members.size() > 1) {
        for (const MemberRef& member : members) {
            if (member.member->role != Role::Input) {
                throw Error(fmt::format("only inputs can share a Port, and {} is not one", member.path()));
            }
        }
    }
    if (parent()->classInfo().findMember(name()) != nullptr && dynamic_cast<Port*>(parent()) == nullptr) {
        throw Error(fmt::format("{} has a member '{}' already; give the Port another name",
                                parent()->classInfo().name(), name()));
    }
}

const Port& Port::origin() const {
    const std::vector<std::string_view> paths = splitPaths(*of_);
    if (paths.size() != 1) return *this;
    const Visit visit(*this, resolving_);
    const Endpoint next = database().resolveEndpoint(paths.front(), scopeOf(*this));
    return next.port != nullptr ? next.port->origin() : *this;
}

std::vector<MemberRef> Port::targets() const {
    const Visit visit(*this, resolving_);
    std::vector<MemberRef> members;
    for (const std::string_view path : splitPaths(*of_)) {
        for (const MemberRef& member : database().resolveEndpoint(path, scopeOf(*this)).members()) {
            if (std::find(members.begin(), members.end(), member) == members.end()) members.push_back(member);
        }
    }
    return members;
}

}  // namespace vtb
