#include <vtb/database.hpp>
#include <vtb/digest.hpp>
#include <vtb/random.hpp>

#include <cmath>
#include <numbers>

namespace vtb {
namespace {

std::uint32_t low(std::uint64_t word) {
    return static_cast<std::uint32_t>(word);
}
std::uint32_t high(std::uint64_t word) {
    return static_cast<std::uint32_t>(word >> 32U);
}
double unitInterval(std::uint64_t bits) {
    return static_cast<double>(bits >> 11U) * 0x1p-53;
}

}  // namespace

std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> counter, std::array<std::uint32_t, 2> key) {
    for (int round = 0; round < 10; ++round) {
        const std::uint64_t first = std::uint64_t{0xd2511f53} * counter[0];
        const std::uint64_t second = std::uint64_t{0xcd9e8d57} * counter[2];
        counter = {high(second) ^ counter[1] ^ key[0], low(second), high(first) ^ counter[3] ^ key[1], low(first)};
        key = {key[0] + 0x9e3779b9, key[1] + 0xbb67ae85};
    }
    return counter;
}

std::array<std::uint64_t, 2> RandomStream::draw() {
    if (pathDigest_ == 0) pathDigest_ = Digest().add(path()).value();
    const auto count = static_cast<std::uint64_t>(**this);
    const auto seed = static_cast<std::uint64_t>(owner().database().root().seed());
    write(**this + 1);
    const auto block = philox({low(count), high(count), low(pathDigest_), high(pathDigest_)}, {low(seed), high(seed)});
    return std::bit_cast<std::array<std::uint64_t, 2>>(block);
}

std::uint64_t RandomStream::bits() {
    return draw()[0];
}
double RandomStream::uniform() {
    return unitInterval(bits());
}

// Box-Muller. Its second value is dropped, because keeping it would be more state.
double RandomStream::gaussian() {
    const auto [first, second] = draw();
    return std::sqrt(-2 * std::log(1 - unitInterval(first))) * std::cos(2 * std::numbers::pi * unitInterval(second));
}

}  // namespace vtb
