#include "drivers.hpp"
#include "envelopes.hpp"
#include "outputs.hpp"

#include <vtb/escape.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::sweep {
namespace {

using results::Page;
using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t mostListedRuns = 50;

double shareOf(std::uint64_t part, std::uint64_t whole) {
    return whole != 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

/// Never 100 % or 0 % by rounding.
std::string percentOf(std::uint64_t part, std::uint64_t whole) {
    const double percent = 100 * shareOf(part, whole);
    return fmt::format("{:.3g}\u00a0%", part == 0 || part == whole ? percent : std::clamp(percent, 0.1, 99.9));
}

class Report {
public:
    Report(const Campaign& campaign, Ledger& ledger)
        : campaign_(campaign), counts_(ledger.counts()), envelopes_(campaign) {
        for (const Factor& factor : campaign.design().factors()) drivers_.emplace_back(factor);
        ledger.forEach([this](const RunRecord& record) { survey(record); });
        ledger.forEach([this](const RunRecord& record) {
            std::vector<std::string> failures = record.failedChecks();
            if (!record.passed()) failures.emplace_back();
            const std::vector<std::string> texts = campaign_.design().textsOf(record.run);
            for (std::size_t i = 0; i < texts.size(); ++i) drivers_[i].count(texts[i], failures);
        });
    }

    std::string text() const {
        const std::uint64_t total = campaign_.design().runCount();
        const std::uint64_t bad = counts_.done - counts_.passed;
        const std::string verdict = counts_.done != total ? fmt::format("{} of {} runs done", counts_.done, total)
                                    : bad != 0            ? fmt::format("{} of {} runs did not pass", bad, total)
                                    : counts_.undecided != 0
                                        ? fmt::format("{} of {} runs left a check undecided", counts_.undecided, total)
                                        : fmt::format("All {} runs passed", total);
        Page page(
            campaign_.name(), "A campaign over " + campaign_.arguments().model, verdict,
            bad == 0 && (counts_.done != total || counts_.undecided != 0) ? std::nullopt : std::optional(bad == 0));
        page.addFigures({{"Runs", std::to_string(counts_.done)},
                         {"Pass rate", percentOf(counts_.passed, counts_.done)},
                         {"Failed a check", std::to_string(bad - counts_.broken)},
                         {"Failed to run", std::to_string(counts_.broken)},
                         {"Wall time of all runs", fmt::format("{:.4g} s", wallSeconds_)}});
        if (!checks_.empty()) page.addSection("Checks", checksTable());
        if (bad != 0 && !drivers_.empty()) page.addSection("Drivers", driverTables());
        envelopes_.addTo(page);
        if (bad != 0) page.addSection("Failures", failuresTable(bad));
        page.addSection("Provenance", provenance());
        return page.text();
    }

private:
    struct CheckCounts {
        std::string name;
        std::uint64_t passed = 0;
        std::uint64_t failed = 0;
    };

    void survey(const RunRecord& record) {
        wallSeconds_ += record.wallSeconds;
        envelopes_.add(record);
        const std::vector<std::string> texts = campaign_.design().textsOf(record.run);
        for (std::size_t i = 0; i < texts.size(); ++i) drivers_[i].survey(texts[i]);
        for (const RunRecord::Check& check : record.checks) {
            const auto [entry, isNew] = checkByName_.emplace(check.name, checks_.size());
            if (isNew) checks_.push_back({check.name});
            if (check.decided) ++(check.passed ? checks_[entry->second].passed : checks_[entry->second].failed);
        }
        if (record.passed() || failures_.size() == mostListedRuns) return;
        std::string html = Page::code(describeValues(campaign_, record.run));
        const std::string complaint = record.complaint();
        for (const std::string_view line : split(complaint, "\n"))
            html += R"(<span class="why">)" + escapeMarkup(line) + "</span>";
        failures_.push_back({std::to_string(record.run), html});
    }

    std::vector<const Driver*> rankedFor(const std::string& check) const {
        std::vector<const Driver*> ranked;
        ranked.reserve(drivers_.size());
        for (const Driver& driver : drivers_) ranked.push_back(&driver);
        std::ranges::stable_sort(ranked, std::greater(),
                                 [&](const Driver* driver) { return std::fmax(driver->influenceOn(check), 0); });
        return ranked;
    }

    std::string checksTable() const {
        std::vector<CheckCounts> checks = checks_;
        std::ranges::stable_sort(checks, std::greater(), &CheckCounts::failed);
        Rows rows;
        for (const CheckCounts& check : checks) {
            const std::uint64_t decided = check.passed + check.failed;
            const Driver* const driver = drivers_.empty() ? nullptr : rankedFor(check.name).front();
            const double influence = driver != nullptr ? driver->influenceOn(check.name) : 0;
            rows.push_back({"<b>" + escapeMarkup(check.name) + "</b>",
                            decided != 0 ? percentOf(check.passed, decided) : "",
                            Page::bar(shareOf(check.passed, decided), true), std::to_string(check.passed),
                            std::to_string(check.failed), std::to_string(counts_.done - decided),
                            influence >= 0.05
                                ? fmt::format("{} {:.0f}\u00a0%", Page::code(driver->factor().path()), 100 * influence)
                                : ""});
        }
        return Page::table({"Check", "Pass rate", "", "Passed", "Failed", "Undecided", "Driven by"}, rows);
    }

    std::string driverTables() const {
        std::string html;
        bool isFirst = true;
        for (const Driver* driver : rankedFor({})) {
            Rows rows;
            for (const Driver::Group& group : driver->groups()) {
                const std::uint64_t failed = group.failuresOf({});
                if (group.runs == 0) continue;
                rows.push_back({escapeMarkup(group.label), fmt::format("{} of {}", failed, group.runs),
                                percentOf(failed, group.runs), Page::bar(shareOf(failed, group.runs), false)});
            }
            const double influence = driver->influenceOn({});
            html += fmt::format(
                R"(<details class="histogram"{}><summary>{} {}</summary>{}</details>)",
                std::exchange(isFirst, false) || influence >= 0.05 ? " open" : "", Page::code(driver->factor().path()),
                std::isnan(influence)
                    ? "has only one run for each value"
                    : fmt::format("explains {:.0f}\u00a0% of which runs fail, beyond chance", 100 * influence),
                Page::table({"Value", "Not passed", "Rate", ""}, rows));
        }
        return html +
               R"(<p class="note">Each figure is the share of the variance in the verdict that this parameter explains )"
               "alone, less what chance would. Failures that need several parameters at once show only in part.</p>";
    }

    std::string failuresTable(std::uint64_t count) const {
        return Page::table({"Run", "Values, and what went wrong"}, failures_) +
               fmt::format(R"(<p class="note">{}The same command with <code>--run N</code> repeats one alone.</p>)",
                           count > failures_.size() ? fmt::format("These are the first {} of {}; runs.csv has all. ",
                                                                  failures_.size(), count)
                                                    : "");
    }

    std::string provenance() const {
        std::vector<std::string> words = campaign_.arguments().words;
        words.insert(words.begin(), {"vtb", "sweep"});
        std::vector<std::string> lines = campaign_.identity();
        std::transform(lines.begin(), lines.end(), lines.begin(), &Page::code);
        return Page::table({}, {{"Command", Page::code(shellCommand(words))}, {"Campaign", join(lines, "<br>")}});
    }

    const Campaign& campaign_;
    Ledger::Counts counts_;
    Envelopes envelopes_;
    std::vector<Driver> drivers_;
    std::vector<CheckCounts> checks_;
    std::map<std::string, std::size_t> checkByName_;
    Rows failures_;
    double wallSeconds_ = 0;
};

}  // namespace

void writeReport(const Campaign& campaign, Ledger& ledger) {
    writeFileAtomically(campaign.arguments().out + "/report.html", Report(campaign, ledger).text());
}

}  // namespace vtb::sweep
