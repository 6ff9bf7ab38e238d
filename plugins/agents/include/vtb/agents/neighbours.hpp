#pragma once

#include <vtb/geometry.hpp>
#include <vtb/plugin.hpp>

#include <span>

namespace vtb::agents {

/// Finds the places within a radius of each place, in time proportional to their number and their neighbours'. It
/// sorts them by the cells of a grid that wraps round, so they may be any distance apart; a rank is a place in that
/// order.
class VTB_EXPORT Neighbours {
public:
    /// Throws unless the places are finite.
    void index(std::span<const Vector3> places, double radius);

    std::size_t size() const { return order_.size(); }
    /// Its index among the places that were given.
    std::size_t indexOf(std::size_t rank) const { return order_[rank]; }
    const Vector3& place(std::size_t rank) const { return sorted_[rank]; }

    /// Calls `visit(otherRank, offset, squaredDistance)` for each other place nearer than the radius, always in the
    /// same order. Many threads may do so at once.
    template <class Visit>
    void around(std::size_t rank, Visit&& visit) const {
        constexpr std::uint32_t batch = 256;
        std::array<std::uint32_t, 2 * batch> near;  // NOLINT(*-member-init): only what is written is read
        std::size_t count = 0;
        const Vector3 own = sorted_[rank];
        const auto flush = [&] {
            for (std::size_t i = 0; i < count; ++i) {
                const Vector3 offset = sorted_[near[i]] - own;
                if (near[i] != rank) visit(std::size_t{near[i]}, offset, dot(offset, offset));
            }
            count = 0;
        };
        const auto scan = [&](std::uint32_t other, std::uint32_t end) {
            while (other < end) {
                // Without a branch, which would be mispredicted for every few places.
                for (const std::uint32_t stop = std::min(end, other + batch); other < stop; ++other) {
                    const Vector3 offset = sorted_[other] - own;
                    near[count] = other;
                    count += dot(offset, offset) < squaredRadius_ ? 1 : 0;
                }
                if (count >= batch) flush();
            }
        };
        const auto cells = static_cast<std::uint32_t>(starts_.size() - 1);
        for (const std::uint32_t shift : rowShifts_) {
            const std::uint32_t first = cellOf_[rank] + shift - (cellOf_[rank] + shift >= cells ? cells : 0);
            scan(starts_[first], starts_[std::min(first + 3, cells)]);
            if (first + 3 > cells) scan(0, starts_[first + 3 - cells]);
        }
        flush();
    }

private:
    double squaredRadius_ = 0;
    std::vector<Vector3> sorted_;
    std::vector<std::uint32_t> order_;
    std::vector<std::uint32_t> cellOf_;     // by rank
    std::vector<std::uint32_t> starts_;     // the first rank of each cell, and the end
    std::vector<std::uint32_t> rowShifts_;  // from a cell to the first of each row of three around it
};

}  // namespace vtb::agents
