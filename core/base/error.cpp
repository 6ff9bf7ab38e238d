#include <vtb/error.hpp>
#include <vtb/text.hpp>

#include <algorithm>

namespace vtb {

std::string Location::prefix() const {
    if (file.empty()) return {};
    return line > 0 ? file + ":" + std::to_string(line) + ": " : file + ": ";
}

Error::Error(const std::string& message, ErrorCode code) : std::runtime_error(message), code_(code) {}

Error::Error(Location location, const std::string& message, ErrorCode code)
    : std::runtime_error(location.prefix() + message), location_(std::move(location)), code_(code) {}

std::string Diagnostic::text() const {
    return location.prefix() + (severity == Severity::Warning ? "warning: " : "") + message;
}

bool hasErrors(const Diagnostics& diagnostics) {
    return std::any_of(diagnostics.begin(), diagnostics.end(),
                       [](const Diagnostic& found) { return found.severity == Severity::Error; });
}

NearestName::NearestName(std::string_view misspelt)
    : misspelt_(lowerCase(misspelt)), bestDistance_(std::clamp<std::size_t>(misspelt.size() / 2, 2, 5) + 1) {}

// Edit distance that ignores case and counts two swapped letters as one slip.
void NearestName::consider(std::string_view candidate) {
    constexpr std::size_t longestName = 256;
    const std::size_t length = misspelt_.size();
    const std::size_t longer = std::max(length, candidate.size());
    if (longer > longestName || longer - std::min(length, candidate.size()) >= bestDistance_) return;

    const std::string other = lowerCase(candidate);
    const std::size_t width = length + 1;
    rows_.resize(3 * width);
    const auto cell = [&](std::size_t row, std::size_t column) -> std::size_t& {
        return rows_[((row % 3) * width) + column];
    };
    for (std::size_t j = 0; j <= length; ++j) cell(0, j) = j;
    for (std::size_t i = 1; i <= other.size(); ++i) {
        std::size_t least = cell(i, 0) = i;
        for (std::size_t j = 1; j <= length; ++j) {
            const std::size_t change = other[i - 1] == misspelt_[j - 1] ? 0 : 1;
            std::size_t cost = std::min({cell(i - 1, j) + 1, cell(i, j - 1) + 1, cell(i - 1, j - 1) + change});
            if (i > 1 && j > 1 && other[i - 1] == misspelt_[j - 2] && other[i - 2] == misspelt_[j - 1]) {
                cost = std::min(cost, cell(i - 2, j - 2) + 1);
            }
            cell(i, j) = cost;
            least = std::min(least, cost);
        }
        if (least >= bestDistance_) return;
    }
    const std::size_t distance = cell(other.size(), length);
    if (distance < bestDistance_ && distance < longer) {
        bestDistance_ = distance;
        best_ = candidate;
    }
}

std::string NearestName::hint() const {
    return best_.empty() ? std::string() : "; did you mean '" + best_ + "'?";
}

}  // namespace vtb
