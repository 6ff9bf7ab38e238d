#include <vtb/digest.hpp>
#include <vtb/error.hpp>
#include <vtb/text.hpp>
#include <vtb/value.hpp>

#include <fmt/core.h>

#include <atomic>
#include <cmath>
#include <cstring>

namespace vtb {

/// The head of a shared allocation; the object follows it.
struct Value::Box {
    std::atomic<std::size_t> owners;
    const Type* type;

    void* object() { return this + 1; }
};

namespace {

static_assert(std::endian::native == std::endian::little, "narrow integers are copied as the low bytes of wide ones");

std::int64_t readInteger(const Type& type, const void* object) {
    std::uint64_t bits = 0;
    if (type.size == sizeof bits) {
        std::memcpy(&bits, object, sizeof bits);
        return static_cast<std::int64_t>(bits);
    }
    std::memcpy(&bits, object, type.size);
    const std::size_t spare = 64 - (8 * type.size);
    return type.isSigned ? static_cast<std::int64_t>(bits << spare) >> spare : static_cast<std::int64_t>(bits);
}

void writeInteger(const Type& type, void* object, std::int64_t number) {
    const bool fits = type.kind == Kind::Boolean ? number == 0 || number == 1 : readInteger(type, &number) == number;
    if (!fits) {
        throw Error(type.kind == Kind::Boolean ? fmt::format("{} is neither true nor false", number)
                                               : fmt::format("{} is out of range for an {}integer of {} bits", number,
                                                             type.isSigned ? "" : "unsigned ", 8 * type.size));
    }
    std::memcpy(object, &number, type.size);
}

std::int64_t wholeNumber(double real) {
    if (real != std::trunc(real) || !(std::abs(real) < 0x1p63)) {
        throw Error(fmt::format("{} is not a whole number between -2^63 and 2^63", formatNumber(real)));
    }
    return static_cast<std::int64_t>(real);
}

Error wrongType(const Value& value, const Type& wanted) {
    return Error(
        fmt::format("expected a value of type {}, not {}", wanted.name, value.empty() ? "none" : value.type().name));
}

}  // namespace

Value::Box& Value::box() const {
    return *std::bit_cast<Box*>(bits_);
}

void Value::retain() const {
    box().owners.fetch_add(1, std::memory_order_relaxed);
}

void Value::release() const {
    Box& shared = box();
    if (shared.owners.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    shared.type->destroy(shared.object());
    ::operator delete(&shared);
}

Value Value::copyOf(const Type& type, const void* object) {
    Value value;
    if (type.kind >= Kind::Text) {
        auto* shared = new (::operator new(sizeof(Box) + type.size)) Box{{1}, &type};
        type.construct(shared->object());
        value.bits_ = std::bit_cast<std::uint64_t>(shared);
        value.kind_ = type.kind;
        type.assign(shared->object(), object);
    } else {
        value.kind_ = type.kind == Kind::Enumeration ? Kind::Integer : type.kind;
        value.bits_ = static_cast<std::uint64_t>(readInteger(type, object));
    }
    return value;
}

void Value::assignTo(const Type& type, void* object) const {
    const bool whole = kind_ == Kind::Integer || kind_ == Kind::Boolean;
    const bool wantsWhole = type.kind == Kind::Boolean || type.kind == Kind::Integer || type.kind == Kind::Enumeration;
    const auto integer = static_cast<std::int64_t>(bits_);
    const auto real = std::bit_cast<double>(bits_);
    if (wantsWhole && (whole || kind_ == Kind::Real)) {
        writeInteger(type, object, whole ? integer : wholeNumber(real));
    } else if (type.kind == Kind::Real && whole) {
        *static_cast<double*>(object) = static_cast<double>(integer);
    } else if (type.kind == Kind::Real && kind_ == Kind::Time) {
        *static_cast<double*>(object) = seconds(Duration{integer});
    } else if (type.kind == Kind::Period && kind_ == Kind::Time) {
        *static_cast<Period*>(object) = Duration{integer};
    } else if (type.kind == kind_ && !isBoxed() && !empty()) {
        std::memcpy(object, &bits_, sizeof bits_);
    } else {
        type.assign(object, dataAs(type));
    }
}

const Type& Value::type() const {
    switch (kind_) {
        case Kind::None: throw Error("there is no value");
        case Kind::Boolean: return typeOf<bool>();
        case Kind::Integer: return typeOf<std::int64_t>();
        case Kind::Real: return typeOf<double>();
        case Kind::Time: return typeOf<Duration>();
        case Kind::Reference: return typeOf<NodeId>();
        default: return *box().type;
    }
}

const void* Value::data() const {
    if (empty()) throw Error("there is no value");
    return isBoxed() ? box().object() : &bits_;
}

const void* Value::dataAs(const Type& wanted) const {
    if (!isBoxed() || !box().type->is(wanted)) throw wrongType(*this, wanted);
    return box().object();
}

std::uint64_t Value::digestOfContent() const {
    Digest digest;
    digest.add(type(), data());
    return digest.value();
}

bool Value::operator==(const Value& other) const {
    if (kind_ != other.kind_) return false;
    return empty() || (type().is(other.type()) && type().equal(data(), other.data()));
}

}  // namespace vtb
