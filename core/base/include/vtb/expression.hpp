#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vtb {

/// A formula over reals, such as `abs({room:T} - limit) < 0.5`. Comparisons give 0 or 1.
/// An operand is a plain name, or any text in braces; the caller decides what each stands for.
class Expression {
public:
    /// Throws if the text is not one formula.
    explicit Expression(std::string_view text);
    ~Expression();
    Expression(Expression&&) noexcept;
    Expression& operator=(Expression&&) noexcept;

    /// The operands in order of first use. Those written in braces keep them.
    const std::vector<std::string>& operands() const;
    /// One place for each operand, for the caller to fill before `evaluate`.
    std::span<double> values();
    double evaluate();

private:
    struct Compiled;
    std::unique_ptr<Compiled> compiled_;
};

}  // namespace vtb
