#pragma once

#include <cstdint>
#include <string_view>

namespace vtb {

struct Type;

/// A running 64-bit hash that depends on the order of what it is fed. It tells runs apart; it guards no secret.
class Digest {
public:
    Digest() = default;
    /// Continues from an earlier `value()`.
    explicit Digest(std::uint64_t state) : state_(state) {}

    Digest& add(std::uint64_t word) {
        // Each step is a bijection of the state, so a single differing word always shows.
        std::uint64_t mixed = (state_ ^ word) * 0x9e3779b97f4a7c15U;
        mixed ^= mixed >> 32U;
        mixed *= 0xd6e8feb86659fd93U;
        state_ = (mixed ^ (mixed >> 29U)) + 1;
        return *this;
    }
    Digest& add(std::string_view bytes);
    /// Adds an object of that type. Of a reference, it adds only whether it is empty.
    Digest& add(const Type& type, const void* object);

    std::uint64_t value() const { return state_; }

private:
    std::uint64_t state_ = 0;
};

}  // namespace vtb
