#include "secrets.hpp"

#include <vtb/error.hpp>

#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <array>

namespace vtb::live {

std::string randomKey() {
    std::array<unsigned char, 16> bytes{};
    if (RAND_bytes(bytes.data(), static_cast<int>(bytes.size())) != 1) throw Error("there are no random numbers");
    std::string key;
    for (const unsigned char byte : bytes) key += fmt::format("{:02x}", byte);
    return key;
}

bool isSameSecret(std::string_view a, std::string_view b) {
    return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace vtb::live
