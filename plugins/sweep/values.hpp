#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace vtb::sweep {

/// What follows the "=" of a --vary: a series of values, or a distribution. A value is text, as a model file gives it.
struct Values {
    std::uint64_t count = 0;  ///< 0 for a distribution.
    std::function<std::string(std::uint64_t index)> at;
    /// The value below which that share of the distribution lies. The share is strictly between 0 and 1.
    std::function<std::string(double share)> quantile;
};

/// With `whole`, distributions give whole numbers. Throws if the text is malformed.
Values parseValues(std::string_view text, bool whole);

}  // namespace vtb::sweep
