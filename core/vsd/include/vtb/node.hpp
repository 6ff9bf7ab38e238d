#pragma once

#include <vtb/class_info.hpp>
#include <vtb/error.hpp>
#include <vtb/property.hpp>
#include <vtb/uuid.hpp>

namespace vtb {

class Database;
class MessagePort;

/// A member of one node.
struct MemberRef {
    Node* node = nullptr;
    const Member* member = nullptr;

    std::string path() const;
    /// Throws if the member is a message port, bundle or method.
    Property& property() const;
    friend bool operator==(const MemberRef&, const MemberRef&) = default;
};

/// What a node remembers outside its properties, such as the memory of another program.
struct PrivateState {
    int version = 1;      ///< Of the node's class when this was saved.
    std::string program;  ///< Name and version of another program that the bytes belong to.
    std::string bytes;
};

/// An element of the model's tree. A plain one groups its children. Only a Database makes and deletes nodes, so a
/// constructor cannot use the functions here; `prepare` can.
class Node {
public:
    Node();
    virtual ~Node();
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;

    Database& database() const { return *database_; }
    const ClassInfo& classInfo() const { return *class_; }
    NodeId id() const { return id_; }
    const std::string& name() const { return name_; }
    /// From the model down, such as "moduleA/obc". The model's own is empty.
    std::string path() const;
    Uuid uuid() const;

    Node* parent() const { return parent_; }
    Node* firstChild() const { return firstChild_; }
    Node* nextSibling() const { return next_; }
    /// A copy of the list, which stays valid while children come and go.
    std::vector<Node*> children() const;
    /// Null if there is none. A Port of that name is found only if no other child has it.
    Node* findChild(std::string_view name) const;
    /// The next node in model order (parents before children) that is under `top`.
    Node* nextUnder(const Node& top) const;
    /// Whether it comes before `other` in model order.
    bool precedes(const Node& other) const;

    /// False once it is deleted. Its memory stays valid until the instant is over.
    bool isAlive() const { return alive_; }
    /// True once a scheduler has initialised it.
    bool isRunning() const { return running_; }

    /// `member` must be one of its class's properties.
    Property& property(const Member& member) { return *reinterpret_cast<Property*>(address(member)); }
    Property& property(std::string_view name);
    /// For members that are made at run time: `field<Input<double>>("u")`. Throws if the type differs.
    template <class FieldType>
    FieldType& field(std::string_view name) {
        using Held = std::remove_cvref_t<decltype(*std::declval<FieldType>())>;
        return *reinterpret_cast<FieldType*>(&propertyOfType(name, typeOf<Held>()));
    }
    MessagePort& messagePort(const Member& member) { return *reinterpret_cast<MessagePort*>(address(member)); }

    Value get(std::string_view name) { return property(name).get(); }
    void set(std::string_view name, const Value& value) { property(name).set(value); }
    Value call(std::string_view method, const Value& argument = {});

    /// Fills the private copies of its inputs and parameters, as a task's load does.
    void latchInputs();
    /// Publishes the private copies of its outputs and state, then notifies, as a task's save does.
    void publishOutputs();

    /// Holds a subscription until this node is deleted, or its run is over.
    void keep(Subscription subscription);
    /// Safe from `calculate`.
    void log(Severity severity, const std::string& message) const;

    /// Called once, when its parameters are set and the rest of the model exists: resolve paths here. It also runs
    /// for `vtb check`, so it starts nothing. Throw Error to refuse the model.
    virtual void prepare() {}
    /// Throws if its parameters contradict each other. Called after `prepare`, and after a command sets one.
    virtual void validate() {}
    /// For a snapshot: adds what no property holds, and changes nothing. Returns false if it cannot just now; the
    /// snapshot then falls back on an earlier state.
    virtual bool saveState(PrivateState& /*state*/) { return true; }
    /// Called on a node that has been started, once all properties and events are restored. Throw Error to refuse.
    virtual void restoreState(const PrivateState& /*state*/) {}

protected:
    /// Called as it is deleted, while everything around it is still there.
    virtual void removing() {}
    /// Somebody reads or subscribes to an on-demand property: publish it now, and keep it up to date from here on.
    virtual void demand(Property& /*property*/) {}

private:
    friend class ClassInfo;
    friend class Database;
    friend class Property;
    friend struct SnapshotAccess;

    struct Extras;

    std::byte* address(const Member& member) { return reinterpret_cast<std::byte*>(this) + member.offset; }
    Property& propertyOfType(std::string_view name, const Type& type);
    Extras& extras();
    Node* findChild(std::string_view name, bool port) const;
    void attach(Node& child);
    void detach(Node& child);

    const ClassInfo* class_ = nullptr;
    bool alive_ = true;
    bool derived_ = false;  // another node made it while preparing or initialising
    bool running_ = false;
    bool isPort_ = false;  // a Port's name is among its parent's members, so it can equal a sibling's
    std::uint32_t depth_ = 0;
    NodeId id_;
    Database* database_ = nullptr;
    Node* parent_ = nullptr;
    Node* firstChild_ = nullptr;
    Node* next_ = nullptr;
    Node* previous_ = nullptr;      // the first child's is the last
    std::uint64_t serial_ = 0;      // rises along a list of siblings
    std::uint64_t preparedAs_ = 0;  // its place in the order of preparation, from 1
    std::unique_ptr<Extras> extras_;
    std::string name_;
};

namespace detail {
Node* findNode(const Property& holder, NodeId id);
}

/// A parameter that names another node, without owning it. It becomes empty, and notifies, when that node is deleted.
template <class Target = Node>
class Reference : public Parameter<NodeId> {
public:
    /// Null if it is empty.
    Target* target() const { return static_cast<Target*>(detail::findNode(*this, **this)); }
};

/// A list of references. A deleted node drops out of it.
template <class Target = Node>
class ReferenceList : public Parameter<std::vector<NodeId>> {
public:
    std::vector<Target*> targets() const {
        std::vector<Target*> found;
        for (const NodeId id : **this) {
            if (Node* node = detail::findNode(*this, id)) found.push_back(static_cast<Target*>(node));
        }
        return found;
    }
};

}  // namespace vtb
