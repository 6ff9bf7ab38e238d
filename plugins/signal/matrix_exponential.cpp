#include "matrix_exponential.hpp"

#include <unsupported/Eigen/MatrixFunctions>

namespace vtb::signal {

// Eigen reads the rows as columns, which is harmless: the exponential of the transpose is the transposed exponential.
std::vector<double> matrixExponential(const std::vector<double>& matrix, std::size_t size) {
    const auto n = static_cast<Eigen::Index>(size);
    const Eigen::MatrixXd given = Eigen::Map<const Eigen::MatrixXd>(matrix.data(), n, n);
    const Eigen::MatrixXd result = given.exp();
    return {result.data(), result.data() + result.size()};
}

}  // namespace vtb::signal
