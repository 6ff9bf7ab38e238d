#include "packet.hpp"

#include <vtb/error.hpp>

namespace vtb::fmi {

Packet& Packet::operator<<(const std::string& text) {
    (*this << text.size()).bytes_ += text;
    return *this;
}

Packet& Packet::operator<<(const Value& value) {
    *this << value.kind();
    switch (value.kind()) {
        case Kind::None: return *this;
        case Kind::Real: return *this << value.as<double>();
        case Kind::Text: return *this << value.as<std::string>();
        case Kind::Bytes: return *this << std::string(value.as<Bytes>().begin(), value.as<Bytes>().end());
        case Kind::Array: break;
        default: return *this << value.as<std::int64_t>();
    }
    const Type& type = value.type();
    const std::size_t length = type.length(value.data());
    *this << type.element->kind << length;
    for (std::size_t i = 0; i < length; ++i) *this << Value::copyOf(*type.element, type.at(value.data(), i));
    return *this;
}

std::string_view Packet::takeBytes(std::size_t count) {
    if (count > bytes_.size() - taken_) throw Error("the data about the FMU is cut off");
    return std::string_view(bytes_).substr(std::exchange(taken_, taken_ + count), count);
}

template <class Held>
Value Packet::takeArray() {
    std::vector<Held> elements;
    for (auto left = take<std::size_t>(); left > 0; --left) elements.push_back(takeValue().as<Held>());
    return elements;
}

Value Packet::takeValue() {
    switch (take<Kind>()) {
        case Kind::None: return {};
        case Kind::Boolean: return take<std::int64_t>() != 0;
        case Kind::Real: return take<double>();
        case Kind::Text: return takeText();
        case Kind::Bytes: {
            const std::string text = takeText();
            return Bytes(text.begin(), text.end());
        }
        case Kind::Array: break;
        default: return take<std::int64_t>();
    }
    switch (take<Kind>()) {
        case Kind::Boolean: return takeArray<Flag>();
        case Kind::Real: return takeArray<double>();
        case Kind::Text: return takeArray<std::string>();
        case Kind::Bytes: return takeArray<Bytes>();
        default: return takeArray<std::int64_t>();
    }
}

}  // namespace vtb::fmi
