#include "crossing.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::continuous {
namespace {

/// How far beyond 0 a condition that starts on its edge is watched, as a share of the resolution.
constexpr double margin = 1e-3;

/// The side that is greater when the condition is true, and the other.
std::pair<std::string_view, std::string_view> sidesOfComparison(std::string_view text) {
    std::vector<std::size_t> found;
    int depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
        if (depth == 0 && (text[at] == '<' || text[at] == '>')) found.push_back(at);
    }
    const std::vector<std::string_view> words = split(text, " ()");
    const bool isLogic =
        text.find_first_of("&|") != std::string_view::npos ||
        std::count(words.begin(), words.end(), "and") + std::count(words.begin(), words.end(), "or") != 0;
    if (found.size() != 1 || isLogic)
        throw Error(fmt::format("'{}' is not one comparison, such as 'h < 0'; join several with min() or max()", text));
    const std::string_view left = text.substr(0, found[0]);
    const std::string_view right = text.substr(found[0] + (text.substr(found[0] + 1).starts_with('=') ? 2 : 1));
    return text[found[0]] == '>' ? std::pair(left, right) : std::pair(right, left);
}

}  // namespace

void Crossing::describe(Class<Crossing>& c) {
    c.help(
        "An event of the continuous.Equations that holds it. It fires at the exact time at which its condition becomes "
        "true.");
    c.parameter("when", &Crossing::when_, "One comparison, such as 'h < 0'").fixed().required();
    c.parameter("reset", &Crossing::reset_, "New values for states, all from the old ones, such as 'v = -e * v; h = 0'")
        .fixed();
    c.output("count", &Crossing::count_, "How often it has fired");
    c.output("time", &Crossing::time_, "When it last did, finer than the clock").unit("s");
    c.state("armed", &Crossing::armed_, "Its condition was false").hidden();
    c.state("threshold", &Crossing::threshold_, "The excess at which it fires").hidden();
    c.state("deepest", &Crossing::deepest_, "The lowest excess seen since it fired").hidden();
    c.state("shallowCount", &Crossing::shallowCount_, "Firings in a row between which it was hardly false").hidden();
}

void Crossing::prepare() {
    if (parent()->classInfo().name() != "continuous.Equations")
        throw Error("continuous.Crossing belongs inside a continuous.Equations");
    if (parent()->isRunning()) throw Error("a crossing cannot be added to equations that are running");
    // Binding finds what is wrong with it, which is so reported at its own line.
    const auto& declarations = parent()->classInfo().shared<Declarations>();
    EquationSystem trial(declarations);
    bind(trial, declarations, {});
    system_ = nullptr;
}

void Crossing::bind(EquationSystem& system, const Declarations& declarations, Tolerance tolerance) {
    system_ = &system;
    tolerance_ = tolerance;
    const auto [greater, lesser] = sidesOfComparison(*when_);
    greater_ = system.compile(greater);
    lesser_ = system.compile(lesser);
    resets_.clear();
    for (const std::string_view assignment : split(*reset_, ";")) {
        const auto [name, formula] = sidesOf(assignment);
        const std::size_t slot = declarations.slotOf(name);
        if (slot < Declarations::firstState || slot >= declarations.firstAlgebraic) {
            throw Error(fmt::format(
                "'{}' is not a state, so it cannot be reset; one without a derivative can stand in 'states' too",
                name));
        }
        resets_.emplace_back(slot - Declarations::firstState, system.compile(formula));
    }
}

double Crossing::indicator() {
    const double now = excess();
    if (now < *deepest_) deepest_ = now;
    if (*threshold_ < 0 && now < 2 * *threshold_) threshold_ = 0;
    return now - *threshold_;
}

double Crossing::slope(double time, const Array& states, double step) {
    Array ahead(states.size());
    system_->derive(ahead);
    for (std::size_t i = 0; i < ahead.size(); ++i) ahead[i] = states[i] + (step * ahead[i]);
    system_->load(time + step, ahead);
    const double later = excess();
    system_->load(time, states);
    return (later - excess()) / step;
}

void Crossing::fire(double time, Array& states, double step) {
    constexpr int mostShallow = 3;
    const double absoluteTime = system_->values()[Declarations::timeSlot];
    shallowCount_ = *count_ != 0 && *deepest_ > -10 * resolution() && excess() < resolution() ? *shallowCount_ + 1 : 0;
    if (*shallowCount_ >= mostShallow) {
        throw Error(
            fmt::format("'{}' fires without end near {:.6g} s (Zeno behaviour): '{}' is hardly false between its "
                        "events any more, as for a "
                        "bouncing ball that comes to rest; let its reset switch to a resting state below some speed",
                        name(), absoluteTime, *when_));
    }
    const double before = slope(time, states, step);
    for (auto& [state, term] : resets_) states[state] = system_->evaluate(term);
    system_->load(time, states);
    // A reset that has turned or stopped the motion leaves it on the edge, and it must not slip through unseen.
    // So does a firing against the motion, which only the solver's error can cause.
    armed_ = std::abs(excess()) < resolution() && (before <= 0 || slope(time, states, step) < 0.01 * before);
    threshold_ = *armed_ ? std::max(excess(), 0.0) + (margin * resolution()) : 0;
    // Rounding can leave a condition that has just become true a hair short of it, where it would be found again.
    if (!*armed_ && std::abs(excess()) < resolution()) threshold_ = std::min(excess(), 0.0) - (margin * resolution());
    deepest_ = std::min(excess(), 0.0);
    time_ = absoluteTime;
    count_ = *count_ + 1;
}

void Crossing::rearm(bool isStart) {
    const double edge = margin * resolution();
    if (excess() < std::min(-edge, *threshold_)) {
        armed_ = true;
        threshold_ = 0;
    } else if (isStart ? excess() <= 0 : *armed_) {
        armed_ = true;
        threshold_ = std::max(*threshold_, edge);
    }
}

}  // namespace vtb::continuous
