#include "diagram.hpp"

#include <vtb/connector.hpp>
#include <vtb/path.hpp>

#include <algorithm>

namespace vtb::gui {
namespace {

constexpr std::size_t mostIdlePins = 8;
constexpr int widestBox = 320;

/// Where a child of `level` holds that node; null if none does.
Node* childHolding(const Node& level, Node* node) {
    while (node != nullptr && node->parent() != &level) node = node->parent();
    return node;
}

class DiagramMaker {
public:
    DiagramMaker(const Design& design, Node& level, const DiagramOptions& options)
        : design_(design), level_(level), options_(options), steps_(stepsOf(level)) {}

    Diagram make() {
        for (const auto& problem : design_.problems()) {
            if (problem.diagnostic.severity == Severity::Error)
                faulty_.insert(childHolding(level_, design_.database().find(problem.node)));
        }
        const std::vector<Node*> children = chooseChildren();
        for (Node* child : children) addBox(*child);
        for (Node* child : children) isPortNode(*child) ? linkPort(*child, *child) : linkReferences(*child);
        for (Connector* connector : connectorsFor(children)) linkConnector(*connector);
        for (std::size_t i = 0; i < diagram_.boxes.size(); ++i) arrangePins(i);
        return std::move(diagram_);
    }

private:
    std::vector<Node*> chooseChildren() {
        std::vector<Node*> all;
        for (Node* child = level_.firstChild(); child != nullptr; child = child->nextSibling()) {
            if (!isConnector(*child)) all.push_back(child);
            diagram_.isExcerpt = all.size() > Diagram::mostBoxes;
            if (diagram_.isExcerpt) break;
        }
        if (!diagram_.isExcerpt) return all;
        std::vector<Node*> near;
        const auto take = [&](Node* node) {
            if (node != nullptr && !isConnector(*node) && near.size() < Diagram::surroundings &&
                std::find(near.begin(), near.end(), node) == near.end()) {
                near.push_back(node);
            }
        };
        take(const_cast<Node*>(options_.focus));
        for (std::size_t next = 0, spare = 0; near.size() < Diagram::surroundings; ++next) {
            while (next == near.size()) take(all[spare++]);
            for (Connector* connector : design_.database().connectorsOf(*near[next])) {
                for (const Wire& wire : connector->wires()) {
                    take(childHolding(level_, wire.from().node));
                    take(childHolding(level_, wire.to().node));
                }
            }
        }
        return near;
    }

    std::vector<Connector*> connectorsFor(const std::vector<Node*>& children) const {
        std::vector<Connector*> found;
        std::set<const Node*> seen;
        const auto take = [&](Node* node) {
            if (isConnector(*node) && seen.insert(node).second) found.push_back(static_cast<Connector*>(node));
        };
        if (!design_.isLarge()) {
            for (Node* node = &design_.root(); node != nullptr; node = node->nextUnder(design_.root())) take(node);
            return found;
        }
        for (Node* child = level_.firstChild(); child != nullptr && !diagram_.isExcerpt; child = child->nextSibling())
            take(child);
        for (const Node* child : children) {
            for (Connector* connector : design_.database().connectorsOf(*child)) take(connector);
        }
        return found;
    }

    Pin describePin(const std::string& path, std::string label) const {
        Pin pin{.path = path, .label = std::move(label), .kind = "unknown", .isPort = false};
        try {
            const Place place = Place::of(path);
            if (design_.find(Place{place.steps}.from()) == nullptr) return pin;
            const std::vector<MemberRef> members = design_.database().resolveEndpoint(path, design_.root()).members();
            const Member* const member = members.empty() ? nullptr : members.front().member;
            pin.isPort = member == nullptr || member->isPort();
            pin.carriesMessages = member == nullptr || !member->isProperty();
            pin.kind = member == nullptr ? "bundle" : pin.carriesMessages ? member->portKind.name : member->type().name;
            if (member == nullptr) return pin;
            pin.right = member->role == Role::Output;
            const std::string& unit = member->format.unit.symbol();
            pin.help = member->help + " (" + pin.kind + (unit.empty() ? "" : " in " + unit) + ")";
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is drawn as unknown, and listed as a problem
        }
        return pin;
    }

