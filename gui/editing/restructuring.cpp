// The operations of Editor that change where nodes are, and so every path that leads to them.
#include "editor.hpp"
#include "patterns.hpp"
#include "plant.hpp"

#include <vtb/connector.hpp>
#include <vtb/files.hpp>
#include <vtb/geometry.hpp>
#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace vtb::gui {
namespace {

constexpr int pasteOffset = 40;

/// Shifts pasted catalog parts together, until none stands where one of the parent's does.
void setPartsAside(Plugins& plugins, const Node& parent, Document& pasted) {
    constexpr Vector3 stride{0, 0.5, 0};
    std::vector<std::pair<const Element*, Vector3>> parts;
    const auto type = plugins.find(partClass);
    const Member* const at = type ? type->findMember("at") : nullptr;
    if (at == nullptr) return;
    for (const Element* each = pasted.root().firstChild(); each != nullptr; each = each->nextSibling()) {
        if (each->tag() == partClass)
            parts.emplace_back(each, at->format.parse(each->attribute("at").value_or("0 0 0")).as<Vector3>());
    }
    Vector3 shift;
    const auto isInTheWay = [&](Node& node) {
        return node.classInfo().name() == partClass && std::ranges::any_of(parts, [&](const auto& part) {
                   const Vector3 gap = part.second + shift - node.get("at").as<Vector3>();
                   return dot(gap, gap) < 1e-12;
               });
    };
    const auto collides = [&] {
        Node* node = parent.firstChild();
        while (node != nullptr && !isInTheWay(*node)) node = node->nextSibling();
        return node != nullptr;
    };
    if (parts.empty() || !collides()) return;
    while (collides()) shift = shift + stride;
    for (const auto& [element, place] : parts) {
        const Vector3 to = place + shift;
        pasted.setAttribute(*element, "at", fmt::format("{:.9g} {:.9g} {:.9g}", to.x, to.y, to.z));
    }
}

void forEachElement(const Element& top, const std::function<void(const Element&)>& visit) {
    visit(top);
    for (const Element* child = top.firstChild(); child != nullptr; child = child->nextSibling())
        forEachElement(*child, visit);
}

/// Puts what `change` returns in the place of each name of a file to read.
void renameFiles(Plugins& plugins, Document& document, const std::function<std::string(const std::string&)>& change) {
    forEachElement(document.root(), [&](const Element& element) {
        const std::shared_ptr<const ClassInfo> type = plugins.find(element.tag());
        for (const Member& member : type ? type->members() : std::span<const Member>()) {
            const auto file = member.textUse == TextUse::InputFile ? element.attribute(member.name) : std::nullopt;
            if (file) document.setAttribute(element, member.name, change(std::string(*file)));
        }
    });
}

/// Writes into the copy of a node the values that Sets outside it give.
void addOverrides(const Design& design, const Node& top, Document& piece) {
    std::set<const Element*> inside;
    forEachElement(*design.sourceOf(top)->element, [&](const Element& element) { inside.insert(&element); });
    for (const Node* node = &top; node != nullptr; node = node->nextUnder(top)) {
        const TracedModel::Source* const source = design.sourceOf(*node);
        for (const Member& member : source != nullptr ? node->classInfo().members() : std::span<const Member>()) {
            const Given given = design.given(*node, member.name);
            if (given.text == source->element->attribute(member.name) || inside.contains(given.ownSet)) continue;
            if (node == &top && inside.size() == 1 && fitsAttribute(member.name)) {
                piece.setAttribute(piece.root(), member.name, *given.text);
            } else if (node == &top || given.ownSet != nullptr) {
                piece.insert(piece.root(),
                             fmt::format(R"(<Set path="{}" value="{}"/>)",
                                         escapeAttribute(Place{stepsOf(*node), member.name}.from(stepsOf(top))),
                                         escapeAttribute(*given.text)));
            }
        }
    }
}

Steps scopeOf(const Mention& mention, const Moves& moves = {}) {
    const Place holder = moved(Place::of(*mention.holder), moves);
    Steps steps = holder.steps;
    steps.resize(steps.size() + (holder.member ? 1 : 0) - mention.up);
    return steps;
}

std::string textOf(const Mention& mention) {
    return std::string(mention.element->attribute(mention.attribute).value_or(""));
}

Place childPlace(Steps parent, const std::string& name, bool port = false) {
    if (port) return {std::move(parent), escapeName(name)};
    parent.push_back(escapeName(name));
    return {std::move(parent)};
}

std::string nameAmong(const Node& parent, std::string wanted, std::set<std::string>& promised) {
    wanted = Design::freeName(parent, wanted);
    const std::string stem = wanted.substr(0, wanted.find_last_not_of("0123456789") + 1);
    for (std::size_t number = 2; promised.contains(wanted) || parent.findChild(wanted) != nullptr; ++number)
        wanted = stem + std::to_string(number);
    return *promised.insert(wanted).first;
}

Place soleTargetOf(Node& port) {
    const Value targets = port.get("of");
    const std::vector<std::string_view> paths = splitPaths(targets.as<std::string>());
    if (paths.size() != 1 || port.firstChild() != nullptr)
        throw Error(
            fmt::format("the Port '{}' does not stand for one port; connect its targets directly first", port.name()));
    return Place::of(paths.front(), stepsOf(*port.parent()));
}

/// Only in a `select` does a group stand for no more than its outputs, which can take its place.
void refuseReferences(const std::vector<Mention>& mentions, const Node& group) {
    const bool hasOutputs = !foundBy(group.path(), group.database().root()).empty();
    for (const Mention& mention : mentions) {
        if (mention.use == PathUse::List && mention.attribute == "select" && hasOutputs) continue;
        rewritePaths(textOf(mention), mention.use, [&](std::string_view path) {
            if (Place::of(path, scopeOf(mention)) == Place::of(group)) {
                throw Error(fmt::format("'{}' of '{}' names the group itself; change that first", mention.attribute,
                                        mention.holder->path()));
            }
            return std::string();
        });
    }
}

bool recordsAllBesideIt(Node& node) {
    return node.classInfo().name() == "Recorder" && node.get("select").as<std::string>().empty();
}

/// The connectors beside the nodes that have both ends among them.
std::vector<const Node*> connectorsAmong(const std::vector<Node*>& nodes, const std::vector<Mention>& mentions) {
    std::vector<Place> places;
    places.reserve(nodes.size());
    for (const Node* node : nodes) places.push_back(Place::of(*node));
    std::map<const Node*, int> ends;
    std::vector<const Node*> found;
    for (const Mention& mention : mentions) {
        if (!isConnector(*mention.holder) || mention.holder->parent() != nodes.front()->parent()) continue;
        const Place end = Place::of(textOf(mention), scopeOf(mention));
        const bool inside =
            std::any_of(places.begin(), places.end(), [&](const Place& each) { return end.isWithin(each); });
        if (inside && ++ends[mention.holder] == 2) found.push_back(mention.holder);
    }
    std::sort(found.begin(), found.end(), [](const Node* a, const Node* b) { return a->precedes(*b); });
    return found;
}

}  // namespace

