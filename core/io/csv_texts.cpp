#include "csv_decimal_mark.hpp"
#include "csv_number.hpp"

#include <vtb/csv_texts.hpp>
#include <vtb/error.hpp>
#include <vtb/files.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb {
namespace {

using NameTest = std::function<bool(const std::string&)>;

CsvRecord readNames(RecordReader& reader, const NameTest& isName) {
    while (std::optional<CsvRecord> record = reader.next()) {
        if (!record->isComment() && std::any_of(record->cells.begin(), record->cells.end(), isName)) return *record;
    }
    return {};
}

/// The right one cuts the header into the most cells, and leaves the least in them.
char separatorOfNames(std::string_view text, const NameTest& isName) {
    char best = '\t';
    std::pair<std::size_t, std::ptrdiff_t> bestScore;
    for (const char separator : {'\t', ';', '|', ','}) {
        RecordReader reader(text, separator);
        const CsvRecord names = readNames(reader, isName);
        std::pair<std::size_t, std::ptrdiff_t> score(names.filled(), 0);
        for (const std::string& name : names.cells) score.second -= std::ssize(name);
        if (score <= bestScore) continue;
        best = separator;
        bestScore = score;
    }
    return best;
}

CsvTexts::Row namedCells(const CsvRecord& record, const CsvRecord& names, char mark, const std::string& file) {
    CsvTexts::Row row{record.line, {}};
    for (std::size_t i = 0; i < std::max(record.cells.size(), names.cells.size()); ++i) {
        const std::string cell = i < record.cells.size() ? record.cells[i] : "";
        if (i < names.cells.size() && !names.cells[i].empty()) {
            row.cells.push_back(plainNumber(cell, mark).value_or(cell));
        } else if (!cell.empty()) {
            throw Error({file, record.line},
                        fmt::format("'{}' is in column {}, which has no name in the header; a value with a comma needs "
                                    "quotes",
                                    cell, i + 1));
        }
    }
    return row;
}

}  // namespace

CsvTexts readCsvTexts(const std::string& file, const NameTest& isName) {
    const std::string text = decodeText(readFile(file), file).text;
    const char separator = separatorOfNames(text, isName);
    RecordReader reader(text, separator);
    CsvRecord names = readNames(reader, isName);
    std::vector<CsvRecord> records;
    while (std::optional<CsvRecord> record = reader.next()) {
        const bool isFence = record->cells.front().starts_with("```");  // pasted from Markdown
        if (!record->isComment() && !isFence && record->cells != names.cells) records.push_back(std::move(*record));
    }
    if (reader.openQuote() != 0) throw Error({file, reader.openQuote()}, "a quote is never closed");
    const char mark = findDecimalMark(records, separator, file, "add a digit, or leave out the grouping");
    CsvTexts table{{names.line, names.cells}, {}};
    std::erase(table.header.cells, "");
    for (const CsvRecord& record : records) table.rows.push_back(namedCells(record, names, mark, file));
    return table;
}

}  // namespace vtb
