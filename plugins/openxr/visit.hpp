#pragma once

#include "hand.hpp"

#include <atomic>

namespace vtb::openxr {

/// A served run, as it is seen and touched in a headset. The headset's context must outlive it.
class Visit final : public Show {
public:
    /// Hears the words of all cards whenever they change. It may be empty.
    using Echo = std::function<void(const std::string&)>;

    Visit(Twin& twin, Echo echo);

    void update(const Frame& frame, Controllers& controllers) override;
    void draw(const Eye& eye) override;

private:
    void place();
    std::vector<scene::Item> boxes();
    void showHolds();
    void findLit();
    void writeCards(const Pose& head);

    Twin& twin_;
    Echo echo_;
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

/// Returns once the headset's runtime has ended the session: at its user's wish, or after `isEnding` is set.
void showUntilLeft(Headset& headset, Twin& twin, const Visit::Echo& echo, const std::atomic<bool>& isEnding);

}  // namespace vtb::openxr