std::vector<Node*> Editor::outermost(const std::vector<std::string>& keys) const {
    std::set<Node*> all;
    for (const std::string& key : keys) all.insert(&design_->get(key));
    if (all.contains(&design_->root())) throw Error("that cannot be done to the model itself");
    std::vector<Node*> nodes;
    for (Node* node : all) {
        Node* above = node->parent();
        while (above != nullptr && !all.contains(above)) above = above->parent();
        if (above == nullptr) nodes.push_back(node);
    }
    std::sort(nodes.begin(), nodes.end(), [](const Node* a, const Node* b) { return a->precedes(*b); });
    return nodes;
}

/// A node without a name is called after its place among its siblings, which changes as one of its class comes or goes.
void Editor::pinNamesBehind(const Node& place, const std::string& className) {
    const auto stemOf = [](const std::string& name) { return name.substr(name.find('.') + 1); };
    for (const Node* node : design_->unnamedNodes()) {
        if (place.parent() == node->parent() && place.precedes(*node) &&
            stemOf(className) == stemOf(design_->classNameOf(*node)) && own(*node).parent()->tag() != "Replace")
            setAttribute(own(*node), "name", node->name());
    }
}

void Editor::pinNames(const std::vector<Node*>& leaving) {
    for (const Node* node : leaving) pinNamesBehind(*node, design_->classNameOf(*node));
}

