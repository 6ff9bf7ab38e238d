#include "frame.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace vtb::can {
namespace {

constexpr auto fdLengths = std::to_array<std::size_t>({0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, 64});

std::size_t codeForLength(std::size_t bytes) {
    return std::lower_bound(fdLengths.begin(), fdLengths.end() - 1, bytes) - fdLengths.begin();
}

/// Reads what follows the first '#'. Returns what is wrong with it.
std::string_view readBody(std::string_view text, Frame& frame) {
    if (text.starts_with('#')) {
        const std::optional<std::uint32_t> flags = parseHex(text.substr(1, 1));
        if (!flags) return "'##' needs one hex digit of flags";
        frame.fd = true;
        frame.bitRateSwitch = (*flags & 1U) != 0;
        frame.errorPassive = (*flags & 2U) != 0;
        text.remove_prefix(2);
    } else if (text.size() >= 2 && text[text.size() - 2] == '_') {
        const std::optional<std::uint32_t> code = parseHex(text.substr(text.size() - 1));
        if (!code || *code <= 8) return "'_' needs a length code from 9 to F";
        frame.dlc = static_cast<std::uint8_t>(*code);
        text.remove_suffix(2);
    }
    if (text.starts_with('R') || text.starts_with('r')) {
        frame.remote = true;
        const std::optional<std::uint32_t> code = text.size() == 1 ? 0 : parseHex(text.substr(1));
        if (!code || *code > 8) return "'R' takes a length from 0 to 8";
        frame.dlc = std::max(frame.dlc, static_cast<std::uint8_t>(*code));
        return {};
    }
    while (!text.empty()) {
        if (text.front() == '.' || text.front() == ' ') {
            text.remove_prefix(1);
            continue;
        }
        const std::optional<std::uint32_t> byte = parseHex(text.substr(0, 2));
        if (!byte || text.size() < 2) return "the data must be pairs of hex digits";
        frame.data.push_back(static_cast<std::uint8_t>(*byte));
        text.remove_prefix(2);
    }
    if (frame.fd && frame.data.size() < 64) frame.data.resize(paddedLength(frame.data.size()));
    return {};
}

}  // namespace

std::optional<std::uint32_t> parseHex(std::string_view text) {
    if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
    const std::optional<std::uint64_t> number = parseWhole(text, 16);
    return number && std::in_range<std::uint32_t>(*number) ? std::optional<std::uint32_t>(*number) : std::nullopt;
}

std::string_view flawOf(const Frame& frame) {
    if (frame.id > (frame.extended ? largestExtendedId : largestStandardId))
        return frame.extended ? "the id has more than 29 bits" : "the id has more than 11 bits";
    const std::size_t size = frame.data.size();
    if (frame.fd) {
        if (frame.remote) return "CAN FD has no remote frames";
        return size == paddedLength(size) ? "" : "an FD frame holds up to 8, or 12, 16, 20, 24, 32, 48 or 64 bytes";
    }
    if (frame.bitRateSwitch || frame.errorPassive) return "only an FD frame has the flags BRS and ESI";
    if (size > 8) return "a classic frame holds up to 8 bytes";
    if (frame.dlc > 15) return "the length code has more than 4 bits";
    if (frame.remote) return size == 0 ? "" : "a remote frame has no data";
    return frame.dlc == 0 || std::min<std::size_t>(frame.dlc, 8) == size ? "" : "the length code does not fit the data";
}

std::uint8_t lengthCode(const Frame& frame) {
    return frame.dlc != 0 && !frame.fd ? frame.dlc : static_cast<std::uint8_t>(codeForLength(frame.data.size()));
}

std::size_t paddedLength(std::size_t bytes) {
    return fdLengths[codeForLength(bytes)];
}

Frame parseFrame(std::string_view text) {
    text = trim(text);
    const auto refusal = [&](std::string_view reason) {
        return Error(fmt::format("'{}' is no CAN frame: {}", text.substr(0, 160), reason));
    };
    const std::size_t mark = text.find('#');
    if (mark == std::string_view::npos) throw refusal("write it as ID#DATA, such as 123#DEADBEEF");
    const std::optional<std::uint32_t> id = parseHex(text.substr(0, mark));
    if (!id) throw refusal("the id must be 3 hex digits, or 8 for 29 bits");
    const std::size_t digits = mark - (text[1] == 'x' || text[1] == 'X' ? 2 : 0);
    Frame frame{.id = *id, .extended = digits > 4 || (digits == 4 && *id > largestStandardId)};
    if (const std::string_view flaw = readBody(text.substr(mark + 1), frame); !flaw.empty()) throw refusal(flaw);
    if (const std::string_view flaw = flawOf(frame); !flaw.empty()) throw refusal(flaw);
    return frame;
}

std::string toString(const Frame& frame) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    std::string text = fmt::format("{:0{}X}#", frame.id, frame.extended ? 8 : 3);
    if (frame.fd) text += {'#', digits[(frame.bitRateSwitch ? 1 : 0) + (frame.errorPassive ? 2 : 0)]};
    if (frame.remote) text += 'R';
    if (frame.remote && frame.dlc != 0) text += digits[std::min<std::size_t>(frame.dlc, 8)];
    for (const std::uint8_t byte : frame.data) text += {digits[byte >> 4U], digits[byte & 15U]};
    if (!frame.fd && frame.dlc > 8) text += {'_', digits[frame.dlc & 15U]};
    return text;
}

std::vector<Filter> parseFilters(std::string_view text) {
    std::vector<Filter> filters;
    for (const std::string_view word : split(text, " ,;\t\r\n")) {
        const std::size_t mark = std::min(word.find_first_of(":~"), word.size());
        const bool masked = mark != word.size();
        const std::optional<std::uint32_t> id = parseHex(word.substr(0, mark));
        const std::optional<std::uint32_t> mask = masked ? parseHex(word.substr(mark + 1)) : largestExtendedId;
        if (!id || !mask) throw Error(fmt::format("'{}' is no filter: write ID, ID:MASK or ID~MASK in hex", word));
        const bool extended = mark >= 8 || *id > largestStandardId;
        filters.push_back({*id | (extended ? Filter::extendedFlag : 0), *mask | (masked ? 0 : Filter::extendedFlag),
                           masked && word[mark] == '~'});
    }
    return filters;
}

PortKind nodeKind() {
    return {.name = "can.Node", .help = "A CAN controller's port", .mates = {"can.Bus"}, .message = &typeOf<Message>()};
}

PortKind busKind() {
    return {.name = "can.Bus",
            .help = "Where controllers join a CAN bus",
            .mates = {"can.Node"},
            .multiplicity = PortKind::anyNumber,
            .message = &typeOf<Message>()};
}

}  // namespace vtb::can
