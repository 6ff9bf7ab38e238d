#include "geometry.hpp"
#include "props.hpp"

#include <vtb/simulation.hpp>

namespace vtb::scene {
namespace {

class Capture {
public:
    explicit Capture(Database& database) : database_(database) {
        Node& root = database.root();
        for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) sort(*node);
        for (Binding* const binding : bindings_) {
            if (binding->look() != nullptr) binding->applyTo(itemOf(binding->look()));
        }
        for (std::size_t i = 0; i < stage_.items.size(); ++i) place(i);
        for (const ControlNode* node : controls_) {
            if (node->look() == nullptr) continue;
            if (std::optional<Control> control = node->on(itemOf(node->look()))) stage_.controls.push_back(*control);
        }
        for (const Drawing* drawing : drawings_) drawing->draw(stage_);
        for (Sign& sign : stage_.signs) {
            if (!sign.position) sign.position = topOf(database.find(sign.subject));
        }
        nameNodes();
        if (root.isRunning()) stage_.time = Simulation::of(root).now();
    }
    Stage take() { return std::move(stage_); }

private:
    Item& itemOf(const Look* look) { return stage_.items[indexOf_.at(look)]; }

    void sort(Node& node) {
        if (auto* const binding = dynamic_cast<Binding*>(&node)) {
            bindings_.push_back(binding);
        } else if (const auto* const look = dynamic_cast<Look*>(&node)) {
            indexOf_[look] = stage_.items.size();
            stage_.items.push_back(look->ownItem());
            unplaced_.push_back(look);
        } else if (const auto* const control = dynamic_cast<ControlNode*>(&node)) {
            controls_.push_back(control);
        } else {
            if (const auto* const drawing = dynamic_cast<Drawing*>(&node)) drawings_.push_back(drawing);
            addWarningOf(node);
        }
    }

    void addWarningOf(Node& node) {
        const Member* const member = node.classInfo().findMember("warning");
        if (member == nullptr || !member->isProperty() || member->role == Role::Parameter ||
            member->type().kind != Kind::Text)
            return;
        std::string text = node.property(*member).get().as<std::string>();
        if (!text.empty()) stage_.signs.push_back({.subject = node.id(), .text = std::move(text), .warns = true});
    }

    void place(std::size_t index) {
        const Look* const look = std::exchange(unplaced_[index], nullptr);
        Node* const carrier = look != nullptr ? look->carrier() : nullptr;
        if (carrier == nullptr) return;
        Item& item = stage_.items[index];
        if (const auto outer = indexOf_.find(carrier); outer != indexOf_.end()) {
            place(outer->second);
            const Item& carrying = stage_.items[outer->second];
            placeIn(carrying, item);
            item.visible = item.visible && carrying.visible;
            if (item.subject == carrying.look) item.subject = carrying.subject;
        } else if (const std::optional<Item> shown = placeShownBy(*carrier)) {
            placeIn(*shown, item);
        }
    }

    bool isUnder(NodeId id, const Node& top) const {
        const Node* node = database_.find(id);
        while (node != nullptr && node != &top) node = node->parent();
        return node != nullptr;
    }

    /// The middle of the top of all that shows the node or its parts.
    std::optional<Vector3> topOf(const Node* node) const {
        if (node == nullptr || node->parent() == nullptr) return {};
        Eigen::AlignedBox3d box;
        for (const Item& item : stage_.items) {
            if (isUnder(item.subject, *node) || isUnder(item.look, *node)) box.extend(boundsOf(item));
        }
        if (box.isEmpty()) return {};
        return Vector3{box.center().x(), box.center().y(), box.max().z()};
    }

    void nameNodes() {
        const auto name = [&](NodeId id) {
            const Node* const node = database_.find(id);
            if (node != nullptr && !stage_.paths.contains(id.slot)) stage_.paths.emplace(id.slot, node->path());
        };
        for (const Item& item : stage_.items) {
            name(item.look);
            name(item.subject);
        }
        for (const Crowd& crowd : stage_.crowds) name(crowd.subject);
        for (const Sign& sign : stage_.signs) name(sign.subject);
    }

    Database& database_;
    Stage stage_;
    std::vector<Binding*> bindings_;
    std::vector<const ControlNode*> controls_;
    std::vector<const Drawing*> drawings_;
    std::vector<const Look*> unplaced_;  // beside each item; null once that is placed in the world
    std::unordered_map<const Node*, std::size_t> indexOf_;
};

}  // namespace

const std::string& Stage::pathOf(NodeId node) const {
    static const std::string none;
    const auto found = paths.find(node.slot);
    return node && found != paths.end() ? found->second : none;
}

Stage captureStage(Database& database) {
    return Capture(database).take();
}

}  // namespace vtb::scene
