#pragma once

#include "csv_record.hpp"

namespace vtb {

/// Settles what "1,5" and "1.500" mean from the file as a whole. Where nothing does, it throws and advises `cure`.
char findDecimalMark(const std::vector<CsvRecord>& records, char separator, const std::string& file,
                     std::string_view cure);

}  // namespace vtb
