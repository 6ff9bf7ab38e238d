#include "routes.hpp"

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>

#include <unordered_map>

namespace vtb::spacewire {
namespace {

constexpr int unreachable = std::numeric_limits<int>::max();

/// All that a router can reach. No edge leads back to the router itself, which is vertex 0.
struct Topology {
    using Graph = boost::compressed_sparse_row_graph<boost::directedS>;

    explicit Topology(Device& router) : devices{&router}, vertices{{&router, 0}} {
        std::vector<std::pair<std::size_t, std::size_t>> edges;
        for (std::size_t from = 0; from < devices.size(); ++from) {
            for (const End& end : devices[from]->ends()) {
                if (!end.canRun()) continue;
                Device* const far = &end.peer()->device();
                const auto [to, isNew] = vertices.emplace(far, devices.size());
                if (isNew) devices.push_back(far);
                if (far != &router) edges.emplace_back(from, to->second);
            }
        }
        graph = Graph(boost::edges_are_sorted, edges.begin(), edges.end(), devices.size());
    }

    /// Hops from `start` to the nearest device with each logical address.
    std::vector<int> hopsFrom(const Device& start) const {
        std::vector<int> hops(devices.size(), unreachable);
        const std::size_t source = vertices.at(&start);
        hops[source] = 0;
        boost::breadth_first_search(
            graph, source,
            boost::visitor(boost::make_bfs_visitor(boost::record_distances(hops.data(), boost::on_tree_edge()))));
        std::vector<int> nearest(addressCount, unreachable);
        for (std::size_t vertex = 0; vertex < devices.size(); ++vertex) {
            int& best = nearest[devices[vertex]->logicalAddress()];
            best = std::min(best, hops[vertex]);
        }
        return nearest;
    }

    std::vector<Device*> devices;
    std::unordered_map<const Device*, std::size_t> vertices;
    Graph graph;
};

}  // namespace

std::vector<Route> shortestRoutes(Device& router, bool groups) {
    const Topology topology(router);
    std::vector<Route> routes;
    for (int address = firstLogicalAddress; address < rmap::defaultAddress; ++address) routes.push_back({address});
    std::vector<int> best(addressCount, unreachable);
    for (const End& end : router.ends()) {
        if (!end.canRun() || &end.peer()->device() == &router) continue;
        const std::vector<int> hops = topology.hopsFrom(end.peer()->device());
        for (Route& route : routes) {
            const int way = hops[route.address];
            if (way == unreachable || way > best[route.address]) continue;
            if (way < best[route.address]) route.ports = 0;
            if (groups || route.ports == 0) route.ports |= portBit(end);
            best[route.address] = way;
        }
    }
    if (router.logicalAddress() != rmap::defaultAddress)
        routes[router.logicalAddress() - firstLogicalAddress].ports = 1;
    return routes;
}

}  // namespace vtb::spacewire
