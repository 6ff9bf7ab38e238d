#include "dense_core.hpp"

#include <Eigen/SparseCholesky>

#include <cmath>

namespace vtb::hydraulics {

struct Elimination::DenseCore::Factors {
    Eigen::SparseMatrix<double> lower;
    Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factorisation;
    Eigen::VectorXd inflows;
};

Elimination::DenseCore::DenseCore(const Elimination& whole) : factors_(std::make_unique<Factors>()) {
    const Index first = whole.peeled_;
    const auto size = static_cast<Index>(whole.rows.size() - first);
    Eigen::SparseMatrix<double>& lower = factors_->lower;
    lower.resize(size, size);
    for (Index column = 0; column < size; ++column) {
        lower.startVec(column);
        lower.insertBack(column, column) = 1;
        for (Index slot = whole.firstSlots_[first + column]; slot < whole.firstSlots_[first + column + 1]; ++slot)
            lower.insertBack(whole.neighbours_[slot] - first, column) = 1;
    }
    lower.finalize();
    factors_->factorisation.analyzePattern(lower);
    factors_->inflows.resize(size);
}

Elimination::DenseCore::~DenseCore() = default;

void Elimination::DenseCore::solve(Elimination& whole) {
    const Index first = whole.peeled_;
    double* entry = factors_->lower.valuePtr();
    for (Index node = first; node < whole.rows.size(); ++node) {
        double& diagonal = *entry++;
        diagonal = whole.rows[node].ground;
        for (Index slot = whole.firstSlots_[node]; slot < whole.firstSlots_[node + 1]; ++slot) {
            *entry++ = -whole.weights[slot];
            diagonal += whole.weights[slot];
            whole.rows[whole.neighbours_[slot]].ground += whole.weights[slot];
        }
        factors_->inflows[node - first] = whole.rows[node].inflow;
    }
    factors_->factorisation.factorize(factors_->lower);
    Eigen::Map<Eigen::VectorXd> potentials(&whole.potentials[first], factors_->inflows.size());
    if (factors_->factorisation.info() == Eigen::Success) {
        potentials = factors_->factorisation.solve(factors_->inflows);
    } else {
        potentials.setConstant(std::nan(""));
    }
}

}  // namespace vtb::hydraulics
