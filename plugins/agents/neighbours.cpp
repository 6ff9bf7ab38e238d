#include <vtb/agents/neighbours.hpp>

#include <algorithm>
#include <numeric>

namespace vtb::agents {
namespace {

using Triple = std::array<double, 3>;

Triple partsOf(const Vector3& v) {
    return {v.x, v.y, v.z};
}

/// Cells along each axis: enough to hold the places if that takes few for each, and at least 3, so that the cells round
/// one all differ.
std::array<std::uint32_t, 3> gridFor(const Triple& extent, std::size_t places) {
    Triple cells{};
    for (std::size_t axis = 0; axis < 3; ++axis) cells[axis] = std::min(std::floor(extent[axis]) + 3, 1e9);
    while (cells[0] * cells[1] * cells[2] > static_cast<double>((8 * places) + 64)) {
        double& most = *std::ranges::max_element(cells);
        most = std::max(std::ceil(most / 2), 3.0);
    }
    return {static_cast<std::uint32_t>(cells[0]), static_cast<std::uint32_t>(cells[1]),
            static_cast<std::uint32_t>(cells[2])};
}

}  // namespace

void Neighbours::index(std::span<const Vector3> places, double radius) {
    if (!(radius > 0)) throw Error("the radius of a neighbourhood must be above 0");
    Triple low = partsOf(places.empty() ? Vector3() : places[0]);
    Triple high = low;
    for (const Vector3& place : places) {
        if (!isFinite(place)) throw Error("an entity's position is not finite");
        for (std::size_t axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], partsOf(place)[axis]);
            high[axis] = std::max(high[axis], partsOf(place)[axis]);
        }
    }
    const auto grid =
        gridFor({(high[0] - low[0]) / radius, (high[1] - low[1]) / radius, (high[2] - low[2]) / radius}, places.size());
    const std::array<std::int64_t, 3> strides{1, grid[0], std::int64_t{grid[0]} * grid[1]};
    const std::int64_t cells = strides[2] * grid[2];
    const auto wrapped = [&](std::int64_t cell) {
        return static_cast<std::uint32_t>(cell >= 0 && cell < cells ? cell : ((cell % cells) + cells) % cells);
    };

    std::vector<std::uint32_t> cellOfPlace(places.size());
    starts_.assign(cells + 1, 0);
    for (std::size_t i = 0; i < places.size(); ++i) {
        std::int64_t cell = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double along = std::min((partsOf(places[i])[axis] - low[axis]) / radius, 0x1p52);
            cell += strides[axis] * wrapped(static_cast<std::int64_t>(along));
        }
        ++starts_[cellOfPlace[i] = wrapped(cell)];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    sorted_.resize(places.size());
    order_.resize(places.size());
    cellOf_.resize(places.size());
    for (std::size_t i = places.size(); i-- > 0;) {
        const std::uint32_t rank = --starts_[cellOfPlace[i]];
        sorted_[rank] = places[i];
        order_[rank] = static_cast<std::uint32_t>(i);
        cellOf_[rank] = cellOfPlace[i];
    }

    squaredRadius_ = radius * radius;
    rowShifts_.clear();
    for (const int z : {-1, 0, 1}) {
        if (z != 0 && high[2] == low[2]) continue;
        for (const int y : {-1, 0, 1}) rowShifts_.push_back(wrapped((z * strides[2]) + (y * strides[1]) - 1));
    }
}

}  // namespace vtb::agents
