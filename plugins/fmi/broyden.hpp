#pragma once

#include <vtb/type.hpp>

#include <cmath>
#include <numeric>

namespace vtb::fmi {

/// Broyden's method for residual(x) = 0, on the inverse of the Jacobian. Its first step is that of plain substitution;
/// unlike that, it also converges where the gain round the loop is above 1.
class Broyden {
public:
    /// Moves `x` to the next guess.
    void improve(Array& x, const Array& residual) {
        const std::size_t size = x.size();
        if (lastX_.size() == size) {
            learn(x, residual);
        } else {
            inverse_.assign(size, Array(size));
            for (std::size_t i = 0; i < size; ++i) inverse_[i][i] = -1;
        }
        lastX_ = x;
        lastResidual_ = residual;
        for (std::size_t i = 0; i < size; ++i) x[i] -= dot(inverse_[i], residual);
    }

private:
    static double dot(const Array& a, const Array& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

    void learn(const Array& x, const Array& residual) {
        const std::size_t size = x.size();
        Array change(size);
        Array row(size);
        for (std::size_t i = 0; i < size; ++i) {
            change[i] = residual[i] - lastResidual_[i];
            for (std::size_t j = 0; j < size; ++j) row[j] += (x[i] - lastX_[i]) * inverse_[i][j];
        }
        const double divisor = dot(row, change);
        if (!std::isnormal(divisor)) return;
        for (std::size_t i = 0; i < size; ++i) {
            const double factor = (x[i] - lastX_[i] - dot(inverse_[i], change)) / divisor;
            for (std::size_t j = 0; j < size; ++j) inverse_[i][j] += factor * row[j];
        }
    }

    std::vector<Array> inverse_;
    Array lastX_;
    Array lastResidual_;
};

}  // namespace vtb::fmi
