#include "program.hpp"

#include <vtb/numbers.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::entities {
namespace {

bool continuesName(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || c == '_' || c == '.';
}

/// Puts names with a dot into braces, where an Expression takes any text.
Expression formulaOf(std::string_view text) {
    if (text.find('{') != std::string_view::npos)
        throw Error(fmt::format("'{}' holds a path; write a plain name, and connect the input that it makes", text));
    std::string braced;
    while (!text.empty()) {
        const auto length =
            static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), continuesName) - text.begin());
        const std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
        const bool isColumn = !isDigit(word[0]) && word[0] != '.' && word.find('.') != std::string_view::npos;
        braced += isColumn ? fmt::format("{{{}}}", word) : std::string(word);
        text.remove_prefix(word.size());
    }
    return Expression(braced);
}

std::size_t indexIn(std::vector<Program::Scalar>& scalars, const std::string& name, double start) {
    const auto found =
        std::find_if(scalars.begin(), scalars.end(), [&](const auto& each) { return each.name == name; });
    const auto index = static_cast<std::size_t>(found - scalars.begin());
    if (found == scalars.end()) scalars.push_back({name, start, start});
    return index;
}

}  // namespace

Program::Statement Program::parse(std::string_view text) {
    const std::vector<std::string_view> words = split(text);
    for (const auto& [verb, action] : {std::pair("delete", Action::Delete), std::pair("add", Action::Add),
                                       std::pair("remove", Action::Remove), std::pair("create", Action::Create)}) {
        if (words[0] != verb) continue;
        const std::size_t head = action == Action::Delete ? 1 : 2;
        if (words.size() < head || (words.size() > head && words[head] != "if" && !words[head].starts_with("if(")))
            throw Error(fmt::format("'{}' should read '{}{} if CONDITION'", text, verb, head == 1 ? "" : " NAME"));
        return {action, std::string(words[head - 1]),
                formulaOf(words.size() == head ? "1" : text.substr(words[head].data() + 2 - text.data()))};
    }
    const std::size_t equals = text.find('=');
    std::string_view before = trim(text.substr(0, equals));
    const char sign = !before.empty() && before.find_last_of("+-*/") == before.size() - 1 ? before.back() : '=';
    if (sign != '=') before.remove_suffix(1);
    const std::vector<std::string_view> left = split(before);
    if (equals != std::string_view::npos && !left.empty() && !text.substr(equals).starts_with("==")) {
        const std::string target(left[0]);
        const std::string_view right = text.substr(equals + 1);
        const bool isColumn = target.find('.') != std::string::npos;
        if (left.size() == 1 && isColumn)
            return {Action::Assign, target,
                    formulaOf(sign != '=' ? fmt::format("{} {} ({})", target, sign, right) : std::string(right))};
        if (left.size() == 1 && sign == '+') return {Action::Sum, target, formulaOf(right)};
        if (left.size() == 1 && sign == '-') return {Action::Sum, target, formulaOf(fmt::format("-({})", right))};
        if (left.size() == 2 && sign == '=' && !isColumn && (left[1] == "min" || left[1] == "max")) {
            return {left[1] == "min" ? Action::Least : Action::Most, target, formulaOf(right),
                    std::ranges::all_of(trim(right), continuesName)};
        }
    }
    throw Error(
        fmt::format("'{}' is no statement; write one such as 'Position.x += Velocity.x * dt', 'total += 1', "
                    "'top max= Position.z' or 'delete if Position.z < 0'",
                    text));
}

Program::Operand Program::operandFor(const std::string& name) {
    if (name.starts_with('{')) return {Source::Column};
    for (const auto& [word, source] :
         {std::pair("dt", Source::Step), std::pair("t", Source::Clock), std::pair("id", Source::Id),
          std::pair("index", Source::Index), std::pair("random", Source::Random)}) {
        if (name == word) return {source};
    }
    return {Source::Input, indexIn(inputs_, name, 0)};
}

Program::Program(std::string_view text) {
    for (const std::string_view line : split(text, ";")) {
        Statement& statement = statements_.emplace_back(parse(line));
        for (const std::string& name : statement.formula.operands()) statement.operands.push_back(operandFor(name));
        if (statement.action == Action::Assign || statement.action >= Action::Delete) continue;
        statement.output = indexIn(outputs_, statement.target, statement.action == Action::Sum ? 0 : std::nan(""));
    }
}

bool Program::restructures() const {
    return std::any_of(statements_.begin(), statements_.end(),
                       [](const Statement& statement) { return statement.action >= Action::Delete; });
}

Program::Place Program::Place::of(World& world, std::string_view name, const Allowed& allowed) {
    const std::size_t lastDot = name.find('.', name.find('.') + 1);
    Place place{world.column(name.substr(0, lastDot))};
    if ((place.column.table->bit() & allowed.components) == 0)
        throw Error(
            fmt::format("it uses {}, so list {} in its {}", name, place.column.table->name(), allowed.listedIn));
    const Type& type = place.column.type();
    const bool isWhole = lastDot == std::string_view::npos;
    const std::optional<std::size_t> part = isWhole ? std::nullopt : partNamed(name.substr(lastDot), type);
    if (isWhole ? !type.isNumber() : !part) {
        throw Error(fmt::format("{} is no number: {} is of type {}{}", name, place.column.name(), type.name,
                                type.isNumber() ? "" : ", so add one of its parts, such as '.x'"));
    }
    place.part = part.value_or(0);
    place.kind = type.kind;
    place.stride = type.size;
    return place;
}

