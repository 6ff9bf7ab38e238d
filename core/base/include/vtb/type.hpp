#pragma once

#include <vtb/time.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <vector>

namespace vtb {

/// Files hold these numbers, so a new kind goes at the end.
enum class Kind : std::uint8_t {
    None,
    Boolean,
    Integer,
    Enumeration,
    Real,
    Time,
    Reference,
    Text,
    Period,
    Vector,
    Quaternion,
    Bytes,
    Array,
    Record,
};

struct Vector3 {
    double x = 0, y = 0, z = 0;
    friend bool operator==(const Vector3&, const Vector3&) = default;
};

struct Quaternion {
    double w = 1, x = 0, y = 0, z = 0;
    friend bool operator==(const Quaternion&, const Quaternion&) = default;
};

using Array = std::vector<double>;
using Bytes = std::vector<std::uint8_t>;

/// A Boolean that can be an element of an array, which `bool` cannot.
enum class Flag : bool { No, Yes };

/// Names a node of one database. It finds nothing once that node is deleted. The default is "no node".
struct NodeId {
    std::uint32_t slot = 0;
    std::uint32_t generation = 0;

    explicit operator bool() const { return generation != 0; }
    friend bool operator==(NodeId, NodeId) = default;
};

/// Describes a C++ type, so that code that does not know it can copy, compare, print and store its values.
struct Type {
    struct Field {
        std::string name;
        const Type* type;
        std::size_t offset;
    };

    Kind kind = Kind::None;
    std::string name;
    std::size_t size = 0;
    bool isSigned = false;  ///< Of integers and enumerations.
    bool plain = false;     ///< Its bytes are its value.
    const std::type_info* identity = nullptr;
    void (*construct)(void* place) = nullptr;
    void (*destroy)(void* object) = nullptr;
    void (*assign)(void* to, const void* from) = nullptr;

    std::vector<Field> fields;  ///< Of a record.

    const Type* element = nullptr;  ///< Of an array or of bytes, as are the three functions.
    std::size_t (*length)(const void* array) = nullptr;
    void (*resize)(void* array, std::size_t length) = nullptr;
    const void* (*elements)(const void* array) = nullptr;

    bool is(const Type& other) const { return this == &other || *identity == *other.identity; }
    /// Boolean, integer, enumeration, real or time.
    bool isNumber() const { return kind > Kind::None && kind < Kind::Reference; }
    /// Undefined reals (NaN) equal each other.
    bool equal(const void* a, const void* b) const;

    const void* at(const void* array, std::size_t index) const {
        return static_cast<const std::byte*>(elements(array)) + (index * element->size);
    }
    void* at(void* array, std::size_t index) const {
        return const_cast<void*>(at(static_cast<const void*>(array), index));
    }
};

template <class T>
const Type& typeOf();

/// The type with this name: boolean, integer, real, text, time, period, vector, quaternion, array or bytes.
const Type& typeNamed(std::string_view name);
/// The type of an array of one of the types above.
const Type& arrayTypeOf(const Type& element);

/// Internal. Where a data member lies in its class.
template <class Owner, class T>
std::size_t offsetOf(T Owner::* member) {
    return std::bit_cast<std::size_t>(member);  // as the Itanium C++ ABI represents it
}

/// Describes a struct, such as a bus frame, so that it can be a message, an event's value or a property:
///
///     struct Frame {
///         std::uint32_t id = 0;
///         vtb::Bytes data;
///         static void describe(vtb::Record<Frame>& r) {
///             r.name("Frame").field("id", &Frame::id).field("data", &Frame::data);
///         }
///     };
template <class T>
class Record {
public:
    explicit Record(Type& type) : type_(type) {}

