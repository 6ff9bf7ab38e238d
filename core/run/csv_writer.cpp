#include "csv_writer.hpp"

#include <vtb/csv.hpp>
#include <vtb/text.hpp>
#include <vtb/timed_file.hpp>

#include <charconv>
#include <cmath>

namespace vtb {
namespace {

std::size_t bytesBefore(std::string_view rows, Time time) {
    std::size_t at = 0;
    while (at < rows.size() && Time() + parseDuration(rows.substr(at, rows.find_first_of(",\n", at) - at)) < time) {
        for (bool quoted = false; rows[at] != '\n' || quoted; ++at) quoted = quoted != (rows[at] == '"');
        ++at;
    }
    return at;
}

class CsvWriter final : public ResultWriter {
public:
    explicit CsvWriter(const std::string& file) : file_(file) {}

    void begin(std::span<const ResultColumn> columns) override {
        line_ = "time";
        for (const ResultColumn& column : columns) {
            const std::string_view components = componentsOf(*members_.emplace_back(column.member)->format.type);
            for (std::size_t i = 0; i < std::max<std::size_t>(components.size(), 1); ++i) {
                line_ += ',';
                appendCsvText(line_, components.empty() ? column.path : column.path + "." + components[i]);
            }
        }
        file_.writeHead(line_ + '\n');
        line_.reserve(32 * (4 * columns.size() + 1));
    }

    void row(Time time, std::span<const void* const> values) override {
        line_.clear();
        appendSeconds(line_, {time.ns});
        for (std::size_t i = 0; i < values.size(); ++i) {
            const Type& type = members_[i]->type();
            const std::size_t reals = type.kind == Kind::Real ? 1 : componentsOf(type).size();
            for (std::size_t k = 0; k < reals; ++k) {
                line_ += ',';
                const double number = values[i] != nullptr ? static_cast<const double*>(values[i])[k] : std::nan("");
                if (!std::isnan(number)) appendNumber(line_, number);
            }
            if (reals != 0) continue;
            line_ += ',';
            if (values[i] != nullptr) appendOther(*members_[i], values[i]);
        }
        line_ += '\n';
        file_.writeRow(time, line_);
    }

    void discardFrom(Time time) override {
        file_.discardFrom(time, [time](std::string_view rows) { return bytesBefore(rows, time); });
    }

    void finish() override { file_.commit(); }

private:
    void appendOther(const Member& member, const void* object) {
        if (member.type().kind == Kind::Text) {
            appendCsvText(line_, *static_cast<const std::string*>(object));
            return;
        }
        const Value value = Value::copyOf(member.type(), object);
        if (value.kind() == Kind::Time) {
            if (value.as<Time>() != Time::never()) appendSeconds(line_, value.as<Duration>());
        } else if (value.kind() == Kind::Period) {
            appendNumber(line_, seconds(value.as<Period>()));
        } else if (member.type().isNumber()) {
            std::array<char, 24> digits{};
            line_.append(digits.data(),
                         std::to_chars(digits.data(), digits.data() + digits.size(), value.as<std::int64_t>()).ptr);
        } else if (member.type().is(typeOf<Array>())) {
            line_ += member.format.format(value);  // only numbers, so a leading minus needs no guard
        } else {
            appendCsvText(line_, member.format.format(value));
        }
    }

    TimedFile file_;
    std::vector<const Member*> members_;
    std::string line_;
};

}  // namespace

std::unique_ptr<ResultWriter> openCsvWriter(const std::string& file) {
    return std::make_unique<CsvWriter>(file);
}

}  // namespace vtb
