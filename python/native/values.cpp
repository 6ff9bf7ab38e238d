#include "values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace vtb::python {
namespace {

double secondsOf(Time time) {
    return time == Time::never() ? std::numeric_limits<double>::infinity() : seconds(time);
}

/// NumPy's name for a type whose arrays can be copied as they are; null for any other.
const char* bulkTypeOf(const Type& type) {
    if (type.kind == Kind::Real || !componentsOf(type).empty()) return "float64";
    if (type.kind == Kind::Boolean) return "bool";
    return type.kind == Kind::Integer && type.size == sizeof(std::int64_t) ? "int64" : nullptr;
}

// Arrays cross as plain buffers, which every version of NumPy takes.
py::object arrayOf(const void* data, std::size_t count, const Type& element) {
    const py::bytearray bytes(count != 0 ? static_cast<const char*>(data) : "", count * element.size);
    const py::object array = py::module_::import("numpy").attr("frombuffer")(bytes, bulkTypeOf(element));
    const std::size_t width = componentsOf(element).size();
    return width == 0 ? array : array.attr("reshape")(count, width);
}

[[noreturn]] void refuse(py::handle object, const Type& type) {
    throw Error(fmt::format("expected a value of type {}, not {:.60}", type.name, std::string(py::repr(object))));
}

Value numberOf(py::handle object, const Type& type) {
    if (PyIndex_Check(object.ptr()) != 0 && type.kind != Kind::Real && !py::hasattr(object, "__len__")) {
        const long long whole = PyLong_AsLongLong(object.ptr());
        if (PyErr_Occurred() == nullptr) return static_cast<std::int64_t>(whole);
        PyErr_Clear();
    }
    const double real = PyFloat_AsDouble(object.ptr());
    if (PyErr_Occurred() == nullptr) return real;
    PyErr_Clear();
    refuse(object, type);
}

void fill(void* place, const Type& type, py::handle object);

void fillArray(void* place, const Type& type, py::handle object) {
    if (!py::hasattr(object, "__len__") || py::isinstance<py::str>(object) || py::isinstance<py::dict>(object))
        refuse(object, type);
    const std::size_t count = py::len(object);
    type.resize(place, count);
    const char* const bulk = bulkTypeOf(*type.element);
    if (bulk != nullptr && count != 0 && py::hasattr(object, "dtype") &&
        py::str(bulk).equal(py::str(object.attr("dtype")))) {
        const auto bytes = object.attr("tobytes")().cast<std::string>();
        if (bytes.size() != count * type.element->size) refuse(object, type);
        std::memcpy(type.at(place, 0), bytes.data(), bytes.size());
        return;
    }
    for (std::size_t i = 0; i < count; ++i) fill(type.at(place, i), *type.element, object[py::int_(i)]);
}

void fillRecord(void* place, const Type& type, py::handle object) {
    if (!py::isinstance<py::dict>(object)) refuse(object, type);
    for (const auto& [key, value] : py::reinterpret_borrow<py::dict>(object)) {
        const std::string name = py::str(key);
        const auto field = std::ranges::find(type.fields, name, &Type::Field::name);
        if (field == type.fields.end()) throw Error(fmt::format("{} has no field '{}'", type.name, name));
        fill(static_cast<std::byte*>(place) + field->offset, *field->type, value);
    }
}

void fill(void* place, const Type& type, py::handle object) {
    if (py::isinstance<py::str>(object)) {
        const auto text = object.cast<std::string>();
        (type.kind == Kind::Text ? Value(text) : ValueFormat{&type}.parse(text)).assignTo(type, place);
    } else if (type.kind == Kind::Time) {
        *static_cast<Time*>(place) = toTime(numberOf(object, typeOf<double>()).as<double>());
    } else if (type.kind == Kind::Period) {
        *static_cast<Period*>(place) = fromSeconds(numberOf(object, typeOf<double>()).as<double>());
    } else if (type.isNumber()) {
        numberOf(object, type).assignTo(type, place);
    } else if (!componentsOf(type).empty()) {
        Array numbers;
        fillArray(&numbers, typeOf<Array>(), object);
        if (numbers.size() != componentsOf(type).size()) refuse(object, type);
        std::memcpy(place, numbers.data(), type.size);
    } else if (type.element != nullptr) {
        fillArray(place, type, object);
    } else if (type.kind == Kind::Record) {
        fillRecord(place, type, object);
    } else {
        refuse(object, type);
    }
}

}  // namespace

