#include "blocks.hpp"
#include "matrix_exponential.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace vtb::signal {
namespace {

using Matrix = std::vector<Array>;

struct Matrices {
    Matrix a, b, c, d;
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
};

/// dx/dt = A x + B u, y = C x + D u, solved exactly for an input that is held over each step.
class LinearSystem : public TaskStep {
public:
    void prepare() override {
        inputs_ = fieldsOf<Input<double>>(*this, system().inputs);
        outputs_ = fieldsOf<Output<double>>(*this, system().outputs);
        known_.resize(system().a.size() + inputs_.size());
    }
    void calculate(Duration step) override {
        // The steps of one period differ by the nanosecond to which ticks are rounded.
        if (transition_.empty() || std::abs(seconds(step) - step_) > 1e-9)
            discretise(period() ? seconds(period()) : seconds(step), step);
        if (x_->size() != system().a.size()) throw Error(fmt::format("x must have {} numbers", system().a.size()));
        const auto held = std::copy(x_->begin(), x_->end(), known_.begin());
        std::transform(inputs_.begin(), inputs_.end(), held, [](const Input<double>* input) { return **input; });
        x_.edit([&](Array& x) {
            for (std::size_t i = 0; i < x.size(); ++i)
                x[i] = std::inner_product(known_.begin(), known_.end(), &transition_[i * known_.size()], 0.0);
        });
        publish();
    }

protected:
    template <class T>
    static void describeState(Class<T>& c) {
        c.parameter("inUnit", &LinearSystem::inUnit_, "Unit of the input").shaping();
        c.parameter("outUnit", &LinearSystem::outUnit_, "Unit of the output").shaping();
        c.state("x", &LinearSystem::x_, "The state");
    }

    static void addPorts(Shape& shape, Matrices matrices) {
        const auto names = [](const std::string& stem, std::size_t count) {
            return count == 1 ? std::vector{stem} : numbered(stem, count);
        };
        matrices.inputs = names("in", matrices.d.front().size());
        matrices.outputs = names("out", matrices.d.size());
        for (const std::string& name : matrices.inputs)
            shape.add(Role::Input, name, typeOf<double>(), "An input").unitFrom("inUnit");
        for (const std::string& name : matrices.outputs)
            shape.add(Role::Output, name, typeOf<double>(), "An output").unitFrom("outUnit");
        shape.share(std::make_shared<Matrices>(std::move(matrices)));
    }

    const Matrices& system() const { return classInfo().shared<Matrices>(); }

    void startFrom(Array state) {
        state.resize(system().a.size());
        x_ = state;
        publish();
    }

private:
    /// exp([A B; 0 0] h) holds both the transition and the effect of the input.
    void discretise(double nominal, Duration step) {
        step_ = std::abs(seconds(step) - nominal) <= 1e-9 ? nominal : seconds(step);
        const std::size_t size = known_.size();
        std::vector<double> joined(size * size);
        for (std::size_t i = 0; i < system().a.size(); ++i) {
            std::copy(system().b[i].begin(), system().b[i].end(),
                      std::copy(system().a[i].begin(), system().a[i].end(), &joined[i * size]));
        }
        for (double& entry : joined) entry *= step_;
        transition_ = matrixExponential(joined, size);
    }

    void publish() {
        for (std::size_t i = 0; i < outputs_.size(); ++i) {
            const double direct =
                std::inner_product(system().d[i].begin(), system().d[i].end(), &known_[x_->size()], 0.0);
            *outputs_[i] = std::inner_product(x_->begin(), x_->end(), system().c[i].begin(), direct);
        }
    }

