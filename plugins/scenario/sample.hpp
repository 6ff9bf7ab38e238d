#pragma once

#include <vtb/value_format.hpp>

namespace vtb::scenario {

/// A value of any signal's type, in a form that one class can keep as state and compute with.
struct Sample {
    Array numbers;     ///< Of a number, a vector, a quaternion or an array.
    std::string text;  ///< Of anything else.

    static void describe(Record<Sample>& r) {
        r.name("scenario.Sample").field("numbers", &Sample::numbers).field("text", &Sample::text);
    }
    static bool isNumeric(const Type& type);

    /// Reuses its memory.
    void take(const Value& value, const ValueFormat& format);
    /// A whole number is rounded, and kept within its type.
    Value toValue(const ValueFormat& format) const;
    bool operator==(const Sample& other) const { return typeOf<Sample>().equal(this, &other); }
};

}  // namespace vtb::scenario
