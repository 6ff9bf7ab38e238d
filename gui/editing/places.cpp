#include "places.hpp"

#include <vtb/connector.hpp>
#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <algorithm>

namespace vtb::gui {

Place Place::of(std::string_view path, Steps scope) {
    Path parts(path);
    Place place{parts.isAbsolute() ? Steps() : std::move(scope)};
    while (const auto step = parts.takeStep()) {
        if (*step == ".." && !place.steps.empty()) {
            place.steps.pop_back();
        } else {
            place.steps.push_back(hasWildcard(*step) ? std::string(*step) : escapeName(unescapeName(*step)));
        }
    }
    if (parts.member()) place.member = *parts.member();
    return place;
}

Place Place::of(const Node& node) {
    if (isPortNode(node) && !isPortNode(*node.parent())) return {stepsOf(*node.parent()), escapeName(node.name())};
    return {stepsOf(node)};
}

std::string Place::from(const Steps& scope) const {
    const auto [own, theirs] = std::mismatch(steps.begin(), steps.end(), scope.begin(), scope.end());
    Steps way(scope.end() - theirs, "..");
    way.insert(way.end(), own, steps.end());
    if (member) return join(way, "/") + ":" + *member;
    return way.empty() && !scope.empty() ? "." : join(way, "/");
}

bool Place::isUnder(const Steps& top) const {
    return top.size() <= steps.size() && std::equal(top.begin(), top.end(), steps.begin());
}

Place moved(Place place, const Moves& moves) {
    for (const auto& [from, to] : moves) {
        if (!place.isWithin(from)) continue;
        if (from.member) return to;
        place.steps.erase(place.steps.begin(), place.steps.begin() + static_cast<std::ptrdiff_t>(from.steps.size()));
        place.steps.insert(place.steps.begin(), to.steps.begin(), to.steps.end());
        break;
    }
    return place;
}

Steps stepsOf(const Node& node) {
    Steps steps;
    for (const Node* at = &node; at->parent() != nullptr; at = at->parent()) steps.push_back(escapeName(at->name()));
    std::reverse(steps.begin(), steps.end());
    return steps;
}

std::string keyOf(const Node& node) {
    return isPortNode(node) ? Place::of(node).from() : node.path();
}

std::string memberPath(const Node& node, const Member& member) {
    return node.path() + ":" + member.name;
}

bool isPortNode(const Node& node) {
    return node.classInfo().name() == "Port";
}

bool isConnector(const Node& node) {
    return node.classInfo().name() == "Connector";
}

PathUse pathUseOf(const Member* member, std::string_view text) {
    if (member != nullptr && member->holdsReferences())
        return member->type().kind == Kind::Reference ? PathUse::One : PathUse::List;
    if (member != nullptr && member->textUse == TextUse::Paths) return PathUse::List;
    return text.find('{') != std::string_view::npos ? PathUse::Formula : PathUse::None;
}

std::string rewritePaths(std::string_view text, PathUse use,
                         const std::function<std::string(std::string_view path)>& change) {
    std::vector<std::string_view> paths;
    if (use == PathUse::One && !text.empty()) paths = {text};
    if (use == PathUse::List) paths = splitPaths(text);
    for (std::size_t open = text.find('{'); use == PathUse::Formula && open != std::string_view::npos;
         open = text.find('{', open + 1)) {
        const std::string_view operand = trim(text.substr(open + 1, text.find_first_of("{}", open + 1) - open - 1));
        if (Path(operand).member()) paths.push_back(operand);
    }
    std::string out;
    const char* done = text.data();
    for (const std::string_view path : paths) {
        out.append(done, path.data()).append(change(path));
        done = path.data() + path.size();
    }
    return out.append(done, text.data() + text.size());
}

}  // namespace vtb::gui
