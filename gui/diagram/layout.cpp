// Layered layout: break the cycles, put each box in a column after those that feed it, order each column by where its
// neighbours are, and move boxes up or down until their wires are straight.
#include "diagram.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vtb::gui {
namespace {

constexpr int rowGap = 30;
constexpr int clusterGap = 50;
constexpr int sweeps = 6;
/// A longer row of columns goes on beneath.
constexpr std::size_t mostColumns = 6;

int snap(double value) {
    return static_cast<int>(std::lround(value / gridStep)) * gridStep;
}

class Layout {
public:
    explicit Layout(Diagram& diagram)
        : diagram_(diagram), boxes_(diagram.boxes), linksOf_(boxes_.size()), column_(boxes_.size()) {
        for (const Link& link : diagram.links) {
            if (link.from.box == link.to.box) continue;
            linksOf_[link.from.box].push_back(&link);
            linksOf_[link.to.box].push_back(&link);
        }
    }

    void run() {
        std::vector<Cluster> wired;
        std::vector<Cluster> loose;
        std::vector<bool> seen(boxes_.size());
        for (std::size_t i = 0; i < boxes_.size(); ++i) {
            if (seen[i]) continue;
            Cluster cluster{clusterOf(i, seen)};
            placeCluster(cluster);
            (cluster.boxes.size() > 1 ? wired : loose).push_back(std::move(cluster));
        }
        std::stable_sort(wired.begin(), wired.end(),
                         [](const Cluster& a, const Cluster& b) { return a.width > b.width; });
        std::stable_sort(loose.begin(), loose.end(), [&](const Cluster& a, const Cluster& b) {
            const Box& first = boxes_[a.boxes.front()];
            const Box& second = boxes_[b.boxes.front()];
            return std::pair(first.isObserver, -first.height) < std::pair(second.isObserver, -second.height);
        });
        double area = 0;
        for (const auto* list : {&wired, &loose}) {
            for (const Cluster& each : *list) area += (each.width + clusterGap) * (each.height + clusterGap);
        }
        const int width = std::max({wired.empty() ? 0 : wired.front().width, snap(std::sqrt(2 * area)), 600});
        shelve(loose, width, shelve(wired, width, 0, clusterGap), 2 * gridStep);
    }

private:
    struct Cluster {
        std::vector<std::size_t> boxes;
        int width = 0;
        int height = 0;
    };
    using Columns = std::vector<std::vector<std::size_t>>;

    static std::size_t otherEnd(const Link& link, std::size_t box) {
        return link.from.box == box ? link.to.box : link.from.box;
    }

    std::vector<std::size_t> clusterOf(std::size_t first, std::vector<bool>& seen) const {
        std::vector<std::size_t> found{first};
        seen[first] = true;
        for (std::size_t i = 0; i < found.size(); ++i) {
            for (const Link* link : linksOf_[found[i]]) {
                const std::size_t other = otherEnd(*link, found[i]);
                if (!seen[other]) found.push_back(other);
                seen[other] = true;
            }
        }
        std::sort(found.begin(), found.end());
        return found;
    }

    /// Each box after all that feed it, but for the wires that close a cycle.
    std::vector<std::size_t> flowOrder(std::vector<std::size_t> cluster) const {
        std::stable_partition(cluster.begin(), cluster.end(), [&](std::size_t box) {
            return std::none_of(linksOf_[box].begin(), linksOf_[box].end(),
                                [&](const Link* link) { return link->to.box == box; });
        });
        std::vector<std::size_t> order;
        std::set<std::size_t> seen;
        const std::function<void(std::size_t)> visit = [&](std::size_t box) {
            if (!seen.insert(box).second) return;
            for (const Link* link : linksOf_[box]) visit(link->to.box);
            order.push_back(box);
        };
        for (const std::size_t box : cluster) visit(box);
        std::reverse(order.begin(), order.end());
        return order;
    }

    Columns assignColumns(const std::vector<std::size_t>& cluster) {
        const std::vector<std::size_t> order = flowOrder(cluster);
        std::map<std::size_t, std::size_t> rank;
        for (const std::size_t box : order) rank.emplace(box, rank.size());
        for (const std::size_t box : order) {
            for (const Link* link : linksOf_[box]) {
                if (rank[link->to.box] > rank[box])
                    column_[link->to.box] = std::max(column_[link->to.box], column_[box] + 1);
            }
        }
        // A box with more wires ahead than behind moves up to what it feeds.
        for (auto box = order.rbegin(); box != order.rend(); ++box) {
            std::size_t nearest = boxes_.size();
            int pull = 0;
            for (const Link* link : linksOf_[*box]) {
                const std::size_t other = column_[otherEnd(*link, *box)];
                pull += other > column_[*box] ? 1 : -1;
                if (other > column_[*box]) nearest = std::min(nearest, other);
            }
            if (pull > 0) column_[*box] = nearest - 1;
        }
        Columns columns;
        for (const std::size_t box : cluster) {
            columns.resize(std::max(columns.size(), column_[box] + 1));
            columns[column_[box]].push_back(box);
        }
        return columns;
    }

    /// Where its top would be if its wires to one side were straight: the median, so that at least one is.
    double wantedTop(std::size_t box, bool towardsLeft) const {
        std::vector<int> tops;
        for (const Link* link : linksOf_[box]) {
            const bool starts = link->from.box == box;
            if (starts == towardsLeft || column_[link->from.box] >= column_[link->to.box]) continue;
            tops.push_back(diagram_.pinAt(starts ? link->to : link->from).y -
                           diagram_.pin(starts ? link->from : link->to).offset);
        }
        if (tops.empty()) return boxes_[box].at.y;
        std::sort(tops.begin(), tops.end());
        return tops[(tops.size() - 1) / 2];
    }

