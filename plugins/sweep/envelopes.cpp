#include "envelopes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <list>

namespace vtb::sweep {

Envelopes::Envelopes(const Campaign& campaign) : campaign_(campaign) {
    bounds_.fill(std::vector<float>(campaign.enveloped().size() * RunRecord::stretches * 2, std::nanf("")));
}

void Envelopes::add(const RunRecord& record) {
    std::vector<float>& bounds = bounds_[record.passed() ? 1 : 0];
    if (record.envelopes.size() != bounds.size() * sizeof(float)) return;  // it has crashed
    for (std::size_t i = 0; i < bounds.size(); ++i) {
        float bound = 0;
        std::memcpy(&bound, &record.envelopes[i * sizeof bound], sizeof bound);
        bounds[i] = i % 2 == 0 ? std::fmin(bounds[i], bound) : std::fmax(bounds[i], bound);
    }
}

void Envelopes::addTo(results::Page& page) const {
    const std::int64_t span = (campaign_.stop() - campaign_.start()).ns;
    const Duration stretch{span / static_cast<std::int64_t>(RunRecord::stretches)};
    std::list<results::Trace> traces;
    const auto traceOf = [&](const float* bounds) {
        results::Trace& trace = traces.emplace_back(RunRecord::stretches + 1);
        for (std::size_t i = 0; i < RunRecord::stretches; ++i)
            trace.add(campaign_.start() + (stretch * static_cast<std::int64_t>(i)), bounds[2 * i]);
        return &trace;
    };
    std::vector<results::Plot> plots;
    for (const std::size_t column : campaign_.enveloped()) {
        const std::size_t at = plots.size() * RunRecord::stretches * 2;
        results::Plot& plot = plots.emplace_back();
        plot.title = campaign_.columns()[column].name;
        plot.unit = campaign_.columns()[column].unit;
        for (const bool passed : {false, true}) {
            const float* const bounds = &bounds_[passed ? 1 : 0][at];
            if (std::all_of(bounds, bounds + (2 * RunRecord::stretches), [](float x) { return std::isnan(x); }))
                continue;
            plot.lines.push_back({.name = passed ? "runs that passed" : "runs that did not pass",
                                  .trace = traceOf(bounds),
                                  .upper = traceOf(bounds + 1),
                                  .passed = passed});
        }
    }
    if (plots.empty()) return;
    std::string note =
        fmt::format("A band holds every recorded value of its runs, in stretches of {:.3g} s.", seconds(stretch));
    if (const std::size_t numbers = std::ranges::count_if(campaign_.columns(), &Column::isNumber);
        numbers > plots.size())
        note += fmt::format(" These are the first {} of {} signals; --record chooses others.", plots.size(), numbers);
    page.addPlots(plots, campaign_.start(), campaign_.stop(), {}, note);
}

}  // namespace vtb::sweep