    Record& name(std::string_view name) {
        type_.name = name;
        return *this;
    }
    template <class F>
    Record& field(std::string_view name, F T::* member) {
        type_.fields.push_back({std::string(name), &typeOf<F>(), offsetOf(member)});
        return *this;
    }

private:
    Type& type_;
};

namespace detail {

template <class T>
inline constexpr bool isVector = false;
template <class T>
inline constexpr bool isVector<std::vector<T>> = true;

template <class T>
concept DescribedRecord = requires(Record<T>& record) { T::describe(record); };

template <class T>
constexpr Kind kindOf() {
    if (std::is_same_v<T, bool> || std::is_same_v<T, Flag>) return Kind::Boolean;
    if (std::is_integral_v<T>) return Kind::Integer;
    if (std::is_enum_v<T>) return Kind::Enumeration;
    if (std::is_same_v<T, double>) return Kind::Real;
    if (std::is_same_v<T, Time> || std::is_same_v<T, Duration>) return Kind::Time;
    if (std::is_same_v<T, NodeId>) return Kind::Reference;
    if (std::is_same_v<T, std::string>) return Kind::Text;
    if (std::is_same_v<T, Period>) return Kind::Period;
    if (std::is_same_v<T, Vector3>) return Kind::Vector;
    if (std::is_same_v<T, Quaternion>) return Kind::Quaternion;
    if (std::is_same_v<T, Bytes>) return Kind::Bytes;
    if (isVector<T> && !std::is_same_v<T, std::vector<bool>>) return Kind::Array;
    return DescribedRecord<T> ? Kind::Record : Kind::None;
}

/// Fills in what follows from the kind.
void completeType(Type& type);

template <class T>
Type makeType() {
    static_assert(kindOf<T>() != Kind::None, "not a value type; a struct needs static void describe(vtb::Record<T>&)");
    static_assert(alignof(T) <= alignof(std::uint64_t));
    Type type;
    type.kind = kindOf<T>();
    type.size = sizeof(T);
    type.identity = &typeid(T);
    type.construct = [](void* place) { new (place) T{}; };
    type.destroy = [](void* object) { static_cast<T*>(object)->~T(); };
    type.assign = [](void* to, const void* from) { *static_cast<T*>(to) = *static_cast<const T*>(from); };
    if constexpr (std::is_enum_v<T>) {
        type.isSigned = std::is_signed_v<std::underlying_type_t<T>>;
    } else if constexpr (isVector<T>) {
        type.element = &typeOf<typename T::value_type>();
        type.length = [](const void* array) { return static_cast<const T*>(array)->size(); };
        type.resize = [](void* array, std::size_t length) { static_cast<T*>(array)->resize(length); };
        type.elements = [](const void* array) -> const void* { return static_cast<const T*>(array)->data(); };
    } else if constexpr (DescribedRecord<T>) {
        Record<T> record(type);
        T::describe(record);
    } else {
        type.isSigned = std::is_signed_v<T>;
    }
    completeType(type);
    return type;
}

}  // namespace detail

template <class T>
concept ValueType = detail::kindOf<T>() != Kind::None;

template <class T>
const Type& typeOf() {
    // Never destroyed, because values may outlive the statics of the library that made them.
    static const Type* const type = new Type(detail::makeType<T>());
    return *type;
}

// The common types are described once, in the library, which spares every plugin their code.
extern template const Type& typeOf<bool>();
extern template const Type& typeOf<int>();
extern template const Type& typeOf<std::int64_t>();
extern template const Type& typeOf<double>();
extern template const Type& typeOf<std::string>();
extern template const Type& typeOf<Time>();
extern template const Type& typeOf<Duration>();
extern template const Type& typeOf<Period>();
extern template const Type& typeOf<Vector3>();
extern template const Type& typeOf<Quaternion>();
extern template const Type& typeOf<Array>();
extern template const Type& typeOf<Bytes>();
extern template const Type& typeOf<NodeId>();
extern template const Type& typeOf<std::vector<NodeId>>();

/// Equality under which an undefined real equals itself.
constexpr bool sameReal(double a, double b) {
    return a == b || (a != a && b != b);  // NOLINT(misc-redundant-expression): the test for NaN
}

}  // namespace vtb
