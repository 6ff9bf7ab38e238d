#pragma once

#include "csv_record.hpp"

#include <vtb/csv.hpp>

namespace vtb {

/// The rows above the numbers, and the rows of numbers that had to be read to tell.
struct Head {
    std::vector<CsvRecord> above;
    std::vector<CsvRecord> numbers;

    /// Some row above could name the columns.
    bool hasNames() const;
};

/// Its `numbers` are empty if the text holds no table.
Head readHead(RecordReader& reader);

/// Tells the header from titles, units and descriptions, and fills in the table's names and units.
void takeHeader(CsvTable& table, const Head& head);

}  // namespace vtb
