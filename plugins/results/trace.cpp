#include <vtb/results/trace.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace vtb::results {

std::size_t Trace::capacityAmong(std::size_t count) {
    return std::clamp<std::size_t>(300'000 / std::max<std::size_t>(count, 1), 6'000, 60'000);
}

void Trace::discardFrom(Time time) {
    std::erase_if(points_, [&](const Point& point) { return point.time >= time; });
}

void Trace::keepExtremes() {
    std::size_t kept = 0;
    for (std::size_t first = 0, end = 0; first < points_.size(); first = end) {
        std::size_t lowest = first;
        std::size_t highest = first;
        std::size_t undefined = first;
        for (; end < points_.size() && points_[end].time.ns / stretch_.ns == points_[first].time.ns / stretch_.ns;
             ++end) {
            const double value = points_[end].value;
            if (std::isnan(value)) undefined = end;
            if (value < points_[lowest].value || std::isnan(points_[lowest].value)) lowest = end;
            if (value > points_[highest].value || std::isnan(points_[highest].value)) highest = end;
        }
        std::array chosen{first, lowest, highest, undefined, end - 1};
        std::sort(chosen.begin(), chosen.end());
        std::for_each(chosen.begin(), std::unique(chosen.begin(), chosen.end()),
                      [&](std::size_t each) { points_[kept++] = points_[each]; });
    }
    points_.resize(kept);
}

// Stretches are powers of two, so each new one is made of whole old ones, and thinning again loses no extreme.
void Trace::thin() {
    const auto span = static_cast<std::uint64_t>((points_.back().time - points_.front().time).ns);
    if (stretch_ == Duration()) stretch_.ns = static_cast<std::int64_t>(std::bit_ceil((span / capacity_) + 1));
    for (keepExtremes(); points_.size() > capacity_ * 3 / 4; keepExtremes()) stretch_ = stretch_ * 2;
}

}  // namespace vtb::results
