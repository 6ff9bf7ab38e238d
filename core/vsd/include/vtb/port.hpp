#pragma once

#include <vtb/node.hpp>

#include <functional>

namespace vtb {

class Connector;
class MessagePort;

/// One path through a connector: from an output to an input, or one way between two message ports.
class Wire : private Subscriber {
public:
    /// Where on a signal's way an interceptor stands, and so whose unit and type it sees. A message has only the first.
    enum class Side : std::uint8_t { Source, Input };
    /// May change the value; returns false to hold it back.
    using Interceptor = std::function<bool(Value& value)>;

    Wire();
    ~Wire();
    Wire(const Wire&) = delete;
    Wire& operator=(const Wire&) = delete;

    MemberRef from() const;
    MemberRef to() const;
    Connector& connector() const { return *connector_; }
    bool carriesMessages() const { return messages_; }

    /// Puts `interceptor` in the way, behind any earlier one, for as long as the subscription lives.
    Subscription intercept(Interceptor interceptor, Side side = Side::Source);
    /// Shows `observer` whatever has got past the interceptors so far.
    Subscription tap(std::function<void(const Value&)> observer);
    /// False if none has ever stood in it, so that a value need not be made just to be admitted.
    bool isIntercepted() const { return interceptors_ != nullptr; }
    /// Runs the interceptors at the source, and says whether the value goes on.
    bool admit(Value& value) { return !interceptors_ || runInterceptors(value, Side::Source); }

    /// Of a signal: passes the source's present value again, as after an interceptor has changed or gone.
    void refresh();
    /// Of a signal: delivers a value in the source's unit, past the interceptors at the source.
    void inject(const Value& value);

    /// Of messages: the port that receives them.
    MessagePort& receiver() const { return *static_cast<MessagePort*>(target_); }

private:
    friend class Connector;
    friend class TaskGroups;

    /// If all that hears of `output` is one wire that copies a real unchanged: that wire's input. The scheduler may
    /// then copy the value itself, for as long as `hasShortcut` holds.
    static Property* shortcutFrom(Property& output);
    static bool hasShortcut(const Property& output) { return output.shortcut_ != 0; }

    void join(Connector& connector, const MemberRef& from, const MemberRef& to, Conversion conversion);
    void part();
    bool runInterceptors(Value& value, Side side);
    /// In the input's unit and type.
    Value converted(const Value& value) const;
    /// Converts an object of the input's type, and stores it there.
    void deliver(const void* object);
    Property& input() const { return *static_cast<Property*>(target_); }
    template <bool Converts>
    static void passReal(Subscriber& self, void* source, double real);
    static void passAny(Subscriber& self, void* source, double real);

    void* target_ = nullptr;
    Conversion conversion_;
    void* source_ = nullptr;
    Connector* connector_ = nullptr;
    std::unique_ptr<std::array<SubscriberList, 2>> interceptors_;
    bool messages_ = false;
};

/// A port that carries messages, which arrive as events. A Component sends through it.
class MessagePort {
public:
    MessagePort() = default;
    ~MessagePort() = default;
    MessagePort(const MessagePort&) = delete;
    MessagePort& operator=(const MessagePort&) = delete;

    Node& owner() const { return *owner_; }
    const Member& member() const { return *member_; }
    /// The wires that leave it, one for each connected port, in the order in which they were made.
    std::span<Wire* const> wires() const { return wires_; }
    bool isConnected() const { return !wires_.empty(); }

private:
    friend class ClassInfo;
    friend class Wire;

    Node* owner_ = nullptr;
    const Member* member_ = nullptr;
    std::vector<Wire*> wires_;
};

template <class T>
class Class;

/// Offers a child's port as its parent's. One that holds other Ports instead is a bundle of them.
class Port final : public Node {
public:
    static void describe(Class<Port>& c);
    void prepare() override;

    /// The members that it stands for, through any further Ports. Several are inputs that are driven together.
    /// Empty for a bundle.
    std::vector<MemberRef> targets() const;
    bool isBundle() const { return of_->empty(); }
    const std::string& mate() const { return mate_->empty() ? name() : *mate_; }
    /// The Port that it merely passes on, followed to the end; otherwise itself.
    const Port& origin() const;

private:
    Parameter<std::string> of_;
    Parameter<std::string> mate_;
    mutable bool resolving_ = false;
};

}  // namespace vtb
