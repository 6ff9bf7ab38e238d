#include <support.hpp>

#include <vtb/agents/neighbours.hpp>

#include <algorithm>
#include <random>

using namespace vtb;
using namespace vtb::test;

namespace {

std::vector<Vector3> cloud(std::size_t count, Vector3 size) {
    std::mt19937 generator(count);
    std::uniform_real_distribution<double> share(-0.5, 0.5);
    std::vector<Vector3> places(count);
    for (Vector3& place : places)
        place = {size.x * share(generator), size.y * share(generator), size.z * share(generator)};
    return places;
}

void checkAgainstAllPairs(const std::vector<Vector3>& places, double radius) {
    agents::Neighbours neighbours;
    neighbours.index(places, radius);
    REQUIRE(neighbours.size() == places.size());
    std::vector<std::pair<std::size_t, std::size_t>> found;
    for (std::size_t rank = 0; rank < places.size(); ++rank) {
        neighbours.around(rank, [&](std::size_t other, const Vector3&, double) {
            found.emplace_back(neighbours.indexOf(rank), neighbours.indexOf(other));
        });
    }
    std::ranges::sort(found);
    std::vector<std::pair<std::size_t, std::size_t>> expected;
    for (std::size_t i = 0; i < places.size(); ++i) {
        for (std::size_t j = 0; j < places.size(); ++j) {
            if (i != j && norm(places[i] - places[j]) < radius) expected.emplace_back(i, j);
        }
    }
    CHECK(found.size() == expected.size());
    CHECK(std::ranges::equal(found, expected));
}

}  // namespace

TEST_CASE("the neighbours are those that comparing all pairs finds") {
    checkAgainstAllPairs(cloud(700, {10, 10, 10}), 1.5);
    checkAgainstAllPairs(cloud(500, {40, 25, 0}), 2);
    checkAgainstAllPairs(cloud(300, {500, 0, 0}), 3);
    checkAgainstAllPairs(cloud(600, {1, 1, 1}), 5);
    checkAgainstAllPairs({}, 1);
    checkAgainstAllPairs({{1, 2, 3}, {1, 2, 3}}, 1);
}

TEST_CASE("places far from the rest make the grid wrap, and lose no neighbour") {
    std::vector<Vector3> places = cloud(600, {30, 30, 30});
    places.insert(places.end(), {{1e9, -4e8, 7e7}, {1e9, -4e8, 7e7 + 1}, {-3e6, 5, 1e5}});
    checkAgainstAllPairs(places, 4);
    CHECK_CONTAINS(errorOf([] { agents::Neighbours().index(std::vector<Vector3>{{0, NAN, 0}}, 1); }), "not finite");
}