void Editor::rewire(const std::vector<Mention>& mentions, const Moves& moves) {
    if (open_) open_->moves.insert(open_->moves.end(), moves.begin(), moves.end());
    for (const Mention& mention : mentions) {
        const Steps before = scopeOf(mention);
        const Steps after = scopeOf(mention, moves);
        Node* const scope = mention.use == PathUse::List ? design_->find(Place{before}.from()) : nullptr;
        const auto follow = [&](std::string_view entry) {
            const std::string_view path = withoutRange(entry);
            std::vector<std::string> paths;
            for (const Place& target : scope != nullptr ? followPattern(path, *scope, moves)
                                                        : std::vector{moved(Place::of(path, before), moves)}) {
                if (Place::of(path, after) == target) {
                    paths.emplace_back(path);
                } else {
                    paths.push_back(path.starts_with('/') ? "/" + target.from() : target.from(after));
                }
                paths.back() += entry.substr(path.size());
            }
            return join(paths, " ");
        };
        setAttribute(*mention.element, mention.attribute, rewritePaths(textOf(mention), mention.use, follow));
    }
}

std::string Editor::rename(const std::string& key, const std::string& given) {
    Node& node = design_->get(key);
    const Element& element = own(node);
    const std::string name(trim(given));
    if (name.empty() || name == "." || name == "..") throw Error(fmt::format("'{}' cannot be a name", name));
    if (name == node.name()) return key;
    if (node.parent() == nullptr) {
        edit("Rename", [&] { setAttribute(element, "name", name); });
        return key;
    }
    if (element.parent()->tag() == "Replace") throw Error("a replacement has the name of what it replaces");
    const Place old = Place::of(node);
    const Place place = childPlace(stepsOf(*node.parent()), name, old.member.has_value());
    const Node* const other = design_->find(place.from());
    if (other != nullptr && isPortNode(*other) == isPortNode(node))
        throw Error(fmt::format("the name '{}' is taken by a sibling", name));
    edit("Rename", [&] {
        rewire(design_->mentionsAround({&node}), {{old, place}});
        setAttribute(element, "name", name);
    });
    return place.from();
}

std::vector<std::string> Editor::reparent(const std::vector<std::string>& keys, const std::string& parentKey) {
    const Node& parent = design_->get(parentKey);
    std::vector<Node*> nodes = outermost(keys);
    std::erase_if(nodes, [&](const Node* node) { return node->parent() == &parent; });
    std::vector<std::string> arrived;
    edit("Move to " + parent.name(), [&] {
        const std::vector<Mention> mentions = design_->mentionsAround(nodes);
        pinNames(nodes);
        Moves moves;
        std::set<std::string> promised;
        for (const Node* node : nodes) {
            if (isPortNode(*node) || isPortNode(parent))
                throw Error("a Port belongs to its node, and holds only Ports");
            if (own(*node).parent()->tag() == "Replace") throw Error("a replacement stays where the replaced node was");
            if (Place::of(parent).isWithin(Place::of(*node))) throw Error("a node cannot be moved into itself");
            const std::string name = nameAmong(parent, node->name(), promised);
            moves.emplace_back(Place::of(*node), childPlace(stepsOf(parent), name));
            arrived.push_back(moves.back().second.from());
            setAttribute(own(*node), "name", name);
            setAttribute(own(*node), positionAttribute, std::nullopt);
            moveElement(own(*node), container(parent));
        }
        rewire(mentions, moves);
    });
    return arrived;
}

void Editor::passThroughPorts(const std::vector<Mention>& ends, const Moves& moves, const Element& group,
                              const Steps& steps) {
    std::map<std::string, std::string> portOf;
    std::set<std::string> names;
    for (const Mention& mention : ends) {
        if (!isConnector(*mention.holder)) continue;
        const Steps scope = scopeOf(mention, moves);
        const Place end = Place::of(textOf(mention), scope);
        if (!end.member || !end.isUnder(steps) || Place{scope}.isUnder(steps)) continue;
        const auto [entry, isNew] = portOf.emplace(end.from(steps), unescapeName(*end.member));
        for (int number = 2; isNew && !names.insert(entry->second).second; ++number)
            entry->second = unescapeName(*end.member) + std::to_string(number);
        if (isNew) {
            insert(group, fmt::format(R"(<Port name="{}" of="{}"/>)", escapeAttribute(entry->second),
                                      escapeAttribute(entry->first)));
        }
        setAttribute(*mention.element, mention.attribute, childPlace(steps, entry->second, true).from(scope));
    }
}

