#include <vtb/connector.hpp>
#include <vtb/database.hpp>

#include <algorithm>

namespace vtb {
namespace {

/// What interceptors are notified with. It is a node's business, so that runaway nesting can be named.
struct Passage {
    Value& value;
    const Node& connector;
    bool admitted = true;

    operator const Node&() const { return connector; }  // NOLINT(google-explicit-constructor)
};

}  // namespace

Wire::Wire() : Subscriber(&passAny) {}
Wire::~Wire() = default;

MemberRef Wire::from() const {
    if (messages_) return {&static_cast<MessagePort*>(source_)->owner(), &static_cast<MessagePort*>(source_)->member()};
    return {&static_cast<Property*>(source_)->owner(), &static_cast<Property*>(source_)->member()};
}

MemberRef Wire::to() const {
    if (messages_) return {&receiver().owner(), &receiver().member()};
    return {&input().owner(), &input().member()};
}

void Wire::join(Connector& connector, const MemberRef& from, const MemberRef& to, Conversion conversion) {
    connector_ = &connector;
    conversion_ = conversion;
    messages_ = from.member->role == Role::MessagePort;
    if (messages_) {
        MessagePort& sender = from.node->messagePort(*from.member);
        source_ = &sender;
        target_ = &to.node->messagePort(*to.member);
        sender.wires_.push_back(this);
        return;
    }
    Property& output = from.property();
    source_ = &output;
    target_ = &to.property();
    input().driven_ = 1;
    if (from.member->type().kind == Kind::Real && to.member->type().kind == Kind::Real) {
        setCallback(conversion.isIdentity() ? &passReal<false> : &passReal<true>);
    }
    output.subscribers().append(*this);
}

void Wire::part() {
    if (messages_) {
        std::erase(static_cast<MessagePort*>(source_)->wires_, this);
    } else {
        leave();
        static_cast<Property*>(source_)->shortcut_ = 0;
        input().driven_ = 0;
    }
}

template <bool Converts>
void Wire::passReal(Subscriber& self, void* source, double /*real*/) {
    const auto& wire = static_cast<const Wire&>(self);
    double value = *static_cast<const double*>(static_cast<const Property*>(source)->data());
    if constexpr (Converts) value = wire.conversion_(value);
    auto& held = *static_cast<double*>(wire.input().publishedData());
    if (sameReal(held, value)) return;
    held = value;
    wire.input().notify();
}

Property* Wire::shortcutFrom(Property& output) {
    const Subscriber* const wire = output.subscribers_.only(&passReal<false>);
    output.shortcut_ = wire != nullptr ? 1 : 0;
    return wire != nullptr ? &static_cast<const Wire*>(wire)->input() : nullptr;
}

void Wire::passAny(Subscriber& self, void* source, double /*real*/) {
    auto& wire = static_cast<Wire&>(self);
    const auto& output = *static_cast<const Property*>(source);
    const Type& type = output.member().type();
    if (!wire.interceptors_ && type.is(wire.input().member().type())) {
        wire.deliver(output.data());
        return;
    }
    Value value = output.get();
    if (wire.admit(value)) wire.inject(value);
}

void Wire::refresh() {
    if (isListed()) passAny(*this, source_, noReal);
}

Value Wire::converted(const Value& value) const {
    const Type& type = input().member().type();
    if (type.kind == Kind::Real) return conversion_.isIdentity() ? value.as<double>() : conversion_(value.as<double>());
    if (conversion_.isIdentity()) return value;
    if (type.kind == Kind::Vector) {
        const auto& v = value.as<Vector3>();
        return Vector3{conversion_(v.x), conversion_(v.y), conversion_(v.z)};
    }
    Array numbers = value.as<Array>();
    std::transform(numbers.begin(), numbers.end(), numbers.begin(), conversion_);
    return numbers;
}

void Wire::inject(const Value& value) {
    if (!isListed()) return;
    Value arriving = converted(value);
    if (!interceptors_ || runInterceptors(arriving, Side::Input)) input().publish(arriving);
}

void Wire::deliver(const void* object) {
    const Type& type = input().member().type();
    const bool converts = !conversion_.isIdentity();
    if (converts && type.kind == Kind::Real) {
        const double number = conversion_(*static_cast<const double*>(object));
        input().store(&number);
    } else if (converts && type.kind == Kind::Vector) {
        const auto& v = *static_cast<const Vector3*>(object);
        const Vector3 vector{conversion_(v.x), conversion_(v.y), conversion_(v.z)};
        input().store(&vector);
    } else if (converts && type.is(typeOf<Array>())) {
        thread_local Array numbers;  // kept, so that stepping allocates nothing; store() copies it before it notifies
        numbers = *static_cast<const Array*>(object);
        std::transform(numbers.begin(), numbers.end(), numbers.begin(), conversion_);
        input().store(&numbers);
    } else {
        input().store(object);
    }
}

bool Wire::runInterceptors(Value& value, Side side) {
    Passage passage{value, *connector_};
    interceptors_->at(static_cast<std::size_t>(side)).notify(&passage);
    return passage.admitted;
}

Subscription Wire::intercept(Interceptor interceptor, Side side) {
    if (!interceptors_) interceptors_ = std::make_unique<std::array<SubscriberList, 2>>();
    setCallback(&passAny);
    if (isListed()) static_cast<Property*>(source_)->shortcut_ = 0;
    return Subscription::make<Passage>(interceptors_->at(static_cast<std::size_t>(messages_ ? Side::Source : side)),
                                       connector_->database().notificationDepth_,
                                       [call = std::move(interceptor)](Passage& passage) {
                                           passage.admitted = passage.admitted && call(passage.value);
                                       });
}

Subscription Wire::tap(std::function<void(const Value&)> observer) {
    return intercept([call = std::move(observer)](const Value& value) {
        call(value);
        return true;
    });
}

}  // namespace vtb
