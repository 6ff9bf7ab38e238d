#include "patterns.hpp"

#include <vtb/path.hpp>

#include <algorithm>
#include <span>

namespace vtb::gui {
namespace {

bool leadsTo(std::span<const std::string> pattern, std::span<const std::string> steps) {
    if (pattern.empty()) return steps.empty();
    if (pattern.front() == "**" && pattern.size() > 1 && leadsTo(pattern.subspan(1), steps)) return true;
    const std::size_t mostLevels = pattern.front().find("**") != std::string::npos ? steps.size() : 1;
    std::string names;
    for (std::size_t levels = 1; levels <= std::min(mostLevels, steps.size()); ++levels) {
        names += (levels > 1 ? "/" : "") + unescapeName(steps[levels - 1]);
        if (matchesName(pattern.front(), names) && leadsTo(pattern.subspan(1), steps.subspan(levels))) return true;
    }
    return false;
}

bool findsMember(const std::string& pattern, const std::string& name, const Member& member) {
    const bool needsItsName = member.role == Role::Parameter || member.role == Role::Event || member.hidden;
    return needsItsName ? pattern == name : matchesName(pattern, name);
}

}  // namespace

std::string_view withoutRange(std::string_view entry) {
    const std::size_t equals = entry.find('=', entry.rfind(':'));
    return entry.find("..", equals) != std::string_view::npos ? entry.substr(0, equals) : entry;
}

std::vector<Selection> foundBy(std::string_view pattern, Node& scope) {
    try {
        return scope.database().select(pattern, scope);
    } catch (const Error&) {
        return {};  // it names a node without outputs, or shows as a problem already
    }
}

std::vector<Place> followPattern(std::string_view pattern, Node& scope, const Moves& moves) {
    const Place target = moved(Place::of(pattern, stepsOf(scope)), moves);
    if (target.member && !hasWildcard(pattern)) return {target};
    std::vector<Place> places;
    bool anyStays = false;
    for (const Selection& found : foundBy(pattern, scope)) {
        Place before = Place::of(found.path);
        before.member = escapeName(before.member.value_or(""));
        Place after = moved(before, moves);
        const bool goesWithNode = after == Place{moved({before.steps}, moves).steps, before.member};
        const bool keepsName = goesWithNode || !target.member ||
                               findsMember(*target.member, after.member.value_or(""), found.property->member());
        if (keepsName && leadsTo(target.steps, after.steps)) {
            anyStays = true;
            continue;
        }
        if (goesWithNode) after.member = target.member;
        if (places.empty() || places.back() != after) places.push_back(std::move(after));
    }
    if (anyStays || places.empty()) places.insert(places.begin(), target);
    return places;
}

}  // namespace vtb::gui
