#include "signals.hpp"

#include <vtb/csv.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <cmath>

namespace vtb::results {
namespace {

Signals readTable(const std::string& file) {
    const CsvTable table = readCsvTable(file, DecimalMark::Automatic, TextColumns::MostlyText);
    Signals read;
    for (std::size_t column = 1; column < table.header.size(); ++column) {
        read.signals.push_back({table.header[column], table.units[column]});
    }
    for (const CsvTable::TextColumn& column : table.textColumns)
        read.signals.push_back({column.name, {}, {}, column.cells});
    for (const CsvTable::Row& row : table.rows) {
        read.times.push_back(timeOf(row, table, file));
        for (std::size_t column = 1; column < row.numbers.size(); ++column) {
            read.signals[column - 1].values.push_back(parseNumber(row.numbers[column]).value_or(std::nan("")));
        }
    }
    return read;
}

}  // namespace

Signals readSignals(const std::string& file) {
    const std::string extension = extensionOf(file);
    Signals read = extension == ".h5" || extension == ".hdf5" ? readHdf5(file)
                   : extension == ".vcd"                      ? readVcd(file)
                                                              : readTable(file);
    if (read.times.empty()) throw Error({file}, "has no rows");
    for (std::size_t i = 1; i < read.times.size(); ++i) {
        if (read.times[i] >= read.times[i - 1]) continue;
        throw Error({file}, "time goes back, from " + toString(read.times[i - 1]) + " to " + toString(read.times[i]));
    }
    return read;
}

}  // namespace vtb::results
