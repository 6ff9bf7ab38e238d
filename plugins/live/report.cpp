#include "report.hpp"

#include "limits.hpp"
#include "training.hpp"

#include <vtb/escape.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::live {
namespace {

constexpr Duration longestBreakInDrag{1'000'000'000};

std::string columnOf(const Json& entry) {
    return fmt::format("{} ({})", textIn(entry, "who"), textIn(entry, "role"));
}

std::string cellOf(const Json& entry) {
    const std::string refusal = textIn(entry, "refusal");
    const bool undone = flagIn(entry, "undone");
    const double time = numberIn(entry, "time", 0);
    const double until = numberIn(entry, "until", time);
    std::string notes = until > time ? fmt::format("until {:.2f} s", until) : "";
    if (!refusal.empty()) notes = "refused: " + refusal;
    if (undone) notes += notes.empty() ? "undone by a rewind" : "; undone by a rewind";
    return fmt::format(R"(<td class="{}">{}<small>{}</small></td>)",
                       undone || !refusal.empty() ? "void" : textIn(entry, "kind"), escapeMarkup(textIn(entry, "text")),
                       escapeMarkup(notes));
}

constexpr std::string_view style =
    "body{font:15px "
    "system-ui,sans-serif;margin:2em;color:#1c2430}table{border-collapse:collapse;width:100%;table-layout:fixed}"
    "th,td{padding:.4em .8em;text-align:left;vertical-align:top;overflow-wrap:anywhere;border-bottom:1px solid #dde2e8}"
    "th{background:#f1f4f7}td:first-child{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}"
    "th:first-child{text-align:right;width:5em}small{display:block;color:#5c6675}.action{background:#e8f0fb}"
    ".alarm{background:#fdf0d5}.check{background:#fbe2e0;font-weight:600}.void,.cleared{color:#5c6675}";

}  // namespace

std::string wordsFor(const std::vector<Command>& batch) {
    constexpr std::size_t mostNamed = 3;
    constexpr std::array verbs{"set", "call", "connect", "disconnect", "create", "remove"};
    constexpr std::array links{" to ", " with ", " to ", " from ", " as a ", ""};
    std::vector<std::string> parts;
    for (const Command& command : std::span(batch).first(std::min(batch.size(), mostNamed))) {
        const auto action = static_cast<std::size_t>(command.action);
        const Value& value = command.value;
        std::string shown = value.kind() == Kind::Real ? fmt::format("{:.6g}", value.as<double>()) : "";
        if (shown.empty() && !value.empty()) shown = ValueFormat{&value.type()}.format(value);
        parts.push_back(fmt::format("{} {:.200}{}{:.80}", verbs.at(action), command.path,
                                    value.empty() ? "" : links.at(action), shown));
    }
    if (batch.size() > mostNamed) parts.push_back(fmt::format("and {} more", batch.size() - mostNamed));
    return join(parts, "; ");
}

void Report::refresh() {
    alarms_.clear();
    Node& root = simulation_.database().root();
    for (const Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        const auto* const training = node->classInfo().isObserver() ? dynamic_cast<const Training*>(node) : nullptr;
        if (training == nullptr) continue;
        for (const auto& [path, member] : training->find(Training::List::Alarms)) {
            Property& property = member.property();
            noteAlarm(path, property.get().as<bool>());
            alarms_.push_back(property.subscribe(
                [this, name = path](const Property& changed) { noteAlarm(name, changed.get().as<bool>()); }));
        }
    }
}

void Report::noteAlarm(const std::string& path, bool isOn) {
    const auto last = std::find_if(entries_.rbegin(), entries_.rend(),
                                   [&](const Entry& each) { return each.kind != "action" && each.subject == path; });
    if (isOn == (last != entries_.rend() && last->kind == "alarm")) return;
    const Time now = simulation_.now();
    add({now, now, isOn ? "alarm" : "cleared", {}, path + (isOn ? " comes on" : " goes off"), {}, path});
}

void Report::add(Entry entry) {
    latest_ = std::max(latest_, entry.time);
    entries_.push_back(std::move(entry));
    if (entries_.size() > limits::reportEntries) entries_.pop_front();
}

void Report::forgetAlarmsAfter(Time time) {
    if (time < latest_) std::erase_if(entries_, [&](const Entry& e) { return e.kind != "action" && e.time > time; });
}

void Report::undoAfter(Time time) {
    if (time >= latest_) return;
    for (Entry& entry : entries_) entry.undone = entry.undone || (entry.time > time && !entry.subject.empty());
    latest_ = time;
}

void Report::addAction(const Caller& caller, Time time, const std::string& text, const std::string& refusal,
                       const std::string& subject) {
    constexpr std::size_t mostBetween = 16;
    for (std::size_t i = 1; !subject.empty() && i <= std::min(entries_.size(), mostBetween); ++i) {
        Entry& last = entries_[entries_.size() - i];
        if (last.kind != "action" || last.caller.name != caller.name || last.caller.rank != caller.rank) continue;
        const bool follows = time >= last.until && time - last.until <= longestBreakInDrag;
        if (last.subject != subject || last.refusal != refusal || last.undone || !follows) break;
        last.until = time;
        last.text = text;
        return;
    }
    add({time, time, "action", caller, text, fmt::format("{:.400}", refusal), subject.substr(0, 400)});
}

Json Report::entries(Time until) const {
    std::vector<Entry> all(entries_.begin(), entries_.end());
    for (const Verdict& verdict : simulation_.verdicts()) {
        if (verdict.passed != false) continue;
        all.push_back({verdict.time, verdict.time, "check", {}, verdict.name + " fails: " + verdict.reason});
    }
    std::erase_if(all, [&](const Entry& each) { return each.kind != "action" && each.time > until; });
    // An action comes before what it causes.
    std::ranges::stable_sort(all, {}, [](const Entry& each) { return std::pair(each.time, each.kind != "action"); });
    Json list = Json::array();
    for (const Entry& entry : all) {
        Json& json = list.emplace_back();
        json["time"] = toJson(entry.time);
        json["kind"] = entry.kind;
        json["text"] = entry.text;
        if (entry.kind != "action") continue;
        json["until"] = toJson(entry.until);
        json["who"] = entry.caller.name;
        json["role"] = nameOf(entry.caller.rank);
        json["undone"] = entry.undone;
        if (!entry.refusal.empty()) json["refusal"] = entry.refusal;
    }
    return list;
}

std::string Report::html(Time until) const {
    const Json list = entries(until);
    std::vector<std::string> columns;
    for (const bool trainees : {true, false}) {
        for (const Json& entry : list) {
            if (!entry.contains("who") || (textIn(entry, "role") == "trainee") != trainees) continue;
            if (std::ranges::count(columns, columnOf(entry)) == 0) columns.push_back(columnOf(entry));
        }
    }
    std::string page = fmt::format(
        "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>Training report: "
        "{0}</title><style>{1}</style>\n"
        "<h1>Training report: {0}</h1><p>Up to {2:.2f} s of simulated time.</p>\n"
        "<table><tr><th>Time</th><th>Alarms and failed checks</th>",
        escapeMarkup(simulation_.database().root().name()), style, seconds(until));
    for (const std::string& column : columns) page += "<th>" + escapeMarkup(column) + "</th>";
    for (const Json& entry : list) {
        const bool isAction = entry.contains("who");
        page += fmt::format("</tr>\n<tr><td>{:.2f} s</td>{}", numberIn(entry, "time", 0),
                            isAction ? "<td></td>" : cellOf(entry));
        for (const std::string& column : columns)
            page += isAction && column == columnOf(entry) ? cellOf(entry) : "<td></td>";
    }
    return page + "</tr></table></html>\n";
}

}  // namespace vtb::live
