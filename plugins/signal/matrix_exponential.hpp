#pragma once

#include <cstddef>
#include <vector>

namespace vtb::signal {

/// Of a square matrix, given and returned row by row. Eigen is slow to compile, so it stays behind this.
std::vector<double> matrixExponential(std::vector<double> matrix, std::size_t size);

}  // namespace vtb::signal
