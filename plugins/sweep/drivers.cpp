#include "drivers.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace vtb::sweep {
namespace {

constexpr std::size_t mostLevels = 12;
constexpr std::size_t binCount = 8;

}  // namespace

std::uint64_t Driver::Group::failuresOf(const std::string& check) const {
    const auto found = failures.find(check);
    return found != failures.end() ? found->second : 0;
}

void Driver::Range::add(double number) {
    if (!std::isfinite(number)) return;
    low = std::min(low, number);
    high = std::max(high, number);
    count += 1;
    sum += number;
    sumOfLogarithms += std::log(number);
}

bool Driver::Range::isLogarithmic() const {
    const auto skew = [](double mean, double from, double to) { return std::abs(((mean - from) / (to - from)) - 0.5); };
    return low > 0 && high > 10 * low &&
           skew(sumOfLogarithms / count, std::log(low), std::log(high)) < skew(sum / count, low, high);
}

void Driver::survey(const std::string& text) {
    if (levels_.size() <= mostLevels && std::find(levels_.begin(), levels_.end(), text) == levels_.end())
        levels_.push_back(text);
    converted_.add(factor_->numberOf(text));
    std::string_view unit = text;
    const std::optional<double> number = takeNumber(unit);
    if (!number) return;
    typed_.add(*number);
    if (!unit_) unit_ = trim(unit);
    sharesUnit_ = sharesUnit_ && *unit_ == trim(unit);
}

/// In the unit that the user has typed, if that is one throughout.
double Driver::positionOf(const std::string& text) const {
    std::string_view rest = text;
    return sharesUnit_ ? takeNumber(rest).value_or(std::nan("")) : factor_->numberOf(text);
}

void Driver::makeGroups() {
    const double low = range().low;
    const double high = range().high;
    bins_ = levels_.size() > mostLevels && low < high ? binCount : 0;
    if (bins_ != 0) levels_.clear();
    const auto key = [&](const std::string& text) { return std::fmin(positionOf(text), HUGE_VAL); };
    std::stable_sort(levels_.begin(), levels_.end(), [&](const auto& a, const auto& b) { return key(a) < key(b); });
    for (const std::string& level : levels_) groups_.push_back({level});
    const std::string unit =
        sharesUnit_ && !unit_.value_or("").empty() ? *unit_ : factor_->member().format.unit.symbol();
    const auto edge = [&](std::size_t bin) {
        const double part = static_cast<double>(bin) / binCount;
        return range().isLogarithmic() ? low * std::pow(high / low, part) : std::lerp(low, high, part);
    };
    const double narrowness = bins_ != 0 ? std::max(std::abs(low), std::abs(high)) / (high - low) : 1;
    const int digits = 3 + static_cast<int>(std::log10(std::clamp(narrowness, 1.0, 1e13)));
    for (std::size_t bin = 0; bin < bins_; ++bin) {
        groups_.push_back({fmt::format("{:.{}g} to {:.{}g} {}", edge(bin), digits, edge(bin + 1), digits, unit)});
    }
    groups_.push_back({"other values"});
}

std::size_t Driver::groupOf(const std::string& text) const {
    if (bins_ == 0) return std::find(levels_.begin(), levels_.end(), text) - levels_.begin();
    const double low = range().low;
    const double high = range().high;
    const double x = positionOf(text);
    const double part = range().isLogarithmic() ? std::log(x / low) / std::log(high / low) : (x - low) / (high - low);
    return std::isfinite(part) ? std::min(static_cast<std::size_t>(part * binCount), binCount - 1) : bins_;
}

void Driver::count(const std::string& text, const std::vector<std::string>& failures) {
    if (groups_.empty()) makeGroups();
    Group& group = groups_[groupOf(text)];
    ++group.runs;
    for (const std::string& check : failures) ++group.failures[check];
}

double Driver::influenceOn(const std::string& check) const {
    double runs = 0;
    double failures = 0;
    double groups = 0;
    double squaresWithin = 0;
    for (const Group& group : groups_) {
        if (group.runs == 0) continue;
        const auto size = static_cast<double>(group.runs);
        const auto failed = static_cast<double>(group.failuresOf(check));
        runs += size;
        failures += failed;
        groups += 1;
        squaresWithin += failed * (1 - (failed / size));
    }
    if (failures == 0 || failures == runs) return 0;
    if (groups == runs) return std::nan("");  // with one run to a group, any factor would seem to decide
    const double squares = failures * (1 - (failures / runs));
    return std::max(1 - ((squaresWithin / (runs - groups)) / (squares / (runs - 1))), 0.0);
}

}  // namespace vtb::sweep