Time toTime(double seconds) {
    return seconds == std::numeric_limits<double>::infinity() ? Time::never() : Time() + fromSeconds(seconds);
}

py::str toPython(std::string_view text) {
    return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

py::object toPython(const void* object, const Type& type) {
    switch (type.kind) {
        case Kind::Boolean: return py::bool_(Value::copyOf(type, object).as<bool>());
        case Kind::Integer:
        case Kind::Enumeration: return py::int_(Value::copyOf(type, object).as<std::int64_t>());
        case Kind::Real: return py::float_(*static_cast<const double*>(object));
        case Kind::Time: return py::float_(secondsOf(*static_cast<const Time*>(object)));
        case Kind::Period: return py::float_(seconds(*static_cast<const Period*>(object)));
        case Kind::Text: return toPython(*static_cast<const std::string*>(object));
        case Kind::Vector:
        case Kind::Quaternion: return arrayOf(object, componentsOf(type).size(), typeOf<double>());
        case Kind::Bytes: return py::bytes(static_cast<const char*>(type.elements(object)), type.length(object));
        case Kind::Array: {
            if (bulkTypeOf(*type.element) != nullptr)
                return arrayOf(type.elements(object), type.length(object), *type.element);
            py::list items;
            for (std::size_t i = 0; i < type.length(object); ++i)
                items.append(toPython(type.at(object, i), *type.element));
            return items;
        }
        case Kind::Record: {
            py::dict fields;
            for (const Type::Field& field : type.fields)
                fields[field.name.c_str()] =
                    toPython(static_cast<const std::byte*>(object) + field.offset, *field.type);
            return fields;
        }
        default: return py::none();
    }
}

py::object toPython(const Value& value, const Member& member, const Database* database) {
    if (value.empty()) return py::none();
    if (member.holdsReferences()) return toPython(database != nullptr ? database->format(member, value) : "");
    if (!member.format.choices.empty() && value.kind() == Kind::Integer) return toPython(member.format.format(value));
    return toPython(value.data(), value.type());
}

py::object toPython(const std::vector<Value>& values, const Member& member, const Database& database) {
    const Type& type = member.type();
    const bool hasGaps = std::ranges::any_of(values, &Value::empty);
    const bool isWhole = type.kind == Kind::Integer || type.kind == Kind::Boolean;
    if (member.format.choices.empty() && (isWhole || type.kind == Kind::Time || bulkTypeOf(type) != nullptr)) {
        const Type& element = !componentsOf(type).empty() || (type.kind == Kind::Boolean && !hasGaps) ? type
                              : isWhole && !hasGaps ? typeOf<std::int64_t>()
                                                    : typeOf<double>();
        Array memory((values.size() * element.size / sizeof(double)) + 1, std::nan(""));
        auto* place = reinterpret_cast<std::byte*>(memory.data());
        for (const Value& value : values) {
            if (!value.empty())
                (value.kind() == Kind::Time ? Value(secondsOf(value.as<Time>())) : value).assignTo(element, place);
            place += element.size;
        }
        return arrayOf(memory.data(), values.size(), element);
    }
    py::list items;
    for (const Value& value : values) items.append(toPython(value, member, &database));
    return items;
}

Value toValue(py::handle object, const Member& member) {
    if (py::isinstance<py::str>(object)) return object.cast<std::string>();
    if (object.is_none() && !member.isProperty()) return {};
    if (member.format.type == nullptr) throw Error(fmt::format("'{}' takes no value", member.name));
    const Type& type = member.type();
    std::vector<std::uint64_t> memory((type.size + 7) / 8);
    type.construct(memory.data());
    const std::unique_ptr<void, void (*)(void*)> held(memory.data(), type.destroy);
    try {
        fill(held.get(), type, object);
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", member.name, error.what()));
    }
    return Value::copyOf(type, held.get());
}

}  // namespace vtb::python
