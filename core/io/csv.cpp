#include "csv_number.hpp"

#include <vtb/csv.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb {
namespace {

struct Record {
    int line = 0;
    std::vector<std::string> cells;

    std::size_t filled() const {
        return static_cast<std::size_t>(
            std::count_if(cells.begin(), cells.end(), [](const std::string& cell) { return !cell.empty(); }));
    }
    std::size_t firstFilled() const {
        return static_cast<std::size_t>(
            std::find_if(cells.begin(), cells.end(), [](const std::string& cell) { return !cell.empty(); }) -
            cells.begin());
    }
};

bool startsFormula(std::string_view text) {
    return !text.empty() && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos;
}

bool isNumber(std::string_view cell) {
    return plainNumber(cell, '.') || plainNumber(cell, ',');
}

/// Cuts text into records, leaving out empty ones and comments.
class RecordReader {
public:
    RecordReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

    std::optional<Record> next() {
        while (!rest_.empty()) {
            Record record{line_, {}};
            do {
                record.cells.push_back(cell());
            } while (skip(separator_));
            skip('\r');
            skip('\n');
            ++line_;
            while (!record.cells.empty() && (record.cells.back().empty() || record.cells.back() == "\x1a"))
                record.cells.pop_back();
            if (!record.cells.empty()) return record;
        }
        return std::nullopt;
    }
    /// The line of a quote that is never closed, or 0.
    int openQuote() const { return openQuote_; }

private:
    bool skip(char c) {
        const bool there = rest_.starts_with(c);
        if (there) rest_.remove_prefix(1);
        return there;
    }

