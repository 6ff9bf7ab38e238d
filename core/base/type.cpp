#include <vtb/error.hpp>
#include <vtb/type.hpp>

#include <algorithm>
#include <array>
#include <cstring>

namespace vtb {

template const Type& typeOf<bool>();
template const Type& typeOf<int>();
template const Type& typeOf<std::int64_t>();
template const Type& typeOf<double>();
template const Type& typeOf<std::string>();
template const Type& typeOf<Time>();
template const Type& typeOf<Duration>();
template const Type& typeOf<Period>();
template const Type& typeOf<Vector3>();
template const Type& typeOf<Quaternion>();
template const Type& typeOf<Array>();
template const Type& typeOf<Bytes>();
template const Type& typeOf<NodeId>();
template const Type& typeOf<std::vector<NodeId>>();

namespace {

struct NamedType {
    const Type* single;
    const Type* array;
};

template <class T, class Element = T>
NamedType namedType() {
    return {&typeOf<T>(), &typeOf<std::vector<Element>>()};
}

const auto& namedTypes() {
    static const std::array types = {
        namedType<bool, Flag>(), namedType<std::int64_t>(), namedType<double>(),  namedType<std::string>(),
        namedType<Duration>(),   namedType<Period>(),       namedType<Vector3>(), namedType<Quaternion>(),
        namedType<Array>(),      namedType<Bytes>(),
    };
    return types;
}

bool sameReals(const void* a, const void* b, std::size_t count) {
    const auto* first = static_cast<const double*>(a);
    return std::equal(first, first + count, static_cast<const double*>(b), sameReal);
}

}  // namespace

void detail::completeType(Type& type) {
    constexpr auto names =
        std::to_array<std::string_view>({"none", "boolean", "integer", "enumeration", "real", "time", "reference",
                                         "text", "period", "vector", "quaternion", "bytes", "array", "record"});
    if (type.name.empty()) type.name = names.at(static_cast<std::size_t>(type.kind));
    if (type.kind == Kind::Array && type.element->kind != Kind::Real) type.name += " of " + type.element->name;
    type.plain = type.kind != Kind::Text && type.kind < Kind::Bytes;
}

bool Type::equal(const void* a, const void* b) const {
    switch (kind) {
        case Kind::Real:
        case Kind::Vector:
        case Kind::Quaternion: return sameReals(a, b, size / sizeof(double));
        case Kind::Text: return *static_cast<const std::string*>(a) == *static_cast<const std::string*>(b);
        case Kind::Bytes: return *static_cast<const Bytes*>(a) == *static_cast<const Bytes*>(b);
        case Kind::Array: {
            const std::size_t count = length(a);
            if (count != length(b)) return false;
            if (element->kind == Kind::Real) return sameReals(elements(a), elements(b), count);
            if (element->kind < Kind::Text)
                return count == 0 || std::memcmp(elements(a), elements(b), count * element->size) == 0;
            for (std::size_t i = 0; i < count; ++i) {
                if (!element->equal(at(a, i), at(b, i))) return false;
            }
            return true;
        }
        case Kind::Record:
            return std::all_of(fields.begin(), fields.end(), [&](const Field& field) {
                return field.type->equal(static_cast<const std::byte*>(a) + field.offset,
                                         static_cast<const std::byte*>(b) + field.offset);
            });
        default: return std::memcmp(a, b, size) == 0;
    }
}

const Type& typeNamed(std::string_view name) {
    NearestName nearest(name);
    for (const NamedType& type : namedTypes()) {
        if (type.single->name == name) return *type.single;
        nearest.consider(type.single->name);
    }
    throw Error("there is no type '" + std::string(name) + "'" + nearest.hint());
}

const Type& arrayTypeOf(const Type& element) {
    for (const NamedType& type : namedTypes()) {
        if (type.single->is(element)) return *type.array;
    }
    throw Error("an array of " + element.name + " cannot be made at run time");
}

}  // namespace vtb
