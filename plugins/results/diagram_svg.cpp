#include "diagram.hpp"

#include <vtb/escape.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace vtb::results {
namespace {

constexpr int spacing = 20;
constexpr int laneWidth = 9;
constexpr int portHeight = 18;
constexpr int widestRow = 1080;

int widthOfText(const std::string& text, double letterWidth) {
    const auto letters = std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; });
    return static_cast<int>(static_cast<double>(letters) * letterWidth);
}

int widestOf(const std::vector<std::string>& ports) {
    return std::accumulate(ports.begin(), ports.end(), 0,
                           [](int most, const std::string& port) { return std::max(most, widthOfText(port, 6.6)); });
}

/// A wire to the next column runs through the gap between them. Any other goes down to a lane of its own beneath the
/// boxes, so that no wire crosses a box.
class Drawing {
public:
    explicit Drawing(const Diagram& diagram) : diagram_(diagram), places_(diagram.boxes.size()) {}

    std::string svg() {
        measure();
        assignColumns();
        assignLanes();
        placeColumns();
        std::string shapes;
        for (const Diagram::Wire& wire : diagram_.wires) shapes += drawWire(wire);
        placeLoners();
        for (std::size_t box = 0; box < places_.size(); ++box) shapes += drawBox(box);
        return fmt::format(
            R"svg(<svg role="img" aria-label="Diagram" viewBox="0 0 {0} {1}" style="width:100%;max-width:{0}px;min-width:{2}px">)svg"
            R"(<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse">)"
            R"(<path d="M0 0L8 4L0 8z"/></marker>{3}</svg>)",
            width_ + spacing, height_ + spacing, width_ * 7 / 10, shapes);
    }

