// vtb compare
#include "comparison.hpp"
#include "results.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/command_line.hpp>
#include <vtb/escape.hpp>
#include <vtb/path.hpp>
#include <vtb/results/page.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace vtb::results {
namespace {

constexpr std::size_t mostPlotted = 30;

struct CompareArguments {
    std::string result;
    std::string reference;
    std::string absolute = "1e-9";
    std::string relative = "1e-9";
    std::vector<std::string> tolerances;
    std::vector<std::string> ignored;
    std::string times = "auto";
    std::string report;
    bool linear = false;
    bool overlap = false;
};

/// Without the unit that a CSV header may carry.
std::string bareName(const Signals::Signal& signal) {
    const std::size_t unit = signal.unit.empty() ? std::string::npos : signal.name.rfind(signal.unit);
    const bool bracketed = unit != std::string::npos && unit >= 2 &&
                           unit + signal.unit.size() + 1 == signal.name.size() &&
                           (signal.name[unit - 1] == '[' || signal.name[unit - 1] == '(');
    return bracketed ? std::string(trim(signal.name.substr(0, unit - 1))) : signal.name;
}

/// By its name; or else, as for a reference from another tool, by its member's name alone, if that is unambiguous.
const Signals::Signal* counterpartOf(const Signals::Signal& wanted, const Signals& file) {
    const std::string name = bareName(wanted);
    std::vector<const Signals::Signal*> alike;
    for (const Signals::Signal& signal : file.signals) {
        const std::string other = bareName(signal);
        if (signal.name == wanted.name || other == name) return &signal;
        if (other.ends_with(":" + name) || name.ends_with(":" + other)) alike.push_back(&signal);
    }
    return alike.size() == 1 ? alike.front() : nullptr;
}

double amountOf(std::string_view text, const Unit& unit, const std::string& option) {
    try {
        const double amount = parseQuantity(text, unit, true);
        if (amount < 0) throw Error("a tolerance cannot be negative");
        return amount;
    } catch (const Error& error) {
        throw Error({option}, error.what());
    }
}

class Comparer {
public:
    explicit Comparer(const CompareArguments& arguments)
        : arguments_(arguments),
          result_(readSignals(arguments.result)),
          reference_(readSignals(arguments.reference)),
          alignment_(result_, reference_, {timesChoice(), arguments.linear, arguments.overlap}) {
        for (const std::string& each : arguments.tolerances) {
            if (each.find('=') == std::string::npos)
                throw Error({"--tolerance " + each}, "write PATTERN=AMOUNT, such as room:T=0.1 or '*=1%'");
            checkPattern(each.substr(0, each.rfind('=')), "--tolerance");
        }
        for (const std::string& pattern : arguments.ignored) checkPattern(pattern, "--ignore");
        for (const Signals::Signal& signal : reference_.signals) {
            const auto fits = [&](const std::string& pattern) { return matches(pattern, signal); };
            if (std::none_of(arguments.ignored.begin(), arguments.ignored.end(), fits))
                compared_.emplace_back(&signal, compareSignal(signal, 0));
        }
        if (compared_.empty()) throw Error({arguments.reference}, "has no signal to compare");
        std::stable_partition(compared_.begin(), compared_.end(),
                              [](const auto& each) { return !each.second.agrees(); });
        if (!arguments.overlap && (alignment_.isShort() || !agrees())) problem_ = alignment_.shortfall();
        if (alignment_.times().empty()) problem_ = "the two have no time in common";
    }

    bool agrees() const { return problem_.empty() && compared_.front().second.agrees(); }

    std::string text() const {
        std::string lines = problem_.empty() ? "" : problem_ + "; --overlap compares only the span that both cover\n";
        for (const auto& [signal, each] : compared_) {
            lines += fmt::format("{:<8}{}: {}{}\n", each.agrees() ? "ok" : "DIFFERS", each.name, each.problem,
                                 each.agrees() || each.largest != 0 ? (each.agrees() ? "" : "; ") + figures(each) : "");
        }
        return lines + fmt::format("{}, at {} times ({})\n", verdict(), alignment_.times().size(), alignment_.origin());
    }

    std::string page() const {
        Page page("Comparison", arguments_.result + " against the reference " + arguments_.reference, verdict(),
                  agrees());
        page.addFigures({{"Signals", std::to_string(compared_.size())},
                         {"Times", fmt::format("{} ({})", alignment_.times().size(), alignment_.origin())}});
        std::vector<std::vector<std::string>> rows;
        if (!problem_.empty())
            rows.push_back({Page::badge("differs", false), "<b>time</b>", escapeMarkup(problem_), ""});
        std::vector<Comparison> plotted;
        const std::size_t capacity = Trace::capacityAmong(5 * std::min(compared_.size(), mostPlotted));
        for (const auto& [signal, each] : compared_) {
            rows.push_back({Page::badge(each.agrees() ? "agrees" : "differs", each.agrees()),
                            "<b>" + escapeMarkup(each.name) + "</b>",
                            escapeMarkup(each.agrees() || each.largest != 0 ? figures(each) : "") +
                                R"(<span class="why">)" + escapeMarkup(each.problem) + "</span>",
                            each.firstMiss ? Page::timeLink(*each.firstMiss) : ""});
            if (plotted.size() < mostPlotted) plotted.push_back(compareSignal(*signal, capacity));
        }
        page.addSection("Signals", Page::table({"Verdict", "Signal", "Difference", "First miss"}, rows));
        std::vector<Plot> plots;
        std::vector<Marker> markers;
        for (const Comparison& each : plotted) {
            if (each.ours.points().empty()) continue;
            plots.push_back({each.name, each.unit, {{"result", &each.ours}, {"reference", &each.theirs}}});
            plots.push_back({each.name,
                             each.unit,
                             {{"result - reference", &each.difference},
                              {"upper limit", &each.upperLimit, true},
                              {"lower limit", &each.lowerLimit, true}}});
            if (each.firstMiss) markers.push_back({each.name + " differs", *each.firstMiss});
        }
        const std::string note =
            compared_.size() > mostPlotted ? fmt::format("The first {} signals are plotted.", mostPlotted) : "";
        if (!plots.empty()) page.addPlots(plots, alignment_.times().front(), alignment_.times().back(), markers, note);
        return page.text();
    }

private:
    Alignment::Times timesChoice() const {
        const ValueFormat choices{.type = &typeOf<Alignment::Times>(),
                                  .choices = {{"auto", 0}, {"both", 1}, {"result", 2}, {"reference", 3}}};
        try {
            return choices.parse(arguments_.times).as<Alignment::Times>();
        } catch (const Error& error) {
            throw Error({"--at"}, error.what());
        }
    }

