#include "diagram.hpp"

#include <vtb/connector.hpp>
#include <vtb/database.hpp>
#include <vtb/escape.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace vtb::results {
namespace {

constexpr std::size_t mostBoxes = 80;
constexpr std::size_t mostDiagrams = 40;

/// One end of a wire: a node, and the name of its port.
struct End {
    const Node* node = nullptr;
    std::string port;
};

struct Link {
    End from;
    End to;
    bool carriesMessages = false;
};

End endOf(const Endpoint& end) {
    if (end.port != nullptr) return {end.port->parent(), end.port->name()};
    return {end.member.node, end.member.member->name};
}

bool isDrawn(const Node& node) {
    return !node.classInfo().isObserver() && dynamic_cast<const Connector*>(&node) == nullptr &&
           dynamic_cast<const Port*>(&node) == nullptr;
}

std::size_t drawnChildren(const Node& node) {
    const std::vector<Node*> children = node.children();
    return std::count_if(children.begin(), children.end(), [](const Node* child) { return isDrawn(*child); });
}

bool isWithin(const Node* node, const Node* scope) {
    while (node != nullptr && node != scope) node = node->parent();
    return node != nullptr;
}

/// Each link, under the lowest node that holds both its ends.
std::map<const Node*, std::vector<Link>> linksOf(Database& database) {
    std::map<const Node*, std::vector<Link>> links;
    for (Node* node = &database.root(); node != nullptr; node = node->nextUnder(database.root())) {
        if (auto* connector = dynamic_cast<Connector*>(node); connector != nullptr && !connector->wires().empty()) {
            const auto end = [&](const char* name) {
                return endOf(database.resolveEndpoint(node->get(name).as<std::string>(), *node->parent()));
            };
            const Link link{end("from"), end("to"), connector->wires().front().carriesMessages()};
            const Node* scope = node->parent();
            while (!isWithin(link.from.node, scope) || !isWithin(link.to.node, scope)) scope = scope->parent();
            links[scope].push_back(link);
        } else if (const auto* port = dynamic_cast<const Port*>(node); port != nullptr && isDrawn(*node->parent())) {
            const End outer{node->parent(), node->name()};
            for (const MemberRef& target : port->targets()) {
                const End inner = endOf({target});
                const bool isInput = target.member->role == Role::Input;
                if (isWithin(inner.node, outer.node))
                    links[outer.node].push_back(
                        {isInput ? outer : inner, isInput ? inner : outer, !target.member->isProperty()});
            }
        }
    }
    return links;
}

class DiagramMaker {
public:
    explicit DiagramMaker(const Node& scope) : scope_(scope) {
        for (const Node* child = scope.firstChild(); child != nullptr && diagram_.boxes.size() < mostBoxes;
             child = child->nextSibling()) {
            if (!isDrawn(*child)) continue;
            boxOfNode_[child] = diagram_.boxes.size();
            diagram_.boxes.push_back({child->name(), captionOf(*child), drawnChildren(*child) != 0 ? "group" : ""});
        }
    }

    Diagram make(const std::vector<Link>& links) {
        for (const Link& link : links) {
            const auto from = place(link.from, &Diagram::Box::right);
            const auto to = from ? place(link.to, &Diagram::Box::left) : std::nullopt;
            if (to) diagram_.wires.push_back({from->first, from->second, to->first, to->second, link.carriesMessages});
        }
        return std::move(diagram_);
    }

private:
    static std::string captionOf(const Node& node) {
        for (const Member& member : node.classInfo().members()) {
            if (member.textUse != TextUse::InputFile) continue;
            const auto& file = *static_cast<const std::string*>(const_cast<Node&>(node).property(member).data());
            if (!file.empty()) return node.classInfo().name() + " " + file.substr(file.rfind('/') + 1);
        }
        return node.classInfo().name();
    }

    /// The box and the port; nothing if the box is left out.
    std::optional<std::pair<std::size_t, std::size_t>> place(End end, std::vector<std::string> Diagram::Box::* side) {
        std::size_t box = 0;
        if (end.node == &scope_) {
            const auto [entry, isNew] = boxOfPort_.try_emplace(end.port, diagram_.boxes.size());
            if (isNew) diagram_.boxes.push_back({end.port, "", "edge"});
            box = entry->second;
            end.port.clear();
        } else {
            for (char mark = ':'; end.node->parent() != &scope_; mark = '/')
                end = {end.node->parent(), end.node->name() + mark + end.port};
            if (!boxOfNode_.contains(end.node)) return std::nullopt;
            box = boxOfNode_[end.node];
        }
        std::vector<std::string>& ports = diagram_.boxes[box].*side;
        const std::size_t port = std::find(ports.begin(), ports.end(), end.port) - ports.begin();
        if (port == ports.size()) ports.push_back(end.port);
        return std::pair(box, port);
    }

    const Node& scope_;
    Diagram diagram_;
    std::map<const Node*, std::size_t> boxOfNode_;
    std::map<std::string, std::size_t> boxOfPort_;
};

}  // namespace

std::string diagramsOf(Database& database) {
    std::map<const Node*, std::vector<Link>> links = linksOf(database);
    std::vector<const Node*> scopes{&database.root()};
    std::string html;
    for (std::size_t i = 0; i < scopes.size() && i < mostDiagrams; ++i) {
        const Node& scope = *scopes[i];
        std::string drawing = R"(<div class="card">)" + drawSvg(DiagramMaker(scope).make(links[&scope])) + "</div>";
        if (const std::size_t count = drawnChildren(scope); count > mostBoxes) {
            drawing += fmt::format(R"(<p class="note">These are the first {} of {} nodes.</p>)", mostBoxes, count);
        }
        html += i == 0 ? drawing
                       : fmt::format("<details{}><summary>Inside {}</summary>{}</details>\n",
                                     scopes.size() <= 3 ? " open" : "", escapeMarkup(scope.path()), drawing);
        for (const Node* child : scope.children()) {
            if (isDrawn(*child) && drawnChildren(*child) != 0) scopes.push_back(child);
        }
    }
    if (scopes.size() > mostDiagrams) html += R"(<p class="note">Further groups are not drawn.</p>)";
    return html;
}

}  // namespace vtb::results
