#include <vtb/error.hpp>
#include <vtb/text.hpp>
#include <vtb/value_format.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

namespace vtb {
namespace {

bool parseBoolean(std::string_view text) {
    const std::string word = lowerCase(trim(text));
    if (word == "true" || word == "1" || word == "yes" || word == "on") return true;
    if (word == "false" || word == "0" || word == "no" || word == "off") return false;
    throw Error(fmt::format("'{}' is neither true nor false", text));
}

Value parseInteger(std::string_view text, const ValueFormat& format) {
    text = trim(text);
    NearestName nearest(text);
    for (const Choice& choice : format.choices) {
        if (choice.name == text) return choice.value;
        nearest.consider(choice.name);
    }
    const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    const char* const end = text.data() + text.size();
    std::int64_t number = 0;
    const auto result = std::from_chars(text.data() + (hexadecimal ? 2 : 0), end, number, hexadecimal ? 16 : 10);
    if (result.ec == std::errc() && result.ptr == end) return number;
    if (!format.choices.empty()) {
        throw Error(fmt::format("'{}' is not {}{}", text, format.rangeText(), nearest.hint()));
    }
    return Value(parseQuantity(text, format.unit, format.difference)).as<std::int64_t>();
}

Bytes parseBytes(std::string_view text) {
    Bytes bytes;
    for (std::string_view word : split(text, " \t\r\n,:")) {
        if (word.starts_with("0x") || word.starts_with("0X")) word.remove_prefix(2);
        bool valid = word.size() == 1 || (!word.empty() && word.size() % 2 == 0);
        for (; valid && !word.empty(); word.remove_prefix(std::min<std::size_t>(2, word.size()))) {
            const char* const end = word.data() + std::min<std::size_t>(2, word.size());
            valid = std::from_chars(word.data(), end, bytes.emplace_back(), 16).ptr == end;
        }
        if (!valid) throw Error(fmt::format("'{}' is not a list of hexadecimal bytes, such as '01 fe'", text));
    }
    return bytes;
}

std::string_view withoutBrackets(std::string_view text) {
    text = trim(text);
    const bool enclosed =
        (text.starts_with('[') && text.ends_with(']')) || (text.starts_with('(') && text.ends_with(')'));
    return enclosed ? text.substr(1, text.size() - 2) : text;
}

/// Numbers apart by spaces or by commas, with one optional unit at the end.
Array parseReals(std::string_view text, const ValueFormat& format) {
    const std::size_t close = text.find(']');
    const std::string_view list = withoutBrackets(close == std::string_view::npos ? text : text.substr(0, close + 1));
    std::vector<std::string_view> words = split(list, " \t\r\n,");
    std::string_view symbol = close == std::string_view::npos ? "" : trim(text.substr(close + 1));
    if (symbol.empty() && words.size() > 1 && !parseNumber(words.back())) {
        symbol = words.back();
        words.pop_back();
    }
    const auto commas = static_cast<std::size_t>(std::count(list.begin(), list.end(), ','));
    if (commas != 0 && commas + 1 != words.size()) {
        throw Error(
            fmt::format("'{}' mixes commas and spaces between numbers; use one of them, and decimal points", text));
    }
    Array numbers;
    for (const std::string_view word : words) {
        numbers.push_back(parseQuantity(fmt::format("{} {}", word, symbol), format.unit, format.difference));
    }
    return numbers;
}

Array parseFixedReals(std::string_view text, const ValueFormat& format, std::size_t count) {
    Array numbers = parseReals(text, format);
    if (numbers.size() != count) {
        throw Error(
            fmt::format("'{}' has {} numbers, but a {} has {}", text, numbers.size(), format.type->name, count));
    }
    return numbers;
}

ValueFormat elementFormat(const ValueFormat& format) {
    ValueFormat element = format;
    element.type = format.type->element;
    return element;
}

/// An object of a type known only at run time.
class Scratch {
public:
    explicit Scratch(const Type& type) : type_(type), words_((type.size + 7) / 8) { type.construct(get()); }
    ~Scratch() { type_.destroy(get()); }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    void* get() { return words_.data(); }
    Value value() { return Value::copyOf(type_, get()); }

private:
    const Type& type_;
    std::vector<std::uint64_t> words_;
};

/// Anything but reals, such as the rows of a matrix: elements apart by semicolons.
Value parseElements(std::string_view text, const ValueFormat& format) {
    const Type& type = *format.type;
    const ValueFormat element = elementFormat(format);
    const bool words = element.type->isNumber() && element.type->kind != Kind::Time;
    const std::vector<std::string_view> pieces = split(withoutBrackets(text), words ? "; ,\t\r\n" : ";");
    Scratch array(type);
    type.resize(array.get(), pieces.size());
    for (std::size_t i = 0; i < pieces.size(); ++i)
        element.parse(pieces[i]).assignTo(*element.type, type.at(array.get(), i));
    return array.value();
}

Value parseRecord(std::string_view text, const Type& type) {
    Scratch record(type);
    for (const std::string_view piece : split(text, ";")) {
        const std::size_t equals = piece.find('=');
        const std::string_view name = trim(piece.substr(0, equals));
        const auto field = std::find_if(type.fields.begin(), type.fields.end(),
                                        [&](const Type::Field& known) { return known.name == name; });
        if (field == type.fields.end() || equals == std::string_view::npos) {
            throw Error(fmt::format("'{}' is not FIELD=VALUE for a field of {}", piece, type.name));
        }
        const Value value = ValueFormat{.type = field->type}.parse(trim(piece.substr(equals + 1)));
        value.assignTo(*field->type, static_cast<std::byte*>(record.get()) + field->offset);
    }
    return record.value();
}

Value parseUnchecked(std::string_view text, const ValueFormat& format) {
    switch (format.type->kind) {
        case Kind::Boolean: return parseBoolean(text);
        case Kind::Integer:
        case Kind::Enumeration: return parseInteger(text, format);
        case Kind::Real: return parseQuantity(text, format.unit, format.difference);
        case Kind::Time: return parseDuration(text);
        case Kind::Period: return parsePeriod(text);
        case Kind::Text: return text;
        case Kind::Bytes: return parseBytes(text);
        case Kind::Vector: {
            const Array v = parseFixedReals(text, format, 3);
            return Vector3{v[0], v[1], v[2]};
        }
        case Kind::Quaternion: {
            const Array q = parseFixedReals(text, format, 4);
            return Quaternion{q[0], q[1], q[2], q[3]};
        }
        case Kind::Array:
            return format.type->element->kind == Kind::Real ? parseReals(text, format) : parseElements(text, format);
        case Kind::Record: return parseRecord(text, *format.type);
        default: throw Error("a reference is a path, which only a database can read");
    }
}

std::span<const double> realsOf(const Value& value) {
    if (value.kind() == Kind::Array) return value.as<Array>();
    return {static_cast<const double*>(value.data()), value.type().size / sizeof(double)};
}

bool holdsReals(const Value& value) {
    const Kind kind = value.kind();
    return kind == Kind::Real || kind == Kind::Vector || kind == Kind::Quaternion ||
           (kind == Kind::Array && value.type().element->kind == Kind::Real);
}

std::string formatParts(const Value& value, const ValueFormat& format) {
    const Type& type = value.type();
    std::vector<std::string> parts;
    for (const Type::Field& field : type.fields) {
        const Value part = Value::copyOf(*field.type, static_cast<const std::byte*>(value.data()) + field.offset);
        parts.push_back(field.name + "=" + ValueFormat{.type = field.type}.format(part));
    }
    for (std::size_t i = 0; type.element != nullptr && i < type.length(value.data()); ++i) {
        parts.push_back(format.format(Value::copyOf(*type.element, type.at(value.data(), i))));
    }
    return join(parts, "; ");
}

}  // namespace

Value ValueFormat::parse(std::string_view text) const {
    if (type->kind == Kind::Real) {  // most of a model file
        const double number = parseQuantity(text, unit, difference);
        if (!(number > lowest.value && number < highest.value)) check(number);
        return number;
    }
    Value value = parseUnchecked(text, *this);
    check(value);
    return value;
}

std::string ValueFormat::format(const Value& value) const {
    std::string text;
    if (holdsReals(value)) {
        for (const double number : realsOf(value)) {
            if (!text.empty()) text += ' ';
            appendNumber(text, number);
        }
        return text;
    }
    switch (value.kind()) {
        case Kind::None: return {};
        case Kind::Boolean: return value.as<bool>() ? "true" : "false";
        case Kind::Integer:
            for (const Choice& choice : choices) {
                if (choice.value == value.as<std::int64_t>()) return choice.name;
            }
            return std::to_string(value.as<std::int64_t>());
        case Kind::Time: return toString(value.as<Duration>());
        case Kind::Period: return toString(value.as<Period>());
        case Kind::Text: return value.as<std::string>();
        case Kind::Reference: return value.as<NodeId>() ? fmt::format("node {}", value.as<NodeId>().slot) : "";
        case Kind::Bytes:
            for (const std::uint8_t byte : value.as<Bytes>())
                text += fmt::format("{}{:02x}", text.empty() ? "" : " ", byte);
            return text;
        default: return formatParts(value, *this);
    }
}

void ValueFormat::check(const Value& value) const {
    const auto inRange = [&](double number) {
        if (std::isnan(number)) return std::isinf(lowest.value) && std::isinf(highest.value);
        return (lowest.inclusive ? number >= lowest.value : number > lowest.value) &&
               (highest.inclusive ? number <= highest.value : number < highest.value);
    };
    bool allowed = true;
    if (value.kind() == Kind::Integer && !choices.empty()) {
        allowed = std::any_of(choices.begin(), choices.end(),
                              [&](const Choice& choice) { return choice.value == value.as<std::int64_t>(); });
    } else if (value.kind() == Kind::Real || value.kind() == Kind::Integer || value.kind() == Kind::Time) {
        allowed = inRange(value.as<double>());
    } else if (value.kind() == Kind::Period) {
        allowed = inRange(seconds(value.as<Period>()));
    } else if (holdsReals(value)) {
        const std::span<const double> numbers = realsOf(value);
        allowed = std::all_of(numbers.begin(), numbers.end(), inRange);
    }
    if (!allowed) throw Error(fmt::format("{} is out of range; it must be {}", format(value), rangeText()));
}

std::string ValueFormat::rangeText() const {
    std::vector<std::string> parts;
    parts.reserve(choices.size());
    for (const Choice& choice : choices) parts.push_back(choice.name);
    if (!parts.empty()) return "one of " + join(parts, ", ");
    const std::string suffix = unit.empty() || unit.symbol() == "1" ? "" : " " + unit.symbol();
    if (!std::isinf(lowest.value)) {
        parts.push_back((lowest.inclusive ? "at least " : "above ") + formatNumber(lowest.value) + suffix);
    }
    if (!std::isinf(highest.value)) {
        parts.push_back((highest.inclusive ? "at most " : "below ") + formatNumber(highest.value) + suffix);
    }
    return join(parts, " and ");
}

}  // namespace vtb
