#pragma once

#include <vtb/scene/stage.hpp>

#include <deque>
#include <memory>

namespace vtb::scene {

/// Spreads each step of an item that moves more seldom than stages come over the time until its next one.
/// docs/scene.md has the rule, which the web page follows too.
class Glides {
public:
    /// Puts the stage's items where they are to be shown at its time. It replaces the stages at that time or later.
    void apply(Stage& stage, double longestStep, std::size_t mostStages);
    /// Ends the glides in the newest stage, and gives its true items. Nothing if it had none.
    std::optional<std::vector<Item>> settle();

private:
    struct Motion;
    struct Frame {
        Stage stage;                                         // as it came, without its crowds
        std::vector<std::shared_ptr<const Motion>> motions;  // beside each item; null for one that has never moved
        bool isGliding = false;
    };

    std::deque<Frame> frames_;
};

}  // namespace vtb::scene
