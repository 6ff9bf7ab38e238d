#include "surroundings.hpp"

#include "obstacle.hpp"

#include <vtb/scene/visitor.hpp>

namespace vtb::agents {

void Surroundings::update(Database& database, bool flat) {
    if (!knowsNodes_) findNodes(database);
    shapes_.clear();
    for (const Obstacle* obstacle : obstacleNodes_) shapes_.push_back(obstacle->barrier());
    obstacles_.index(shapes_, flat);

    constexpr double bodyBelowHead = 1.4;
    const Vector3 half{0, 0, bodyBelowHead / 2};
    shapes_.clear();
    for (const scene::Visitor* visitor : visitorNodes_) {
        if (visitor->isPresent()) shapes_.push_back({visitor->position() - half, half, visitor->radius()});
    }
    visitors_.index(shapes_, flat);
}

void Surroundings::findNodes(Database& database) {
    obstacleNodes_.clear();
    visitorNodes_.clear();
    Node& root = database.root();
    for (const Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        if (const auto* const obstacle = dynamic_cast<const Obstacle*>(node)) obstacleNodes_.push_back(obstacle);
        if (const auto* const visitor = dynamic_cast<const scene::Visitor*>(node)) visitorNodes_.push_back(visitor);
    }
    const auto forget = [this](Node& node) {
        if (dynamic_cast<Obstacle*>(&node) != nullptr || dynamic_cast<scene::Visitor*>(&node) != nullptr)
            knowsNodes_ = false;
    };
    watchCreation_ = database.onCreate(forget);
    watchDeletion_ = database.onDelete(forget);
    knowsNodes_ = true;
}

}  // namespace vtb::agents
