#include "markup.hpp"
#include "results.hpp"

#include <vtb/atomic_file.hpp>

#include <fmt/core.h>

namespace vtb::results {
namespace {

class Junit final : public RunAttachment {
public:
    Junit(const std::string& file, const std::string& model) : file_(file), model_(escape(model)) {}

    void finish(const RunSummary& summary) override {
        for (const Verdict& check : summary.checks) {
            if (!check.passed) {
                addCase(check.name, &skipped_, "skipped", "undecided at " + toString(summary.simulated), check.claim);
            } else if (!*check.passed) {
                addCase(check.name, &failures_, "failure", fmt::format("at {}: {}", toString(check.time), check.reason),
                        check.claim);
            } else {
                addCase(check.name);
            }
        }
        // A run that ends badly must not look green, and CI servers refuse a suite without a case.
        if (summary.status != "completed") {
            addCase("run", &errors_, "error",
                    summary.message.empty() ? summary.status + " at " + toString(summary.simulated) : summary.message,
                    summary.status);
        } else if (summary.checks.empty()) {
            addCase("run");
        }
        const std::string counts =
            fmt::format(R"(name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")", model_, tests_,
                        failures_, errors_, skipped_, summary.wallSeconds);
        file_.write(fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0}>
    <properties>
      <property name="hash" value="{1}"/>
      <property name="simulated" value="{2}"/>
    </properties>
{3}  </testsuite>
</testsuites>
)",
                                counts, summary.hash, toString(summary.simulated), cases_));
        file_.commit();
    }

private:
    void addCase(const std::string& name, int* count = nullptr, std::string_view element = {},
                 const std::string& message = {}, const std::string& claim = {}) {
        ++tests_;
        cases_ += fmt::format(R"(    <testcase name="{}" classname="{}" time="0")", escape(name), model_);
        if (count == nullptr) {
            cases_ += "/>\n";
            return;
        }
        ++*count;
        cases_ += fmt::format(">\n      <{0} message=\"{1}\">{2}\n{1}</{0}>\n    </testcase>\n", element,
                              escape(message), escape(claim));
    }

    AtomicFile file_;
    std::string model_;
    std::string cases_;
    int tests_ = 0;
    int failures_ = 0;
    int errors_ = 0;
    int skipped_ = 0;
};

}  // namespace

std::unique_ptr<RunAttachment> attachJunit(Simulation& simulation, const RunRequest& /*request*/,
                                           const std::string& file) {
    return std::make_unique<Junit>(file, simulation.database().root().name());
}

}  // namespace vtb::results
