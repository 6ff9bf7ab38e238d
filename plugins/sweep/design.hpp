#pragma once

#include "arguments.hpp"
#include "factor.hpp"
#include "values.hpp"

namespace vtb::sweep {

/// Which values each run gets. They follow from its number alone, so nothing is stored for each run.
///
/// Runs count through the cases, then through each --vary that is no distribution, then through the samples; the last
/// of these changes fastest.
class Design {
public:
    /// Checks every path and value against the model, which must outlive it.
    Design(const Arguments& arguments, Database& model, std::int64_t seed);

    std::uint64_t runCount() const { return runCount_; }
    const std::vector<Factor>& factors() const { return factors_; }
    /// One for each factor; nothing where a case leaves the model's own value.
    std::vector<std::optional<std::string>> valuesOf(std::uint64_t run) const;
    /// The same, with the model's own filled in.
    std::vector<std::string> textsOf(std::uint64_t run) const;
    std::int64_t seedOf(std::uint64_t run) const;
    /// Those that the values name.
    const std::vector<std::string>& inputFiles() const { return inputFiles_; }

private:
    void addFactor(const std::string& path, Database& model, bool atSnapshot);
    void readCases(const std::string& file, Database& model, bool atSnapshot);
    void checkValue(const Factor& factor, const std::string& text);
    void checkVaried();
    void checkComponents(const std::vector<std::string>& sets) const;
    double shareOf(std::size_t varied, std::uint64_t sample) const;

    std::vector<Factor> factors_;                     // the columns of the cases, then those of `varied_`
    std::vector<std::vector<std::string>> cases_{1};  // without a file, one case that changes nothing
    std::vector<Values> varied_;
    std::vector<std::string> inputFiles_;
    std::uint64_t seed_;
    std::uint64_t samples_ = 1;
    std::uint64_t runCount_ = 1;
    bool latin_ = false;
};

}  // namespace vtb::sweep
