// A network as items of the scene, at the coordinates of its points.
#include "network.hpp"

#include <vtb/geometry.hpp>

#include <algorithm>

namespace vtb::hydraulics {
namespace {

using scene::Form;

constexpr double decadesOfFlow = 3;
constexpr scene::Colour suction{0.85, 0.1, 0.85};

/// The next of 1, 2, 5, 10 and so on, so that colours keep their meaning while the values move a little.
double roundedUp(double value) {
    const double decade = std::pow(10, std::floor(std::log10(value)));
    return decade * (value <= decade ? 1 : value <= 2 * decade ? 2 : value <= 5 * decade ? 5 : 10);
}

/// Map coordinates have no unit, so heights and sizes are chosen in proportion to the map.
class Terrain {
public:
    explicit Terrain(const std::vector<Point*>& points) {
        constexpr double unbounded = std::numeric_limits<double>::infinity();
        Vector3 low{unbounded, unbounded, unbounded};
        Vector3 high = -1 * low;
        double count = 0;
        for (const Point* point : points) {
            const auto at = point->coordinates();
            if (!at) continue;
            ++count;
            low = {std::min(low.x, (*at)[0]), std::min(low.y, (*at)[1]), std::min(low.z, heightOf(*point))};
            high = {std::max(high.x, (*at)[0]), std::max(high.y, (*at)[1]), std::max(high.z, heightOf(*point))};
        }
        if (count == 0) return;
        const double extent = std::max(high.x - low.x, high.y - low.y);
        grain_ = extent > 0 ? extent / (30 + (4 * std::sqrt(count))) : 1;
        ground_ = low.z;
        relief_ = high.z > low.z ? 0.1 * extent / (high.z - low.z) : 0;
    }

    /// The size of a junction; 0 if no point is on the map.
    double grain() const { return grain_; }
    std::optional<Vector3> placeOf(const Point* point) const {
        const auto at = point != nullptr ? point->coordinates() : std::nullopt;
        if (!at) return std::nullopt;
        return Vector3{(*at)[0], (*at)[1], (heightOf(*point) - ground_) * relief_};
    }

private:
    static double heightOf(const Point& point) {
        const auto* const reservoir = dynamic_cast<const Reservoir*>(&point);
        return reservoir != nullptr ? reservoir->level() : point.elevation();
    }

    double grain_ = 0;
    double ground_ = 0;
    double relief_ = 0;
};

void drawLink(const Link& link, const Terrain& terrain, scene::Colour colour, std::vector<scene::Item>& items) {
    const std::optional<Vector3> from = terrain.placeOf(link.from());
    const std::optional<Vector3> to = terrain.placeOf(link.to());
    if (!from || !to) return;
    const Array& vertices = link.vertices();
    const std::size_t bends = vertices.size() / 2;
    const double width = 0.45 * terrain.grain();
    Vector3 start = *from;
    for (std::size_t i = 0; i <= bends; ++i) {
        const double share = static_cast<double>(i + 1) / static_cast<double>(bends + 1);
        const Vector3 end =
            i == bends ? *to : Vector3{vertices[2 * i], vertices[(2 * i) + 1], std::lerp(from->z, to->z, share)};
        scene::Item piece{.subject = link.id(),
                          .form = Form::Cylinder,
                          .size = {width, width, norm(end - start)},
                          .position = 0.5 * (start + end),
                          .orientation = turnTowards(end - start),
                          .colour = colour};
        if (end != start) items.push_back(piece);
        start = end;
        if (i != bends / 2 || dynamic_cast<const Pipe*>(&link) != nullptr) continue;
        piece.form = dynamic_cast<const Pump*>(&link) != nullptr ? Form::Cone : Form::Capsule;
        piece.size = terrain.grain() * Vector3{1.3, 1.3, 1.8};
        items.push_back(piece);
    }
}

}  // namespace

void Network::draw(scene::Stage& stage) const {
    const bool isSolved = solver_ && !isStale_;
    const Inventory unsolved = isSolved ? Inventory() : takeInventory();
    const Inventory& parts = isSolved ? parts_ : unsolved;
    const Terrain terrain(parts.points);
    if (terrain.grain() == 0) return;
    const auto unplaced = std::ranges::count_if(parts.points, [](const Point* point) { return !point->coordinates(); });
    if (unplaced != 0)
        stage.signs.push_back({id(), "Points not shown, for lack of coordinates: " + std::to_string(unplaced)});

    const auto kilopascalsAt = [&](const Point& point) {
        if (!isSolved || solver_->isCutOff(point.place())) return undefined;
        const bool isOpenWater = dynamic_cast<const Reservoir*>(&point) != nullptr;
        return isOpenWater ? 0 : (solver_->head(point.place()) - point.elevation()) * weight() / 1000;
    };
    const auto litresThrough = [&](const Link& link) {
        return isSolved && solver_->state(link.place()) >= LinkState::Open
                   ? 1000 * std::abs(solver_->flow(link.place()))
                   : undefined;
    };
    double topFlow = 1e-3;
    for (const Link* link : parts.links) topFlow = std::fmax(topFlow, litresThrough(*link));
    // A few points behind pumps would leave all the others one colour.
    std::vector<double> pressures;
    pressures.reserve(parts.points.size());
    for (const Point* point : parts.points) pressures.push_back(std::fmax(1, kilopascalsAt(*point)));
    const auto high = pressures.end() - 1 - (std::ssize(pressures) / 20);
    std::ranges::nth_element(pressures, high);
    const double topPressure = roundedUp(*high);
    topFlow = roundedUp(topFlow);
    if (isSolved) {
        stage.scales.push_back({"Pressure at points, kPa", 0, topPressure});
        stage.scales.push_back({"Flow in links, L/s", topFlow / std::pow(10, decadesOfFlow), topFlow, true});
    }

    for (const Link* link : parts.links) {
        const double share = 1 + (std::log10(std::max(litresThrough(*link), 1e-30) / topFlow) / decadesOfFlow);
        drawLink(*link, terrain, scene::colourOnScale(share), stage.items);
    }
    for (const Point* point : parts.points) {
        const std::optional<Vector3> place = terrain.placeOf(point);
        if (!place) continue;
        const bool isJunction = dynamic_cast<const Junction*>(point) != nullptr;
        const bool isReservoir = dynamic_cast<const Reservoir*>(point) != nullptr;
        stage.items.push_back({.subject = point->id(),
                               .form = isJunction    ? Form::Sphere
                                       : isReservoir ? Form::Box
                                                     : Form::Cylinder,
                               .size = terrain.grain() * (isJunction ? Vector3{1, 1, 1} : Vector3{2, 2, 2}),
                               .position = *place,
                               .colour = kilopascalsAt(*point) < -1
                                             ? suction
                                             : scene::colourOnScale(kilopascalsAt(*point) / topPressure)});
    }
}

}  // namespace vtb::hydraulics