    void addBox(Node& node) {
        Box box{.key = keyOf(node), .title = node.name(), .className = design_.classNameOf(node)};
        box.caption = box.className == "Include" ? design_.given(node, "file").text.value_or("Include") : box.className;
        box.isFaulty = faulty_.contains(&node) || design_.standsIn(node);
        box.isOverridden = design_.isOverridden(node);
        box.isObserver = node.classInfo().isObserver();
        const std::optional<Position> position = design_.positionOf(node);
        box.isPlaced = position.has_value();
        box.at = position.value_or(Position());
        box.at = {box.at.x - (box.at.x % gridStep), box.at.y - (box.at.y % gridStep)};
        if (isPortNode(node)) {
            box.style = Box::Style::Port;
            Pin& pin = box.pins.emplace_back(describePin(box.key, ""));
            pin.right = !pin.right;  // seen from inside
        }
        for (const Member& member : node.classInfo().members()) {
            if (member.isPort() && !member.hidden)
                box.pins.push_back(describePin(memberPath(node, member), member.name));
        }
        std::size_t seen = 0;
        for (const Node* child = node.firstChild(); child != nullptr && ++seen < Diagram::mostBoxes;
             child = child->nextSibling()) {
            box.opens = box.opens || !isPortNode(*child);
            if (isPortNode(*child) && !isPortNode(node)) box.pins.push_back(describePin(keyOf(*child), child->name()));
        }
        indexOf_[box.key] = diagram_.boxes.size();
        diagram_.boxes.push_back(std::move(box));
    }

    std::optional<std::size_t> boxFor(const Place& place) const {
        if (!place.isUnder(steps_)) return {};
        Place top = place;
        if (place.steps.size() > steps_.size())
            top = {{place.steps.begin(), place.steps.begin() + std::ssize(steps_) + 1}};
        const auto found = indexOf_.find(top.from());
        return found != indexOf_.end() ? std::optional(found->second) : std::nullopt;
    }

    PinIndex pinFor(const Place& place, std::optional<std::size_t> box, bool starts) {
        const std::string path = place.from();
        if (!box) {
            const auto [entry, isNew] = indexOf_.emplace("\n" + path, diagram_.boxes.size());
            box = entry->second;
            if (isNew) {
                diagram_.boxes.push_back(
                    {.key = Place{place.steps}.from(),
                     .title = std::min(path, place.from(steps_),
                                       [](const auto& a, const auto& b) { return a.size() < b.size(); }),
                     .style = Box::Style::Outside});
                diagram_.boxes.back().pins.push_back(describePin(path, ""));
            }
        }
        Box& holder = diagram_.boxes[*box];
        auto pin =
            std::find_if(holder.pins.begin(), holder.pins.end(), [&](const Pin& each) { return each.path == path; });
        if (pin == holder.pins.end()) {
            std::string label = place.from(Place::of(holder.key).steps);
            label = label == "." ? "" : label.starts_with(':') ? label.substr(1) : label;
            pin = holder.pins.insert(pin, describePin(path, label));
        }
        // A port that has no direction of its own faces the way that its first wire leads.
        if (pin->wires++ == 0 && (pin->carriesMessages || !pin->isPort)) pin->right = starts;
        return {*box, static_cast<std::size_t>(pin - holder.pins.begin())};
    }

    void linkConnector(Connector& connector) {
        const Steps scope = stepsOf(*connector.parent());
        const Place from = Place::of(connector.get("from").as<std::string>(), scope);
        const Place to = Place::of(connector.get("to").as<std::string>(), scope);
        const std::optional<std::size_t> first = boxFor(from);
        const std::optional<std::size_t> second = boxFor(to);
        const auto isInside = [&](const auto& box) { return box && diagram_.boxes[*box].style == Box::Style::Block; };
        if (connector.parent() != &level_ && (first == second || (!isInside(first) && !isInside(second)))) return;
        diagram_.links.push_back(
            {connector.path(), pinFor(from, first, true), pinFor(to, second, false), connector.wires().empty()});
    }

