#include "junction.hpp"

#include <algorithm>

namespace vtb::fmi {

void Junction::describe(Class<Junction>& c) {
    c.help("Passes 'in' on to 'out' at once, for the connectors and transformations of an imported SSP system.");
    c.parameter("type", &Junction::type_, "Of both ports: real, integer, boolean, text or bytes").shaping();
    c.parameter("array", &Junction::isArray_, "The ports carry arrays of that type").shaping();
    c.parameter("unit", &Junction::unit_, "Of both ports").shaping();
    c.parameter("factor", &Junction::factor_, "Multiplies reals");
    c.parameter("offset", &Junction::offset_, "Is then added");
    c.parameter("map", &Junction::map_,
                "Pairs of numbers: an integer or Boolean, and what it becomes. Others pass as they are");
    c.shape([](Shape& shape) {
        const Type& scalar = typeNamed(shape.text("type"));
        const Type& type = shape.value("array").as<bool>() ? arrayTypeOf(scalar) : scalar;
        const Unit unit = Unit::parse(shape.text("unit"));
        shape.add(Role::Input, "in", type, "The signal").unit(unit);
        shape.add(Role::Output, "out", type, "The signal, transformed").unit(unit);
        shape.feedThrough({"in"}, {"out"}, &Junction::pass);
    });
}

void Junction::prepare() {
    in_ = &property("in");
    out_ = &property("out");
}

void Junction::validate() {
    const Type& type = in_->member().type();
    if (map_->size() % 2 != 0) throw Error("'map' needs pairs of numbers");
    if (!map_->empty() && !type.isNumber()) throw Error("only single numbers can be mapped");
    if (!Conversion{*factor_, *offset_}.isIdentity() && type.kind != Kind::Real && !type.is(typeOf<Array>()))
        throw Error("only reals take a factor or an offset");
}

void Junction::pass() {
    const Conversion linear{*factor_, *offset_};
    Value value = in_->get();
    for (std::size_t i = 0; i + 1 < map_->size(); i += 2) {
        if ((*map_)[i] != value.as<double>()) continue;
        value = (*map_)[i + 1];
        break;
    }
    if (!linear.isIdentity() && value.kind() == Kind::Array) {
        Array numbers = value.as<Array>();
        std::transform(numbers.begin(), numbers.end(), numbers.begin(), linear);
        value = numbers;
    } else if (!linear.isIdentity()) {
        value = linear(value.as<double>());
    }
    out_->publish(value);
}

}  // namespace vtb::fmi
