#include "cvode_solver.hpp"

#include <vtb/error.hpp>

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>

#include <algorithm>
#include <utility>

namespace vtb::continuous {
namespace {

class CvodeSolver final : public OdeSolver {
public:
    CvodeSolver(OdeProblem& problem, std::size_t states, std::size_t indicators)
        : problem_(problem), size_(states), indicators_(indicators) {}
    ~CvodeSolver() override {
        CVodeFree(&solver_);
        SUNLinSolFree(linearSolver_);
        SUNMatDestroy(matrix_);
        N_VDestroy(vector_);
        SUNContext_Free(&context_);
    }

    void create(std::vector<int>& directions) {
        const auto size = static_cast<sunindextype>(size_);
        SUNContext_Create(nullptr, &context_);
        vector_ = N_VNew_Serial(size, context_);
        matrix_ = SUNDenseMatrix(size, size, context_);
        linearSolver_ =
            vector_ != nullptr && matrix_ != nullptr ? SUNLinSol_Dense(vector_, matrix_, context_) : nullptr;
        solver_ = CVodeCreate(CV_BDF, context_);
        if (linearSolver_ == nullptr || solver_ == nullptr)
            throw Error("there is not enough memory for CVODE", ErrorCode::RunFailed);
        N_VConst(0, vector_);
        CVodeSetErrFile(solver_, nullptr);
        CVodeInit(solver_, &derive, 0, vector_);
        CVodeSetUserData(solver_, this);
        CVodeSetLinearSolver(solver_, linearSolver_, matrix_);
        if (directions.empty()) return;
        CVodeRootInit(solver_, static_cast<int>(directions.size()), &indicate);
        CVodeSetRootDirection(solver_, directions.data());
    }

    void setTolerances(double relative, std::span<const double> absolute) override {
        std::copy(absolute.begin(), absolute.end(), numbersOf(vector_).begin());
        CVodeSVtolerances(solver_, relative, vector_);
    }
    void setLongestStep(double step) override { CVodeSetMaxStep(solver_, step); }

    OdeStop advance(std::span<double> states, double start, double end) override {
        constexpr long mostSteps = 1'000'000;
        const std::span<double> numbers = numbersOf(vector_);
        std::copy(states.begin(), states.end(), numbers.begin());
        CVodeReInit(solver_, start, vector_);
        CVodeSetStopTime(solver_, end);
        OdeStop stop{end};
        int flag = CV_SUCCESS;
        for (long steps = 0; flag == CV_SUCCESS; ++steps) {
            flag = steps < mostSteps ? CVode(solver_, end, vector_, &stop.time, CV_ONE_STEP) : CV_TOO_MUCH_WORK;
            if (thrown_) std::rethrow_exception(std::exchange(thrown_, {}));
            if (flag == CV_TOO_CLOSE) {
                stop.time = end;
                flag = CV_TSTOP_RETURN;
            }
            if (flag >= 0 && problem_.stopsAfterStep(stop.time, numbers)) break;
        }
        std::copy(numbers.begin(), numbers.end(), states.begin());
        if (flag == CV_ROOT_RETURN) {
            stop.crossed.resize(indicators_);
            CVodeGetRootInfo(solver_, stop.crossed.data());
        } else if (flag < 0) {
            CVodeGetCurrentTime(solver_, &stop.time);
            stop.failure =
                flag == CV_TOO_MUCH_WORK
                    ? "it needs more than a million steps in one period; the solution may diverge, or chatter at a jump"
                    : "its steps shrink to nothing; the solution may diverge";
        }
        return stop;
    }

private:
    std::span<double> numbersOf(N_Vector each) const { return {N_VGetArrayPointer(each), size_}; }

    /// Nothing may be thrown through CVODE's C code.
    template <class Call>
    static int guarded(void* data, Call call) {
        auto& self = *static_cast<CvodeSolver*>(data);
        try {
            return call(self);
        } catch (...) {
            self.thrown_ = std::current_exception();
            return -1;
        }
    }

    static int derive(double time, N_Vector states, N_Vector slopes, void* data) {
        return guarded(data, [&](CvodeSolver& self) {
            return self.problem_.derive(time, self.numbersOf(states), self.numbersOf(slopes)) ? 0 : 1;
        });
    }

    static int indicate(double time, N_Vector states, double* indicators, void* data) {
        return guarded(data, [&](CvodeSolver& self) {
            self.problem_.indicate(time, self.numbersOf(states), {indicators, self.indicators_});
            return 0;
        });
    }

    OdeProblem& problem_;
    std::size_t size_;
    std::size_t indicators_;
    SUNContext context_ = nullptr;
    N_Vector vector_ = nullptr;
    SUNMatrix matrix_ = nullptr;
    SUNLinearSolver linearSolver_ = nullptr;
    void* solver_ = nullptr;
    std::exception_ptr thrown_;
};

}  // namespace

std::unique_ptr<OdeSolver> makeCvode(OdeProblem& problem, std::size_t states, std::vector<int> directions) {
    auto solver = std::make_unique<CvodeSolver>(problem, states, directions.size());
    solver->create(directions);
    return solver;
}

}  // namespace vtb::continuous