double Program::Place::get(std::size_t row) const {
    const std::uint8_t* const cell = cells + (row * stride);
    if (kind == Kind::Boolean) return *cell;
    if (kind == Kind::Integer) return static_cast<double>(*reinterpret_cast<const std::int64_t*>(cell));
    return reinterpret_cast<const double*>(cell)[part];
}

void Program::Place::set(std::size_t row, double value) const {
    std::uint8_t* const cell = cells + (row * stride);
    if (kind == Kind::Boolean) {
        *cell = value != 0 ? 1 : 0;
    } else if (kind == Kind::Integer) {
        if (!(std::abs(value) < 0x1p63))
            throw Error(fmt::format("{} is an integer, and cannot hold {}", column.name(), value));
        *reinterpret_cast<std::int64_t*>(cell) = std::llround(value);
    } else {
        reinterpret_cast<double*>(cell)[part] = value;
    }
}

void Program::bind(World& world, const Allowed& readable, const Allowed& writable) {
    for (Statement& statement : statements_) {
        for (std::size_t i = 0; i < statement.operands.size(); ++i) {
            if (statement.operands[i].source != Source::Column) continue;
            const std::string_view braced = statement.formula.operands()[i];
            statement.operands[i].place = Place::of(world, braced.substr(1, braced.size() - 2), readable);
        }
        if (statement.action == Action::Assign) statement.place = Place::of(world, statement.target, writable);
        if (statement.action == Action::Add || statement.action == Action::Remove)
            statement.component = &world.component(statement.target);
        if (statement.action == Action::Create) statement.type = &world.type(statement.target);
    }
}

void Program::begin(Time now, std::uint64_t key) {
    time_ = seconds(now);
    key_ = key;
    index_ = 0;
    for (Scalar& output : outputs_) output.value = output.start;
}

[[gnu::always_inline]] inline double Program::valueOf(const Operand& operand, const Rows& rows, std::size_t row,
                                                      std::uint32_t& draws) const {
    switch (operand.source) {
        case Source::Column: return operand.place.get(row);
        case Source::Input: return inputs_[operand.input].value;
        case Source::Step: return step_;
        case Source::Clock: return time_;
        case Source::Id: return static_cast<double>(rows.ids()[row]);
        case Source::Index: return index_;
        case Source::Random: break;
    }
    const auto id = std::bit_cast<std::array<std::uint32_t, 2>>(rows.ids()[row]);
    const auto bits = philox({id[0], id[1], draws++, 0}, std::bit_cast<std::array<std::uint32_t, 2>>(key_));
    return static_cast<double>(std::bit_cast<std::array<std::uint64_t, 2>>(bits)[0] >> 11U) * 0x1p-53;
}

void Program::carryOut(const Statement& statement, double value, const Rows& rows, std::size_t row) {
    if (statement.action >= Action::Delete && (value == 0 || std::isnan(value))) return;
    switch (statement.action) {
        case Action::Assign: statement.place.set(row, value); break;
        case Action::Sum: outputs_[statement.output].value += value; break;
        case Action::Least:
            outputs_[statement.output].value = std::fmin(outputs_[statement.output].value, value);
            break;
        case Action::Most: outputs_[statement.output].value = std::fmax(outputs_[statement.output].value, value); break;
        case Action::Delete: rows.erase(row); break;
        case Action::Add: rows.add(row, *statement.component); break;
        case Action::Remove: rows.remove(row, *statement.component); break;
        case Action::Create: rows.create(row, *statement.type); break;
    }
}

void Program::pointAt(const Rows& rows) {
    step_ = rows.dt();
    for (Statement& statement : statements_) {
        if (statement.action == Action::Assign) statement.place.cells = rows.cells(statement.place.column);
        for (Operand& operand : statement.operands) {
            if (operand.source == Source::Column) operand.place.cells = rows.cells(operand.place.column);
        }
    }
}

[[gnu::always_inline]] inline double Program::valueOf(Statement& statement, const Rows& rows, std::size_t row,
                                                      std::uint32_t& draws) const {
    const std::span<double> values = statement.formula.values();
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = valueOf(statement.operands[i], rows, row, draws);
    return statement.formula.evaluate();
}

void Program::run(const Rows& rows) {
    pointAt(rows);
    for (std::size_t row = 0; row < rows.size(); ++row, ++index_) {
        std::uint32_t draws = 0;
        for (Statement& statement : statements_) carryOut(statement, valueOf(statement, rows, row, draws), rows, row);
    }
}

std::vector<double> Program::evaluate(const Rows& rows) {
    pointAt(rows);
    Statement& statement = statements_.at(0);
    if (statement.operands.empty()) return std::vector(rows.size(), statement.formula.evaluate());
    std::vector<double> values(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row, ++index_) {
        std::uint32_t draws = 0;
        values[row] =
            statement.isPlain ? valueOf(statement.operands[0], rows, row, draws) : valueOf(statement, rows, row, draws);
    }
    return values;
}

}  // namespace vtb::entities
