#include "plotted_signals.hpp"

#include "results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace vtb::results {
namespace {

constexpr std::size_t mostSignals = 100;
constexpr std::size_t mostLevels = 12;
constexpr std::size_t mostLinesInPlot = 6;

std::vector<std::string> levelsOf(const Member& member) {
    if (member.type().kind == Kind::Boolean) return {"false", "true"};
    std::vector<std::string> levels;
    for (const Choice& choice : member.format.choices) {
        if (choice.value != static_cast<std::int64_t>(levels.size()) || levels.size() == mostLevels) return {};
        levels.push_back(choice.name);
    }
    return levels;
}

}  // namespace

class PlottedSignals::Writer final : public ResultWriter {
public:
    explicit Writer(PlottedSignals& owner) : owner_(owner) {}

    void begin(std::span<const ResultColumn> columns) override {
        for (std::size_t column = 0; column < columns.size(); ++column) {
            const Member& member = *columns[column].member;
            const std::size_t parts = member.type().kind == Kind::Text ? 1 : numberCount(member.type());
            const bool fits = parts != 0 && owner_.signals_.size() + parts <= mostSignals;
            owner_.leftOut_ += fits ? 0 : 1;
            for (std::size_t part = 0; fits && part < parts; ++part) {
                const std::string suffix = parts > 1 ? std::string(".") + componentsOf(member.type())[part] : "";
                owner_.signals_.push_back(
                    {columns[column].path + suffix, &member, column, part, Trace(0), levelsOf(member)});
            }
        }
        for (Signal& signal : owner_.signals_) signal.trace = Trace(Trace::capacityAmong(owner_.signals_.size()));
    }

    void row(Time time, std::span<const void* const> values) override {
        owner_.start_ = std::min(owner_.start_.value_or(time), time);
        for (Signal& signal : owner_.signals_) {
            const Type& type = signal.member->type();
            const void* const object = values[signal.column];
            signal.trace.add(time,
                             type.kind == Kind::Text ? levelOf(signal, object) : numberOf(type, object, signal.part));
        }
    }

    void discardFrom(Time time) override {
        for (Signal& signal : owner_.signals_) signal.trace.discardFrom(time);
    }
    void finish() override {}

private:
    PlottedSignals& owner_;
};

std::unique_ptr<ResultWriter> PlottedSignals::writer() {
    return std::make_unique<Writer>(*this);
}

double PlottedSignals::levelOf(Signal& signal, const void* object) {
    if (object == nullptr) return std::nan("");
    const auto& text = *static_cast<const std::string*>(object);
    std::vector<std::string>& levels = signal.levels;
    const std::size_t level = std::find(levels.begin(), levels.end(), text) - levels.begin();
    if (level == levels.size() && level < mostLevels) levels.push_back(level + 1 < mostLevels ? text : "(others)");
    return static_cast<double>(std::min(level, mostLevels - 1));
}

void PlottedSignals::addTo(Page& page, Time end, const std::vector<Marker>& markers) const {
    std::vector<Plot> plots;
    const Signal* before = nullptr;
    for (const Signal& signal : signals_) {
        const std::string& unit = signal.member->format.unit.symbol();
        auto plot = std::find_if(plots.begin(), plots.end(), [&](const Plot& each) {
            return !unit.empty() && each.unit == unit && each.levels == signal.levels &&
                   each.lines.size() < mostLinesInPlot;
        });
        // Without a unit, these belong together: the parts of a vector, and one member of neighbouring nodes.
        const bool followsItsLike = before != nullptr && before->member == signal.member && unit.empty() &&
                                    signal.member->name != "out" && before->levels == signal.levels;
        if (before != nullptr && unit.empty() &&
            (before->column == signal.column || (followsItsLike && plots.back().lines.size() < mostLinesInPlot)))
            --plot;
        if (plot == plots.end()) plot = plots.insert(plot, {"", unit, {}, signal.levels});
        plot->lines.push_back({signal.name, &signal.trace});
        before = &signal;
    }
    const std::string note = leftOut_ == 0 ? ""
                                           : fmt::format(
                                                 "{} more recorded values are not plotted: a report takes the first {} "
                                                 "numbers. Choose them with --record.",
                                                 leftOut_, mostSignals);
    if (!plots.empty() && start_) page.addPlots(plots, *start_, end, markers, note);
}

}  // namespace vtb::results
