#pragma once

#include "barriers.hpp"

#include <vtb/database.hpp>

namespace vtb::scene {
class Visitor;
}

namespace vtb::agents {

class Obstacle;

/// The model's obstacles, and the visitors who are present.
class Surroundings {
public:
    /// Walks the model only if one of those nodes has come or gone.
    void update(Database& database, bool flat);

    const Barriers& obstacles() const { return obstacles_; }
    const Barriers& visitors() const { return visitors_; }

private:
    void findNodes(Database& database);

    bool knowsNodes_ = false;
    Subscription watchCreation_;
    Subscription watchDeletion_;
    std::vector<const Obstacle*> obstacleNodes_;
    std::vector<const scene::Visitor*> visitorNodes_;
    std::vector<Barrier> shapes_;
    Barriers obstacles_;
    Barriers visitors_;
};

}  // namespace vtb::agents
