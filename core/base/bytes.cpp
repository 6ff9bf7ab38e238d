#include <vtb/bytes.hpp>
#include <vtb/error.hpp>

namespace vtb {

void ByteWriter::count(std::size_t number) {
    for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>(number | 0x80U);
    bytes += static_cast<char>(number);
}

void ByteReader::refuse() {
    throw Error("its content is damaged");
}

std::size_t ByteReader::number() {
    std::size_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const auto byte = get<std::uint8_t>();
        value |= std::size_t{byte & 0x7fU} << shift;
        if (byte < 0x80) return value;
    }
    refuse();
}

std::size_t ByteReader::count() {
    const std::size_t value = number();
    if (value > rest_.size()) refuse();
    return value;
}

}  // namespace vtb