    /// Boxes that want the same room are stacked, and the stack is centred on what they want.
    void settleColumn(std::vector<std::size_t>& column, bool towardsLeft) {
        std::map<std::size_t, double> wanted;
        for (const std::size_t box : column) wanted[box] = wantedTop(box, towardsLeft);
        const auto middle = [&](std::size_t box) { return wanted[box] + (std::min(boxes_[box].height, 60) / 2.0); };
        std::stable_sort(column.begin(), column.end(),
                         [&](std::size_t a, std::size_t b) { return middle(a) < middle(b); });
        struct Stack {
            std::size_t count;
            double top;
            int height;
        };
        std::vector<Stack> stacks;
        for (const std::size_t box : column) {
            Stack stack{1, wanted[box], boxes_[box].height + rowGap};
            while (!stacks.empty() && stacks.back().top + stacks.back().height > stack.top) {
                const Stack above = stacks.back();
                stacks.pop_back();
                const double share = static_cast<double>(stack.count) / static_cast<double>(stack.count + above.count);
                stack = {stack.count + above.count, ((1 - share) * above.top) + (share * (stack.top - above.height)),
                         above.height + stack.height};
            }
            stacks.push_back(stack);
        }
        auto box = column.begin();
        int floor = std::numeric_limits<int>::min();
        for (const Stack& stack : stacks) {
            floor = std::max(floor, snap(stack.top));
            for (std::size_t i = 0; i < stack.count; ++i, ++box) {
                boxes_[*box].at.y = floor;
                floor += boxes_[*box].height + rowGap;
            }
        }
    }

    void placeCluster(Cluster& cluster) {
        Columns columns = assignColumns(cluster.boxes);
        for (const std::size_t box : cluster.boxes) boxes_[box].at = {};
        for (int sweep = 0; sweep <= sweeps; ++sweep) {
            for (std::size_t i = 0; i < columns.size(); ++i)
                settleColumn(columns[sweep % 2 == 0 ? i : columns.size() - 1 - i], sweep % 2 == 0);
        }
        const std::size_t bands = (columns.size() + mostColumns - 1) / mostColumns;
        const std::size_t perBand = (columns.size() + bands - 1) / bands;
        for (std::size_t first = 0; first < columns.size(); first += perBand) {
            const auto band = std::span(columns).subspan(first, std::min(perBand, columns.size() - first));
            placeBand(band, first == 0 ? 0 : cluster.height + clusterGap, cluster);
        }
    }

    /// Loosely joined parts drift apart during the sweeps.
    void closeGaps(std::span<std::vector<std::size_t>> band) {
        std::vector<Box*> all;
        for (const auto& column : band) {
            for (const std::size_t box : column) all.push_back(&boxes_[box]);
        }
        std::ranges::sort(all, {}, [](const Box* box) { return box->at.y; });
        int lift = 0;
        int floor = all.empty() ? 0 : all.front()->at.y;
        for (Box* box : all) {
            lift += std::max(0, box->at.y - lift - floor);
            box->at.y -= lift;
            floor = std::max(floor, box->at.y + box->height + clusterGap);
        }
    }

    void placeBand(std::span<std::vector<std::size_t>> band, int top, Cluster& cluster) {
        closeGaps(band);
        int highest = std::numeric_limits<int>::max();
        for (const auto& column : band)
            highest = column.empty() ? highest : std::min(highest, boxes_[column.front()].at.y);
        int x = 0;
        for (const auto& column : band) {
            int width = 0;
            int wires = 0;
            for (const std::size_t index : column) {
                Box& box = boxes_[index];
                box.at = {x, box.at.y - highest + top};
                width = std::max(width, box.width);
                for (const Pin& pin : box.pins) wires += pin.right && pin.wires != 0 ? 1 : 0;
                cluster.width = std::max(cluster.width, x + box.width);
                cluster.height = std::max(cluster.height, box.at.y + box.height);
            }
            x += width + 70 + (gridStep * std::min(wires, 12));
        }
    }

    /// Returns where the next shelf would start.
    int shelve(const std::vector<Cluster>& clusters, int width, int top, int gap) {
        int x = 0;
        int bottom = top;
        for (const Cluster& cluster : clusters) {
            if (x > 0 && x + cluster.width > width) {
                x = 0;
                top = bottom;
            }
            for (const std::size_t box : cluster.boxes) boxes_[box].at = {boxes_[box].at.x + x, boxes_[box].at.y + top};
            x += cluster.width + gap;
            bottom = std::max(bottom, top + cluster.height + gap);
        }
        return bottom;
    }

    Diagram& diagram_;
    std::vector<Box>& boxes_;
    std::vector<std::vector<const Link*>> linksOf_;
    std::vector<std::size_t> column_;
};

}  // namespace

void layOut(Diagram& diagram) {
    std::vector<Box>& boxes = diagram.boxes;
    std::vector<std::pair<Box*, Position>> given;
    for (Box& box : boxes) {
        if (box.isPlaced) given.emplace_back(&box, box.at);
    }
    if (given.size() == boxes.size()) return;
    Layout(diagram).run();
    if (given.empty()) return;
    std::vector<const Box*> settled;
    for (const auto& [box, position] : given) {
        box->at = position;
        settled.push_back(box);
    }
    for (Box& box : boxes) {
        if (box.isPlaced) continue;
        const auto inTheWay = [&](const Box* other) { return box.overlaps(*other, 2 * gridStep); };
        for (auto other = settled.begin();
             (other = std::find_if(settled.begin(), settled.end(), inTheWay)) != settled.end();)
            box.at.y = (*other)->at.y + (*other)->height + rowGap;
        settled.push_back(&box);
    }
}

}  // namespace vtb::gui
