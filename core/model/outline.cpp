#include "outline.hpp"

#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb {
namespace {

/// Ends a chain of Ports that leads back to itself; preparing the Port reports it.
constexpr int mostPortHops = 200;

bool isDirective(std::string_view tag) {
    return tag == "Set" || tag == "Replace" || tag == "Remove";
}

std::string_view stemOf(const Draft& draft) {
    const std::string_view tag = draft.element->tag();
    return tag.substr(tag.find('.') + 1);
}

std::string_view required(const Element& element, std::string_view name) {
    if (const auto text = element.attribute(name)) return *text;
    throw Error(fmt::format("{} needs '{}'", element.tag(), name));
}

}  // namespace

std::string_view givenText(const Draft& draft, std::string_view member) {
    const auto last = std::find_if(draft.overrides.rbegin(), draft.overrides.rend(),
                                   [&](const Assignment& each) { return each.member == member; });
    return last != draft.overrides.rend() ? last->text : draft.element->attribute(member).value_or("");
}

Outline::Outline(const Document& model, const Includes& includes, Findings& findings)
    : includes_(includes), findings_(findings) {
    add(model.root(), model, nullptr, 0);
    applyDirectives();
    if (!hasRemoved_) return;
    for (Draft& draft : drafts_) {
        if (draft.isPort()) dropRemovedTargets(draft);
    }
}

Draft& Outline::add(const Element& element, const Document& document, Draft* parent, int level) {
    Draft& draft = drafts_.emplace_back();
    draft.element = &element;
    draft.document = &document;
    draft.parent = parent;
    draft.name = element.attribute("name").value_or("");
    draft.level = level;
    draft.depth = parent != nullptr ? parent->depth + 1 : 0;
    if (draft.depth > static_cast<int>(Database::deepestLevel)) {
        findings_.error(draft.origin(),
                        fmt::format("nodes nest deeper than the limit of {} levels", Database::deepestLevel));
        draft.failed = true;
        return draft;
    }
    if (element.tag() == "Include") {
        const Document* const included = includes_.documentOf(element);
        draft.failed = included == nullptr;
        if (draft.failed) return draft;
        addChildren(draft, included->root(), *included, level + 1);
    }
    addChildren(draft, element, document, level);
    nameChildren(draft);
    return draft;
}

void Outline::addChildren(Draft& draft, const Element& element, const Document& document, int level) {
    std::vector<Directive> own;
    for (const Element* each = element.firstChild(); each != nullptr; each = each->nextSibling()) {
        if (isDirective(each->tag())) {
            own.push_back({each, &document, &draft, level});
        } else if (level == 0 || each->tag() != "Recorder") {
            Draft& added = add(*each, document, &draft, level);
            draft.children.push_back(&added);
        }
    }
    directives_.insert(directives_.end(), own.begin(), own.end());
}

void Outline::nameChildren(Draft& draft) {
    std::unordered_map<std::string_view, std::size_t> ordinals;
    for (const Draft* each : draft.children) {
        if (each->name.empty()) ordinals.try_emplace(stemOf(*each));
    }
    if (ordinals.empty()) return;
    std::set<std::string_view> lookalikes;  // given names that a made one could equal
    for (const Draft* each : draft.children) {
        const auto startsName = [&](const auto& entry) { return each->name.starts_with(entry.first); };
        if (std::any_of(ordinals.begin(), ordinals.end(), startsName)) lookalikes.insert(each->name);
    }
    for (Draft* each : draft.children) {
        const auto ordinal = ordinals.find(stemOf(*each));
        if (ordinal != ordinals.end()) ++ordinal->second;
        if (!each->name.empty()) continue;
        std::string& name = names_.emplace_back(ordinal->first);
        name += std::to_string(ordinal->second);
        while (lookalikes.contains(name)) name += '_';
        each->name = name;
    }
}

