#include "candump.hpp"

#include "frame.hpp"

#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <chrono>

namespace vtb::can {
namespace {

constexpr std::uint32_t errorFrameFlag = 0x2000'0000;

/// Seconds, or the date and time of `candump -tA`.
Duration readStamp(std::string_view written) {
    std::string text(trim(written));
    std::ranges::replace(text, ',', '.');
    const std::vector<std::string_view> parts = split(text, "-: ");
    try {
        if (parts.size() != 6 && parseNumber(text)) return parseDuration(text);
        if (parts.size() == 6 && std::ranges::all_of(parts, [](auto part) { return parseNumber(part) < 1e4; })) {
            using namespace std::chrono;
            const auto part = [&](std::size_t i) { return static_cast<int>(parseNumber(parts[i]).value()); };
            const sys_days date = year(part(0)) / part(1) / part(2);
            const auto minute = date.time_since_epoch() + hours(part(3)) + minutes(part(4));
            return fromSeconds(duration<double>(minute).count()) + parseDuration(parts[5]);
        }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the message below says more
    }
    throw Error(fmt::format("'({})' is no time stamp; write seconds, such as (1700000000.250000)", written));
}

/// Turns `123 [2] AA BB`, which may follow the flags of `candump -x`, into `123#AABB`.
std::string compactForm(std::span<const std::string_view> words) {
    const auto length = std::ranges::find_if(words, [](std::string_view word) { return word.starts_with('['); });
    const std::string_view digits = length != words.end() ? length->substr(1, length->size() - 2) : "";
    const double count = parseNumber(digits).value_or(-1);
    if (length == words.begin() || count < 0 || count > 64)
        throw Error("this is no line of a candump log, such as (1700000000.250000) can0 123#DEADBEEF");
    const auto has = [&](std::string_view flag) { return std::find(words.begin(), length - 1, flag) != length - 1; };
    std::string text = std::string(length[-1]) + '#';
    if (digits.size() == 2) text += fmt::format("#{}", (has("B") ? 1 : 0) + (has("E") ? 2 : 0));
    const std::span<const std::string_view> bytes(length + 1, words.end());
    if (!bytes.empty() && bytes.front() == "remote") return fmt::format("{}R{}", text, digits);
    if (static_cast<double>(bytes.size()) < count) throw Error(fmt::format("it has fewer than {} data bytes", count));
    for (const std::string_view byte : bytes.first(static_cast<std::size_t>(count))) {
        if (byte.size() != 2) throw Error(fmt::format("'{}' is no byte of two hex digits", byte.substr(0, 40)));
        text += byte;
    }
    return text;
}

/// False for an error frame.
bool readLine(std::string_view line, LoggedFrame& entry) {
    if (const std::size_t close = line.find(')'); line.starts_with('(') && close != std::string_view::npos) {
        entry.stamp = readStamp(line.substr(1, close - 1));
        line.remove_prefix(close + 1);
    }
    const std::vector<std::string_view> words = split(line, " \t");
    const auto hasMark = [&](std::size_t i) { return i < words.size() && words[i].find('#') != std::string::npos; };
    const std::size_t place = hasMark(0) && !hasMark(1) ? 0 : 1;
    if (place == 1 && !words.empty()) entry.interface = words[0];
    const std::string text = hasMark(place) ? std::string(words[place]) : compactForm(words);
    for (std::size_t i = place + 1; hasMark(place) && i < words.size() && !words[i].starts_with('#'); ++i) {
        const std::string direction = lowerCase(words[i]);
        if (direction != "r" && direction != "t" && direction != "rx" && direction != "tx")
            throw Error(fmt::format("'{}' follows the frame; write the data without spaces", words[i].substr(0, 40)));
    }
    if ((parseHex(text.substr(0, text.find('#'))).value_or(0) & ~largestExtendedId) == errorFrameFlag) return false;
    entry.frame = parseFrame(text);
    return true;
}

}  // namespace

void readCandump(const std::string& file, Diagnostics& warnings, const std::function<void(LoggedFrame&)>& take) {
    const std::string text = decodeText(readFile(file), file).text;
    int number = 0;
    int errorFrames = 0;
    for (std::size_t at = 0; at < text.size();) {
        std::size_t end = at;
        while (end < text.size() && text[end] != '\n' && text[end] != '\r') ++end;
        const std::string_view line = trim(std::string_view(text).substr(at, end - at));
        at = end + (text.compare(end, 3, "\r\r\n") == 0 ? 3 : text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
        LoggedFrame entry{.line = ++number};
        if (line.empty() || line.starts_with('#') || line.starts_with("//") || line == "\x1A") continue;
        if (line.starts_with("DROPCOUNT:")) {
            warnings.push_back({Severity::Warning, {file, number}, "candump has missed frames here"});
            continue;
        }
        try {
            if (!readLine(line, entry)) {
                if (errorFrames++ == 0)
                    warnings.push_back({Severity::Warning, {file, number}, "error frames, such as this, are left out"});
                continue;
            }
        } catch (const Error& error) {
            if (end != text.size() || number == 1) throw Error({file, number}, error.message());
            warnings.push_back(
                {Severity::Warning, {file, number}, "the last line is cut off, and left out: " + error.message()});
            continue;
        }
        take(entry);
    }
}

std::string candumpLine(Duration stamp, std::string_view interface, const Frame& frame) {
    const std::int64_t micros = (stamp.ns + 500) / 1000;
    return fmt::format("({:010}.{:06}) {} {}\n", micros / 1'000'000, micros % 1'000'000, interface, toString(frame));
}

}  // namespace vtb::can
