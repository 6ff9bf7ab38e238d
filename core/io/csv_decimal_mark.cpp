#include "csv_decimal_mark.hpp"

#include "csv_number.hpp"

#include <vtb/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb {

char findDecimalMark(const std::vector<CsvRecord>& records, char separator, const std::string& file,
                     std::string_view cure) {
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
    throw Error({file, either.line}, fmt::format("'{}' is ambiguous: it could be {} or {}; {}", either.cell,
                                                 plainNumber(either.cell, '.').value_or(""),
                                                 plainNumber(either.cell, ',').value_or(""), cure));
}

}  // namespace vtb
