#pragma once

#include "elimination.hpp"

namespace vtb::hydraulics {

/// The nodes that have too many neighbours for a list of all their pairs. A general sparse factorisation takes them.
class Elimination::DenseCore {
public:
    explicit DenseCore(const Elimination& whole);
    ~DenseCore();
    DenseCore(const DenseCore&) = delete;
    DenseCore& operator=(const DenseCore&) = delete;

    void solve(Elimination& whole);

private:
    struct Factors;
    std::unique_ptr<Factors> factors_;
};

}  // namespace vtb::hydraulics