private:
    struct Place {
        int x = 0, y = 0, width = 0, height = 0;
        int column = -1;  // for a box without wires
    };
    /// A gap, by the column on its right; and a port, whose wires share a lane there.
    using LaneKey = std::tuple<int, std::size_t, std::size_t>;

    int headHeight(std::size_t box) const { return diagram_.boxes[box].caption.empty() ? 4 : 40; }
    int portY(std::size_t box, std::size_t port) const {
        return places_[box].y + headHeight(box) + (static_cast<int>(port) * portHeight) + 9;
    }
    bool isDirect(const Diagram::Wire& wire) const { return places_[wire.to].column == places_[wire.from].column + 1; }

    void measure() {
        for (std::size_t i = 0; i < places_.size(); ++i) {
            const Diagram::Box& box = diagram_.boxes[i];
            places_[i].width = 22 + std::max({widthOfText(box.name, 8.8), widthOfText(box.caption, 6.2),
                                              widestOf(box.left) + widestOf(box.right) + 12});
            places_[i].height =
                headHeight(i) + (portHeight * static_cast<int>(std::max(box.left.size(), box.right.size()))) + 4;
        }
    }

    void visit(std::size_t box, std::vector<bool>& seen, std::vector<std::size_t>& finished) const {
        if (seen[box]) return;
        seen[box] = true;
        for (const Diagram::Wire& wire : diagram_.wires) {
            if (wire.from == box) visit(wire.to, seen, finished);
        }
        finished.push_back(box);
    }

    /// By the longest path from a source, leaving out the wires that close a cycle.
    void assignColumns() {
        std::vector<bool> seen(places_.size());
        std::vector<std::size_t> order;
        for (const bool sourcesOnly : {true, false}) {
            for (std::size_t box = 0; box < places_.size(); ++box) {
                if (!diagram_.boxes[box].right.empty() && (!sourcesOnly || diagram_.boxes[box].left.empty()))
                    visit(box, seen, order);
            }
        }
        for (auto box = order.rbegin(); box != order.rend(); ++box) {
            int column = 0;
            for (const Diagram::Wire& wire : diagram_.wires) {
                if (wire.to == *box) column = std::max(column, places_[wire.from].column + 1);
            }
            places_[*box].column = column;
        }
        for (const std::size_t box : order) {  // a source moves up to what it feeds
            int next = static_cast<int>(order.size());
            for (const Diagram::Wire& wire : diagram_.wires)
                next = wire.from == box ? std::min(next, places_[wire.to].column) : next;
            if (diagram_.boxes[box].left.empty()) places_[box].column = next - 1;
            columns_.resize(std::max<std::size_t>(columns_.size(), places_[box].column + 1));
        }
        for (std::size_t box = 0; box < places_.size(); ++box) {
            if (places_[box].column >= 0) columns_[places_[box].column].push_back(box);
        }
    }

    void assignLanes() {
        laneCounts_.resize(columns_.size() + 1);
        for (const Diagram::Wire& wire : diagram_.wires) {
            for (const int gap : {places_[wire.from].column + 1, places_[wire.to].column}) {
                if (lanes_.try_emplace({gap, wire.from, wire.fromPort}, laneCounts_[gap]).second) ++laneCounts_[gap];
            }
        }
    }

    /// Where a box would have straight wires from the column before.
    int wantedY(std::size_t box) const {
        for (const Diagram::Wire& wire : diagram_.wires) {
            if (wire.to == box && isDirect(wire))
                return portY(wire.from, wire.fromPort) - (portY(box, wire.toPort) - places_[box].y);
        }
        return spacing;
    }

    void placeColumns() {
        for (std::size_t column = 0; column <= columns_.size() && !columns_.empty(); ++column) {
            gapStarts_.push_back(width_ + 14);
            width_ += (laneCounts_[column] != 0 ? 34 : spacing) + (laneCounts_[column] * laneWidth);
            if (column == columns_.size()) break;
            std::vector<std::size_t>& boxes = columns_[column];
            std::stable_sort(boxes.begin(), boxes.end(),
                             [&](std::size_t a, std::size_t b) { return wantedY(a) < wantedY(b); });
            int bottom = 0;
            int widest = 0;
            for (const std::size_t box : boxes) {
                places_[box].y = std::max(wantedY(box), bottom + spacing);
                places_[box].x = width_;
                bottom = places_[box].y + places_[box].height;
                widest = std::max(widest, places_[box].width);
            }
            width_ += widest;
            height_ = std::max(height_, bottom);
        }
        height_ += columns_.empty() ? 0 : laneWidth;
    }

    void placeLoners() {
        int x = 0;
        int y = height_ + spacing;
        for (Place& place : places_) {
            if (place.column >= 0) continue;
            if (x + place.width > std::max(width_, widestRow)) {
                x = 0;
                y = height_ + spacing;
            }
            place.x = x + spacing;
            place.y = y;
            x = place.x + place.width;
            width_ = std::max(width_, x);
            height_ = y + place.height;
        }
    }

    std::string drawWire(const Diagram::Wire& wire) {
        const Place& from = places_[wire.from];
        const Place& to = places_[wire.to];
        const auto laneX = [&](int gap) {
            return gapStarts_[gap] + (laneWidth * lanes_.at({gap, wire.from, wire.fromPort}));
        };
        std::string path =
            fmt::format("M{} {}H{}", from.x + from.width, portY(wire.from, wire.fromPort), laneX(from.column + 1));
        if (!isDirect(wire)) {
            const auto [lane, isNew] = lowLanes_.try_emplace({wire.from, wire.fromPort}, height_ + laneWidth);
            if (isNew) height_ = lane->second;
            path += fmt::format("V{}H{}", lane->second, laneX(to.column));
        }
        const Diagram::Box& source = diagram_.boxes[wire.from];
        const Diagram::Box& target = diagram_.boxes[wire.to];
        return fmt::format(R"(<path class="wire{}" d="{}V{}H{}"{}><title>{} {} to {} {}</title></path>)",
                           wire.carriesMessages ? " message" : "", path, portY(wire.to, wire.toPort), to.x,
                           wire.carriesMessages ? "" : R"svg( marker-end="url(#arrow)")svg", escapeMarkup(source.name),
                           escapeMarkup(source.right[wire.fromPort]), escapeMarkup(target.name),
                           escapeMarkup(target.left[wire.toPort]));
    }

    std::string drawBox(std::size_t index) const {
        const Diagram::Box& box = diagram_.boxes[index];
        const Place& place = places_[index];
        const auto label = [](std::string_view style, std::string_view anchor, int x, int y, const std::string& text) {
            return text.empty() ? ""
                                : fmt::format(R"(<text class="{}" text-anchor="{}" x="{}" y="{}">{}</text>)", style,
                                              anchor, x, y, escapeMarkup(text));
        };
        std::string shapes =
            fmt::format(R"(<g class="{}"><rect x="{}" y="{}" width="{}" height="{}" rx="{}"/>)", box.style, place.x,
                        place.y, place.width, place.height, box.style == "edge" ? 13 : 6);
        shapes += label("name", "middle", place.x + (place.width / 2), place.y + 18, box.name);
        shapes += label("class", "middle", place.x + (place.width / 2), place.y + 33, box.caption);
        for (std::size_t port = 0; port < box.left.size(); ++port)
            shapes += label("", "start", place.x + 6, portY(index, port) + 4, box.left[port]);
        for (std::size_t port = 0; port < box.right.size(); ++port)
            shapes += label("", "end", place.x + place.width - 6, portY(index, port) + 4, box.right[port]);
        return shapes + "</g>\n";
    }

    const Diagram& diagram_;
    std::vector<Place> places_;
    std::vector<std::vector<std::size_t>> columns_;
    std::map<LaneKey, int> lanes_;
    std::map<std::pair<std::size_t, std::size_t>, int> lowLanes_;
    std::vector<int> laneCounts_;
    std::vector<int> gapStarts_;
    int width_ = 0;
    int height_ = 0;
};

}  // namespace

std::string drawSvg(const Diagram& diagram) {
    return Drawing(diagram).svg();
}

}  // namespace vtb::results
