#include "declarations.hpp"

#include <vtb/expression.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace vtb::continuous {
namespace {

/// NAME[UNIT]=VALUE, of which only the name is needed.
struct Declared {
    std::string name;
    Unit unit;
    double value = 0;
};

void checkName(std::string_view name) {
    if (name == "t" || name == "time")
        throw Error(fmt::format("'{}' is the time, so no variable can have that name", name));
    const auto isLetter = [](char c) { return c == '_' || isDigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); };
    if (name.empty() || isDigit(name.front()) || !std::all_of(name.begin(), name.end(), isLetter) ||
        Expression(name).operands().empty()) {
        throw Error(fmt::format("'{}' cannot be the name of a variable", name));
    }
}

std::vector<Declared> readList(std::string_view list) {
    std::string tight;  // "h = 1" is one entry
    for (const std::string_view word : split(list, " ,;\t\r\n")) {
        const bool goesOn = tight.empty() || tight.ends_with('=') || word.starts_with('=') || word.starts_with('[');
        tight.append(goesOn ? "" : " ").append(word);
    }
    std::vector<Declared> entries;
    for (const std::string_view entry : split(tight)) {
        const std::size_t equals = entry.find('=');
        const std::vector<std::string_view> parts = split(entry.substr(0, equals), "[]");
        const std::optional<double> value =
            equals == std::string_view::npos ? 0 : parseNumber(entry.substr(equals + 1));
        if (parts.empty() || parts.size() > 2 || !value)
            throw Error(fmt::format("'{}' is not NAME, NAME=NUMBER or NAME[UNIT]=NUMBER", entry));
        checkName(parts[0]);
        entries.push_back({std::string(parts[0]), Unit::parse(parts.size() > 1 ? parts[1] : ""), *value});
    }
    return entries;
}

using Formulas = std::map<std::string, std::string, std::less<>>;

/// Appends `name` after the algebraic variables that it reads.
void orderAlgebraic(const std::string& name, const Formulas& formulas, std::vector<std::string>& path,
                    std::vector<std::string>& order) {
    if (!formulas.contains(name) || std::find(order.begin(), order.end(), name) != order.end()) return;
    if (const auto again = std::find(path.begin(), path.end(), name); again != path.end()) {
        throw Error(fmt::format("algebraic loop: {} -> {}; solve it for one of them, or make one a state",
                                join({again, path.end()}, " -> "), name));
    }
    path.push_back(name);
    const Expression formula(formulas.at(name));
    for (const std::string& operand : formula.operands()) orderAlgebraic(operand, formulas, path, order);
    path.pop_back();
    order.push_back(name);
}

struct Equations {
    explicit Equations(std::string_view text) {
        std::vector<std::string> written;
        for (const std::string_view equation : split(text, ";")) {
            const auto [left, right] = sidesOf(equation);
            const bool isDerivative =
                left.starts_with("der") && trim(left.substr(3)).starts_with('(') && left.ends_with(')');
            const std::string name(
                isDerivative ? trim(left.substr(left.find('(') + 1, left.size() - left.find('(') - 2)) : left);
            checkName(name);
            if (!(isDerivative ? derivatives : algebraics).emplace(name, right).second)
                throw Error(fmt::format("'{}' has two equations", left));
            (isDerivative ? states : written).push_back(name);
        }
        std::vector<std::string> path;
        for (const std::string& name : written) orderAlgebraic(name, algebraics, path, order);
    }

    Formulas derivatives;
    Formulas algebraics;
    std::vector<std::string> states;
    std::vector<std::string> order;
};

const Declared* entryOf(const std::vector<Declared>& list, const std::string& name) {
    const auto found = std::find_if(list.begin(), list.end(), [&](const Declared& each) { return each.name == name; });
    return found != list.end() ? &*found : nullptr;
}

}  // namespace

std::pair<std::string_view, std::string_view> sidesOf(std::string_view equation) {
    const std::size_t equals = equation.find('=');
    if (equals == std::string_view::npos) throw Error(fmt::format("'{}' is not NAME = FORMULA", equation));
    return {trim(equation.substr(0, equals)), trim(equation.substr(equals + 1))};
}

Declarations::Declarations(Shape& shape) : variables{{"time"}} {
    Equations equations(shape.text("equations"));
    std::set<std::string> taken;
    const auto add = [&](Role role, const Declared& entry, const std::string& formula, std::string_view help) {
        if (!taken.insert(entry.name).second)
            throw Error(fmt::format("'{}' is declared twice, or has an equation that it cannot have", entry.name));
        variables.push_back({entry.name, shape.freeName(entry.name), formula});
        return shape.add(role, variables.back().member, typeOf<double>(), help).unit(entry.unit).initially(entry.value);
    };
    std::vector<Declared> states = readList(shape.text("states"));
    for (const std::string& name : equations.states) {
        if (entryOf(states, name) == nullptr) states.push_back({name});
    }
    if (states.empty())
        throw Error("there is no state; write one such as equations=\"der(x) = -x\", or use a signal.Expression");
    for (const Declared& state : states) {
        add(Role::Output, state, equations.derivatives.try_emplace(state.name, "0").first->second, "A state")
            .takesStartValue();
    }
    firstAlgebraic = variables.size();
    const std::vector<Declared> outputs = readList(shape.text("outputs"));
    for (const Declared& output : outputs) {
        if (!equations.algebraics.contains(output.name))
            throw Error(fmt::format("the output '{0}' has no equation; write '{0} = ...'", output.name));
    }
    for (const std::string& name : equations.order) {
        add(Role::Output, entryOf(outputs, name) != nullptr ? *entryOf(outputs, name) : Declared{name},
            equations.algebraics.at(name), "An algebraic variable");
    }
    firstGiven = variables.size();
    for (const Declared& input : readList(shape.text("inputs"))) {
        add(Role::Input, input, "", "An input, held between its changes");
        inputs.push_back(variables.back().member);
    }
    for (const Declared& parameter : readList(shape.text("parameters")))
        add(Role::Parameter, parameter, "", "A parameter of the equations");
}

std::size_t Declarations::slotOf(std::string_view name) const {
    if (name == "t") return timeSlot;
    const auto found =
        std::find_if(variables.begin(), variables.end(), [&](const Variable& each) { return each.name == name; });
    if (found != variables.end()) return static_cast<std::size_t>(found - variables.begin());
    NearestName nearest(name);
    for (const Variable& each : variables) nearest.consider(each.name);
    throw Error(fmt::format("'{}' is not declared{}", name,
                            nearest.best().empty() ? "; add it to 'inputs' or 'parameters'" : nearest.hint()));
}

}  // namespace vtb::continuous
