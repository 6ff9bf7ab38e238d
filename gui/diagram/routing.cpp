// Each wire takes the cheapest way over the grid, found by A*. Wires that share a port may share their way.
#include "diagram.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

namespace vtb::gui {
namespace {

constexpr int border = 8;  // cells round the boxes
constexpr std::size_t mostCells = 2'000'000;
/// For one wire, and for all. A wire that is left over is drawn directly, so that the window never waits long.
constexpr int mostVisits = 150'000;
constexpr int mostVisitsInAll = 1'500'000;
constexpr int stepCost = 2;
constexpr int bendCost = 8;
constexpr int crossingCost = 24;
constexpr int overlapCost = 60;
constexpr int marginCost = 3;

/// Right, down, left and up.
constexpr std::array<Position, 4> headings{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};

class Router {
public:
    explicit Router(Diagram& diagram) : diagram_(diagram) {
        Position high = origin_ = diagram.boxes.front().at;
        for (const Box& box : diagram.boxes) {
            origin_ = {std::min(origin_.x, box.at.x), std::min(origin_.y, box.at.y)};
            high = {std::max(high.x, box.at.x + box.width), std::max(high.y, box.at.y + box.height)};
        }
        origin_ = {origin_.x - (border * gridStep), origin_.y - (border * gridStep)};
        width_ = ((high.x - origin_.x) / gridStep) + border + 1;
        height_ = ((high.y - origin_.y) / gridStep) + border + 1;
    }

    void run() {
        if (static_cast<std::size_t>(width_) * height_ > mostCells) return;
        cells_.resize(static_cast<std::size_t>(width_) * height_);
        visits_.resize(4 * cells_.size());
        for (const Box& box : diagram_.boxes) block(box);
        std::vector<Link*> links;
        for (Link& link : diagram_.links) {
            links.push_back(&link);
            for (const PinIndex end : {link.from, link.to}) {
                const int cell = cellOf(diagram_.pinAt(end));
                for (const int out : {1, 2}) cells_[cell + (diagram_.pin(end).right ? out : -out)].net[0] = netOf(link);
            }
        }
        const auto length = [&](const Link* link) {
            const Position a = diagram_.pinAt(link->from);
            const Position b = diagram_.pinAt(link->to);
            return std::abs(a.x - b.x) + std::abs(a.y - b.y);
        };
        std::stable_sort(links.begin(), links.end(),
                         [&](const Link* a, const Link* b) { return length(a) < length(b); });
        for (Link* link : links) search(*link);
    }

private:
    struct Cell {
        std::array<int, 2> net{};  // of the wire that passes along and across; 0 for none
        bool blocked = false;
        bool nearBox = false;
    };
    struct Visit {
        int search = 0;
        int cost = 0;
        int before = 0;
    };

    int cellOf(Position at) const { return ((at.y - origin_.y) / gridStep * width_) + ((at.x - origin_.x) / gridStep); }
    Position positionOf(int cell) const {
        return {origin_.x + (cell % width_ * gridStep), origin_.y + (cell / width_ * gridStep)};
    }

    int netOf(const Link& link) {
        const PinIndex shared = diagram_.pin(link.to).wires > diagram_.pin(link.from).wires ? link.to : link.from;
        return nets_.emplace(shared, static_cast<int>(nets_.size()) + 1).first->second;
    }

    void block(const Box& box) {
        for (int y = -gridStep; y <= box.height + gridStep; y += gridStep) {
            for (int x = -gridStep; x <= box.width + gridStep; x += gridStep) {
                Cell& cell = cells_[cellOf({box.at.x + x, box.at.y + y})];
                cell.nearBox = true;
                cell.blocked = cell.blocked || (x >= 0 && y >= 0 && x <= box.width && y <= box.height);
            }
        }
    }

    int costOf(const Cell& cell, int heading, int net) const {
        const int along = cell.net[heading % 2];
        const int across = cell.net[1 - (heading % 2)];
        return (along == net ? stepCost - 1 : stepCost) + (along != 0 && along != net ? overlapCost : 0) +
               (across != 0 && across != net ? crossingCost : 0) + (cell.nearBox ? marginCost : 0);
    }

    void search(Link& link) {
        const int net = netOf(link);
        const int goal = cellOf(diagram_.pinAt(link.to));
        const int arrival = diagram_.pin(link.to).right ? 2 : 0;
        const int start = (4 * cellOf(diagram_.pinAt(link.from))) + (diagram_.pin(link.from).right ? 0 : 2);
        using Entry = std::array<int, 3>;  // estimate, minus the cost so far, state
        std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
        visits_[start] = {++searches_, 0, -1};
        open.push({0, 0, start});
        for (int visited = 0; !open.empty() && visited < mostVisits && ++visitsInAll_ < mostVisitsInAll; ++visited) {
            const auto [estimate, minusCost, state] = open.top();
            open.pop();
            if (-minusCost > visits_[state].cost) continue;
            if (state == (4 * goal) + arrival) {
                lay(link, state, net);
                return;
            }
            for (int heading = 0; heading < 4; ++heading) {
                const bool bends = heading != state % 4;
                const int x = (state / 4 % width_) + headings[heading].x;
                const int y = (state / 4 / width_) + headings[heading].y;
                if (heading == (state + 2) % 4 || (bends && state == start)) continue;
                if (x < 0 || y < 0 || x >= width_ || y >= height_) continue;
                const int cell = (y * width_) + x;
                if (cells_[cell].blocked && (cell != goal || heading != arrival)) continue;
                const int cost = -minusCost + costOf(cells_[cell], heading, net) + (bends ? bendCost : 0);
                Visit& visit = visits_[(4 * cell) + heading];
                if (visit.search == searches_ && visit.cost <= cost) continue;
                visit = {searches_, cost, state};
                const int rest = std::abs(x - (goal % width_)) + std::abs(y - (goal / width_));
                open.push({cost + (stepCost * rest), -cost, (4 * cell) + heading});
            }
        }
    }

    void lay(Link& link, int state, int net) {
        link.route = {positionOf(state / 4)};
        for (; visits_[state].before >= 0; state = visits_[state].before) {
            const int before = visits_[state].before;
            cells_[state / 4].net[state % 2] = cells_[before / 4].net[state % 2] = net;
            if (before % 4 != state % 4) link.route.push_back(positionOf(before / 4));
        }
        link.route.push_back(positionOf(state / 4));
        std::reverse(link.route.begin(), link.route.end());
    }

    Diagram& diagram_;
    Position origin_;
    int width_ = 0;
    int height_ = 0;
    std::vector<Cell> cells_;
    std::vector<Visit> visits_;
    std::map<PinIndex, int> nets_;
    int searches_ = 0;
    int visitsInAll_ = 0;
};

}  // namespace

void routeDirectly(const Diagram& diagram, Link& link) {
    const Position a = diagram.pinAt(link.from);
    const Position b = diagram.pinAt(link.to);
    const int out = a.x + (diagram.pin(link.from).right ? 2 : -2) * gridStep;
    const int in = b.x + (diagram.pin(link.to).right ? 2 : -2) * gridStep;
    const int middle = (a.y + b.y) / 2;
    if (out > a.x && out <= in && in < b.x) {
        link.route = {a, {(out + in) / 2, a.y}, {(out + in) / 2, b.y}, b};
    } else {
        link.route = {a, {out, a.y}, {out, middle}, {in, middle}, {in, b.y}, b};
    }
}

void route(Diagram& diagram) {
    for (Link& link : diagram.links) routeDirectly(diagram, link);
    if (!diagram.links.empty()) Router(diagram).run();
}

}  // namespace vtb::gui
