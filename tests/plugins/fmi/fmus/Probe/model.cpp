// Shows the tests what an importer does to it.
#include <fmu_shell.hpp>

#include <unistd.h>

#include <csignal>

namespace fmu {
namespace {

enum Number : unsigned char {
    In,
    Out,
    Gain,
    Count,
    Flag,
    NotFlag,
    Mode,
    Elapsed,
    EndsAt,
    Ending,
    Instances,
    Period,
    Twice
};
enum Text : unsigned char { Said, Echo, Resources };

}  // namespace

void setStartValues(Variables& variables) {
    static int instances = 0;
    variables.numbers = {0, 0, 2, 0, 0, 1, 1, 0, 1e9, 0, static_cast<double>(++instances), 7, 0};
    variables.texts = {"hello", "", variables.resourceUri};
}

void initialize(Variables& variables) {
    std::vector<double>& v = variables.numbers;
    v[Out] = (v[Gain] * v[In]) + 1;
    v[NotFlag] = v[Flag] == 0 ? 1 : 0;
    v[Twice] = 2 * v[Period];
    variables.texts[Echo] = variables.texts[Said] + "!";
}

Outcome step(Variables& variables, double time, double length) {
    std::vector<double>& v = variables.numbers;
    initialize(variables);
    v[Count] += v[Mode];
    v[Elapsed] = time + length;
    constexpr double crashes = 4;
    constexpr double hangs = 5;
    if (v[Elapsed] >= v[EndsAt] && v[Ending] == crashes) (void)std::raise(SIGSEGV);
    if (v[Elapsed] >= v[EndsAt] && v[Ending] == hangs) pause();
    return v[Elapsed] >= v[EndsAt] ? static_cast<Outcome>(v[Ending]) : Outcome::Done;
}

}  // namespace fmu
