#pragma once

#include "signals.hpp"

namespace vtb::results {

/// Where two results are compared, and how each is read there.
class Alignment {
public:
    enum class Times : std::uint8_t { Automatic, Both, Result, Reference };
    struct Options {
        Times times = Times::Automatic;
        bool linear = false;   ///< Interpolates between any rows.
        bool overlap = false;  ///< Keeps to the span that both have rows for.
    };

    Alignment(const Signals& result, const Signals& reference, const Options& options);

    const std::vector<Time>& times() const { return times_; }
    /// Whose times they are, and what is left out.
    const std::string& origin() const { return origin_; }
    /// Which part of the reference's span the result has no rows for; empty if none.
    const std::string& shortfall() const { return shortfall_; }
    /// The result is known to lack that part. Otherwise its last row may simply hold.
    bool isShort() const { return isShort_; }

    Array resultAt(const Array& values) const { return resample(values, result_); }
    Array referenceAt(const Array& values) const { return resample(values, reference_); }
    std::size_t resultRow(std::size_t time) const { return result_[time].row; }
    std::size_t referenceRow(std::size_t time) const { return reference_[time].row; }

private:
    struct Place {
        std::size_t row;
        double onward;  ///< How far to the next row; 0 where this one holds.
    };

    std::vector<Place> placesIn(const std::vector<Time>& rows, bool linear) const;
    static Array resample(const Array& values, const std::vector<Place>& places);

    std::vector<Time> times_;
    std::string origin_;
    std::string shortfall_;
    bool isShort_ = false;
    std::vector<Place> result_;
    std::vector<Place> reference_;
};

}  // namespace vtb::results
