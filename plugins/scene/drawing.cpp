#include <vtb/scene/drawing.hpp>

#include <algorithm>

namespace vtb::scene {

Colour colourOnScale(double share) {
    static constexpr std::array<Colour, 5> stops{
        {{0.17, 0.3, 0.75}, {0.1, 0.65, 0.85}, {0.3, 0.75, 0.35}, {0.97, 0.78, 0.15}, {0.85, 0.18, 0.15}}};
    if (std::isnan(share)) return {0.55, 0.55, 0.55};
    const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
    const std::size_t lower = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    const auto blend = [&](double Colour::* part) {
        return std::lerp(stops[lower].*part, stops[lower + 1].*part, place - static_cast<double>(lower));
    };
    return {blend(&Colour::red), blend(&Colour::green), blend(&Colour::blue)};
}

}  // namespace vtb::scene
