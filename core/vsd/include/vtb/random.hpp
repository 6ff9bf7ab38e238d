#pragma once

#include <vtb/property.hpp>

namespace vtb {

/// Philox4x32-10 of Salmon, Moraes, Dror and Shaw: 128 random bits for each counter and key.
std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> counter, std::array<std::uint32_t, 2> key);

/// A node's random numbers. They depend on the model's seed, the stream's path and the number of draws, and on
/// nothing else. That number is its whole state.
class RandomStream : public Field<std::int64_t> {
public:
    std::uint64_t bits();
    /// In [0, 1).
    double uniform();
    /// Mean 0, standard deviation 1.
    double gaussian();

private:
    std::array<std::uint64_t, 2> draw();

    std::uint64_t pathDigest_ = 0;
};

}  // namespace vtb
