#include <vtb/database.hpp>

#include <fmt/core.h>

namespace vtb {

static_assert(sizeof(Field<double>) == sizeof(Property) + (2 * sizeof(double)), "the copies follow the head");

namespace {

struct SetRequest {
    Property& input;
    const Value& value;
    bool isTaken = false;

    operator const Property&() const { return input; }  // NOLINT(google-explicit-constructor): names runaway nesting
};

}  // namespace

Subscription Database::interceptSets(std::function<bool(Property&, const Value&)> callback) {
    return Subscription::make<SetRequest>(setting_, notificationDepth_,
                                          [call = std::move(callback)](SetRequest& request) {
                                              request.isTaken = request.isTaken || call(request.input, request.value);
                                          });
}

Node& Property::owner() const {
    if (offset_ == 0)
        throw Error("a property is used that its class does not describe, or before its node is in a database");
    return *reinterpret_cast<Node*>(reinterpret_cast<std::byte*>(const_cast<Property*>(this)) - offset_);
}

const Member& Property::member() const {
    return owner().classInfo().members()[index_];
}

std::string Property::path() const {
    return owner().path() + ":" + member().name;
}

int& Property::notificationDepth() const {
    return owner().database().notificationDepth_;
}

SubscriberList& Property::subscribers() {
    if (member().onDemand) owner().demand(*this);
    shortcut_ = 0;
    return subscribers_;
}

Value Property::get() const {
    const Member& described = member();
    if (described.onDemand) owner().demand(const_cast<Property&>(*this));
    return Value::copyOf(described.type(), data());
}

void* Property::workingData() {
    return static_cast<std::byte*>(publishedData()) + (isLatched() ? member().type().size : 0);
}

void Property::set(const Value& value) {
    const Member& described = member();
    if (isDriven()) throw Error(fmt::format("{} is connected, so it cannot be set; disconnect it first", path()));
    if (described.fixed && owner().isRunning()) {
        throw Error(fmt::format("{} is fixed, so it cannot change during a run; set it before the start", path()));
    }
    if (described.shaping && !(value == get())) {
        throw Error(
            fmt::format("{} decides the node's members, so it can be given only when the node is made", path()));
    }
    try {
        described.format.check(value);
        if (described.holdsReferences()) owner().database().checkReferences(*this, value);
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", path(), error.what()));
    }
    SetRequest request{*this, value};
    if (described.role == Role::Input) owner().database().setting_.notify(&request);
    if (!request.isTaken) publish(value);
}

void Property::publish(const Value& value) {
    const Member& described = member();
    const Type& type = described.type();
    if (type.kind >= Kind::Text && value.kind() == type.kind && value.type().is(type)) {
        store(value.data());
        return;
    }
    if (type.kind == Kind::Real && value.kind() == Kind::Real) {
        // The commonest write of all, without the type's general functions.
        auto* const copies = static_cast<double*>(publishedData());
        if (described.role != Role::Event && sameReal(copies[0], value.as<double>())) return;
        copies[0] = copies[isLatched() && described.isComputed() ? 1 : 0] = value.as<double>();
        notify();
        return;
    }
    std::array<std::uint64_t, 2> converted{};  // only numbers and periods convert
    try {
        value.assignTo(type, converted.data());
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", path(), error.what()));
    }
    store(converted.data());
}

void Property::store(const void* object) {
    const Member& described = member();
    const Type& type = described.type();
    if (described.role != Role::Event && type.equal(data(), object)) return;
    const Value before = described.holdsReferences() ? get() : Value();
    type.assign(publishedData(), object);
    if (isLatched() && described.isComputed()) type.assign(workingData(), object);
    if (!before.empty()) owner().database().referencesChanged(*this, before);
    notify();
}

void Property::latch() {
    if (isLatched()) member().type().assign(workingData(), data());
}

bool Property::commit() {
    if (!isLatched()) return false;
    const Member& described = member();
    const void* working = workingData();
    if (described.type().equal(data(), working)) return false;
    const Value before = described.holdsReferences() ? get() : Value();
    described.type().assign(publishedData(), working);
    if (!before.empty()) owner().database().referencesChanged(*this, before);
    return true;
}

}  // namespace vtb
