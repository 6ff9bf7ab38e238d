#pragma once

#include <vtb/type.hpp>

#include <string_view>
#include <utility>

namespace vtb {

/// Any value that a property, message or event can carry. It is immutable, cheap to copy and safe to hand to another
/// thread. Numbers, times and references need no allocation. An enumeration is held as its integer.
class Value {
public:
    /// No value.
    Value() = default;

    template <ValueType T>
    Value(const T& value) {  // NOLINT(google-explicit-constructor): it stands in for any of them
        constexpr Kind kind = detail::kindOf<T>();
        if constexpr (kind == Kind::Boolean || kind == Kind::Integer || kind == Kind::Enumeration) {
            kind_ = kind == Kind::Boolean ? kind : Kind::Integer;
            bits_ = static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
        } else if constexpr (kind < Kind::Text) {
            kind_ = kind;
            bits_ = std::bit_cast<std::uint64_t>(value);
        } else {
            *this = copyOf(typeOf<T>(), &value);
        }
    }
    Value(const char* text) : Value(std::string(text)) {}       // NOLINT(google-explicit-constructor)
    Value(std::string_view text) : Value(std::string(text)) {}  // NOLINT(google-explicit-constructor)

    Value(const Value& other) : kind_(other.kind_), bits_(other.bits_) {
        if (isBoxed()) retain();
    }
    Value(Value&& other) noexcept
        : kind_(std::exchange(other.kind_, Kind::None)), bits_(std::exchange(other.bits_, 0)) {}
    Value& operator=(Value other) noexcept {
        std::swap(kind_, other.kind_);
        std::swap(bits_, other.bits_);
        return *this;
    }
    ~Value() {
        if (isBoxed()) release();
    }

    /// The value of an object of that type.
    static Value copyOf(const Type& type, const void* object);
    /// Writes this value to an object of that type. Numbers convert where nothing is lost; anything else throws.
    void assignTo(const Type& type, void* object) const;

    Kind kind() const { return kind_; }
    bool empty() const { return kind_ == Kind::None; }
    /// The type and address of the value as it is held. Both throw if there is no value.
    const Type& type() const;
    const void* data() const;

    /// A number, time or reference by value; anything else by reference, valid while this value lives.
    template <ValueType T>
    decltype(auto) as() const {
        constexpr Kind kind = detail::kindOf<T>();
        if constexpr (kind < Kind::Text) {
            if constexpr (sizeof(T) == sizeof(bits_) && !std::is_unsigned_v<T>) {
                if (kind_ == kind) return T(std::bit_cast<T>(bits_));
            }
            T converted{};
            assignTo(typeOf<T>(), &converted);
            return T(converted);
        } else {
            return *static_cast<const T*>(dataAs(typeOf<T>()));
        }
    }

    /// The same for equal values, in every process. Which node a reference names is left out.
    std::uint64_t digest() const { return kind_ < Kind::Reference ? bits_ : digestOfContent(); }

    bool operator==(const Value& other) const;

private:
    struct Box;

    bool isBoxed() const { return kind_ >= Kind::Text; }
    Box& box() const;
    void retain() const;
    void release() const;
    const void* dataAs(const Type& wanted) const;
    std::uint64_t digestOfContent() const;

    Kind kind_ = Kind::None;
    std::uint64_t bits_ = 0;
};

}  // namespace vtb
