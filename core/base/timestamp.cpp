#include <vtb/text.hpp>

#include <chrono>

namespace vtb {
namespace {

/// Takes `mark`, if that is not 0, and so many digits.
std::optional<int> takeDigits(std::string_view& text, char mark, std::size_t count) {
    const std::size_t from = mark != 0 ? 1 : 0;
    if ((mark != 0 && !text.starts_with(mark)) || text.size() < from + count) return std::nullopt;
    int number = 0;
    for (const char digit : text.substr(from, count)) {
        if (!isDigit(digit)) return std::nullopt;
        number = (10 * number) + (digit - '0');
    }
    text.remove_prefix(from + count);
    return number;
}

}  // namespace

std::optional<std::int64_t> parseTimestamp(std::string_view text) {
    using namespace std::chrono;
    const std::optional<int> y = takeDigits(text, 0, 4);
    const std::optional<int> m = takeDigits(text, '-', 2);
    const std::optional<int> d = takeDigits(text, '-', 2);
    if (!y || !m || !d || *y < 1900 || *y > 2190) return std::nullopt;
    const year_month_day date{year(*y), month(*m), day(*d)};
    if (!date.ok()) return std::nullopt;
    nanoseconds since = sys_days(date).time_since_epoch();
    if (const std::optional<int> h = takeDigits(text, text.starts_with('T') ? 'T' : ' ', 2)) {
        const minutes minute(takeDigits(text, ':', 2).value_or(0));
        const std::chrono::seconds second(takeDigits(text, ':', 2).value_or(0));  // 60 is a leap second
        if (minute >= hours(1) || second > minutes(1) || hours(*h) + minute + second > days(1)) return std::nullopt;
        since += hours(*h) + minute + second;
    }
    nanoseconds place = milliseconds(100);
    for (auto digit = takeDigits(text, '.', 1); digit; digit = takeDigits(text, 0, 1), place /= 10)
        since += *digit * place;
    const char sign = text.starts_with('-') ? '-' : '+';
    if (const std::optional<int> h = takeDigits(text, sign, 2)) {
        const minutes minute(takeDigits(text, text.starts_with(':') ? ':' : 0, 2).value_or(0));
        const minutes zone = hours(*h) + minute;
        if (minute >= hours(1) || zone >= days(1)) return std::nullopt;
        since += sign == '-' ? zone : -zone;
    }
    return text.empty() || text == "Z" ? std::optional(since.count()) : std::nullopt;
}

}  // namespace vtb