    Parameter<std::string> inUnit_;
    Parameter<std::string> outUnit_;
    State<Array> x_;
    std::vector<Input<double>*> inputs_;
    std::vector<Output<double>*> outputs_;
    Array known_;  // x, then u
    Array transition_;
    double step_ = 0;
};

class StateSpace final : public LinearSystem {
public:
    static void describe(Class<StateSpace>& c) {
        c.help(
            "dx/dt = A x + B in, out = C x + D in; exact for an input held over each step. As in any task, D acts at "
            "the end of the step. Several ports are in1, in2, ... and out1, out2, ...");
        c.parameter("A", &StateSpace::a_, "Numbers, with semicolons between rows").shaping().required();
        c.parameter("B", &StateSpace::b_, "A row for each state, a column for each input").shaping().required();
        c.parameter("C", &StateSpace::c_, "A row for each output, a column for each state").shaping().required();
        c.parameter("D", &StateSpace::d_, "A row for each output, a column for each input; zero if not given")
            .shaping();
        c.parameter("initial", &StateSpace::initial_, "x at the start; zero if not given").fixed();
        describeState(c);
        c.shape(&readMatrices);
    }
    void validate() override {
        TaskStep::validate();
        if (!initial_->empty() && initial_->size() != a_->size())
            throw Error(fmt::format("'initial' must have {} numbers, one for each state", a_->size()));
    }
    void initialize() override { startFrom(*initial_); }

private:
    static void readMatrices(Shape& shape) {
        Matrices m{shape.value("A").as<Matrix>(), shape.value("B").as<Matrix>(), shape.value("C").as<Matrix>(),
                   shape.value("D").as<Matrix>()};
        const std::size_t inputs = std::max<std::size_t>(m.b.front().size(), 1);
        if (m.d.empty()) m.d.assign(m.c.size(), Array(inputs));
        const auto check = [](const Matrix& matrix, std::string_view name, std::size_t rows, std::size_t columns) {
            if (matrix.size() == rows &&
                std::all_of(matrix.begin(), matrix.end(), [&](const Array& row) { return row.size() == columns; }))
                return;
            throw Error(
                fmt::format("{} must have {} rows of {} numbers, with semicolons between rows", name, rows, columns));
        };
        check(m.a, "A", m.a.size(), m.a.size());
        check(m.b, "B", m.a.size(), inputs);
        check(m.c, "C", m.c.size(), m.a.size());
        check(m.d, "D", m.c.size(), inputs);
        addPorts(shape, std::move(m));
    }

    Parameter<Matrix> a_;
    Parameter<Matrix> b_;
    Parameter<Matrix> c_;
    Parameter<Matrix> d_;
    Parameter<Array> initial_;
};

class TransferFunction final : public LinearSystem {
public:
    static void describe(Class<TransferFunction>& c) {
        c.help(
            "The output 'out' is numerator(s) / denominator(s) times the input 'in', from rest; exact for an input "
            "held over each step.");
        c.parameter("numerator", &TransferFunction::numerator_, "Coefficients, highest power of s first").shaping();
        c.parameter("denominator", &TransferFunction::denominator_, "Coefficients, highest power of s first")
            .shaping()
            .required();
        describeState(c);
        c.shape(&realise);
    }
    void initialize() override { startFrom({}); }

private:
    static Array withoutLeadingZeros(const Array& coefficients) {
        return {std::find_if(coefficients.begin(), coefficients.end(), [](double each) { return each != 0; }),
                coefficients.end()};
    }

    /// In controllable canonical form.
    static void realise(Shape& shape) {
        const Array below = withoutLeadingZeros(shape.value("denominator").as<Array>());
        Array above = withoutLeadingZeros(shape.value("numerator").as<Array>());
        if (below.empty()) throw Error("the denominator is zero");
        if (above.size() > below.size())
            throw Error("the numerator's degree is above the denominator's, so the output would need the future");
        above.insert(above.begin(), below.size() - above.size(), 0);
        const std::size_t order = below.size() - 1;
        const double direct = above[0] / below[0];
        Matrices m{Matrix(order, Array(order)), Matrix(order, Array(1)), Matrix(1, Array(order)),
                   Matrix(1, Array(1, direct))};
        for (std::size_t i = 0; i < order; ++i) {
            m.a[0][i] = -below[i + 1] / below[0];
            (i == 0 ? m.b[0][0] : m.a[i][i - 1]) = 1;
            m.c[0][i] = (above[i + 1] - (direct * below[i + 1])) / below[0];
        }
        addPorts(shape, std::move(m));
    }

    Parameter<Array> numerator_{Array{1.0}};
    Parameter<Array> denominator_;
};

}  // namespace

void addLinearSystems(Plugin& plugin) {
    plugin.add<TransferFunction>("TransferFunction");
    plugin.add<StateSpace>("StateSpace");
}

}  // namespace vtb::signal
