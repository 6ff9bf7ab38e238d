#pragma once

#include "factor.hpp"

#include <map>

namespace vtb::sweep {

/// How the failures of a campaign fall over the values of one factor. It is shown each run twice: all to `survey`, and
/// then all to `count`.
class Driver {
public:
    /// One value, or a range of them.
    struct Group {
        std::string label;
        std::uint64_t runs = 0;
        std::map<std::string, std::uint64_t> failures;  ///< By check; under "", runs that have not passed.

        std::uint64_t failuresOf(const std::string& check) const;
    };

    explicit Driver(const Factor& factor) : factor_(&factor) {}

    void survey(const std::string& text);
    void count(const std::string& text, const std::vector<std::string>& failures);

    const Factor& factor() const { return *factor_; }
    const std::vector<Group>& groups() const { return groups_; }
    /// The share of the variance in failing that lies between the groups, less what chance would put there: Kelley's
    /// epsilon squared. It is 1 if the group decides the verdict.
    double influenceOn(const std::string& check) const;

private:
    struct Range {
        double low = std::numeric_limits<double>::infinity();
        double high = -low;
        double count = 0;
        double sum = 0;
        double sumOfLogarithms = 0;

        void add(double number);
        /// The values lie more evenly on that scale.
        bool isLogarithmic() const;
    };

    double positionOf(const std::string& text) const;
    const Range& range() const { return sharesUnit_ ? typed_ : converted_; }
    void makeGroups();
    std::size_t groupOf(const std::string& text) const;

    const Factor* factor_;
    std::vector<std::string> levels_;  // the first distinct values
    Range typed_;
    Range converted_;
    std::optional<std::string> unit_;
    bool sharesUnit_ = true;
    std::size_t bins_ = 0;
    std::vector<Group> groups_;  // the bins or levels, then one for all other values
};

}  // namespace vtb::sweep
