// The part of InpImport that reads [STATUS], [CONTROLS] and [RULES].
#include "inp_import.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::hydraulics {

void InpImport::readStatus(const InpLine& line) {
    const std::size_t last = std::max<std::size_t>(line.size(), 2) - 1;
    const std::optional<std::size_t> status = line.find(last, inpStatusWords);
    const auto apply = [&](Entry& link) {
        const bool regulates = link.type.ends_with('V') && link.type != "GPV" && link.type != "CV";
        const double value = status ? 1 : line.atLeastZero(last, "status or setting");
        if (link.type == "CV") return;
        if (status || regulates || link.type == "PUMP") link.draft.set("closed", status == 1 ? "true" : "false");
        if (regulates) link.draft.set("bypassed", status == 0 ? "true" : "false");
        if (regulates && !status) link.draft.set("setting", value * units_.setting(link.type));
        if (link.type == "PUMP" && status.value_or(0) == 0) link.draft.set("speed", value);
    };
    if (last == 1) {
        if (links_.named(line, 0).type == "CV")
            line.refuse(fmt::format("'{}' is a check valve, which has no status to set", line[0]));
        return apply(links_.named(line, 0));
    }
    // A range of names.
    const std::array ends{parseNumber(line[0]), parseNumber(line[1])};
    for (Entry& link : links_.entries) {
        const std::string_view name = link.draft.name;
        if (ends[0] && ends[1] ? parseNumber(name) >= ends[0] && parseNumber(name) <= ends[1]
                               : name >= line[0] && name <= line[1])
            apply(link);
    }
}

void InpImport::setOrder(Draft& draft, const InpLine& line, std::size_t linkAt, std::size_t valueAt) const {
    const Entry& link = links_.named(line, linkAt);
    draft.set("link", pathFrom(draft.tag == "hydraulics.Control" ? 1 : 2, "links", link.draft.name));
    if (const std::optional<std::size_t> status = line.find(valueAt, std::span(inpStatusWords).first(2))) {
        draft.set("does", *status == 0 ? "open" : "close");
        return;
    }
    if (draft.tag == "hydraulics.Action" && line.says(valueAt, "ACTIVE")) {
        draft.set("does", "nothing");
        return;
    }
    if (link.type == "GPV")
        line.refuse(fmt::format("'{}' is a GPV, which can only be OPEN or CLOSED", link.draft.name));
    draft.set("does", "set").set("setting", line.atLeastZero(valueAt, "status or setting") * units_.setting(link.type));
}

void InpImport::readControl(const InpLine& line) {
    if (line.says(line.size() - 1, "DISABLED")) return keep("CONTROLS", line);
    Draft& control = controls_.emplace_back(Draft{"hydraulics.Control"});
    setOrder(control, line, 1, 2);
    if (line.says(4, "TIME") || line.says(4, "CLOCKTIME")) {
        control.set(line.says(4, "TIME") ? "at" : "clock", line.time(5, "time"));
        return;
    }
    const Entry& point = points_.named(line, 5);
    const bool isAbove = line.choose(6, "word", std::array<std::string_view, 2>{"ABOVE", "BELOW"}) == 0;
    const double base = point.type == "RESERVOIR" ? point.line->number(1, "head") : 0;
    control.set("point", pathFrom(1, "nodes", point.draft.name));
    control.set(
        isAbove ? "above" : "below",
        (base + line.number(7, "level")) * (point.type == "JUNCTION" ? units_.pressure / weight_ : units_.length));
}

Draft InpImport::readCondition(const InpLine& line) const {
    using Quantity = Condition::Quantity;
    static constexpr std::array<std::string_view, 9> objects{"SYSTEM", "NODE", "JUNCTION", "RESERVOIR", "TANK",
                                                             "LINK",   "PIPE", "PUMP",     "VALVE"};
    const std::size_t object = line.choose(1, "object", objects);
    const bool isLink = object >= 5;
    const Entry* const subject = object == 0 ? nullptr : &(isLink ? links_ : points_).named(line, 2);
    const std::size_t at = subject != nullptr ? 3 : 2;
    const auto quantity =
        line.says(at, "GRADE") ? Quantity::Head : static_cast<Quantity>(line.choose(at, "attribute", inpQuantityWords));
    const bool fits = subject == nullptr ? quantity >= Quantity::Time || quantity == Quantity::Demand
                      : isLink           ? quantity >= Quantity::Flow && quantity < Quantity::Time
                                         : quantity < (subject->type == "TANK" ? Quantity::Flow : Quantity::FillTime);
    const std::string_view type = subject != nullptr ? subject->type : "";
    if (!fits || (quantity == Quantity::Setting && (type == "PIPE" || type == "CV" || type == "GPV")))
        line.refuse(fmt::format("'{}' has no {}", line[at - 1], line[at]));

    const std::optional<std::size_t> inWords =
        line.find(at + 1, std::array<std::string_view, 5>{"IS", "NOT", "BELOW", "<=", "ABOVE"});
    const std::size_t relation = inWords ? *inWords : line.choose(at + 1, "relation", inpRelationWords);
    Draft condition{"hydraulics.Condition"};
    if (line.says(0, "OR")) condition.set("or", "true");
    if (subject != nullptr) condition.set("subject", pathFrom(2, isLink ? "links" : "nodes", subject->draft.name));
    condition.set("quantity", quantityNames.at(static_cast<std::size_t>(quantity)))
        .set("relation", relationNames.at(relation));
    if (quantity == Quantity::Status) {
        if (relation > 1) line.refuse("a status either IS or is NOT");
        return condition.set("status", lowerCase(inpStatusWords.at(line.choose(at + 2, "status", inpStatusWords))));
    }
    return condition.set("value", quantity >= Quantity::Time
                                      ? line.time(at + 2, "time")
                                      : line.number(at + 2, "value") * units_.of(quantity, type));
}

void InpImport::readRules() {
    static constexpr std::array<std::string_view, 7> clauses{"RULE", "IF", "THEN", "ELSE", "PRIORITY", "AND", "OR"};
    enum Clause : std::uint8_t { Start, If, Then, Else, Priority, And, Or };
    std::optional<std::size_t> stage;
    const InpLine* start = nullptr;
    const auto requireAction = [&] {
        if (start != nullptr && stage < Then) start->refuse("the rule needs IF and THEN");
    };
    for (const InpLine& line : take("RULES")) {
        const std::size_t clause = line.choose(0, "word", clauses);
        if (clause == Start) {
            requireAction();
            start = &line;
            stage = Start;
            std::string name = line[1].empty() || line[1].starts_with('.') ? "rule" : std::string(line[1]);
            while (std::ranges::find(controls_, name, &Draft::name) != controls_.end()) name += '_';
            controls_.push_back({"hydraulics.Rule", name});
            continue;
        }
        const bool follows = clause == And  ? stage >= If && stage <= Else
                             : clause == Or ? stage == If
                                            : stage == clause - 1 || (clause == Priority && stage == Then);
        if (!follows)
            line.refuse(fmt::format("{} is out of place; a rule goes RULE, IF, THEN, ELSE, PRIORITY", line[0]));
        if (clause < And) stage = clause;
        Draft& rule = controls_.back();
        if (stage == If) rule.children.push_back(readCondition(line));
        if (stage == Priority) rule.set("priority", line.number(1, "priority"));
        if (stage != Then && stage != Else) continue;
        setOrder(rule.children.emplace_back(Draft{"hydraulics.Action"}), line, 2, 5);
        if (stage == Else) rule.children.back().set("otherwise", "true");
    }
    requireAction();
}

}  // namespace vtb::hydraulics
