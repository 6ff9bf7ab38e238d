#include "results.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/escape.hpp>
#include <vtb/results/junit.hpp>

#include <fmt/core.h>

namespace vtb::results {
namespace {

std::vector<JunitCase> casesOf(const RunSummary& summary) {
    using enum JunitCase::Outcome;
    std::vector<JunitCase> cases;
    for (const Verdict& check : summary.checks) {
        if (!check.passed) {
            cases.push_back({check.name, Skipped, "undecided at " + toString(summary.simulated), check.claim});
        } else if (!*check.passed) {
            cases.push_back(
                {check.name, Failure, fmt::format("at {}: {}", toString(check.time), check.reason), check.claim});
        } else {
            cases.push_back({check.name});
        }
    }
    // A run that ends badly must not look green, and CI servers refuse a suite without a case.
    if (summary.status != RunSummary::Status::Completed) {
        cases.push_back(
            {"run", Error,
             summary.message.empty() ? summary.statusText() + " at " + toString(summary.simulated) : summary.message,
             summary.statusText()});
    } else if (cases.empty()) {
        cases.push_back({"run"});
    }
    return cases;
}

class Junit final : public RunAttachment {
public:
    Junit(const std::string& file, const std::string& model) : file_(file), suite_(model) {}

    void finish(const RunSummary& summary) override {
        const std::vector<JunitCase> cases = casesOf(summary);
        for (const JunitCase& each : cases) suite_.count(each.outcome);
        std::string text = suite_.head(summary.wallSeconds,
                                       {{"hash", summary.hashText()}, {"simulated", toString(summary.simulated)}});
        for (const JunitCase& each : cases) text += suite_.text(each);
        file_.write(text + JunitSuite::tail());
        file_.commit();
    }

private:
    AtomicFile file_;
    JunitSuite suite_;
};

}  // namespace

JunitSuite::JunitSuite(const std::string& name) : name_(escapeMarkup(name)) {}

std::string JunitSuite::head(double seconds, const std::vector<Attribute>& properties) const {
    const auto [passed, failures, errors, skipped] = counts_;
    const std::string counts =
        fmt::format(R"(name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")", name_,
                    passed + failures + errors + skipped, failures, errors, skipped, seconds);
    std::string head = fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0}>
    <properties>
)",
                                   counts);
    for (const Attribute& each : properties)
        head += fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", escapeMarkup(each.name),
                            escapeMarkup(each.text));
    return head + "    </properties>\n";
}

std::string JunitSuite::text(const JunitCase& each) const {
    constexpr std::array elements{"", "failure", "error", "skipped"};
    const std::string start = fmt::format(R"(    <testcase name="{}" classname="{}" time="{:.3f}")",
                                          escapeMarkup(each.name), name_, each.seconds);
    if (each.outcome == JunitCase::Outcome::Passed) return start + "/>\n";
    return start + fmt::format(">\n      <{0} message=\"{1}\">{2}\n{1}</{0}>\n    </testcase>\n",
                               elements.at(static_cast<std::size_t>(each.outcome)), escapeMarkup(each.message),
                               escapeMarkup(each.detail));
}

std::string JunitSuite::tail() {
    return "  </testsuite>\n</testsuites>\n";
}

std::unique_ptr<RunAttachment> attachJunit(Simulation& simulation, const RunRequest& /*request*/,
                                           const std::string& file) {
    return std::make_unique<Junit>(file, simulation.database().root().name());
}

}  // namespace vtb::results
