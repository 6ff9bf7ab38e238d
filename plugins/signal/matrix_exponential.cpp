#include "matrix_exponential.hpp"

#include <unsupported/Eigen/MatrixFunctions>

namespace vtb::signal {
namespace {

/// Parlett and Reinsch's balancing: turns M into D^-1 M D with rows and columns of like size, and returns the powers
/// of two in D. Without it, the small entries of a high-order system drown in the rounding of the large ones.
std::vector<int> balance(std::vector<double>& matrix, std::size_t size) {
    constexpr int mostSweeps = 1000;
    std::vector<int> powers(size);
    bool changed = true;
    for (int sweep = 0; changed && sweep < mostSweeps; ++sweep) {
        changed = false;
        for (std::size_t i = 0; i < size; ++i) {
            double column = 0;
            double row = 0;
            for (std::size_t j = 0; j < size; ++j) {
                column += j != i ? std::abs(matrix[(j * size) + i]) : 0;
                row += j != i ? std::abs(matrix[(i * size) + j]) : 0;
            }
            if (!std::isfinite(row + column) || row + column == 0) continue;
            // Where one of the two is empty, as an input's row is, the other is brought down to about 1.
            int power = 0;
            if (row != 0 && column != 0) {
                power = (std::ilogb(row) - std::ilogb(column)) / 2;
            } else {
                power = std::max(std::ilogb(row + column), 0) * (row != 0 ? 1 : -1);
            }
            if (power == 0) continue;
            for (std::size_t j = 0; j < size; ++j) {
                if (j == i) continue;
                matrix[(j * size) + i] = std::ldexp(matrix[(j * size) + i], power);
                matrix[(i * size) + j] = std::ldexp(matrix[(i * size) + j], -power);
            }
            powers[i] += power;
            changed = true;
        }
    }
    return powers;
}

}  // namespace

// Eigen reads the rows as columns, which is harmless: the exponential of the transpose is the transposed exponential.
std::vector<double> matrixExponential(std::vector<double> matrix, std::size_t size) {
    const std::vector<int> powers = balance(matrix, size);
    const auto n = static_cast<Eigen::Index>(size);
    const Eigen::MatrixXd given = Eigen::Map<const Eigen::MatrixXd>(matrix.data(), n, n);
    const Eigen::MatrixXd result = given.exp();
    for (std::size_t at = 0; at < matrix.size(); ++at) {
        matrix[at] = std::ldexp(result.data()[at], powers[at / size] - powers[at % size]);
    }
    return matrix;
}

}  // namespace vtb::signal
