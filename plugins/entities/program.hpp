#pragma once

#include <vtb/entities/entities.hpp>
#include <vtb/expression.hpp>

namespace vtb::entities {

/// Statements, apart by semicolons, that are carried out for one entity after another. docs/entities.md lists them.
class Program {
public:
    /// A number that the statements take from, or gather for, the rest of the model.
    struct Scalar {
        std::string name;
        double value = 0;
        double start = 0;
    };

    struct Allowed {
        ComponentSet components = 0;
        std::string_view listedIn;  ///< The parameters that messages point to.
    };

    /// Throws if the text is no program.
    explicit Program(std::string_view text);
    /// Resolves names. Throws for a column of a component outside those sets.
    void bind(World& world, const Allowed& readable, const Allowed& writable);

    bool empty() const { return statements_.empty(); }
    /// It deletes, makes or recomposes entities.
    bool restructures() const;
    std::vector<Scalar>& inputs() { return inputs_; }
    std::vector<Scalar>& outputs() { return outputs_; }

    /// Before the calls of `run` that belong together. `key` decides their random numbers.
    void begin(Time now, std::uint64_t key);
    void run(const Rows& rows);
    /// The value of the first statement's formula for each row; nothing is carried out.
    std::vector<double> evaluate(const Rows& rows);

private:
    enum class Action : std::uint8_t { Assign, Sum, Least, Most, Delete, Add, Remove, Create };
    enum class Source : std::uint8_t { Column, Input, Step, Clock, Id, Index, Random };

    /// One number of each row of a column.
    struct Place {
        ColumnRef column;
        std::size_t part = 0;
        Kind kind = Kind::Real;
        std::size_t stride = 0;
        std::uint8_t* cells = nullptr;

        static Place of(World& world, std::string_view name, const Allowed& allowed);
        double get(std::size_t row) const;
        void set(std::size_t row, double value) const;
    };
    struct Operand {
        Source source = Source::Input;
        std::size_t input = 0;
        Place place;
    };
    struct Statement {
        Action action;
        std::string target;
        Expression formula;
        bool isPlain = false;  ///< The formula is one name or number.
        std::vector<Operand> operands;
        Place place;
        std::size_t output = 0;
        ComponentTable* component = nullptr;
        EntityType* type = nullptr;
    };

    static Statement parse(std::string_view text);
    void pointAt(const Rows& rows);
    double valueOf(Statement& statement, const Rows& rows, std::size_t row, std::uint32_t& draws) const;
    Operand operandFor(const std::string& name);
    double valueOf(const Operand& operand, const Rows& rows, std::size_t row, std::uint32_t& draws) const;
    void carryOut(const Statement& statement, double value, const Rows& rows, std::size_t row);

    std::vector<Statement> statements_;
    std::vector<Scalar> inputs_;
    std::vector<Scalar> outputs_;
    double time_ = 0;
    double step_ = 0;
    double index_ = 0;
    std::uint64_t key_ = 0;
};

}  // namespace vtb::entities
