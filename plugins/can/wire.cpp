#include "wire.hpp"

#include "crc.hpp"

#include <cstring>

namespace vtb::can {
namespace {

/// Bits after stuffing, and the run that they end on: twice its length, plus its level.
struct Stuffed {
    std::uint16_t bits = 0;
    std::uint8_t count = 0;
    std::uint8_t run = 0;
};

constexpr Stuffed stuff(unsigned run, std::uint32_t value, int count) {
    unsigned bits = 0;
    unsigned made = 0;
    while (count-- > 0) {
        const unsigned bit = (value >> count) & 1U;
        run = bit == (run & 1U) ? run + 2 : 2 + bit;
        bits = (bits << 1U) | bit;
        ++made;
        if (run < 10) continue;
        bits = (bits << 1U) | (bit ^ 1U);
        ++made;
        run = 2 + (bit ^ 1U);
    }
    return {static_cast<std::uint16_t>(bits), static_cast<std::uint8_t>(made), static_cast<std::uint8_t>(run)};
}

/// By the run before them, for up to 8 bits behind a leading 1.
constexpr auto stuffedPieces = [] {
    std::array<std::array<Stuffed, 512>, 10> table{};
    for (unsigned run = 0; run < table.size(); ++run) {
        for (unsigned piece = 1; piece < 512; ++piece)
            table[run][piece] = stuff(run, piece, static_cast<int>(std::bit_width(piece)) - 1);
    }
    return table;
}();

/// Up to 64 bits, before stuffing.
struct Fields {
    std::uint64_t bits = 0;
    int count = 0;

    Fields& add(std::uint32_t value, int width) {
        bits = (bits << width) | value;
        count += width;
        return *this;
    }
};

class WireWriter {
public:
    explicit WireWriter(WireImage& image) : image_(image) {}

    /// Up to 10 bits. It stores four bytes whatever their number, which spares a branch that cannot be predicted.
    void writePlain(std::uint32_t bits, int count) {
        pending_ = (pending_ << count) | bits;
        const std::uint32_t word = __builtin_bswap32(pending_ << (32 - count - (length_ & 7)));
        std::memcpy(&image_.bytes[length_ >> 3], &word, sizeof word);
        length_ += count;
    }
    [[gnu::always_inline]] void writeStuffed(std::uint64_t bits, int count) {
        int left = count & ~7;
        if (left != count) write(stuffedPieces[run_][(1U << (count & 7)) | (bits >> left)]);
        for (; left > 0; left -= 8) write(stuffedPieces[run_][256 | ((bits >> (left - 8)) & 0xFFU)]);
    }
    /// Makes the image whole as far as it is written.
    void flush() {
        image_.length = length_;
        const int spare = 8 - (length_ % 8);
        image_.bytes[length_ / 8] = static_cast<std::uint8_t>((pending_ << spare) | ((1U << spare) - 1));
    }
    int length() const { return length_; }
    std::uint32_t lastBit() const { return pending_ & 1U; }

private:
    void write(Stuffed piece) {
        writePlain(piece.bits, piece.count);
        run_ = piece.run;
    }

    WireImage& image_;
    std::uint32_t pending_ = 0;
    int length_ = 0;
    unsigned run_ = 0;
};

/// From SOF through RTR or RRS, and for 11 bits through IDE.
Fields arbitrationFields(const Frame& frame) {
    Fields fields{0, 1};
    if (!frame.extended) return fields.add(frame.id, 11).add(frame.remote, 1).add(0, 1);
    return fields.add(frame.id >> 18U, 11).add(3, 2).add(frame.id & 0x3FFFFU, 18).add(frame.remote, 1);
}

void writeClassic(const Frame& frame, WireImage& image) {
    const Fields head = arbitrationFields(frame).add(0, frame.extended ? 2 : 1).add(lengthCode(frame), 4);
    Crc<15, 0x4599> crc;  // it starts at 0, so zeros that fill the head to whole bytes change nothing
    for (int shift = (head.count - 1) / 8 * 8; shift >= 0; shift -= 8)
        crc.addByte(static_cast<std::uint8_t>(head.bits >> shift));
    image.crc = crc.add(frame.data).value();
    WireWriter writer(image);
    writer.writeStuffed(head.bits, head.count);
    for (const std::uint8_t byte : frame.data) writer.writeStuffed(byte, 8);
    writer.writeStuffed(image.crc, 15);
    writer.flush();
}

template <unsigned Width, std::uint32_t Polynomial>
Fields fdCrcField(WireImage& image, std::uint32_t stuffCount) {
    Crc<Width, Polynomial> crc(1U << (Width - 1));
    crc.add(std::span(image.bytes).first(image.length / 8));
    for (int i = image.length / 8 * 8; i < image.length; ++i) crc.addBit(image.bit(i));
    for (int i = 3; i >= 0; --i) crc.addBit(((stuffCount >> i) & 1U) != 0);
    image.crc = crc.value();
    return Fields{stuffCount, 4}.add(image.crc, Width);
}

void writeFd(const Frame& frame, WireImage& image) {
    const Fields head = arbitrationFields(frame).add(2, 2).add(frame.bitRateSwitch, 1);
    WireWriter writer(image);
    writer.writeStuffed(head.bits, head.count);
    image.formatEnd = writer.length();
    Fields last = Fields{frame.errorPassive, 1}.add(lengthCode(frame), 4);
    for (const std::uint8_t byte : frame.data) {
        writer.writeStuffed(last.bits, last.count);
        last = {byte, 8};
    }
    // A run that ends with the data gets no stuff bit, because a fixed one follows.
    writer.writeStuffed(last.bits >> 1U, last.count - 1);
    writer.writePlain(last.bits & 1U, 1);
    writer.flush();

    const auto stuffBits = static_cast<unsigned>(image.length - head.count - 5 - (8 * frame.data.size())) % 8;
    const unsigned gray = stuffBits ^ (stuffBits >> 1U);
    const unsigned count = (gray << 1U) | (std::popcount(gray) % 2);
    const Fields tail =
        frame.data.size() <= 16 ? fdCrcField<17, 0x1685B>(image, count) : fdCrcField<21, 0x102899>(image, count);
    for (int left = tail.count; left > 0; left -= 4) {
        const int width = std::min(left, 4);
        writer.writePlain(writer.lastBit() ^ 1U, 1);
        writer.writePlain(static_cast<std::uint32_t>(tail.bits >> (left - width)) & ((1U << width) - 1), width);
    }
    writer.flush();
    if (frame.bitRateSwitch) image.fastBits = image.length + 1 - image.formatEnd;
}

}  // namespace

WireImage wireImageOf(const Frame& frame) {
    WireImage image;
    (frame.fd ? writeFd : writeClassic)(frame, image);
    return image;
}

}  // namespace vtb::can
