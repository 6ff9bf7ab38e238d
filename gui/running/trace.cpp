#include "trace.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace vtb::gui {
namespace {

Trace::const_iterator firstAfter(Trace::const_iterator from, Trace::const_iterator to, double time) {
    return std::upper_bound(from, to, time, [](double at, const Sample& sample) { return at < sample.time; });
}

}  // namespace

void extend(Trace& trace, std::span<const Sample> samples) {
    if (samples.empty()) return;
    while (!trace.empty() && trace.back().time >= samples.front().time) trace.pop_back();
    trace.insert(trace.end(), samples.begin(), samples.end());
    if (trace.size() > mostSamples) trace.erase(trace.begin(), trace.end() - (mostSamples / 2));
}

double valueAt(const Trace& trace, double time) {
    const auto after = firstAfter(trace.begin(), trace.end(), time);
    return after == trace.begin() ? std::nan("") : std::prev(after)->value;
}

std::vector<Column> columnsOf(const Trace& trace, Range times, int count) {
    std::vector<Column> columns(std::max(count, 0));
    auto at = firstAfter(trace.begin(), trace.end(), times.low);
    double held = valueAt(trace, times.low);
    for (int i = 0; i < count; ++i) {
        const auto end = firstAfter(at, trace.end(), times.low + (times.size() * (i + 1) / count));
        Range range;
        range.take(held);
        const bool changes = at != end;
        if (changes) held = std::prev(end)->value;
        for (; at != end; ++at) range.take(at->value);
        columns[i] = {range, held, changes};
    }
    return columns;
}

Range valuesOf(const Trace& trace) {
    Range range;
    for (const Sample& sample : trace) {
        if (!(sample.value >= range.low && sample.value <= range.high)) [[unlikely]]
            range.take(sample.value);
    }
    return range;
}

std::vector<Point> strokesOf(const Trace& x, const Trace& y, double end, Range across, Range up, int width,
                             int height) {
    constexpr double farOutside = 1e5;
    std::vector<Point> strokes;
    std::vector<bool> inked(static_cast<std::size_t>(std::max(width, 0)) * std::max(height, 0));
    const Point pixel{across.size() / width, up.size() / height};
    const auto inPixels = [&](Point value) {
        return Point{std::clamp((value.x - across.low) / pixel.x, -farOutside, farOutside),
                     std::clamp((up.high - value.y) / pixel.y, -farOutside, farOutside)};
    };
    Point now{std::nan(""), std::nan("")};
    Point last = now;
    const auto xEnd = firstAfter(x.begin(), x.end(), end);
    const auto yEnd = firstAfter(y.begin(), y.end(), end);
    for (auto a = x.begin(), b = y.begin(); a != xEnd || b != yEnd;) {
        const bool takesX = b == yEnd || (a != xEnd && a->time <= b->time);
        const bool takesY = a == xEnd || (b != yEnd && b->time <= a->time);
        if (takesX) now.x = a++->value;
        if (takesY) now.y = b++->value;
        if (std::abs(now.x - last.x) < pixel.x && std::abs(now.y - last.y) < pixel.y) continue;
        const Point from = inPixels(std::exchange(last, now));
        const Point to = inPixels(now);
        const double step = std::abs(to.x - from.x) + std::abs(to.y - from.y);
        const bool inside = to.x >= 0 && to.y >= 0 && to.x < width && to.y < height;
        const std::size_t place =
            inside ? (static_cast<std::size_t>(to.y) * width) + static_cast<std::size_t>(to.x) : 0;
        if (!std::isnan(step) && !(inside && step < 3 && inked[place])) strokes.insert(strokes.end(), {from, to});
        if (inside) inked[place] = true;
    }
    return strokes;
}

std::vector<double> ticksIn(Range range, int count) {
    const double rough = range.size() / std::max(count, 1);
    if (!(rough > 0) || !std::isfinite(rough)) return {};
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    std::vector<double> ticks;
    const double first = std::ceil((range.low / step) - 1e-9);
    for (int i = 0; i <= count + 1 && (first + i) * step <= range.high + (step * 1e-9); ++i)
        ticks.push_back((first + i) * step + 0.0);
    return ticks;
}

}  // namespace vtb::gui
