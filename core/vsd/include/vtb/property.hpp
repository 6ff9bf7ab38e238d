#pragma once

#include <vtb/subscription.hpp>
#include <vtb/value.hpp>

#include <array>
#include <cmath>

namespace vtb {

class Node;
struct Member;

/// A value inside a node that the database knows about.
///
/// In a task or runner it has two copies. The node's own code works on a private one, which the scheduler fills at
/// load and publishes at save. In any other node there is one copy, and a write notifies at once.
class Property {
public:
    Property(const Property&) = delete;
    Property& operator=(const Property&) = delete;

    Node& owner() const;
    const Member& member() const;
    /// Such as "moduleA/obc:clock".
    std::string path() const;

    /// The published value.
    Value get() const;
    /// Sets it from outside. Throws for a wrong type or range, a connected input, or a fixed parameter during a run.
    void set(const Value& value);
    /// Sets it with only its type checked, for code that computes the value: solvers, faults, connectors.
    void publish(const Value& value);

    /// Calls `callback(Property&)` after each change of the published value.
    template <class Callback>
    Subscription subscribe(Callback callback) {
        return Subscription::make<Property>(subscribers(), notificationDepth(), std::move(callback));
    }
    SubscriberList& subscribers();  ///< Internal.
    bool hasSubscribers() const { return !subscribers_.empty(); }

    /// Whether a connector drives this input.
    bool isDriven() const { return driven_ != 0; }
    bool isLatched() const { return latched_ != 0; }
    /// The published object, of the member's type.
    const void* data() const { return this + 1; }
    /// The object that the node's own code sees.
    void* workingData();

    /// Internal. Copies the published value to the private copy.
    void latch();
    /// Publishes the private copy without notifying, and says whether that changed anything.
    bool commit();
    void notify() { subscribers_.notify(this); }

protected:
    Property() = default;
    ~Property() = default;

    void notifyOf(double real) { subscribers_.notify(this, real); }
    /// Publishes an object of the member's type, and notifies if it differs.
    void store(const void* object);

private:
    friend class ClassInfo;
    friend class Database;
    friend class Wire;
    friend struct RunTimeProperty;
    friend struct SnapshotAccess;

    int& notificationDepth() const;
    void* publishedData() { return this + 1; }

    SubscriberList subscribers_;
    std::uint32_t offset_ = 0;
    std::uint32_t index_ : 24 = 0;
    std::uint32_t latched_ : 1 = 0;
    std::uint32_t driven_ : 1 = 0;
    std::uint32_t shortcut_ : 1 = 0;
};

/// A property whose type is known at compile time. Classes use the four kinds below.
template <ValueType T>
class Field : public Property {
public:
    Field() = default;
    explicit Field(const T& initial) : copies_{initial, initial} {}

    const T& operator*() const { return copies_[isLatched() ? 1 : 0]; }
    const T* operator->() const { return &**this; }
    const T& published() const { return copies_[0]; }

    /// Calls `callback(const T&)` after each change of the published value.
    template <class Callback>
    Subscription onChange(Callback callback) {
        return subscribe([call = std::move(callback)](Property& self, [[maybe_unused]] double real) mutable {
            if constexpr (std::is_same_v<T, double>) {
                if (std::isnan(real)) [[unlikely]]
                    real = static_cast<Field&>(self).published();
                call(std::as_const(real));
            } else {
                call(static_cast<Field&>(self).published());
            }
        });
    }

protected:
    void write(const T& value) {
        if (isLatched()) {
            copies_[1] = value;
        } else if constexpr (std::is_same_v<T, double>) {
            if (!sameReal(copies_[0], value)) notifyOf(copies_[0] = value);
        } else if constexpr (std::is_arithmetic_v<T>) {
            if (copies_[0] == value) return;
            copies_[0] = value;
            notify();
        } else {
            store(&value);
        }
    }
    T& working() { return copies_[isLatched() ? 1 : 0]; }

private:
    std::array<T, 2> copies_{};
};

/// Set in the model file, and by commands unless it is fixed.
template <ValueType T>
class Parameter : public Field<T> {
public:
    using Field<T>::Field;
};

/// A signal port that a connector drives.
template <ValueType T>
class Input : public Field<T> {
public:
    using Field<T>::Field;
};

/// What a node remembers and shows.
template <ValueType T>
class State : public Field<T> {
public:
    using Field<T>::Field;

    State& operator=(const T& value) {
        this->write(value);
        return *this;
    }
    /// Changes a large value in place, through `change(T&)`. Outside a task, that always notifies.
    template <class Change>
    void edit(Change&& change) {
        std::forward<Change>(change)(this->working());
        if (!this->isLatched()) this->notify();
    }
};

/// A signal port that drives connectors.
template <ValueType T>
class Output : public State<T> {
public:
    using State<T>::State;

    Output& operator=(const T& value) {
        this->write(value);
        return *this;
    }
};

/// Something that a node announces. Unlike a property, it notifies even when its value repeats.
template <ValueType T = bool>
class CustomEvent : public Field<T> {
public:
    void emit(const T& value = {}) {
        this->working() = value;
        this->notify();
    }
};

}  // namespace vtb