Draft* Outline::child(Draft& parent, std::string_view name, bool port) {
    auto& byName = childrenByName_[&parent];
    if (byName.empty()) {
        for (Draft* each : parent.children) byName.emplace(each->name, each);
    }
    const auto [first, last] = byName.equal_range(name);
    const auto found = std::find_if(first, last, [&](const auto& entry) { return entry.second->isPort() == port; });
    return found != last ? found->second : nullptr;
}

Draft& Outline::walk(std::string_view text, Draft& start) {
    Path path(text);
    Draft* at = path.isAbsolute() ? &root() : &start;
    while (const auto written = path.takeStep()) {
        const std::string name = unescapeName(*written);
        Draft* next = name == ".." ? at->parent : child(*at, name, false);
        if (next == nullptr) next = child(*at, name, true);
        if (next == nullptr) {
            NearestName nearest(name);
            for (const Draft* each : at->children) nearest.consider(each->name);
            throw Error(fmt::format("there is no node '{}' in {}{}", name,
                                    at->parent == nullptr ? "the model" : fmt::format("'{}'", at->name),
                                    nearest.hint()));
        }
        at = next;
        if (at->removedAt >= 0 || at->failed) break;
    }
    return *at;
}

const Draft* Outline::obstacleOn(std::string_view path, Draft& start, int hops) {
    Draft* end = nullptr;
    try {
        end = &walk(path, start);
    } catch (const Error&) {
        return nullptr;
    }
    if (end->removedAt >= 0 || end->failed) return end;
    Draft* const port = child(*end, unescapeName(Path(path).member().value_or("")), true);
    if (port == nullptr || port->removedAt >= 0 || port->failed) return port;
    if (hops > mostPortHops) return nullptr;
    const Draft* obstacle = nullptr;  // a Port stands for as long as one of its targets does
    for (const std::string_view target : splitPaths(givenText(*port, "of"))) {
        obstacle = obstacleOn(target, *end, hops + 1);
        if (obstacle == nullptr || obstacle->failed) break;
    }
    return obstacle;
}

const Draft* Outline::replacementOn(std::string_view path, Draft& start) {
    try {
        const Draft& end = walk(path, start);
        return end.replaces ? &end : nullptr;
    } catch (const Error&) {
        return nullptr;
    }
}

void Outline::dropRemovedTargets(Draft& port) {
    Draft* scope = port.parent;
    while (scope->isPort()) scope = scope->parent;
    const std::vector<std::string_view> targets = splitPaths(givenText(port, "of"));
    std::vector<std::string> remaining;
    for (const std::string_view target : targets) {
        const Draft* const obstacle = obstacleOn(target, *scope);
        if (obstacle == nullptr || obstacle->failed || obstacle->removedAt >= port.level)
            remaining.emplace_back(target);
    }
    if (remaining.empty() || remaining.size() == targets.size()) return;
    port.overrides.push_back({"of", names_.emplace_back(join(remaining, " ")), port.origin(), port.parent});
}

void Outline::set(std::string_view path, Draft& start, Assignment assignment, int hops) {
    const std::optional<std::string_view> member = Path(path).member();
    if (!member)
        throw Error(fmt::format("'{}' names no member; write NODE:MEMBER, or :MEMBER for the enclosing node", path));
    Draft& target = walk(path, start);
    if (target.removedAt >= 0) throw Error(fmt::format("'{}' has been removed", target.name));
    if (const Draft* port = child(target, unescapeName(*member), true)) {
        if (port->removedAt >= 0) throw Error(fmt::format("the Port '{}' has been removed", port->name));
        const std::vector<std::string_view> paths = splitPaths(givenText(*port, "of"));
        if (paths.empty()) throw Error(fmt::format("the Port '{}' stands for no member that has a value", port->name));
        if (hops > mostPortHops) {
            throw Error(fmt::format("the Port '{}' is on a circle of Ports, or on a chain beyond the limit of {}",
                                    port->name, mostPortHops));
        }
        for (const std::string_view each : paths) {
            if (paths.size() == 1 || obstacleOn(each, target) == nullptr) set(each, target, assignment, hops + 1);
        }
        return;
    }
    if (target.element->tag() == "Include" && *member == "file")
        throw Error("an Include's file cannot be set; use Replace with another Include");
    const bool ofIncludedModel = target.element->tag() == "Include" && assignment.level > target.level;
    if (ofIncludedModel && (*member == "stop" || *member == "seed" || *member == "threads")) return;
    assignment.member = *member;
    target.overrides.push_back(assignment);
}