    bool matches(const std::string& pattern, const Signals::Signal& signal) const {
        const auto fits = [&](const Signals::Signal* each) {
            return each != nullptr && (each->name == pattern || matchesName(pattern, bareName(*each)));
        };
        return fits(&signal) || fits(counterpartOf(signal, result_));
    }

    void checkPattern(const std::string& pattern, const std::string& option) const {
        NearestName nearest(pattern);
        for (const Signals::Signal& signal : reference_.signals) {
            if (matches(pattern, signal)) return;
            nearest.consider(signal.name);
        }
        throw Error({option}, fmt::format("{} has no signal '{}'{}", arguments_.reference, pattern, nearest.hint()));
    }

    Comparison compareSignal(const Signals::Signal& signal, std::size_t plotCapacity) const {
        const Signals::Signal* const counterpart = counterpartOf(signal, result_);
        const Unit unit(signal.unit.empty() && counterpart != nullptr ? counterpart->unit : signal.unit);
        Tolerance tolerance{amountOf(arguments_.absolute, {}, "--abs"),
                            amountOf(arguments_.relative, Unit("1"), "--rel")};
        for (const std::string& each : arguments_.tolerances) {
            if (!matches(each.substr(0, each.rfind('=')), signal)) continue;
            tolerance = {};
            std::string amounts = each.substr(each.rfind('=') + 1);
            for (std::size_t at = 1; at < amounts.size(); ++at) {
                if (amounts[at] == '+' && (amounts[at - 1] | 0x20) != 'e') amounts[at] = ';';
            }
            for (const std::string_view part : split(amounts, ";")) {
                const bool isRelative = part.ends_with('%');
                (isRelative ? tolerance.relative : tolerance.absolute) =
                    amountOf(part, isRelative ? Unit("1") : unit, "--tolerance " + each);
            }
        }
        return {counterpart, signal, alignment_, tolerance, plotCapacity};
    }

    static std::string figures(const Comparison& each) {
        const std::string unit = each.unit.empty() ? "" : " " + each.unit;
        if (each.largest == 0) return "equal";
        return fmt::format("largest difference {:.4g}{} at {}, tolerance {}", each.largest, unit,
                           toString(each.largestAt), each.tolerance.text());
    }

    std::string verdict() const {
        const auto differing =
            std::count_if(compared_.begin(), compared_.end(), [](const auto& each) { return !each.second.agrees(); });
        if (differing != 0) return fmt::format("{} of {} signals differ", differing, compared_.size());
        return problem_.empty() ? "The results agree" : "The results cover different times";
    }

    const CompareArguments& arguments_;
    Signals result_;
    Signals reference_;
    Alignment alignment_;
    std::vector<std::pair<const Signals::Signal*, Comparison>> compared_;
    std::string problem_;
};

}  // namespace

int compare(Runtime& /*runtime*/, const std::vector<std::string>& arguments) {
    CompareArguments given;
    CommandLine line("compare", "Hold a result against a reference. The exit status is 1 if they differ.");
    line.add("RESULT", given.result, "A result file: CSV, HDF5 or VCD");
    line.add("REFERENCE", given.reference, "The file whose signals it must have");
    line.add("--abs AMOUNT", given.absolute, "Absolute tolerance of every signal; 1e-9 by default");
    line.add("--rel SHARE", given.relative,
             "Relative tolerance, such as 0.01 or 1%, which adds to it; 1e-9 by default");
    line.add("--tolerance PATTERN=AMOUNT", given.tolerances,
             "Instead, for these signals: 0.1, '50 mK', 1% or 0.1+1%; repeats");
    line.add("--ignore PATTERN", given.ignored, "Leave these signals out; repeats");
    line.add("--at WHOSE", given.times, "The times to compare at: auto, both, result or reference");
    line.add("--linear", given.linear, "Interpolate between unevenly spaced rows, instead of holding them");
    line.add("--overlap", given.overlap, "Let the result cover less time than the reference");
    line.add("--report FILE", given.report, "Write one HTML file with plots of the differences");
    if (const std::optional<std::string> help = line.parse(arguments)) {
        writeFileAtomically("-", *help);
        return 0;
    }
    for (const std::string& input : {given.result, given.reference}) {
        std::error_code absent;
        if (std::filesystem::equivalent(given.report, input, absent))
            throw Error({input}, "is compared, so it cannot be the report too");
    }
    const Comparer comparer(given);
    if (!given.report.empty()) writeFileAtomically(given.report, comparer.page());
    if (given.report != "-") writeFileAtomically("-", comparer.text());
    return comparer.agrees() ? 0 : 1;
}

}  // namespace vtb::results
