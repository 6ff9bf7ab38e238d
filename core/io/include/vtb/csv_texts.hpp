#pragma once

#include <functional>
#include <string>
#include <vector>

namespace vtb {

/// Cells of any text under a header.
struct CsvTexts {
    struct Row {
        int line = 0;
        std::vector<std::string> cells;  ///< One for each column. Numbers are spelt with a decimal point.
    };

    Row header;  ///< Without cells if the file has none.
    std::vector<Row> rows;
};

/// Takes the same files as `readCsvTable`, with one column too. The header is the first row with a cell that
/// `isName` accepts. Throws, naming the line.
CsvTexts readCsvTexts(const std::string& file, const std::function<bool(const std::string&)>& isName);

}  // namespace vtb