void Outline::replace(Draft& old, const Directive& directive) {
    const Element* const element = directive.element->firstChild();
    if (element == nullptr || element->nextSibling() != nullptr || isDirective(element->tag())) {
        throw Error("Replace must hold exactly one node");
    }
    Draft& added = add(*element, *directive.document, old.parent, directive.level);
    added.name = old.name;
    std::replace(old.parent->children.begin(), old.parent->children.end(), &old, &added);
    const auto [first, last] = childrenByName_[old.parent].equal_range(old.name);
    for (auto entry = first; entry != last; ++entry) entry->second = entry->second == &old ? &added : entry->second;
    added.replaces = true;
    applyDirectives();
}

void Outline::apply(const Directive& directive) {
    const Element& element = *directive.element;
    const bool isSet = element.tag() == "Set";
    for (const ElementAttribute& attribute : element.attributes()) {
        if (attribute.name == "path" || (isSet && attribute.name == "value")) continue;
        throw Error(fmt::format("{} has no attribute '{}'; it takes 'path'{}", element.tag(), attribute.name,
                                isSet ? " and 'value'" : ""));
    }
    if (element.tag() != "Replace" && element.firstChild() != nullptr)
        throw Error(fmt::format("{} cannot hold elements", element.tag()));
    if (element.hasText()) throw Error(fmt::format("{} holds text; values belong in attributes", element.tag()));
    const std::string_view path = required(element, "path");
    if (isSet) {
        const Origin origin{directive.document, element.tag()};
        set(path, *directive.scope,
            {.text = required(element, "value"),
             .origin = origin,
             .scope = directive.scope,
             .level = directive.level,
             .setter = &element});
        return;
    }
    if (Path(path).member()) throw Error(fmt::format("'{}' names a member, where a node is wanted", path));
    Draft& target = walk(path, *directive.scope);
    if (target.failed && target.element->tag() == "Include" &&
        target.name != unescapeName(path.substr(path.rfind('/') + 1)))
        return;
    if (target.removedAt >= 0) throw Error(fmt::format("'{}' has been removed already", target.name));
    if (target.parent == nullptr || &target == directive.scope)
        throw Error(fmt::format("{} needs the path of a node inside", element.tag()));
    if (element.tag() == "Remove") {
        target.removedAt = directive.level;
        hasRemoved_ = true;
    } else {
        replace(target, directive);
    }
}

void Outline::applyDirectives() {
    // Inner files first, so that outer ones win. In each, what reaches into a replacement comes after it.
    const auto rank = [](const Directive& directive) {
        const std::string_view tag = directive.element->tag();
        const std::string_view path = tag == "Replace" ? directive.element->attribute("path").value_or("") : "";
        return std::tuple(-directive.level, tag == "Set", tag == "Remove", std::count(path.begin(), path.end(), '/'));
    };
    std::vector<Directive> directives = std::exchange(directives_, {});
    std::stable_sort(directives.begin(), directives.end(),
                     [&](const Directive& a, const Directive& b) { return rank(a) < rank(b); });
    for (const Directive& directive : directives) {
        findings_.attempt({directive.document, directive.element->tag()}, [&] { apply(directive); });
    }
}

void Outline::apply(const Override& override) {
    const Origin origin{nullptr, override.origin};
    findings_.attempt(origin, [&] {
        set(override.path, root(), {.text = override.text, .origin = origin, .scope = &root(), .level = -1});
    });
}

}  // namespace vtb
