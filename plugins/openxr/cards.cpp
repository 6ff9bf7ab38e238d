#include "cards.hpp"

#include <vtb/text.hpp>

#include <GL/gl.h>
#include <GL/glext.h>
#include <cairo.h>

#include <algorithm>

namespace vtb::openxr {
namespace {

// In pixels.
constexpr double fontSize = 32;
constexpr int lineHeight = 44;
constexpr int margin = 16;
constexpr double widest = 1000;

constexpr std::size_t mostLines = 16;
constexpr double lineAngle = 0.04;

constexpr const char* cardVertexShader = R"(#version 330 core
uniform mat4 placing;
out vec2 spot;
void main() {
    spot = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = placing * vec4(spot.x - 0.5, 1.0 - spot.y, 0.0, 1.0);
})";

constexpr const char* cardFragmentShader = R"(#version 330 core
uniform sampler2D image;
in vec2 spot;
out vec4 pixel;
void main() { pixel = vec4(texture(image, spot).rgb, 0.92); })";

class Canvas {
public:
    Canvas(int width, int height)
        : surface_(cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height), cairo_surface_destroy),
          pen_(cairo_create(surface_.get()), cairo_destroy) {
        useFont(true);
    }

    cairo_t* pen() const { return pen_.get(); }
    void useFont(bool isBold) const {
        cairo_select_font_face(pen(), "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                               isBold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
        cairo_set_font_size(pen(), fontSize);
    }
    double widthOf(const std::string& text) const {
        cairo_text_extents_t extents{};
        cairo_text_extents(pen(), text.c_str(), &extents);
        return extents.x_advance;
    }
    /// `share` of the text lies left of `x`.
    void write(const std::string& text, double x, double share, double y) const {
        cairo_move_to(pen(), x - (share * widthOf(text)), y);
        cairo_show_text(pen(), text.c_str());
    }
    const unsigned char* pixels() const {
        cairo_surface_flush(surface_.get());
        return cairo_image_surface_get_data(surface_.get());
    }

private:
    std::unique_ptr<cairo_surface_t, void (*)(cairo_surface_t*)> surface_;
    std::unique_ptr<cairo_t, void (*)(cairo_t*)> pen_;
};

struct Line {
    std::string text;
    std::string value;
};

std::vector<Line> linesOf(const std::string& text, const Canvas& ruler) {
    std::vector<Line> lines;
    for (const std::string_view line : split(text, "\n")) {
        if (const std::size_t tab = line.find('\t'); tab != std::string::npos) {
            lines.push_back({std::string(line.substr(0, tab)), std::string(line.substr(tab + 1))});
            continue;
        }
        lines.emplace_back();
        for (const std::string_view word : split(line, " ")) {
            std::string& last = lines.back().text;
            if (!last.empty() && ruler.widthOf(last + " " + std::string(word)) > widest) {
                lines.push_back({std::string(word)});
            } else {
                last.append(last.empty() ? "" : " ").append(word);
            }
        }
    }
    lines.resize(std::min(lines.size(), mostLines));
    return lines;
}

}  // namespace

CardPainter::CardPainter() : program_(glCreateProgram()) {
    for (const auto& [type, source] :
         {std::pair(GL_VERTEX_SHADER, cardVertexShader), {GL_FRAGMENT_SHADER, cardFragmentShader}}) {
        const GLuint shader = glCreateShader(type);
        glShaderSource(shader, 1, &source, nullptr);
        glCompileShader(shader);
        glAttachShader(program_, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(program_);
    glGenVertexArrays(1, &vertexArray_);
}

CardPainter::~CardPainter() {
    for (const Image& image : images_) glDeleteTextures(1, &image.texture);
    glDeleteVertexArrays(1, &vertexArray_);
    glDeleteProgram(program_);
}

void CardPainter::paint(Image& image, const Card& card) {
    const Canvas ruler(1, 1);
    const std::vector<Line> lines = linesOf(card.text, ruler);
    double needed = 0;
    for (const Line& line : lines)
        needed = std::max(needed, ruler.widthOf(line.value.empty() ? line.text : line.text + "    " + line.value));
    const int width = (static_cast<int>(std::ceil(std::min(needed, 2 * widest) / 32)) * 32) + (2 * margin);
    const int height = (static_cast<int>(lines.size()) * lineHeight) + margin;
    const Canvas canvas(width, height);
    const scene::Colour ground = card.warns ? scene::Colour{0.7, 0.15, 0.12} : scene::Colour{0.08, 0.1, 0.13};
    cairo_set_source_rgb(canvas.pen(), ground.red, ground.green, ground.blue);
    cairo_paint(canvas.pen());
    cairo_set_source_rgb(canvas.pen(), 1, 1, 1);
    double y = (margin / 2.0) + fontSize + 1;
    for (const Line& line : lines) {
        canvas.write(line.text, line.value.empty() ? width / 2.0 : margin, line.value.empty() ? 0.5 : 0, y);
        canvas.write(line.value, width - margin, 1, y);
        canvas.useFont(false);
        y += lineHeight;
    }
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, canvas.pixels());
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
        glTexParameteri(GL_TEXTURE_2D, axis, GL_CLAMP_TO_EDGE);
    image = {card.text, card.warns, image.texture, {width, height}};
}

void CardPainter::draw(const Eye& eye, const Point& head, std::span<const Card> cards) {
    glUseProgram(program_);
    glBindVertexArray(vertexArray_);
    glActiveTexture(GL_TEXTURE0);
    glDisable(GL_DEPTH_TEST);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    for (std::size_t i = 0; i < cards.size(); ++i) {
        const Card& card = cards[i];
        if (i == images_.size()) glGenTextures(1, &images_.emplace_back().texture);
        Image& image = images_[i];
        glBindTexture(GL_TEXTURE_2D, image.texture);
        if (image.text != card.text || image.warns != card.warns) paint(image, card);
        const Point back = glm::normalize(head - card.at);
        const Point right = glm::normalize(Point(back.z + 1e-9, 0, -back.x));
        const glm::dvec2 size = image.size * (glm::distance(head, card.at) * lineAngle / lineHeight);
        const glm::dmat4 place({right * size.x, 0}, {glm::cross(back, right) * size.y, 0}, {back, 0}, {card.at, 1});
        const glm::mat4 placing(eye.projection * eye.view * place);
        glUniformMatrix4fv(glGetUniformLocation(program_, "placing"), 1, GL_FALSE, &placing[0][0]);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    }
}

}  // namespace vtb::openxr
