#include <vtb/digest.hpp>
#include <vtb/type.hpp>

#include <algorithm>
#include <cstring>

namespace vtb {

Digest& Digest::add(std::string_view bytes) {
    add(bytes.size());
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint64_t)) {
        std::uint64_t word = 0;
        std::memcpy(&word, bytes.data() + at, std::min(sizeof word, bytes.size() - at));
        add(word);
    }
    return *this;
}

Digest& Digest::add(const Type& type, const void* object) {
    if (type.kind == Kind::Reference) return add(*static_cast<const NodeId*>(object) ? 1U : 0U);
    if (type.plain) return add({static_cast<const char*>(object), type.size});
    if (type.kind == Kind::Text) return add(*static_cast<const std::string*>(object));
    if (type.element != nullptr) {
        const std::size_t count = type.length(object);
        if (type.element->plain && type.element->kind != Kind::Reference) {
            return add({static_cast<const char*>(type.elements(object)), count * type.element->size});
        }
        add(count);
        for (std::size_t i = 0; i < count; ++i) add(*type.element, type.at(object, i));
    }
    for (const Type::Field& field : type.fields) add(*field.type, static_cast<const std::byte*>(object) + field.offset);
    return *this;
}

}  // namespace vtb
