#pragma once

#include <vtb/plugin.hpp>

/// Internal. The pieces of a JUnit file with one suite. All arguments are text.
namespace vtb::results {

struct JunitCase {
    enum class Outcome : std::uint8_t { Passed, Failure, Error, Skipped };

    std::string name;
    Outcome outcome = Outcome::Passed;
    std::string message;
    std::string detail;
    double seconds = 0;
};

/// The head has the counts, so every case is counted before any is written.
class VTB_EXPORT JunitSuite {
public:
    explicit JunitSuite(const std::string& name);

    void count(JunitCase::Outcome outcome) { ++counts_.at(static_cast<std::size_t>(outcome)); }
    std::string head(double seconds, const std::vector<Attribute>& properties) const;
    std::string text(const JunitCase& each) const;
    static std::string tail();

private:
    std::string name_;
    std::array<std::uint64_t, 4> counts_{};
};

}  // namespace vtb::results