    void linkPort(const Node& top, Node& port) {
        const Value targets = port.get("of");
        for (const std::string_view path : splitPaths(targets.as<std::string>())) {
            const Place inner = Place::of(path, steps_);
            const std::size_t box = indexOf_.at(keyOf(top));
            Pin& edge = diagram_.boxes[box].pins.front();
            ++edge.wires;
            const bool enters = edge.right;
            const PinIndex end = pinFor(inner, boxFor(inner), !enters);
            diagram_.links.push_back({keyOf(top), enters ? PinIndex{box, 0} : end, enters ? end : PinIndex{box, 0}});
        }
        for (Node* part : port.children()) {
            if (isPortNode(*part)) linkPort(top, *part);
        }
    }

    void linkReferences(Node& node) {
        for (const Member& member : node.classInfo().members()) {
            if (!member.holdsReferences() || member.hidden || member.type().kind != Kind::Reference) continue;
            const Node* const target = design_.database().find(node.property(member).get().as<NodeId>());
            if (target == nullptr || target == &node || target->parent() != &level_ || !boxFor(Place::of(*target)))
                continue;
            const Place holder{stepsOf(node), member.name};
            const Link link{{},
                            pinFor(holder, boxFor(holder), true),
                            pinFor(Place::of(*target), boxFor(Place::of(*target)), false)};
            for (const PinIndex end : {link.from, link.to}) diagram_.boxes[end.box].pins[end.pin].kind = "reference";
            diagram_.links.push_back(link);
        }
    }

    void leaveOutIdlePins(std::size_t index) {
        Box& box = diagram_.boxes[index];
        const auto idle =
            std::count_if(box.pins.begin(), box.pins.end(), [](const Pin& pin) { return pin.wires == 0; });
        if (static_cast<std::size_t>(idle) <= mostIdlePins || options_.withAllPins.contains(box.key)) return;
        box.hiddenPins = static_cast<int>(idle);
        std::vector<std::size_t> renumbered;
        renumbered.reserve(box.pins.size());
        std::size_t kept = 0;
        for (const Pin& pin : box.pins) renumbered.push_back(pin.wires != 0 ? kept++ : 0);
        std::erase_if(box.pins, [](const Pin& pin) { return pin.wires == 0; });
        for (Link& link : diagram_.links) {
            for (PinIndex* end : {&link.from, &link.to}) end->pin = end->box == index ? renumbered[end->pin] : end->pin;
        }
    }

    void arrangePins(std::size_t index) {
        leaveOutIdlePins(index);
        Box& box = diagram_.boxes[index];
        const auto snapped = [](int width) {
            return std::min(widestBox, (width + gridStep - 1) / gridStep * gridStep);
        };
        if (box.style != Box::Style::Block) {
            box.width = snapped(options_.widthOf(box.title, false) + 24);
            box.height = pinPitch;
            box.pins.front().offset = pinPitch / 2;
            return;
        }
        std::array<int, 2> rows{};
        std::array<int, 2> widest{};
        for (Pin& pin : box.pins) {
            if (pin.label.empty()) {
                pin.offset = headerHeight / 2;
                continue;
            }
            pin.offset = headerHeight + (pinPitch / 2) + (pinPitch * rows[pin.right ? 1 : 0]++);
            widest[pin.right ? 1 : 0] = std::max(widest[pin.right ? 1 : 0], options_.widthOf(pin.label, false));
        }
        const int header = 48 + std::max(options_.widthOf(box.title, true), options_.widthOf(box.caption, false));
        box.width = snapped(std::max({header, widest[0] + widest[1] + 32, 100}));
        box.height = headerHeight + (pinPitch * (std::max(rows[0], rows[1]) + (box.hiddenPins != 0 ? 1 : 0)));
    }

    const Design& design_;
    Node& level_;
    const DiagramOptions& options_;
    Steps steps_;
    Diagram diagram_;
    std::map<std::string, std::size_t> indexOf_;
    std::set<const Node*> faulty_;
};

}  // namespace

Diagram makeDiagram(const Design& design, Node& level, const DiagramOptions& options) {
    return DiagramMaker(design, level, options).make();
}

}  // namespace vtb::gui
