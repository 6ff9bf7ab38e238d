#include "pacing_section.hpp"

#include <vtb/results/page.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace vtb::results {
namespace {

std::string wallSpan(Duration span) {
    if (seconds(span) >= 0.9995) return fmt::format("{:.4g} s", seconds(span));
    return span.ns >= 999'500 ? fmt::format("{:.3g} ms", 1e3 * seconds(span))
                              : fmt::format("{:.3g} µs", 1e6 * seconds(span));
}

std::string latenessHistogram(const PaceStatistics& statistics, Duration tolerance) {
    const auto& bins = statistics.histogram;
    const double widest = std::log1p(static_cast<double>(std::ranges::max(bins)));
    std::vector<std::vector<std::string>> rows;
    std::int64_t sum = 0;
    for (std::size_t bin = 0; sum < statistics.instants; ++bin) {
        sum += bins[bin];
        if (sum == 0) continue;
        const Duration from = bin == 0 ? Duration() : PaceStatistics::limitOfBin(bin - 1);
        rows.push_back(
            {bin + 1 == bins.size() ? "from " + wallSpan(from) : "below " + wallSpan(PaceStatistics::limitOfBin(bin)),
             std::to_string(bins[bin]),
             fmt::format("{:.2f} %", 100 * static_cast<double>(sum) / static_cast<double>(statistics.instants)),
             fmt::format(R"(<span class="bar{}" style="width: {:.1f}%"></span>)", from >= tolerance ? " bad" : "",
                         100 * std::log1p(static_cast<double>(bins[bin])) / widest)});
    }
    return R"(<div class="histogram">)" +
           Page::table({"Lateness", "Instants", "Up to here", "On a logarithmic scale"}, rows) + "</div>";
}

}  // namespace

std::string pacingSection(const Pacer& pacer) {
    const PaceStatistics statistics = pacer.statistics();
    if (statistics.instants == 0) return {};
    const PaceOptions options = pacer.options();
    const std::string policy = options.overrun == Overrun::CatchUp ? "The run catches up after one."
                               : options.overrun == Overrun::Stop
                                   ? "One stops the run."
                                   : "The run has slipped by " + wallSpan(statistics.slipped) + ".";
    return latenessHistogram(statistics, options.tolerance) +
           fmt::format(R"(<p class="note">Paced at {:g} times real time, and at most {} late. )"
                       "Overruns beyond {}: {}. {}</p>",
                       options.factor, wallSpan(statistics.maxLateness), wallSpan(options.tolerance),
                       statistics.overruns, policy);
}

}  // namespace vtb::results
