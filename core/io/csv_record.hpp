#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vtb {

/// The cells of one row, trimmed, without the empty ones at its end.
struct CsvRecord {
    int line = 0;
    std::vector<std::string> cells;

    std::size_t filled() const;
    std::size_t firstFilled() const;
    const std::string& first() const { return cells[firstFilled()]; }
    /// It starts with #, but not as a spreadsheet shows a cell in error, such as #N/A, #DIV/0! or ####.
    bool isComment() const;
};

/// Whether a spreadsheet would run it.
bool startsFormula(std::string_view text);
/// Under either decimal mark.
bool isNumber(std::string_view cell);

/// Cuts text into records, leaving out empty ones.
class RecordReader {
public:
    RecordReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

    std::optional<CsvRecord> next();
    /// The line of a quote that is never closed, or 0.
    int openQuote() const { return openQuote_; }

private:
    bool skip(char c);
    std::string cell(bool quotesCount);

    std::string_view rest_;
    char separator_;
    int line_ = 1;
    int openQuote_ = 0;
};

}  // namespace vtb
