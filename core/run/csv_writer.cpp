#include "csv_writer.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/csv.hpp>
#include <vtb/files.hpp>
#include <vtb/plugins.hpp>
#include <vtb/text.hpp>

#include <charconv>
#include <cmath>

namespace vtb {
namespace {

/// A vector or quaternion takes a column for each component.
std::string_view componentsOf(const Type& type) {
    if (type.kind == Kind::Vector) return "xyz";
    return type.kind == Kind::Quaternion ? "wxyz" : "";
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
        endLine();
        line_.reserve(32 * (4 * columns.size() + 1));
    }

    void row(Time time, std::span<const void* const> values) override {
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
        endLine();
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
        } else {
            appendCsvText(line_, member.format.format(value));
        }
    }

    void endLine() {
        line_ += '\n';
        file_.write(line_);
        line_.clear();
    }

    AtomicFile file_;
    std::vector<const Member*> members_;
    std::string line_;
};

}  // namespace

std::unique_ptr<ResultWriter> openCsvWriter(const std::string& file) {
    return std::make_unique<CsvWriter>(file);
}

std::unique_ptr<ResultWriter> openResults(Plugins& plugins, const std::string& file) {
    const std::string extension = extensionOf(file);
    if (const auto* format = plugins.extension<ResultFormat>(extension.empty() ? ".csv" : extension))
        return format->open(file);
    std::vector<std::string> known;
    for (const PluginManifest::Extension& format : plugins.extensions(ResultFormat::point)) known.push_back(format.key);
    throw Error({file}, "no installed plugin writes results as " + extension + "; use " + join(known, " or "));
}

}  // namespace vtb
