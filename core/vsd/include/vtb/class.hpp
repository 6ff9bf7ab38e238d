#pragma once

#include <vtb/class_builder.hpp>
#include <vtb/port.hpp>
#include <vtb/random.hpp>

namespace vtb {

/// Describes the C++ class T, from its `static void describe(vtb::Class<T>& c)`. What its base classes describe is
/// inherited.
template <class T>
class Class : public ClassBuilder {
public:
    Class(std::string name, std::shared_ptr<const ClassInfo> base) : ClassBuilder(std::move(name), std::move(base)) {
        static_assert(std::is_base_of_v<Node, T> && alignof(T) <= alignof(std::max_align_t));
        ClassInfo& made = info();
        if (made.size_ != made.objectSize_)
            throw Error(made.name() + " cannot inherit members that are made at run time");
        made.identity_ = &typeid(T);
        made.size_ = made.objectSize_ = sizeof(T);
        made.construct_ = nullptr;
        if constexpr (std::is_default_constructible_v<T>)
            made.construct_ = [](void* place) -> Node* { return new (place) T; };
        // An override that is private cannot be named here, and so counts too.
        made.hasStateHooks_ = !requires {
            { &T::saveState } -> std::same_as<decltype(&Node::saveState)>;
            { &T::restoreState } -> std::same_as<decltype(&Node::restoreState)>;
        };
        if constexpr (requires { T::describe(*this); }) T::describe(*this);
    }

    template <class V, class Owner>
    MemberBuilder parameter(std::string_view name, Parameter<V> Owner::* field, std::string_view help) {
        return property(Role::Parameter, name, typeOf<V>(), field, help);
    }
    template <class V, class Owner>
    MemberBuilder input(std::string_view name, Input<V> Owner::* field, std::string_view help) {
        return property(Role::Input, name, typeOf<V>(), field, help);
    }
    template <class V, class Owner>
    MemberBuilder output(std::string_view name, Output<V> Owner::* field, std::string_view help) {
        return property(Role::Output, name, typeOf<V>(), field, help);
    }
    template <class V, class Owner>
    MemberBuilder state(std::string_view name, State<V> Owner::* field, std::string_view help) {
        return property(Role::State, name, typeOf<V>(), field, help);
    }
    template <class V, class Owner>
    MemberBuilder event(std::string_view name, CustomEvent<V> Owner::* field, std::string_view help) {
        return property(Role::Event, name, typeOf<V>(), field, help);
    }
    template <class Owner>
    MemberBuilder random(std::string_view name, RandomStream Owner::* field) {
        return property(Role::State, name, typeOf<std::int64_t>(), field, "Numbers drawn so far").hidden();
    }
    template <class Target, class Owner>
    MemberBuilder reference(std::string_view name, Reference<Target> Owner::* field, std::string_view help) {
        return restrictTo<Target>(property(Role::Parameter, name, typeOf<NodeId>(), field, help));
    }
    template <class Target, class Owner>
    MemberBuilder reference(std::string_view name, ReferenceList<Target> Owner::* field, std::string_view help) {
        return restrictTo<Target>(property(Role::Parameter, name, typeOf<std::vector<NodeId>>(), field, help));
    }

    /// A method with at most one argument. Commands can call it, and so can events.
    template <class Result, class Owner, class... Argument>
    MemberBuilder method(std::string_view name, Result (Owner::*function)(Argument...), std::string_view help) {
        static_assert(sizeof...(Argument) <= 1, "pass several values as a described struct");
        const Type* type = nullptr;
        ((type = &typeOf<std::remove_cvref_t<Argument>>()), ...);
        Member& member = append(Role::Method, name, type, help, 0);
        member.key = std::bit_cast<MethodKey>(function);
        member.invoke = [](const Member& self, Node& node, [[maybe_unused]] const Value& value) -> Value {
            const auto call = std::bit_cast<Result (Owner::*)(Argument...)>(self.key);
            if constexpr (std::is_void_v<Result>) {
                (static_cast<T&>(node).*call)(value.as<std::remove_cvref_t<Argument>>()...);
                return {};
            } else {
                return (static_cast<T&>(node).*call)(value.as<std::remove_cvref_t<Argument>>()...);
            }
        };
        return MemberBuilder(member);
    }

    /// A message port that only sends.
    template <class Owner>
    MemberBuilder port(std::string_view name, MessagePort Owner::* field, const PortKind& kind, std::string_view help) {
        Member& member = append(Role::MessagePort, name, kind.message, help, offsetOf<T, MessagePort>(field));
        member.portKind = kind;
        return MemberBuilder(member);
    }
    /// A message port whose messages go to `receive(MessagePort& port, const Message& message)`.
    template <class Owner, class Message>
    MemberBuilder port(std::string_view name, MessagePort Owner::* field, const PortKind& kind,
                       void (T::*receive)(MessagePort&, Message), std::string_view help) {
        MemberBuilder builder = port(name, field, kind, help);
        builder.member().key = std::bit_cast<MethodKey>(receive);
        builder.member().invoke = [](const Member& self, Node& node, const Value& value) -> Value {
            const auto call = std::bit_cast<void (T::*)(MessagePort&, Message)>(self.key);
            (static_cast<T&>(node).*call)(node.messagePort(self), value.as<std::remove_cvref_t<Message>>());
            return {};
        };
        return builder;
    }

private:
    template <class F, class Owner>
    MemberBuilder property(Role role, std::string_view name, const Type& type, F Owner::* field,
                           std::string_view help) {
        return MemberBuilder(append(role, name, &type, help, offsetOf<T, F>(field)));
    }
    template <class Target>
    static MemberBuilder restrictTo(MemberBuilder builder) {
        if constexpr (!std::is_same_v<Target, Node>) {
            builder.member().refersTo = [](const Node& node) { return dynamic_cast<const Target*>(&node) != nullptr; };
        }
        return builder;
    }
};

}  // namespace vtb
