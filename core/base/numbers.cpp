#include <vtb/numbers.hpp>
#include <vtb/text.hpp>
#include <vtb/value.hpp>

#include <cmath>

namespace vtb {

std::string_view componentsOf(const Type& type) {
    if (type.kind == Kind::Vector) return "xyz";
    return type.kind == Kind::Quaternion ? "wxyz" : "";
}

std::size_t numberCount(const Type& type) {
    return type.isNumber() || type.kind == Kind::Period ? 1 : componentsOf(type).size();
}

std::optional<std::size_t> partNamed(std::string_view suffix, const Type& type) {
    if (type.element != nullptr && type.element->isNumber() && suffix.starts_with('[') && suffix.ends_with(']')) {
        const double index = parseNumber(suffix.substr(1, suffix.size() - 2)).value_or(-1);
        if (index >= 0 && index < 1e15 && index == std::floor(index)) return static_cast<std::size_t>(index);
    }
    const std::string_view axes = componentsOf(type);
    const std::size_t axis = suffix.size() == 2 && suffix[0] == '.' ? axes.find(suffix[1]) : std::string_view::npos;
    return axis != std::string_view::npos ? std::optional(axis) : std::nullopt;
}

double numberOf(const Type& type, const void* object, std::size_t part) {
    if (object == nullptr) return std::nan("");
    if (type.element != nullptr)
        return part < type.length(object) ? numberOf(*type.element, type.at(object, part)) : std::nan("");
    if (part >= numberCount(type)) return std::nan("");
    if (type.kind == Kind::Period) return seconds(*static_cast<const Period*>(object));
    if (type.kind == Kind::Real || !type.isNumber()) return static_cast<const double*>(object)[part];
    const Value value = Value::copyOf(type, object);
    return value == Time::never() ? std::nan("") : value.as<double>();
}

}  // namespace vtb
