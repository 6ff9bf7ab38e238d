#include "component.hpp"

#include <vtb/database.hpp>
#include <vtb/path.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::catalog {

std::vector<Vector3> routeBetween(const Socket& from, const Socket& to) {
    constexpr double lead = 0.08;
    constexpr double slack = 1e-6;
    const Vector3 gap = to.position - from.position;
    if (norm(gap) < slack) return {from.position};
    if (norm(cross(gap, from.direction)) < slack && dot(gap, from.direction) > 0 && dot(gap, to.direction) < 0)
        return {from.position, to.position};

    // Of the orders in which the axes can be taken, the best never doubles back, and has the fewest corners.
    const Vector3 start = from.position + (lead * from.direction);
    const Vector3 end = to.position + (lead * to.direction);
    const std::array<Vector3, 3> moves{{{end.x - start.x, 0, 0}, {0, end.y - start.y, 0}, {0, 0, end.z - start.z}}};
    constexpr double turningBack = 10;
    std::vector<Vector3> best;
    double leastCost = std::numeric_limits<double>::infinity();
    // Sockets that are in line and face away from each other need a step aside.
    for (const Vector3 aside : {Vector3(), Vector3{0, 4 * lead, 0}, Vector3{4 * lead, 0, 0}}) {
        std::array<std::size_t, 3> order{0, 1, 2};
        do {
            std::vector<Vector3> corners{from.position, start};
            double cost = 0;
            for (const Vector3& move :
                 {aside, moves[order[0]], moves[order[1]], moves[order[2]], -1 * aside, to.position - end}) {
                if (norm(move) < slack) continue;
                const Vector3 last = corners.back() - corners[corners.size() - 2];
                const double alignment = dot(move, last) / (norm(move) * norm(last));
                if (alignment > 1 - slack) {
                    corners.back() = corners.back() + move;
                } else {
                    corners.push_back(corners.back() + move);
                    cost += alignment < -0.5 ? turningBack : 1;
                }
            }
            if (cost < leastCost) best = corners;
            leastCost = std::min(leastCost, cost);
        } while (std::ranges::next_permutation(order).found);
        if (leastCost < turningBack) break;
    }
    return best;
}

void Route::describe(Class<Route>& c) {
    c.help("A pipe or cable of the catalog, which finds its way from one component's socket to another's.");
    c.parameter("from", &Route::from_, "A socket, such as 'pump:outlet'").paths().fixed().required();
    c.parameter("to", &Route::to_, "Another").paths().fixed().required();
}

Route::End Route::endAt(const std::string& path) const {
    const Endpoint endpoint = database().resolveEndpoint(path, *parent());
    const auto* const owner =
        endpoint.port != nullptr ? dynamic_cast<const PlacedInstance*>(endpoint.port->parent()) : nullptr;
    for (const Socket& socket : owner != nullptr ? owner->sockets() : std::vector<Socket>()) {
        if (socket.name == endpoint.port->name()) return {owner, socket};
    }
    throw Error(fmt::format("{} is no inlet or outlet of a catalog.Component", path));
}

void Route::prepare() {
    validate();
    const std::array ends{from(), to()};
    if (ends[0].owner == ends[1].owner && ends[0].socket.name == ends[1].socket.name)
        throw Error("it starts and ends at one socket");
    if (type().sockets.size() != 2)
        throw Error(fmt::format("the type '{}' needs one inlet and one outlet", type().name));
    const std::vector<Vector3> corners = routeBetween(ends[0].socket, ends[1].socket);
    std::vector<Segment> segments;
    double length = 0;
    for (std::size_t i = 1; i < corners.size(); ++i) {
        segments.push_back({corners[i - 1], corners[i]});
        length += norm(corners[i] - corners[i - 1]);
    }
    variables_ = {{"length", length}, {"bends", static_cast<double>(std::max<std::size_t>(segments.size(), 1) - 1)}};
    const std::size_t middle = segments.size() / 2;
    build({segments.empty() ? corners.front() : 0.5 * (segments[middle].from + segments[middle].to), {}}, segments);
    for (const Socket& own : sockets()) {
        const End& end = ends[own.isOutlet ? 1 : 0];
        database().connect(':' + own.name, fmt::format("/{}:{}", end.owner->path(), end.socket.name), this);
    }
}

}  // namespace vtb::catalog
