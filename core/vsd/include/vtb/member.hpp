#pragma once

#include <vtb/value_format.hpp>

#include <array>
#include <memory>

namespace vtb {

class Node;

/// What a message port or bundle is, and what it can be connected to.
struct PortKind {
    static constexpr std::size_t anyNumber = static_cast<std::size_t>(-1);

    std::string name;  ///< With the plugin's prefix, such as "can.Node".
    std::string help;
    std::vector<std::string> mates;  ///< One side's word is enough. A kind that names none mates with itself.
    std::size_t multiplicity = 1;    ///< How many connectors a port takes.
    const Type* message = nullptr;   ///< What it carries; null for anything.

    bool accepts(const PortKind& other) const;
};

enum class Role : std::uint8_t { Parameter, State, Input, Output, Event, MessagePort, Bundle, Method };

/// What the text of a parameter stands for, where it is more than text.
enum class TextUse : std::uint8_t {
    Plain,
    InputFile,   ///< Looked for beside the file that names it, then in the library path.
    OutputFile,  ///< Beside the file that names it.
    Paths,       ///< Paths that start at the node's parent.
};

/// One port of a bundle. It is joined to the part of the other bundle that is called `mate`.
struct BundlePart {
    std::string name;
    std::string member;
    std::string mate;  ///< Empty for the part of the same name.
};

/// Internal. The bytes of a pointer to a member function.
using MethodKey = std::array<std::uintptr_t, 2>;

/// The one description of a property, event, port or method, from which everything else derives.
struct Member {
    std::string name;
    std::string help;
    Role role = Role::Parameter;
    /// Of the value, the message or the method's argument. Its type is null where there is none.
    ValueFormat format;
    Value defaultValue;
    std::vector<std::string> formerNames;

    bool fixed = false;            ///< Cannot change during a run.
    bool required = false;         ///< Has no usable default.
    bool shaping = false;          ///< Its value decides which members the node has.
    bool hidden = false;           ///< Left out of patterns and listings.
    bool unhashed = false;         ///< Left out of the run's hash; a parameter, also of snapshots.
    bool onDemand = false;         ///< Kept up to date only once somebody asks: see Node::demand.
    bool owning = false;           ///< A reference to children, which are deleted when it lets go of them.
    bool takesStartValue = false;  ///< An output or state to which a model file may give its first value.
    bool intercepts = false;       ///< A path to a port in whose wires the node stands, as a fault does.
    TextUse textUse = TextUse::Plain;
    std::string unitParameter;  ///< The text parameter that gives this member's unit.

    /// Internal. Of a reference: whether it may name that node.
    bool (*refersTo)(const Node& target) = nullptr;

    PortKind portKind;
    std::vector<BundlePart> parts;

    /// Internal, as are the next two. Runs a method, or receives a message. Null for a port that only sends.
    Value (*invoke)(const Member& self, Node& node, const Value& argument) = nullptr;
    MethodKey key{};
    std::shared_ptr<void> closure;  ///< Of a method that is made at run time.

    std::uint32_t index = 0;       ///< Among its class's members. A later release may have another, so do not store it.
    std::uint32_t offset = 0;      ///< Internal. Of its property or port, inside the node.
    std::uint64_t nameDigest = 0;  ///< The same in every release.

    const Type& type() const { return *format.type; }
    bool isProperty() const { return role <= Role::Event; }
    bool isComputed() const { return role == Role::State || role == Role::Output; }
    bool isPort() const {
        return role == Role::Input || role == Role::Output || role == Role::MessagePort || role == Role::Bundle;
    }
    bool holdsReferences() const { return refersTo != nullptr; }
};

/// Such as "parameter" or "message port".
std::string_view roleName(Role role);

}  // namespace vtb
