#include "sample.hpp"

#include <algorithm>
#include <cmath>

namespace vtb::scenario {
namespace {

std::int64_t wholeNumberFor(const Type& type, double number) {
    const int bits =
        type.kind == Kind::Boolean ? 1 : std::min(static_cast<int>(8 * type.size) - (type.isSigned ? 1 : 0), 63);
    const double end = std::ldexp(1.0, bits);
    return std::isnan(number) ? 0
                              : static_cast<std::int64_t>(std::clamp(std::round(number), type.isSigned ? -end : 0,
                                                                     std::floor(std::nextafter(end, 0))));
}

}  // namespace

bool Sample::isNumeric(const Type& type) {
    return (type.isNumber() && type.kind != Kind::Time) || type.kind == Kind::Vector || type.kind == Kind::Quaternion ||
           type.is(typeOf<Array>());
}

void Sample::take(const Value& value, const ValueFormat& format) {
    const Type& type = *format.type;
    if (!isNumeric(type)) {
        text = type.kind == Kind::Text ? value.as<std::string>() : format.format(value);
    } else if (type.isNumber()) {
        numbers.assign(1, value.as<double>());
    } else if (type.kind == Kind::Array) {
        numbers = value.as<Array>();
    } else {
        const auto* const first = static_cast<const double*>(value.data());
        numbers.assign(first, first + (type.size / sizeof(double)));
    }
}

Value Sample::toValue(const ValueFormat& format) const {
    const Type& type = *format.type;
    if (!isNumeric(type)) return type.kind == Kind::Text ? Value(text) : ValueFormat{&type, format.unit}.parse(text);
    if (type.kind == Kind::Array) return numbers;
    if (type.kind == Kind::Real || !type.isNumber()) return Value::copyOf(type, numbers.data());
    const std::int64_t whole = wholeNumberFor(type, numbers.front());
    return Value::copyOf(type, &whole);
}

}  // namespace vtb::scenario
