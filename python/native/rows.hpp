#pragma once

#include <vtb/results.hpp>

namespace vtb::python {

/// A run's results in memory, column by column.
class Rows final : public ResultWriter {
public:
    struct Column {
        std::string path;
        const Member* member = nullptr;
        std::vector<Value> values;  ///< Empty where its node was deleted.
    };

    void begin(std::span<const ResultColumn> recorded) override {
        for (const ResultColumn& each : recorded) columns.push_back({each.path, each.member});
    }
    void row(Time time, std::span<const void* const> values) override {
        times.emplace_back(time);
        for (std::size_t i = 0; i < values.size(); ++i) {
            Column& column = columns[i];
            column.values.push_back(values[i] != nullptr ? Value::copyOf(column.member->type(), values[i]) : Value());
        }
    }
    void discardFrom(Time time) override {
        while (!times.empty() && times.back().as<Time>() >= time) times.pop_back();
        for (Column& column : columns) column.values.resize(times.size());
    }
    void finish() override { isFinished = true; }

    std::vector<Value> times;
    std::vector<Column> columns;
    bool isFinished = false;
};

}  // namespace vtb::python
