#include "cvode.hpp"

#include <cvode/cvode.h>
#include <fmt/core.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>

#include <algorithm>

namespace vtb::continuous {

struct Cvode::Memory {
    Memory(EquationSystem& equations, const std::vector<Crossing*>& watched) : system(equations), crossings(watched) {}
    ~Memory() {
        CVodeFree(&solver);
        SUNLinSolFree(linearSolver);
        SUNMatDestroy(matrix);
        N_VDestroy(vector);
        SUNContext_Free(&context);
    }
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;

    std::span<double> numbersOf(N_Vector each) const { return {N_VGetArrayPointer(each), system.size()}; }

    static int derive(double time, N_Vector states, N_Vector slopes, void* data) {
        auto& self = *static_cast<Memory*>(data);
        const std::span<double> numbers = self.numbersOf(slopes);
        self.system.load(time, self.numbersOf(states));
        self.system.derive(numbers);
        const auto bad = std::find_if(numbers.begin(), numbers.end(), [](double each) { return !std::isfinite(each); });
        if (bad == numbers.end()) return 0;
        self.undefined = static_cast<std::size_t>(bad - numbers.begin());
        return 1;  // a shorter step may do
    }

    static int indicate(double time, N_Vector states, double* indicators, void* data) {
        auto& self = *static_cast<Memory*>(data);
        self.system.load(time, self.numbersOf(states));
        for (std::size_t i = 0; i < self.crossings.size(); ++i) {
            const double indicator = self.crossings[i]->indicator();
            indicators[i] = self.watches ? indicator : -1;
        }
        return 0;
    }

    [[noreturn]] void fail(int flag) {
        double reached = 0;
        CVodeGetCurrentTime(solver, &reached);
        const std::span<double> states = numbersOf(vector);
        system.load(reached, states);
        const auto largest = std::max_element(states.begin(), states.end(),
                                              [](double a, double b) { return std::abs(a) < std::abs(b); });
        std::string cause =
            flag == CV_TOO_MUCH_WORK
                ? "it needs too many steps; the solution may diverge, or chatter at a jump that needs a Crossing"
                : "its steps shrink to nothing; the solution may diverge";
        if (undefined) cause = fmt::format("der({}) is not a finite number", system.nameOf(*undefined));
        throw Error(fmt::format("CVODE cannot go beyond {:.9g} s, where {} = {:.6g}: {}",
                                system.values()[Declarations::timeSlot],
                                system.nameOf(static_cast<std::size_t>(largest - states.begin())), *largest, cause));
    }

    EquationSystem& system;
    const std::vector<Crossing*>& crossings;
    SUNContext context = nullptr;
    N_Vector vector = nullptr;
    SUNMatrix matrix = nullptr;
    SUNLinearSolver linearSolver = nullptr;
    void* solver = nullptr;
    std::optional<std::size_t> undefined;
    bool watches = false;
};

Cvode::Cvode(EquationSystem& system, const std::vector<Crossing*>& crossings, Tolerance tolerance)
    : memory_(std::make_unique<Memory>(system, crossings)) {
    constexpr long mostSteps = 1'000'000;
    Memory& m = *memory_;
    const auto size = static_cast<sunindextype>(system.size());
    SUNContext_Create(nullptr, &m.context);
    m.vector = N_VNew_Serial(size, m.context);
    m.matrix = SUNDenseMatrix(size, size, m.context);
    m.linearSolver =
        m.vector != nullptr && m.matrix != nullptr ? SUNLinSol_Dense(m.vector, m.matrix, m.context) : nullptr;
    m.solver = CVodeCreate(CV_BDF, m.context);
    if (m.linearSolver == nullptr || m.solver == nullptr)
        throw Error("there is not enough memory for CVODE", ErrorCode::RunFailed);
    N_VConst(0, m.vector);
    CVodeSetErrFile(m.solver, nullptr);
    CVodeInit(m.solver, &Memory::derive, 0, m.vector);
    CVodeSetUserData(m.solver, &m);
    CVodeSStolerances(m.solver, tolerance.relative, tolerance.absolute);
    CVodeSetLinearSolver(m.solver, m.linearSolver, m.matrix);
    CVodeSetMaxNumSteps(m.solver, mostSteps);
    if (crossings.empty()) return;
    std::vector<int> rising(crossings.size(), 1);
    CVodeRootInit(m.solver, static_cast<int>(crossings.size()), &Memory::indicate);
    CVodeSetRootDirection(m.solver, rising.data());
}

Cvode::~Cvode() = default;

Stop Cvode::advance(Array& states, double start, double end, bool watches) {
    Memory& m = *memory_;
    std::copy(states.begin(), states.end(), m.numbersOf(m.vector).begin());
    m.watches = watches;
    m.undefined.reset();
    CVodeReInit(m.solver, start, m.vector);
    CVodeSetStopTime(m.solver, end);
    Stop stop{end};
    const int flag = CVode(m.solver, end, m.vector, &stop.time, CV_NORMAL);
    if (flag == CV_TOO_CLOSE) return {end};
    if (flag < 0) m.fail(flag);
    std::copy_n(m.numbersOf(m.vector).begin(), states.size(), states.begin());
    if (flag == CV_ROOT_RETURN) {
        stop.crossed.resize(m.crossings.size());
        CVodeGetRootInfo(m.solver, stop.crossed.data());
    }
    return stop;
}

}  // namespace vtb::continuous