    std::string cell() {
        std::string text;
        while (skip(' ')) {
        }
        if (skip('"')) {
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
        return std::string(trimmed.starts_with('\'') &&
                                   (startsFormula(trimmed.substr(1)) || isNumber(trimmed.substr(1)))
                               ? trimmed.substr(1)
                               : trimmed);
    }

    std::string_view rest_;
    char separator_;
    int line_ = 1;
    int openQuote_ = 0;
};

bool isComment(const Record& record) {
    return record.cells.front().starts_with('#');
}

std::string_view unbracketed(std::string_view text) {
    const bool enclosed = text.size() >= 2 &&
                          ((text.front() == '[' && text.back() == ']') || (text.front() == '(' && text.back() == ')'));
    return enclosed ? trim(text.substr(1, text.size() - 2)) : text;
}

/// "T [K]" or "time(ms)", but not the array element "x[1]" nor the function "der(h)".
std::string unitInName(std::string_view name, bool isFirst) {
    const std::size_t open = name.find_first_of("[(");
    if (open == std::string_view::npos || open == 0) return {};
    const std::string_view unit = unbracketed(name.substr(open));
    const bool apart = name[open - 1] == ' ' || isFirst || name[open] == '[';
    return apart && unit.size() < name.size() - open && !unit.empty() && !isDigit(unit.front()) ? std::string(unit)
                                                                                                : "";
}

/// The rows above the numbers, and the rows of numbers that had to be read to tell.
struct Head {
    std::vector<Record> above;
    std::vector<Record> numbers;
};

Head readHead(RecordReader& reader) {
    Head head;
    while (auto record = reader.next()) {
        if (isNumber(record->cells[record->firstFilled()])) {
            if (head.numbers.emplace_back(std::move(*record)).filled() >= 2) return head;
            continue;
        }
        // A header may start with # too, but a comment beneath one is only a comment.
        const bool hasHeader = !head.above.empty() && head.above.back().filled() >= 2 && !isComment(head.above.back());
        if (isComment(*record) && (record->filled() < 2 || hasHeader)) continue;
        head.numbers.clear();  // a lone number above text is part of a title, such as a year
        head.above.push_back(std::move(*record));
    }
    return {};
}

char findSeparator(std::string_view text, const std::string& file) {
    std::optional<Record> headless;
    for (const char separator : {'\t', ';', '|', ','}) {
        RecordReader reader(text, separator);
        const Head head = readHead(reader);
        if (head.numbers.empty()) continue;
        if (!head.above.empty() && head.above.back().filled() >= 2) return separator;
        if (!headless) headless = head.numbers.front();
    }
    if (headless)
        throw Error({file, headless->line},
                    "these numbers have no header above them; add a row that names each column");
    throw Error({file, 1},
                "no table is here: it needs a header and rows of numbers, in at least two columns apart by commas, "
                "semicolons or tabs");
}

/// Settles what "1,5" and "1.500" mean from the file as a whole.
char findDecimalMark(const std::vector<Record>& records, char separator, const std::string& file) {
    struct Witness {
        int line = 0;
        std::string cell;
    };
    Witness point;
    Witness comma;
    Witness either;
    // The mark that is usual with this separator; with tabs and bars, only the point is taken on trust.
    const char usual = separator == ';' ? ',' : '.';
    for (const Record& record : records) {
        for (const std::string& cell : record.cells) {
            if (cell.find_first_of(".,") == std::string::npos) continue;
            const bool asPoint = plainNumber(cell, '.').has_value();
            const bool asComma = plainNumber(cell, ',').has_value();
            if (asPoint && !asComma && point.line == 0) point = {record.line, cell};
            if (asComma && !asPoint && comma.line == 0) comma = {record.line, cell};
            if (asPoint && asComma && either.line == 0 && cell.find(usual) == std::string::npos)
                either = {record.line, cell};
        }
    }
    if (point.line != 0 && comma.line != 0) {
        throw Error(
            {file, std::max(point.line, comma.line)},
            fmt::format(
                "'{}' (line {}) has a decimal point and '{}' (line {}) a decimal comma; use one of them throughout",
                point.cell, point.line, comma.cell, comma.line));
    }
    if (point.line != 0 || comma.line != 0) return point.line != 0 ? '.' : ',';
    if (either.line == 0) return usual;
    throw Error(
        {file, either.line},
        fmt::format("'{}' is ambiguous: it could be {} or {}; say which with decimal=\"point\" or decimal=\"comma\"",
                    either.cell, plainNumber(either.cell, '.').value_or(""),
                    plainNumber(either.cell, ',').value_or("")));
}

void takeHeader(CsvTable& table, std::vector<Record>& above) {
    std::vector<std::string> units;
    if (above.size() >= 2 && above[above.size() - 2].cells.size() >= above.back().cells.size()) {
        const std::string_view first = unbracketed(above.back().cells[above.back().firstFilled()]);
        if (first == "s" || first == "ms" || first == "us" || first == "min" || first == "h") {
            units = std::move(above.back().cells);
            above.pop_back();
        }
    }
    table.headerLine = above.back().line;
    table.header = std::move(above.back().cells);
    units.resize(table.header.size());
    bool isFirst = true;
    for (std::size_t i = 0; i < units.size(); ++i) {
        table.units.push_back(units[i].empty() ? unitInName(table.header[i], isFirst)
                                               : std::string(unbracketed(units[i])));
        isFirst = isFirst && table.header[i].empty();
    }
}

CsvTable::Row toRow(const CsvTable& table, Record& record, char mark, const std::string& file) {
    const auto refuse = [&](const std::string& message) { return Error({file, record.line}, message); };
    if (record.cells.size() > table.header.size()) {
        throw refuse(fmt::format(
            "this row has {} cells, but the header has {}; a decimal comma needs quotes, or semicolons between cells",
            record.cells.size(), table.header.size()));
    }
    record.cells.resize(table.header.size());
    CsvTable::Row row{record.line, {}};
    for (std::size_t i = 0; i < record.cells.size(); ++i) {
        const std::string& cell = record.cells[i];
        if (table.header[i].empty()) {
            if (!cell.empty())
                throw refuse(fmt::format("'{}' is in column {}, which has no name in the header", cell, i + 1));
            continue;
        }
        std::optional<std::string> number = cell.empty() ? cell : plainNumber(cell, mark);
        if (const std::string word = number ? "" : lowerCase(cell); word == "true" || word == "false")
            number = word == "true" ? "1" : "0";
        if (!number) throw refuse(fmt::format("'{}' in the column '{}' is not a number", cell, table.header[i]));
        row.numbers.push_back(std::move(*number));
    }
    return row;
}

}  // namespace

void appendCsvText(std::string& out, std::string_view text) {
    // Spreadsheets in many countries cut at semicolons, and some skip leading spaces.
    const bool guarded = startsFormula(text) || startsFormula(trim(text));
    const bool quoted = text.find_first_of(",;\"\r\n\t") != std::string_view::npos;
    if (quoted) out += '"';
    if (guarded) out += '\'';
    for (const char c : text) out.append(c == '"' ? 2 : 1, c);
    if (quoted) out += '"';
}

CsvTable readCsvTable(const std::string& file, DecimalMark mark) {
    const std::string text = decodeText(readFile(file), file).text;
    const char separator = findSeparator(text, file);
    RecordReader reader(text, separator);
    Head head = readHead(reader);
    CsvTable table;
    takeHeader(table, head.above);

    std::vector<Record> records = std::move(head.numbers);
    while (auto record = reader.next()) {
        if (!isComment(*record) || record->cells.front() == "#N/A") records.push_back(std::move(*record));
    }
    if (reader.openQuote() != 0) throw Error({file, reader.openQuote()}, "a quote is never closed");
    const char given = mark == DecimalMark::Comma ? ',' : '.';
    const char decimalMark = mark == DecimalMark::Automatic ? findDecimalMark(records, separator, file) : given;
    table.rows.reserve(records.size());
    for (Record& record : records) table.rows.push_back(toRow(table, record, decimalMark, file));
    for (std::size_t i = table.header.size(); i-- > 0;) {
        if (!table.header[i].empty()) continue;
        table.header.erase(table.header.begin() + static_cast<std::ptrdiff_t>(i));
        table.units.erase(table.units.begin() + static_cast<std::ptrdiff_t>(i));
    }
    return table;
}

}  // namespace vtb
