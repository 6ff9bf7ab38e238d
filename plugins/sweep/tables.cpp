#include "outputs.hpp"

#include <vtb/csv.hpp>
#include <vtb/results/junit.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::sweep {
namespace {

void appendCell(std::string& row, std::string_view text) {
    row += ',';
    appendCsvText(row, text);
}

void appendVaried(std::string& row, const Factor& factor, const std::string& text) {
    const double number = factor.numberOf(text);
    if (std::isnan(number)) return appendCell(row, text);
    row += ',';
    row +=
        factor.isWhole() ? std::to_string(factor.member().format.parse(text).as<std::int64_t>()) : formatNumber(number);
}

results::JunitCase junitCaseOf(const RunRecord& record, const std::string& values) {
    using enum results::JunitCase::Outcome;
    const std::string name = fmt::format("run {}{}{}", record.run, values.empty() ? "" : ": ", values);
    if (const std::vector<std::string> open = record.undecidedChecks(); record.passed() && !open.empty())
        return {name, Skipped, "undecided: " + join(open, ", "), values, record.wallSeconds};
    return {name,
            !record.completed ? Error
            : record.passed() ? Passed
                              : Failure,
            record.complaint(), values, record.wallSeconds};
}

}  // namespace

std::string describeValues(const Campaign& campaign, std::uint64_t run) {
    std::vector<std::string> texts = campaign.design().textsOf(run);
    for (std::size_t i = 0; i < texts.size(); ++i) texts[i].insert(0, campaign.design().factors()[i].path() + "=");
    if (std::string name = campaign.design().caseOf(run); !name.empty()) texts.insert(texts.begin(), std::move(name));
    return join(texts, ", ");
}

void writeRunsCsv(const Campaign& campaign, Ledger& ledger) {
    const std::vector<Factor>& factors = campaign.design().factors();
    AtomicFile file(campaign.arguments().out + "/runs.csv");
    std::string row = campaign.design().namesCases() ? "run,status,hash,case" : "run,status,hash";
    for (const Factor& factor : factors) appendCell(row, factor.path());
    for (const Column& column : campaign.columns()) {
        const bool isVaried = std::ranges::find(factors, column.name, &Factor::path) != factors.end();
        appendCell(row, isVaried ? column.name + " (last)" : column.name);
    }
    file.write(row + ",seed,passed,failed_checks,undecided_checks,message\n");
    ledger.forEach([&](const RunRecord& record) {
        row = fmt::format("{},{},{}", record.run, record.completed ? "completed" : "failed", record.hash);
        if (campaign.design().namesCases()) appendCell(row, campaign.design().caseOf(record.run));
        const std::vector<std::string> texts = campaign.design().textsOf(record.run);
        for (std::size_t i = 0; i < factors.size(); ++i) appendVaried(row, factors[i], texts[i]);
        for (std::size_t i = 0; i < campaign.columns().size(); ++i)
            row += "," + (i < record.cells.size() ? record.cells[i] : "");
        row += fmt::format(",{},{:d}", campaign.seedOf(record.run), record.passed());
        appendCell(row, join(record.failedChecks(), " "));
        appendCell(row, join(record.undecidedChecks(), " "));
        appendCell(row, record.message);
        file.write(row + "\n");
    });
    file.commit();
}

void writeJunit(const Campaign& campaign, Ledger& ledger) {
    results::JunitSuite suite(campaign.name());
    double seconds = 0;
    ledger.forEach([&](const RunRecord& record) {
        suite.count(junitCaseOf(record, {}).outcome);
        seconds += record.wallSeconds;
    });
    const std::uint64_t missing = campaign.design().runCount() - ledger.counts().done;
    const results::JunitCase unfinished{"campaign", results::JunitCase::Outcome::Error,
                                        fmt::format("{} runs have not been done", missing)};
    if (missing != 0) suite.count(unfinished.outcome);
    AtomicFile file(campaign.arguments().out + "/junit.xml");
    file.write(suite.head(seconds, {}));
    ledger.forEach([&](const RunRecord& record) {
        file.write(suite.text(junitCaseOf(record, describeValues(campaign, record.run))));
    });
    if (missing != 0) file.write(suite.text(unfinished));
    file.write(results::JunitSuite::tail());
    file.commit();
}

}  // namespace vtb::sweep
