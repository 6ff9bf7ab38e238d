#pragma once

#include "hand.hpp"

namespace vtb::openxr {

/// A served run, as it is seen and touched in a headset. The headset's context must outlive it.
class Visit final : public Show {
public:
    /// `echo` hears the words of all cards whenever they change, and may be empty.
    Visit(Twin& twin, std::function<void(const std::string&)> echo);

    void update(const Frame& frame, Controllers& controllers) override;
    void draw(const Eye& eye) override;

private:
    void place();
    void showHolds();
    void findLit();
    void writeCards(const Pose& head);

    Twin& twin_;
    std::function<void(const std::string&)> echo_;
    render::Renderer renderer_;
    CardPainter painter_;
    Stance stance_;
    std::array<Hand, 2> hands_;

    std::string placedIn_;  // the run
    std::optional<Bounds> bounds_;
    std::vector<scene::Item> formerLooks_;
    Point home_{0};    // where the viewer began
    Point anchor_{0};  // from which the picture's items are measured, since the graphics card's numbers are short

    scene::Picture picture_;
    std::vector<std::size_t> lit_;
    std::vector<Card> cards_;
    std::string echoed_;
    Point head_{0};
};

}  // namespace vtb::openxr
