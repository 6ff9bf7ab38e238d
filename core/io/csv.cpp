#include "csv_decimal_mark.hpp"
#include "csv_header.hpp"
#include "csv_number.hpp"

#include <vtb/csv.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>
#include <vtb/unit.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace vtb {
namespace {

char findSeparator(std::string_view text, const std::string& file) {
    std::optional<CsvRecord> headless;
    for (const char separator : {'\t', ';', '|', ','}) {
        RecordReader reader(text, separator);
        const Head head = readHead(reader);
        if (head.numbers.empty()) continue;
        if (head.hasNames()) return separator;
        if (!headless) headless = head.numbers.front();
    }
    if (headless)
        throw Error({file, headless->line},
                    "these numbers have no header above them; add a row that names each column");
    throw Error(
        {file, 1},
        "no table is here: it needs a header and rows of numbers, in at least two columns, separated by commas, "
        "semicolons or tabs");
}

bool isMostlyText(const std::vector<CsvRecord>& records, std::size_t column) {
    std::ptrdiff_t lead = 0;
    for (const CsvRecord& record : records) {
        if (column >= record.cells.size() || record.cells[column].empty()) continue;
        const std::string cell = lowerCase(record.cells[column]);
        lead += isNumber(cell) || cell == "true" || cell == "false" ? -1 : 1;
    }
    return lead > 0;
}

void dropTextColumns(CsvTable& table, std::vector<CsvRecord>& records, TextColumns which) {
    const std::size_t first = CsvRecord{0, table.header}.firstFilled();
    for (std::size_t column = first + 1; column < table.header.size(); ++column) {
        bool hasText = false;
        const bool hasValue = std::any_of(records.begin(), records.end(), [&](const CsvRecord& record) {
            if (column >= record.cells.size() || record.cells[column].empty()) return false;
            hasText = true;
            const std::string cell = lowerCase(record.cells[column]);
            // "20 K" or "1.2.3" is a mistyped number, but "2nd try" a remark.
            const std::string ending = cell.substr(std::min(cell.find_first_not_of("0123456789"), cell.size()), 2);
            const bool isOrdinal = ending == "st" || ending == "nd" || ending == "rd" || ending == "th";
            const std::vector<std::string_view> words = split(cell);
            const bool isList = words.size() > 1 && std::all_of(words.begin(), words.end(), isNumber);
            return isNumber(cell) || (isDigit(cell.front()) && !isOrdinal && !isList) || cell == "true" ||
                   cell == "false";
        });
        if (!hasText || table.header[column].empty()) continue;
        if (hasValue && (which == TextColumns::Remarks || !isMostlyText(records, column))) continue;
        CsvTable::TextColumn& texts =
            table.textColumns.emplace_back(CsvTable::TextColumn{std::exchange(table.header[column], {})});
        for (CsvRecord& record : records)
            texts.cells.push_back(column < record.cells.size() ? std::exchange(record.cells[column], {}) : "");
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

Time timeOf(const CsvTable::Row& row, const CsvTable& table, const std::string& file) {
    const std::string& unit = table.units.front();
    if (unit == table.header.front() && !std::ranges::all_of(unit, [](char c) { return c >= 'a' && c <= 'z'; })) {
        throw Error({file, table.headerLine},
                    fmt::format("'{}' leaves the unit of time in doubt; end the name with it, as in [ms]", unit));
    }
    try {
        if (row.numbers.front().empty()) throw Error("this row has no time");
        if (!unit.empty() && !Unit(unit).definition()) throw Error(fmt::format("'{}' is not a unit of time", unit));
        if (!unit.empty() && isDigit(unit.front()))
            throw Error(fmt::format("times in '{}' are not read; give them in a plain unit", unit));
        // Rounding noise from another program, such as 1e-17, is time 0.
        if (std::abs(parseNumber(row.numbers.front()).value_or(0)) < 1e-12) return {};
        return Time() + parseDuration(row.numbers.front() + " " + unit);
    } catch (const Error& error) {
        throw Error({file, row.line}, error.what());
    }
}

CsvTable readCsvTable(const std::string& file, DecimalMark mark, TextColumns texts) {
    const std::string text = decodeText(readFile(file), file).text;
    const char separator = findSeparator(text, file);
    RecordReader reader(text, separator);
    Head head = readHead(reader);
    CsvTable table;
    takeHeader(table, head);

    std::vector<CsvRecord> records = std::move(head.numbers);
    while (auto record = reader.next()) {
        if (!record->isComment()) records.push_back(std::move(*record));
    }
    if (reader.openQuote() != 0) throw Error({file, reader.openQuote()}, "a quote is never closed");
    dropTextColumns(table, records, texts);
    const char given = mark == DecimalMark::Comma ? ',' : '.';
    const char decimalMark =
        mark == DecimalMark::Automatic
            ? findDecimalMark(records, separator, file, R"(say which with decimal="point" or decimal="comma")")
            : given;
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
