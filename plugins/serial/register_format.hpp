#pragma once

#include <vtb/plugin.hpp>

#include <span>

namespace vtb::serial {

/// How a quantity lies in registers: value = raw * scale + offset.
struct RegisterFormat {
    enum class Type : std::uint8_t { Uint8, Int8, Uint16, Int16, Uint24, Int24, Uint32, Int32, Float32 };
    enum class ByteOrder : std::uint8_t { Big, Little };

    std::size_t size() const { return type == Type::Float32 ? 4 : (static_cast<std::size_t>(type) / 2) + 1; }
    /// Rounds, and saturates as a converter does.
    Bytes encode(double value) const;
    double decode(std::span<const std::uint8_t> bytes) const;

    Type type;
    ByteOrder order;
    double scale;
    double offset;
};

/// Gives a class the parameters of a RegisterFormat.
template <class Base>
class Formatted : public Base {
public:
    RegisterFormat format() const { return {*type_, *order_, *scale_, *offset_}; }

protected:
    template <class T>
    static void describeFormat(Class<T>& c) {
        c.parameter("type", &Formatted::type_, "The raw number")
            .choices({"uint8", "int8", "uint16", "int16", "uint24", "int24", "uint32", "int32", "float32"})
            .fixed();
        c.parameter("byteOrder", &Formatted::order_, "Which end of it comes first").choices({"big", "little"}).fixed();
        c.parameter("scale", &Formatted::scale_, "What one count is").unitFrom("unit").difference().fixed();
        c.parameter("offset", &Formatted::offset_, "What a raw 0 is").unitFrom("unit").fixed();
        c.parameter("unit", &Formatted::unit_, "Unit of the value");
    }
    void checkFormat() const {
        if (*scale_ == 0 || !std::isfinite(*scale_)) throw Error("the scale must be a number other than 0");
    }

private:
    Parameter<RegisterFormat::Type> type_;
    Parameter<RegisterFormat::ByteOrder> order_;
    Parameter<double> scale_{1.0};
    Parameter<double> offset_;
    Parameter<std::string> unit_;
};

}  // namespace vtb::serial
