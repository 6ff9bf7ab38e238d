#include "csv_number.hpp"

#include <vtb/csv.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>
#include <vtb/unit.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace vtb {
namespace {

struct CsvRecord {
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

    std::optional<CsvRecord> next() {
        while (!rest_.empty()) {
            CsvRecord record{line_, {}};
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

/// Not what a spreadsheet shows for a cell in error, such as #N/A, #DIV/0! or ####.
bool isComment(const CsvRecord& record) {
    const std::string& first = record.cells.front();
    if (!first.starts_with('#')) return false;
    const bool isCellError = first.size() > 2 && !isDigit(first[1]) &&
                             first.find_first_of(" abcdefghijklmnopqrstuvwxyz") == std::string::npos;
    return !isCellError || record.filled() < 2 || !isNumber(record.cells[1]);
}

/// The symbol of the unit of time that the text names; empty if it names none.
std::string timeUnit(std::string_view text) {
    if (text == "secs" || text == "Sec" || text == "S") return "s";
    if (text == "msec" || text == "usec" || text == "nsec") return std::string(text.substr(0, 2));
    return Unit(text).convertsTo(Unit("s")) ? std::string(text) : "";
}

std::string_view unbracketed(std::string_view text) {
    const bool enclosed = text.size() >= 2 &&
                          ((text.front() == '[' && text.back() == ']') || (text.front() == '(' && text.back() == ')'));
    return enclosed ? trim(text.substr(1, text.size() - 2)) : text;
}

/// "T [K]" or "time(ms)", but not the array element "x[1]" nor the function "der(h)".
std::string unitInName(std::string_view name, bool isFirst) {
    const std::size_t open = name.find_first_of("[(");
    if (open == std::string_view::npos && isFirst) {  // time_ms, t/ms, time in ms
        const std::size_t last = name.find_last_of("_/ ");
        return last != std::string_view::npos ? timeUnit(name.substr(last + 1)) : "";
    }
    if (open == std::string_view::npos || open == 0) return {};
    const std::string_view unit = unbracketed(name.substr(open));
    const bool apart = name[open - 1] == ' ' || isFirst || name[open] == '[';
    return apart && unit.size() < name.size() - open && !unit.empty() && !isDigit(unit.front()) ? std::string(unit)
                                                                                                : "";
}

/// The rows above the numbers, and the rows of numbers that had to be read to tell.
struct Head {
    std::vector<CsvRecord> above;
    std::vector<CsvRecord> numbers;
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
        const auto numbers =
            static_cast<std::size_t>(std::count_if(record->cells.begin(), record->cells.end(), isNumber));
        if (hasHeader && 2 * numbers >= record->filled() && record->cells.size() <= head.above.back().cells.size()) {
            head.numbers.push_back(std::move(*record));  // a row with a wrong time, unless a header still follows
            continue;
        }
        head.numbers.clear();  // a lone number above text is part of a title, such as a year
        head.above.push_back(std::move(*record));
    }
    return !head.numbers.empty() && head.numbers.front().filled() >= 2 ? head : Head();
}

/// Whether the last row above the numbers gives the units of the columns that the row before it names.
bool endsWithUnits(const std::vector<CsvRecord>& above) {
    if (above.size() < 2) return false;
    const CsvRecord& names = above[above.size() - 2];
    const CsvRecord& last = above.back();
    if (names.filled() < 2 || names.cells.size() < last.cells.size()) return false;
    if (last.firstFilled() > names.firstFilled()) return true;
    const std::string first = lowerCase(names.cells[names.firstFilled()]);
    const std::string_view unit = unbracketed(last.cells[last.firstFilled()]);
    return !timeUnit(unit).empty() || ((first == "time" || first == "t") && !lowerCase(unit).starts_with('t'));
}

char findSeparator(std::string_view text, const std::string& file) {
    std::optional<CsvRecord> headless;
    for (const char separator : {'\t', ';', '|', ','}) {
        RecordReader reader(text, separator);
        const Head head = readHead(reader);
        if (head.numbers.empty()) continue;
        if (!head.above.empty() && (head.above.back().filled() >= 2 || endsWithUnits(head.above))) return separator;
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
char findDecimalMark(const std::vector<CsvRecord>& records, char separator, const std::string& file) {
    struct Witness {
        int line = 0;
        std::string cell;
    };
    Witness point;
    Witness comma;
    Witness either;
    // Spreadsheets pair commas with decimal points and semicolons with decimal commas. Tabs and bars go with either.
    const bool hasUsualMark = separator == ',' || separator == ';';
    const char usual = separator == ';' ? ',' : '.';
    for (const CsvRecord& record : records) {
        for (const std::string& cell : record.cells) {
            if (cell.find_first_of(".,") == std::string::npos) continue;
            const bool asPoint = plainNumber(cell, '.').has_value();
            const bool asComma = plainNumber(cell, ',').has_value();
            if (asPoint && !asComma && point.line == 0) point = {record.line, cell};
            if (asComma && !asPoint && comma.line == 0) comma = {record.line, cell};
            if (asPoint && asComma && either.line == 0 && (!hasUsualMark || cell.find(usual) == std::string::npos))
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

void takeHeader(CsvTable& table, std::vector<CsvRecord>& above) {
    std::vector<std::string> units;
    if (endsWithUnits(above)) {
        units = std::move(above.back().cells);
        above.pop_back();
    }
    table.headerLine = above.back().line;
    table.header = std::move(above.back().cells);
    units.resize(table.header.size());
    bool isFirst = true;
    for (std::size_t i = 0; i < units.size(); ++i) {
        table.units.push_back(units[i].empty() ? unitInName(table.header[i], isFirst)
                                               : std::string(unbracketed(units[i])));
        if (table.units.back() == "-") table.units.back().clear();
        if (const std::string symbol = isFirst ? timeUnit(table.units.back()) : ""; !symbol.empty())
            table.units.back() = symbol;
        isFirst = isFirst && table.header[i].empty();
    }
}

/// Leaves out the columns of remarks: those, after the first, that hold text and never a number.
void dropTextColumns(CsvTable& table, std::vector<CsvRecord>& records) {
    const std::size_t first = CsvRecord{0, table.header}.firstFilled();
    for (std::size_t column = first + 1; column < table.header.size(); ++column) {
        bool hasText = false;
        const bool hasValue = std::any_of(records.begin(), records.end(), [&](const CsvRecord& record) {
            if (column >= record.cells.size() || record.cells[column].empty()) return false;
            hasText = true;
            const std::string cell = lowerCase(record.cells[column]);
            return isNumber(cell) || isDigit(cell.front()) || cell == "true" || cell == "false";
        });
        if (hasValue || !hasText || table.header[column].empty()) continue;
        table.textColumns.push_back(std::exchange(table.header[column], {}));
        for (CsvRecord& record : records) {
            if (column < record.cells.size()) record.cells[column].clear();
        }
    }
}

CsvTable::Row toRow(const CsvTable& table, CsvRecord& record, char mark, const std::string& file) {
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

    std::vector<CsvRecord> records = std::move(head.numbers);
    while (auto record = reader.next()) {
        if (!isComment(*record)) records.push_back(std::move(*record));
    }
    if (reader.openQuote() != 0) throw Error({file, reader.openQuote()}, "a quote is never closed");
    dropTextColumns(table, records);
    const char given = mark == DecimalMark::Comma ? ',' : '.';
    const char decimalMark = mark == DecimalMark::Automatic ? findDecimalMark(records, separator, file) : given;
    table.rows.reserve(records.size());
    for (CsvRecord& record : records) table.rows.push_back(toRow(table, record, decimalMark, file));
    for (std::size_t i = table.header.size(); i-- > 0;) {
        if (!table.header[i].empty()) continue;
        table.header.erase(table.header.begin() + static_cast<std::ptrdiff_t>(i));
        table.units.erase(table.units.begin() + static_cast<std::ptrdiff_t>(i));
    }
    return table;
}

}  // namespace vtb
