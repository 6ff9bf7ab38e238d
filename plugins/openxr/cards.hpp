#pragma once

#include "headset.hpp"

namespace vtb::openxr {

/// Words in the world. The first line is the title, and a tab parts a name on the left from its value on the right.
struct Card {
    std::string text;
    bool warns = false;
    Point at;  ///< The middle of its lower edge, in the room.
};

/// Draws cards over all else, turned to the head, and as large to the eye wherever they stand.
class CardPainter {
public:
    /// An OpenGL context must be current for as long as it lives.
    CardPainter();
    ~CardPainter();
    CardPainter(const CardPainter&) = delete;
    CardPainter& operator=(const CardPainter&) = delete;

    void draw(const Eye& eye, const Point& head, std::span<const Card> cards);

private:
    struct Image {
        std::string text;
        bool warns = false;
        unsigned texture = 0;
        glm::dvec2 size{0};
    };

    static void paint(Image& image, const Card& card);

    unsigned program_;
    unsigned vertexArray_ = 0;
    std::vector<Image> images_;
};

}  // namespace vtb::openxr
