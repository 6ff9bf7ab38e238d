#include "csv_record.hpp"

#include "csv_number.hpp"

#include <vtb/text.hpp>

#include <algorithm>

namespace vtb {

std::size_t CsvRecord::filled() const {
    return cells.size() - static_cast<std::size_t>(std::count(cells.begin(), cells.end(), ""));
}

std::size_t CsvRecord::firstFilled() const {
    return static_cast<std::size_t>(
        std::find_if(cells.begin(), cells.end(), [](const std::string& cell) { return !cell.empty(); }) -
        cells.begin());
}

bool CsvRecord::isComment() const {
    const std::string& start = cells.front();
    if (!start.starts_with('#')) return false;
    const bool isCellError = start.size() > 2 && !isDigit(start[1]) &&
                             start.find_first_of(" abcdefghijklmnopqrstuvwxyz") == std::string::npos;
    return !isCellError || filled() < 2 || !isNumber(cells[1]);
}

bool startsFormula(std::string_view text) {
    return !text.empty() && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos;
}

bool isNumber(std::string_view cell) {
    return plainNumber(cell, '.') || plainNumber(cell, ',');
}

std::optional<CsvRecord> RecordReader::next() {
    while (!rest_.empty()) {
        CsvRecord record{line_, {}};
        // A stray quote in a comment must not swallow the rows beneath it.
        const std::string_view line = rest_.starts_with('#') ? rest_.substr(0, rest_.find_first_of("\r\n")) : "";
        const bool quotesCount = std::count(line.begin(), line.end(), '"') % 2 == 0;
        do {
            record.cells.push_back(cell(quotesCount));
        } while (skip(separator_));
        skip('\r');
        skip('\n');
        ++line_;
        while (!record.cells.empty() && (record.cells.back().empty() || record.cells.back() == "\x1a")) {
            record.cells.pop_back();
        }
        if (!record.cells.empty()) return record;
    }
    return std::nullopt;
}

bool RecordReader::skip(char c) {
    const bool there = rest_.starts_with(c);
    if (there) rest_.remove_prefix(1);
    return there;
}

std::string RecordReader::cell(bool quotesCount) {
    std::string text;
    while (skip(' ')) {
    }
    if (quotesCount && skip('"')) {
        const int opened = line_;
        do {
            const std::size_t close = rest_.find('"');
            if (close == std::string_view::npos) openQuote_ = opened;
            text += rest_.substr(0, close);
            rest_.remove_prefix(std::min(close, rest_.size()));
            skip('"');
            if (rest_.starts_with('"')) text += '"';
        } while (skip('"'));
        line_ += static_cast<int>(std::count(text.begin(), text.end(), '\n'));
    }
    const auto* end =
        std::find_if(rest_.begin(), rest_.end(), [&](char c) { return c == separator_ || c == '\n' || c == '\r'; });
    text.append(rest_.begin(), end);
    rest_ = {end, rest_.end()};
    const std::string_view trimmed = trim(text);
    const bool guarded = trimmed.starts_with('\'') && (startsFormula(trimmed.substr(1)) || isNumber(trimmed.substr(1)));
    return std::string(trimmed.substr(guarded ? 1 : 0));
}

}  // namespace vtb