std::string Editor::group(const std::vector<std::string>& keys) {
    std::vector<Node*> nodes = outermost(keys);
    std::erase_if(nodes,
                  [](Node* node) { return isConnector(*node) || isPortNode(*node) || recordsAllBesideIt(*node); });
    if (nodes.empty()) throw Error("select the nodes to group first");
    const Node& parent = *nodes.front()->parent();
    for (const Node* node : nodes) {
        if (node->parent() != &parent || own(*node).parent() != &own(parent))
            throw Error("only nodes with the same parent can be grouped");
    }
    const std::string name = Design::freeName(parent, "group");
    const Place place = childPlace(stepsOf(parent), name);
    edit("Group", [&] {
        const std::vector<Mention> mentions = design_->mentionsAround(nodes);
        pinNames(nodes);
        pinNamesBehind(*nodes.front(), "Node");
        const Element& group = insert(own(parent), fmt::format(R"(<Node name="{}"/>)", name), &own(*nodes.front()));
        if (const auto position = design_->positionOf(*nodes.front()))
            setAttribute(group, positionAttribute, position->text());
        Moves moves;
        std::vector<const Node*> members(nodes.begin(), nodes.end());
        for (const Node* connector : connectorsAmong(nodes, mentions)) members.push_back(connector);
        for (const Node* node : members) {
            moves.emplace_back(Place::of(*node), childPlace(place.steps, node->name()));
            if (!isConnector(*node)) setAttribute(own(*node), "name", node->name());
            moveElement(own(*node), group);
        }
        rewire(mentions, moves);
        passThroughPorts(mentions, moves, group, place.steps);
    });
    return place.from();
}

std::vector<std::string> Editor::ungroup(const std::string& key) {
    Node& group = design_->get(key);
    if (group.parent() == nullptr || own(group).tag() != "Node" || own(group).parent()->tag() == "Replace")
        throw Error("select a group first; only a plain Node can be dissolved");
    const Steps outside = stepsOf(*group.parent());
    for (const Element* each = own(group).firstChild(); each != nullptr; each = each->nextSibling()) {
        if (each->tag() == "Set" || each->tag() == "Replace" || each->tag() == "Remove")
            throw Error(fmt::format("'{}' holds a {}; move that out in the file first", group.name(), each->tag()));
    }
    std::vector<std::string> arrived;
    edit("Ungroup", [&] {
        std::vector<Mention> mentions = design_->mentionsAround({&group});
        std::erase_if(mentions,
                      [&](const Mention& each) { return isPortNode(*each.holder) && each.holder->parent() == &group; });
        refuseReferences(mentions, group);
        pinNames({&group});
        Moves moves;
        std::set<std::string> promised;
        for (const Node* node : group.children()) {
            if (isPortNode(*node) || design_->sourceOf(*node) == nullptr) continue;
            const bool inherits = node->name() == group.name();
            const std::string name = inherits ? group.name() : nameAmong(*group.parent(), node->name(), promised);
            moves.emplace_back(Place::of(*node), childPlace(outside, name));
            if (!isConnector(*node)) arrived.push_back(moves.back().second.from());
            if (!isConnector(*node) || own(*node).attribute("name")) setAttribute(own(*node), "name", name);
            pinNamesBehind(group, design_->classNameOf(*node));
            moveElement(own(*node), own(*group.parent()), &own(group));
        }
        for (Node* port : group.children()) {
            if (isPortNode(*port)) moves.emplace_back(Place::of(*port), moved(soleTargetOf(*port), moves));
        }
        rewire(mentions, moves);
        removeElement(own(group));
    });
    return arrived;
}

/// A formula that loses an operand stays as it is, and shows as a problem.
void Editor::dropMentions(const std::vector<Mention>& mentions, std::vector<Place> gone) {
    for (std::size_t i = 0; i < gone.size(); ++i) {
        const Place lost = gone[i];
        for (const Mention& mention : mentions) {
            if (mention.use == PathUse::Formula || mention.element->parent() == nullptr) continue;
            if (Place::of(*mention.holder).isWithin(lost)) continue;
            const Steps scope = scopeOf(mention);
            const std::string text = textOf(mention);
            const std::string rest = rewritePaths(text, mention.use, [&](std::string_view path) {
                return std::string(Place::of(withoutRange(path), scope).isWithin(lost) ? "" : path);
            });
            if (rest == text) continue;
            const std::string_view tag = mention.element->tag();
            if (!trim(rest).empty()) {
                const std::vector<std::string_view> paths = splitPaths(rest);
                setAttribute(*mention.element, mention.attribute, join({paths.begin(), paths.end()}, " "));
            } else if (tag == "Connector" || tag == "Port" || tag == routeClass ||
                       mention.element != design_->ownElement(*mention.holder)) {
                removeElement(*mention.element);
                if (tag == "Port") gone.push_back(Place::of(*mention.holder));
            } else {
                setAttribute(*mention.element, mention.attribute, std::nullopt);
            }
        }
    }
}

