#include "look.hpp"

#include <vtb/presentation.hpp>
#include <vtb/scene/drawing.hpp>

#include <unordered_map>

namespace vtb::scene {
namespace {

class Capture {
public:
    Capture(Node& root, std::vector<Scale>& scales) {
        std::vector<Binding*> bindings;
        std::vector<const Drawing*> drawings;
        for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
            if (auto* const binding = dynamic_cast<Binding*>(node)) bindings.push_back(binding);
            if (const auto* const drawing = dynamic_cast<Drawing*>(node)) drawings.push_back(drawing);
            if (const auto* const look = dynamic_cast<Look*>(node)) {
                indexOf_[look] = items_.size();
                items_.push_back(look->ownItem());
                unplaced_.push_back(look);
            }
        }
        for (Binding* const binding : bindings) {
            if (binding->look() != nullptr) binding->applyTo(items_[indexOf_.at(binding->look())]);
        }
        for (std::size_t i = 0; i < items_.size(); ++i) place(i);
        for (const Drawing* drawing : drawings) drawing->draw(items_, scales);
    }
    std::vector<Item> take() { return std::move(items_); }

private:
    void place(std::size_t index) {
        const Look* const look = std::exchange(unplaced_[index], nullptr);
        Node* const carrier = look != nullptr ? look->carrier() : nullptr;
        if (carrier == nullptr) return;
        Item& item = items_[index];
        if (const auto outer = indexOf_.find(carrier); outer != indexOf_.end()) {
            place(outer->second);
            const Item& carrying = items_[outer->second];
            placeIn(carrying, item);
            item.visible = item.visible && carrying.visible;
            if (item.subject == carrying.look) item.subject = carrying.subject;
        } else if (const std::optional<Item> shown = placeShownBy(*carrier)) {
            placeIn(*shown, item);
        }
    }

    std::vector<Item> items_;
    std::vector<const Look*> unplaced_;  // beside each item; null once that is placed in the world
    std::unordered_map<const Node*, std::size_t> indexOf_;
};

}  // namespace

std::vector<Item> capture(Database& database, std::vector<Scale>* scales) {
    std::vector<Scale> unwanted;
    return Capture(database.root(), scales != nullptr ? *scales : unwanted).take();
}

Handle handleOf(Node& node) {
    const auto* const look = dynamic_cast<Look*>(&node);
    Node* const carrier = look != nullptr ? look->carrier() : &node;
    const bool movesCarrier = carrier != nullptr && dynamic_cast<Look*>(carrier) == nullptr && placeGivenTo(*carrier);
    Node& moved = movesCarrier ? *carrier : node;
    const Item given = placeGivenTo(moved).value();
    return {moved.id(), given.position, given.orientation,
            startingPlaceOf(movesCarrier ? moved.parent() : carrier).orientation};
}

}  // namespace vtb::scene

VTB_PLUGIN(scene, VTB_VERSION, plugin) {
    plugin.add<vtb::scene::Look>("Look");
    plugin.add<vtb::scene::Binding>("Binding");
    plugin.provide("scene", vtb::ClassIcon{"A cube", "M12 2L21 7V17L12 22 3 17V7ZM3 7L12 12 21 7M12 12V22"});
}
