#include "training.hpp"

#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

namespace vtb::live {
namespace {

/// An entry such as "pump:speed=0..1" has a range after its pattern.
std::string_view patternOf(std::string_view entry) {
    return entry.substr(0, entry.find('=', entry.rfind(':')));
}

std::optional<Range> rangeOf(std::string_view entry) {
    if (patternOf(entry) == entry) return {};
    const std::string_view text = entry.substr(patternOf(entry).size() + 1);
    const std::size_t dots = text.find("..");
    const std::optional<double> low = parseNumber(text.substr(0, dots));
    const std::optional<double> high =
        dots != std::string_view::npos ? parseNumber(text.substr(dots + 2)) : std::nullopt;
    if (low && high && *low <= *high) return Range{*low, *high};
    throw Error(fmt::format("'{}' is no range; write it as in {}=0..1, the lower end first", text, patternOf(entry)));
}

}  // namespace

void Training::describe(Class<Training>& c) {
    c.help("Says what the trainees of a served run may do and see. They see outputs and state, but no other values.");
    c.observer();
    c.parameter("operable", &Training::operable_,
                "The members that they may set or call, each perhaps with a range: pump:speed=0..1")
        .paths()
        .fixed();
    c.parameter("shown", &Training::shown_, "Parameters and inputs that they see too").paths().fixed();
    c.parameter("hidden", &Training::hidden_, "Nodes and members that they do not see").paths().fixed();
    c.parameter("alarms", &Training::alarms_, "Booleans whose changes the report lists").paths().fixed();
}

std::vector<std::string_view> Training::patternsOf(List list) const {
    const std::array texts{&operable_, &shown_, &hidden_, &alarms_};
    return splitPaths(**texts.at(static_cast<std::size_t>(list)));
}

std::vector<std::pair<std::string, MemberRef>> Training::resolve(List list, std::string_view entry) const {
    const std::string_view pattern = list == List::Operable ? patternOf(entry) : entry;
    const bool hasRange = list == List::Operable && rangeOf(entry);
    std::vector<std::pair<std::string, MemberRef>> found;
    if (hasWildcard(pattern)) {
        for (const Selection& each : database().select(pattern, *parent()))
            found.push_back({each.path, {&each.property->owner(), &each.property->member()}});
    } else if (list == List::Hidden && !Path(pattern).member()) {
        found.push_back({"", {&database().resolveNode(pattern, *parent()), nullptr}});
    } else {
        const Endpoint endpoint = database().resolveEndpoint(pattern, *parent());
        for (const MemberRef& member : endpoint.members()) found.emplace_back(endpoint.path(), member);
    }
    for (const auto& [path, each] : found) {
        if (list == List::Alarms && (!each.member->isProperty() || each.member->type().kind != Kind::Boolean))
            throw Error(path + " is no Boolean, so it cannot be an alarm");
        if (list == List::Operable && each.member->role == Role::Output)
            throw Error(path + " is an output, so it cannot be operated");
        if (hasRange && (each.member->format.type == nullptr || !each.member->type().isNumber()))
            throw Error(path + " is no number, so it cannot have a range");
    }
    return found;
}

void Training::validate() {
    for (const List list : {List::Operable, List::Shown, List::Hidden, List::Alarms}) {
        for (const std::string_view pattern : patternsOf(list)) resolve(list, pattern);
    }
}

std::vector<std::pair<std::string, MemberRef>> Training::find(List list) const {
    std::vector<std::pair<std::string, MemberRef>> found;
    for (const std::string_view pattern : patternsOf(list)) {
        try {
            std::ranges::move(resolve(list, pattern), std::back_inserter(found));
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its node has been deleted
        }
    }
    return found;
}

std::vector<std::pair<MemberRef, Range>> Training::ranges() const {
    std::vector<std::pair<MemberRef, Range>> found;
    for (const std::string_view entry : patternsOf(List::Operable)) {
        try {
            const std::optional<Range> range = rangeOf(entry);
            if (!range) continue;
            for (const auto& [path, member] : resolve(List::Operable, entry)) found.emplace_back(member, *range);
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its node has been deleted
        }
    }
    return found;
}

void Malfunction::describe(Class<Malfunction>& c) {
    c.help("A command that the instructor of a served run can give by name. Trainees see only what it leads to.");
    c.observer();
    c.parameter("label", &Malfunction::label_, "What the instructor reads; by default its name").fixed();
    c.parameter("set", &Malfunction::set_, "The member that it sets").paths().fixed();
    c.parameter("call", &Malfunction::call_, "Or the method that it calls").paths().fixed();
    c.parameter("value", &Malfunction::value_, "The value or argument").fixed();
}

Command Malfunction::command() const {
    if (set_->empty() == call_->empty()) throw Error("give either 'set' or 'call'");
    const bool calls = set_->empty();
    const Endpoint endpoint = database().resolveEndpoint(calls ? *call_ : *set_, *parent());
    const std::vector<MemberRef> members = endpoint.members();
    const Member* const member = members.empty() ? nullptr : members.front().member;
    const bool isSettable = member != nullptr && member->role < Role::Output && !member->fixed;
    if (calls ? member == nullptr || member->role != Role::Method : !isSettable)
        throw Error(endpoint.path() + (calls ? " is not a method" : " cannot be set during a run"));
    if (member->format.type == nullptr) return Command::call(endpoint.path());
    const Value value = database().parse(*member, *value_, *parent());
    const std::string text = member->holdsReferences() ? database().format(*member, value) : *value_;
    return calls ? Command::call(endpoint.path(), text) : Command::set(endpoint.path(), text);
}

}  // namespace vtb::live
