// The value change dump of IEEE 1364, with GTKWave's type "string".
#include "results.hpp"

#include <vtb/path.hpp>
#include <vtb/text.hpp>
#include <vtb/timed_file.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace vtb::results {
namespace {

/// One word that no reader takes for a keyword. Octal escapes keep it reversible.
std::string vcdWord(std::string_view text) {
    std::string word;
    for (const char c : text) {
        const bool plain = static_cast<unsigned char>(c) > ' ' && c != '$' && c != '\\' && c != '\x7f';
        word += plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
    return word;
}

/// Letters only, so that a value's line never starts with '#' or '$'.
std::string codeOf(std::size_t index) {
    std::string code;
    for (++index; index != 0; index = (index - 1) / 26) code += static_cast<char>('A' + ((index - 1) % 26));
    return code;
}

std::size_t dumpBefore(std::string_view rows, Time time) {
    std::size_t at = 0;
    while (at < rows.size()) {
        Time stamp;
        std::from_chars(rows.data() + at + 1, rows.data() + rows.size(), stamp.ns);
        if (stamp >= time) break;
        at = std::min(rows.find("\n#", at), rows.size() - 1) + 1;
    }
    return at;
}

class VcdWriter final : public ResultWriter {
public:
    explicit VcdWriter(const std::string& file) : file_(file) {}

    void begin(std::span<const ResultColumn> columns) override {
        std::vector<std::pair<std::vector<std::string>, std::string>> declarations;  // by their scopes
        for (std::size_t column = 0; column < columns.size(); ++column) {
            const Member& member = *columns[column].member;
            Path path(columns[column].path);
            std::vector<std::string> scopes;
            while (const auto step = path.takeStep()) scopes.push_back(vcdWord(unescapeName(*step)));
            const std::string_view components = componentsOf(member.type());
            for (std::size_t part = 0; part < std::max<std::size_t>(components.size(), 1); ++part) {
                const Variable& variable =
                    variables_.emplace_back(Variable{&member, column, part, codeOf(variables_.size())});
                const std::string name = vcdWord(path.member().value_or("")) +
                                         (components.empty() ? "" : std::string(".") + components[part]);
                std::string text = fmt::format("$var {} {} {} $end\n", typeName(member.type()), variable.code, name);
                if (!member.format.unit.empty())
                    text +=
                        fmt::format("$comment unit {} {} $end\n", variable.code, vcdWord(member.format.unit.symbol()));
                declarations.emplace_back(scopes, text);
            }
        }
        std::stable_sort(declarations.begin(), declarations.end(),
                         [](const auto& a, const auto& b) { return a.first < b.first; });
        declarations.emplace_back();  // closes the last scopes
        std::string head = fmt::format("$version vtb {} $end\n$timescale 1 ns $end\n", libraryVersion());
        std::vector<std::string> open;
        for (const auto& [scopes, text] : declarations) {
            for (; std::mismatch(open.begin(), open.end(), scopes.begin(), scopes.end()).first != open.end();
                 open.pop_back())
                head += "$upscope $end\n";
            while (open.size() < scopes.size())
                head += fmt::format("$scope module {} $end\n", open.emplace_back(scopes[open.size()]));
            head += text;
        }
        file_.writeHead(head + "$enddefinitions $end\n");
    }

    void row(Time time, std::span<const void* const> values) override {
        text_.clear();
        fmt::format_to(std::back_inserter(text_), "#{}\n", time.ns);
        for (Variable& variable : variables_) {
            spell(variable, values[variable.column]);
            if (value_ == variable.last) continue;
            text_.append(value_).append(variable.code) += '\n';
            variable.last = value_;
        }
        file_.writeRow(time, text_);
    }

    void discardFrom(Time time) override {
        file_.discardFrom(time, [time](std::string_view rows) { return dumpBefore(rows, time); });
        for (Variable& variable : variables_) variable.last.clear();
    }

    void finish() override { file_.commit(); }

private:
    struct Variable {
        const Member* member;
        std::size_t column;
        std::size_t part;
        std::string code;
        std::string last;
    };

    static std::string_view typeName(const Type& type) {
        if (type.kind == Kind::Boolean) return "wire 1";
        if (type.kind < Kind::Real) return "integer 64";
        return numberCount(type) != 0 ? "real 64" : "string 1";
    }

    void spell(const Variable& variable, const void* object) {
        const Type& type = variable.member->type();
        if (type.kind == Kind::Boolean) {
            value_ = object == nullptr ? "x" : *static_cast<const bool*>(object) ? "1" : "0";
            return;
        }
        if (type.kind < Kind::Real) {
            value_ = object == nullptr ? "bx" : "b";
            if (object != nullptr)
                fmt::format_to(std::back_inserter(value_), "{:b}",
                               static_cast<std::uint64_t>(Value::copyOf(type, object).as<std::int64_t>()));
        } else if (numberCount(type) != 0) {
            const double number = numberOf(type, object, variable.part);
            value_ = std::isnan(number) ? "rnan" : "r";
            if (!std::isnan(number)) appendNumber(value_, number);
        } else {
            value_ = "s" + vcdWord(cellText(*variable.member, object));
        }
        value_ += ' ';
    }

    TimedFile file_;
    std::vector<Variable> variables_;
    std::string text_;
    std::string value_;
};

}  // namespace

std::unique_ptr<ResultWriter> openVcd(const std::string& file) {
    return std::make_unique<VcdWriter>(file);
}

}  // namespace vtb::results
