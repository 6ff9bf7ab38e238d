#pragma once

#include <vtb/error.hpp>
#include <vtb/time.hpp>

#include <optional>

namespace vtb {

/// Appends text as one CSV cell. Text that a spreadsheet would run as a formula gets an apostrophe in front, which
/// `readCsvTable` takes off again.
void appendCsvText(std::string& out, std::string_view text);

enum class DecimalMark : std::uint8_t { Automatic, Point, Comma };

/// Which columns after the first are text, and so no error.
enum class TextColumns : std::uint8_t {
    Remarks,     ///< Those in which nothing looks like a number, not even a mistyped one.
    MostlyText,  ///< Also those in which most cells are no number, as results with bytes or lines of text have.
};

/// Numbers under a header.
struct CsvTable {
    struct Row {
        int line = 0;
        /// One for each column, spelt with a decimal point and no grouping; empty for an empty cell.
        std::vector<std::string> numbers;
    };

    struct TextColumn {
        std::string name;
        std::vector<std::string> cells;
    };

    int headerLine = 0;
    std::vector<std::string> header;
    std::vector<std::string> units;  ///< From a row of units under the header, or from "name [unit]"; else empty.
    std::vector<Row> rows;
    std::vector<TextColumn> textColumns;  ///< Left out of the above, because they hold text.
};

/// Reads a table as people and spreadsheets save it: any common encoding and line end; commas, semicolons, tabs or
/// bars; quotes; decimal commas and grouped digits; titles above the header; empty rows and columns; lines that start
/// with #; TRUE and FALSE. Throws, naming the line, where it is wrong or could be read in two ways.
CsvTable readCsvTable(const std::string& file, DecimalMark mark = DecimalMark::Automatic,
                      TextColumns texts = TextColumns::Remarks);
/// Its first number, in the unit of the first column. Throws, naming the line.
Time timeOf(const CsvTable::Row& row, const CsvTable& table, const std::string& file);

}  // namespace vtb