void Editor::remove(const std::vector<std::string>& keys) {
    const std::vector<Node*> nodes = outermost(keys);
    edit("Delete", [&] {
        const std::vector<Mention> mentions = design_->mentionsAround(nodes);
        pinNames(nodes);
        std::vector<Place> gone;
        for (const Node* node : nodes) {
            const Element* const element = design_->ownElement(*node);
            if (element != nullptr && element->parent()->tag() == "Replace") {
                removeElement(*element->parent());  // the replaced node is back, with the connections
                continue;
            }
            gone.push_back(Place::of(*node));
            if (element != nullptr || design_->sourceOf(*node) == nullptr) {
                removeElement(own(*node));
                continue;
            }
            const Node& holder = ownAncestor(*node);
            insert(own(holder),
                   fmt::format(R"(<Remove path="{}"/>)", escapeAttribute(Place{stepsOf(*node)}.from(stepsOf(holder)))));
        }
        dropMentions(mentions, gone);
    });
}

std::string Editor::copy(const std::vector<std::string>& keys) const {
    std::vector<Node*> nodes = outermost(keys);
    std::erase_if(nodes, [&](const Node* node) { return isConnector(*node) || design_->sourceOf(*node) == nullptr; });
    if (nodes.empty()) throw Error("select the nodes to copy first");
    std::string xml;
    for (const Node* node : nodes) {
        Document piece = Document::parse(Document::text(*design_->sourceOf(*node)->element), "the clipboard");
        piece.setAttribute(piece.root(), "name", node->name());
        addOverrides(*design_, *node, piece);
        renameFiles(plugins_, piece, [&](const std::string& file) {
            const std::string beside = besideFile(file, design_->sourceOf(*node)->document->file());
            return std::filesystem::exists(beside) ? std::filesystem::absolute(beside).string() : file;
        });
        xml += piece.text() + "\n";
    }
    for (const Node* connector : connectorsAmong(nodes, design_->mentionsAround(nodes)))
        xml += Document::text(own(*connector)) + "\n";
    return xml;
}

std::vector<std::string> Editor::paste(const std::string& parentKey, const std::string& xml) {
    const Node& parent = design_->get(parentKey);
    Document pasted = Document::parse("<Model>" + xml + "</Model>", "the clipboard");
    if (pasted.root().firstChild() == nullptr) throw Error("the clipboard holds no nodes");
    const Steps scope = stepsOf(parent);
    Moves moves;
    std::set<std::string> promised;
    std::vector<std::string> arrived;
    forEachElement(pasted.root(), [&](const Element& element) { pasted.removeAttribute(element, "uuid"); });
    renameFiles(plugins_, pasted,
                [&](const std::string& file) { return file.starts_with('/') ? nameForFile(file) : file; });
    for (const Element* each = pasted.root().firstChild(); each != nullptr; each = each->nextSibling()) {
        if (!each->attribute("name")) continue;
        const std::string old(*each->attribute("name"));
        const std::string name = nameAmong(parent, old, promised);
        const bool port = each->tag() == "Port";
        moves.emplace_back(childPlace(scope, old, port), childPlace(scope, name, port));
        arrived.push_back(moves.back().second.from());
        pasted.setAttribute(*each, "name", name);
        if (const auto at = Position::parse(each->attribute(positionAttribute).value_or("")))
            pasted.setAttribute(*each, positionAttribute, Position{at->x + pasteOffset, at->y + pasteOffset}.text());
    }
    forEachElement(pasted.root(), [&](const Element& element) {
        // Further in, a relative path leads to the copy by itself.
        const auto follow = [&](std::string_view path) {
            const Place place = Place::of(path, scope);
            const Place target = moved(place, moves);
            if (target != place && path.starts_with('/')) return "/" + target.from();
            return target != place && element.parent() == &pasted.root() ? target.from(scope) : std::string(path);
        };
        const std::shared_ptr<const ClassInfo> type = plugins_.find(element.tag());
        for (const ElementAttribute& attribute :
             std::vector(element.attributes().begin(), element.attributes().end())) {
            const PathUse use = pathUseOf(type ? type->findMember(attribute.name) : nullptr, attribute.value);
            pasted.setAttribute(element, attribute.name, rewritePaths(attribute.value, use, follow));
        }
    });
    setPartsAside(plugins_, parent, pasted);
    edit("Paste", [&] {
        for (const Element* each = pasted.root().firstChild(); each != nullptr; each = each->nextSibling())
            insert(container(parent), Document::text(*each));
    });
    return arrived;
}

}  // namespace vtb::gui
