#include "blocks.hpp"

#include <vtb/csv.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace vtb::signal {
namespace {

/// A file's rows, shared by the nodes that play it.
struct Series {
    std::vector<std::string> outputs;
    std::vector<Time> times;
    std::vector<double> values;  ///< Row by row.
};

void addOutputs(Shape& shape, const CsvTable& table, const std::string& file, Series& series) {
    std::set<std::string> taken;
    for (std::size_t column = 1; column < table.header.size(); ++column) {
        const std::string& header = table.header[column];
        const std::string name = shape.freeName(header);
        if (!taken.insert(header).second)
            throw Error({file, table.headerLine}, fmt::format("two columns are called '{}'", header));
        MemberBuilder output =
            shape.add(Role::Output, series.outputs.emplace_back(name), typeOf<double>(), "A column of the file");
        const Unit unit(table.units[column]);
        if (!unit.definition()) {
            if (!unit.empty()) {
                shape.warn({file, table.headerLine},
                           fmt::format("'{}' is not a known unit, so the numbers of '{}' pass as they are",
                                       unit.symbol(), header));
            }
            continue;
        }
        output.unit(unit);
        const std::size_t symbol = header.rfind(unit.symbol());
        if (symbol != std::string::npos && (header.ends_with(']') || header.ends_with(')'))) {
            output.formerly(trim(header.substr(0, header.find_last_of("[(", symbol))));
        }
    }
}

void readSeries(Shape& shape) {
    const std::string& file = shape.text("file");
    const CsvTable table = readCsvTable(file, shape.value("decimal").as<DecimalMark>());
    for (const CsvTable::TextColumn& column : table.textColumns) {
        shape.warn({file, table.headerLine},
                   fmt::format("the column '{}' holds only text, and is left out", column.name));
    }
    const auto isTime = [](const std::string& name) {
        return lowerCase(trim(name.substr(0, name.find_first_of("[(")))) == "time";
    };
    if (!isTime(table.header.front()) && std::any_of(table.header.begin(), table.header.end(), isTime)) {
        throw Error({file, table.headerLine},
                    fmt::format("the first column is '{}', but it must be the time", table.header.front()));
    }
    auto series = std::make_shared<Series>();
    addOutputs(shape, table, file, *series);
    std::vector<double> held(series->outputs.size());
    bool warned = false;
    for (const CsvTable::Row& row : table.rows) {
        const Time time = timeOf(row, table, file);
        if (!series->times.empty() && time < series->times.back()) {
            throw Error({file, row.line},
                        fmt::format("time goes back, from {} to {}; the first column must be the time, in order",
                                    toString(series->times.back()), toString(time)));
        }
        series->times.push_back(time);
        for (std::size_t i = 0; i < held.size(); ++i) {
            const std::optional<double> number = parseNumber(row.numbers[i + 1]);
            held[i] = number.value_or(held[i]);
            if (!number && !std::exchange(warned, true))
                shape.warn({file, row.line}, "an empty cell holds the value above it, or 0 in the first row");
        }
        series->values.insert(series->values.end(), held.begin(), held.end());
    }
    shape.share(series);
}

class Table final : public Component {
public:
    static void describe(Class<Table>& c) {
        c.help(
            "Plays a CSV file whose first column is the time. Each further column is an output, named by its header "
            "and held between rows. Until the first row, that row holds.");
        c.parameter("file", &Table::file_, "The CSV file").inputFile().shaping().required();
        c.parameter("decimal", &Table::decimal_, "The decimal mark, for a file that leaves it open")
            .choices({"automatic", "point", "comma"})
            .shaping();
        c.method("nextRow", &Table::nextRow, "Moves on to the row for this time").hidden();
        c.shape(&readSeries);
    }
    void prepare() override { outputs_ = fieldsOf<Output<double>>(*this, classInfo().shared<Series>().outputs); }
    void initialize() override { nextRow(); }

private:
    void nextRow() {
        const auto& series = classInfo().shared<Series>();
        const auto next = std::upper_bound(series.times.begin(), series.times.end(), now());
        const auto row = static_cast<std::size_t>(std::max<std::ptrdiff_t>(next - series.times.begin() - 1, 0));
        for (std::size_t i = 0; i < outputs_.size(); ++i) *outputs_[i] = series.values[(row * outputs_.size()) + i];
        if (next != series.times.end()) at(*next, &Table::nextRow);
    }

    Parameter<std::string> file_;
    Parameter<DecimalMark> decimal_;
    std::vector<Output<double>*> outputs_;
};

}  // namespace

void addTable(Plugin& plugin) {
    plugin.add<Table>("Table");
}

}  // namespace vtb::signal
