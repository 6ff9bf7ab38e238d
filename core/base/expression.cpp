#include <vtb/error.hpp>
#include <vtb/expression.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>

namespace vtb {

struct Expression::Compiled {
    mu::Parser parser;
    std::vector<std::string> operands;
    std::vector<double> values;
};

namespace {

bool startsName(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

std::string variableName(std::size_t operand) {
    return fmt::format("operand{}", operand);
}

/// Rewrites a formula for muparser: operands become numbered variables, and words such as `and` become operators.
class Translator {
public:
    Translator(std::string_view text, std::vector<std::string>& operands) : rest_(text), operands_(operands) {}

    std::string translate() {
        while (!rest_.empty()) {
            const char c = rest_.front();
            if (c == '{') {
                braces();
            } else if (startsName(c)) {
                word();
            } else if (isDigit(c) || c == '.') {
                number();
            } else {
                symbol();
            }
        }
        return out_;
    }

private:
    std::string_view take(std::size_t length) {
        const std::string_view taken = rest_.substr(0, length);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    void operand(std::string_view name) {
        const auto found = std::find(operands_.begin(), operands_.end(), name);
        out_ += variableName(static_cast<std::size_t>(found - operands_.begin())) + " ";
        if (found == operands_.end()) operands_.emplace_back(name);
    }

    void braces() {
        const std::size_t close = rest_.find('}');
        if (close == std::string_view::npos) throw Error("a brace is not closed");
        operand(take(close + 1));
    }

    /// Elsewhere than in an operator's place, such a word can name an operand.
    bool isForeignOperator(std::string_view name) const {
        const std::string word = lowerCase(name);
        const std::string_view before = trim(out_);
        const std::string_view after = trim(rest_);
        if (word == "not") return !after.empty() && (startsName(after[0]) || after[0] == '(' || after[0] == '{');
        const bool followsValue = !before.empty() && (isDigit(before.back()) || before.back() == ')');
        return followsValue && (word == "and" || word == "or" || word == "xor");
    }

    void word() {
        const auto* end =
            std::find_if(rest_.begin(), rest_.end(), [](char c) { return !startsName(c) && !isDigit(c); });
        const std::string_view name = take(static_cast<std::size_t>(end - rest_.begin()));
        if (name == "and" || name == "or") {
            out_ += name == "and" ? "&&" : "||";
            hasCompared_.back() = false;
        } else if (name == "true" || name == "false") {
            out_ += name == "true" ? "1 " : "0 ";
        } else if (name == "pi") {
            out_ += formatNumber(std::numbers::pi) + " ";
        } else if (name == "not") {
            out_ += '!';
        } else if (isForeignOperator(name)) {
            throw Error(fmt::format("'{}' is no operator; write 'and', 'or' and 'not', and '!=' for xor", name));
        } else if (trim(rest_).starts_with('(')) {
            out_ += name;
            rest_ = trim(rest_);
        } else {
            operand(name);
        }
    }

    void number() {
        const std::optional<double> value = takeNumber(rest_);
        if (!value) throw Error(fmt::format("'{}' does not start with a number", rest_));
        out_ += formatNumber(*value) + " ";
    }

    /// `1 < x < 2` would be `(1 < x) < 2`, which always holds.
    void noteComparison() {
        if (hasCompared_.back()) throw Error("it chains comparisons; write 'a < x and x < b', or add brackets");
        hasCompared_.back() = true;
    }

    void symbol() {
        if (rest_.size() > 1 && rest_[1] == '=' && std::string_view("<>=!").find(rest_[0]) != std::string_view::npos) {
            noteComparison();
            out_ += take(2);
        } else if (rest_.front() == '=') {
            throw Error("'=' would assign; compare with '=='");
        } else if (rest_.starts_with("<>")) {
            throw Error("'<>' is no operator; write '!='");
        } else if (rest_.starts_with("<<") || rest_.starts_with(">>")) {
            throw Error("bits cannot be shifted; multiply or divide by a power of 2");
        } else {
            const char c = take(1).front();
            out_ += isSpace(c) ? ' ' : c;
            if (c == '<' || c == '>') noteComparison();
            if (c == '(') hasCompared_.push_back(false);
            if (c == ')' && hasCompared_.size() > 1) hasCompared_.pop_back();
            if (std::string_view("&|?:,").find(c) != std::string_view::npos) hasCompared_.back() = false;
        }
    }

    std::string_view rest_;
    std::vector<std::string>& operands_;
    std::string out_;
    std::vector<bool> hasCompared_{false};  // for each open bracket, in the present operand
};

void addFunctions(mu::Parser& parser) {
    parser.DefineFun("floor", +[](double x) { return std::floor(x); });
    parser.DefineFun("ceil", +[](double x) { return std::ceil(x); });
    parser.DefineFun("round", +[](double x) { return std::round(x); });
    parser.DefineFun("mod", +[](double x, double y) { return x - (y * std::floor(x / y)); });
    parser.DefineFun("pow", +[](double x, double y) { return std::pow(x, y); });
    parser.DefineFun("hypot", +[](double x, double y) { return std::hypot(x, y); });
    parser.DefineInfixOprt("!", +[](double x) { return x == 0 ? 1.0 : 0.0; });
}

}  // namespace

Expression::Expression(std::string_view text) {
    static std::mutex setUp;  // muparser's instances share a locale and message tables
    const std::scoped_lock lock(setUp);
    compiled_ = std::make_unique<Compiled>();
    mu::Parser& parser = compiled_->parser;
    try {
        const std::string translated = Translator(text, compiled_->operands).translate();
        compiled_->values.resize(compiled_->operands.size());
        for (std::size_t i = 0; i < compiled_->values.size(); ++i)
            parser.DefineVar(variableName(i), &compiled_->values[i]);
        addFunctions(parser);
        parser.EnableOptimizer(false);  // it regroups arithmetic, and truncates constant operands of && and ||
        parser.SetExpr(translated);
        parser.Eval();
        if (parser.GetNumResults() != 1) throw Error("it has a comma outside a function; write decimal points");
    } catch (const mu::ParserError& error) {
        // Positions and names refer to the translated text.
        std::string reason = error.GetMsg();
        reason = reason.substr(0, std::min(reason.find(" found at "), reason.find(" at ")));
        for (std::size_t i = compiled_->operands.size(); i-- > 0;) {
            const std::size_t at = reason.find(variableName(i));
            if (at != std::string::npos) reason.replace(at, variableName(i).size(), compiled_->operands[i]);
        }
        if (error.GetCode() == mu::ecMISPLACED_COLON) reason += "; write a path in braces, as {tank:level}";
        if (error.GetCode() == mu::ecUNEXPECTED_VAR) reason += "; its numbers take no unit, and a product needs '*'";
        throw Error(fmt::format("'{}' is not a formula: {}", text, reason));
    } catch (const Error& error) {
        throw Error(fmt::format("'{}' is not a formula: {}", text, error.what()));
    }
}

Expression::~Expression() = default;
Expression::Expression(Expression&&) noexcept = default;
Expression& Expression::operator=(Expression&&) noexcept = default;

const std::vector<std::string>& Expression::operands() const {
    return compiled_->operands;
}

std::span<double> Expression::values() {
    return compiled_->values;
}

double Expression::evaluate() {
    return compiled_->parser.Eval();
}

}  // namespace vtb
