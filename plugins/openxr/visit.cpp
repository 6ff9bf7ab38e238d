#include "visit.hpp"

#include <algorithm>
#include <numbers>

namespace vtb::openxr {

Visit::Visit(Twin& twin, Echo echo)
    : twin_(twin), echo_(std::move(echo)), hands_{{{twin, stance_, renderer_}, {twin, stance_, renderer_}}} {}

void Visit::update(const Frame& frame, Controllers& controllers) {
    picture_ = twin_.advance(frame.elapsed);
    const std::string& visitor = twin_.present().visitor;
    if (picture_.stage != nullptr && !visitor.empty())
        std::erase_if(picture_.items,
                      [&](const auto& item) { return picture_.stage->pathOf(item.subject) == visitor; });
    place();
    if (frame.head) head_ = frame.head->position;

    std::set<std::string> read;
    for (std::size_t i = 0; i < hands_.size(); ++i) {
        if (hands_[i].update(frame.hands[i], picture_, head_, !hands_[1 - i].isDragging())) controllers.pulse(i);
        if (hands_[i].aim()) read.insert(hands_[i].aim()->subject);
    }
    twin_.follow(read);
    twin_.presence(frame.head && bounds_ ? std::optional(stance_.toWorld(head_)) : std::nullopt);
    for (const std::string& problem : renderer_.takeProblems()) twin_.complain(problem);
    if (!frame.head) return;

    writeCards(*frame.head);
    findLit();
    showHolds();
    for (const Hand& hand : hands_) hand.draw(picture_.items);
    // The grid lies round the anchor. Its lines keep their places in the world, so that a viewer who travels sees that.
    const Point crossing = glm::round(home_ / stance_.scale) * stance_.scale;
    anchor_ = picture_.crowds.empty() ? Point(crossing.x, crossing.y, home_.z) : Point(0);
    for (scene::Item& item : picture_.items) item.position = fromGlm(toGlm(item.position) - anchor_);
    picture_.ambience.fog *= stance_.scale;
}

void Visit::place() {
    if (!bounds_ || placedIn_ != twin_.present().hello.run) {
        placedIn_ = twin_.present().hello.run;
        bounds_ = Bounds::of({.items = boxes(), .crowds = picture_.crowds});
        if (bounds_) stance_ = Stance::facing(*bounds_, picture_.items);
        home_ = stance_.origin;
        formerLooks_.clear();
    }
    if (!bounds_ || !picture_.crowds.empty()) return;
    std::vector<scene::Item> looks = picture_.items;
    std::erase_if(looks, [&](const scene::Item& item) { return picture_.stage->pathOf(item.look).empty(); });
    const Point drift = driftOf(formerLooks_, looks) * Point(1, 1, stance_.isGrounded ? 0 : 1);
    for (Point* const point : {&stance_.origin, &home_, &bounds_->low, &bounds_->high}) *point += drift;
    formerLooks_ = std::move(looks);
}

/// A file's size is only its scale. The renderer knows how far it reaches, and it is taken to stand on its origin.
std::vector<scene::Item> Visit::boxes() {
    std::vector<scene::Item> items = picture_.items;
    for (scene::Item& item : items) {
        if (item.file.empty()) continue;
        item.orientation = {};
        const double reach = renderer_.bounds({&item, 1}).radius / std::numbers::sqrt3;
        item.size = {std::numbers::sqrt2 * reach, std::numbers::sqrt2 * reach, reach};
        item.position.z += reach / 2;
    }
    return items;
}

void Visit::findLit() {
    lit_.clear();
    for (const Hand& hand : hands_) {
        for (std::size_t i = 0; hand.aim() && i < picture_.items.size(); ++i) {
            const scene::Item& item = picture_.items[i];
            const Hand::Aim& aim = *hand.aim();
            const bool isLit = aim.look.empty() ? picture_.stage->pathOf(item.subject) == aim.subject
                                                : isPartOf(item, *picture_.stage, aim.look);
            if (isLit) lit_.push_back(i);
        }
    }
}

/// A held control follows the hand at once, and does not wait for the run.
void Visit::showHolds() {
    const scene::Stage& newest = twin_.newest();
    for (const Hand& hand : hands_) {
        const std::optional<Hand::Hold> hold = hand.hold();
        if (!hold || picture_.stage == nullptr) continue;
        const auto isHeld = [&](const scene::Control& control) { return newest.pathOf(control.look) == hold->look; };
        const auto control = std::find_if(newest.controls.rbegin(), newest.controls.rend(), isHeld);
        for (scene::Item& item : picture_.items) {
            if (control == newest.controls.rend() || !isPartOf(item, *picture_.stage, hold->look)) continue;
            const std::string& path = picture_.stage->pathOf(item.look);
            const auto part =
                std::ranges::find_if(newest.items, [&](const auto& each) { return newest.pathOf(each.look) == path; });
            if (part == newest.items.end()) continue;
            const scene::Item turned = turnedTo(*part, *control, hold->value);
            item.position = turned.position;
            item.orientation = turned.orientation;
        }
    }
}

void Visit::writeCards(const Pose& head) {
    constexpr std::size_t mostSigns = 32;
    cards_.clear();
    const Point top = bounds_ ? Point(bounds_->centre().x, bounds_->centre().y, bounds_->high.z) : Point(0, 2, 1.5);
    for (const scene::Sign& sign : picture_.stage != nullptr ? picture_.stage->signs : std::vector<scene::Sign>()) {
        const Point at = stance_.toRoom(sign.position ? toGlm(*sign.position) : top) + Point(0, 0.05, 0);
        const auto shared = std::ranges::find(cards_, at, &Card::at);
        if (shared != cards_.end()) {
            *shared = {shared->text + "\n" + sign.text, shared->warns || sign.warns, at};
        } else if (cards_.size() < mostSigns) {
            cards_.push_back({sign.text, sign.warns, at});
        }
    }
    for (const Hand& hand : hands_) {
        if (std::optional<Card> card = hand.card(head_)) cards_.push_back(std::move(*card));
    }
    const std::string problem = twin_.problem();
    const std::string notice = problem.empty() ? twin_.notice() : problem;
    if (!notice.empty()) cards_.push_back({notice, !problem.empty(), head_ + (head.turn * Point(0, -0.5, -1.2))});

    std::string words;
    for (const Card& card : cards_) words += card.text + "\n";
    if (echo_ && words != echoed_) echo_(echoed_ = words);
}

void Visit::draw(const Eye& eye) {
    const auto matrix = [](const glm::dmat4& from) { return std::bit_cast<render::Matrix>(glm::mat4(from)); };
    const bool gridIsOnFloor = anchor_.z == home_.z;
    renderer_.draw({.framebuffer = eye.framebuffer,
                    .width = eye.width,
                    .height = eye.height,
                    .view = matrix(eye.view * stance_.roomFrom(anchor_)),
                    .projection = matrix(eye.projection),
                    .background = {0.79, 0.84, 0.89},
                    .gridStep = gridIsOnFloor ? stance_.scale : 0},
                   picture_, lit_);
    painter_.draw(eye, head_, cards_);
}

void showUntilLeft(Headset& headset, Twin& twin, const Visit::Echo& echo, const std::atomic<bool>& isEnding) {
    Visit visit(twin, echo);
    while (headset.step(visit)) {
        if (isEnding) headset.leave();
    }
}

}  // namespace vtb::openxr
