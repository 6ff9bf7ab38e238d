#pragma once

#include <vtb/expression.hpp>
#include <vtb/node.hpp>

#include <functional>

namespace vtb {

/// An Expression whose operands are properties, each in its own unit: `abs({room:T} - 293.15) < 0.5`. An operand is a
/// number, or part of a vector, quaternion or array: `{body:position.x}`, `{filter:x[0]}`.
class Formula {
public:
    /// Paths start at `start`. Throws if one leads nowhere, or to no number.
    Formula(std::string_view text, Node& start);

    /// Undefined (NaN) if an operand is, or if its node has been deleted.
    double evaluate();
    /// The operands as of the last `evaluate`, such as "room:T = 290.1 K".
    std::string describeOperands();
    /// Calls `callback` when an operand changes or its node is deleted, for as long as `holder` lives.
    void watch(Node& holder, const std::function<void()>& callback) const;

private:
    struct Operand {
        NodeId node;
        const Member* member = nullptr;
        std::size_t part = 0;
    };

    static Operand bind(std::string_view path, Node& start);
    double read(const Operand& operand) const;

    Database* database_;
    Expression expression_;
    std::vector<Operand> operands_;
};

}  // namespace vtb
