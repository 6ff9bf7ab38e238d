#include "head_loss.hpp"

#include <vtb/error.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define VTB_WIDEST_VECTORS [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define VTB_WIDEST_VECTORS
#endif

namespace vtb::hydraulics {
namespace {

constexpr double hazenExponent = 1.852;
/// A pump of constant power that nothing flows through gives twice this head.
constexpr double highestWorkingHead = 2000;

template <std::size_t Size, class Ratio>
constexpr std::array<double, Size> seriesOf(double first, Ratio ratio) {
    std::array<double, Size> terms{first};
    for (std::size_t k = 1; k < Size; ++k) terms[k] = terms[k - 1] * ratio(static_cast<double>(k));
    return terms;
}

/// As two chains, for the even and the odd terms, which run side by side.
template <std::size_t Size>
[[gnu::always_inline]] inline double sumOf(const std::array<double, Size>& terms, double x) {
    const double square = x * x;
    double even = terms[Size - 2];
    double odd = terms[Size - 1];
#pragma GCC unroll 8
    for (std::size_t k = Size - 2; k != 0; k -= 2) {
        even = (even * square) + terms[k - 2];
        odd = (odd * square) + terms[k - 1];
    }
    return even + (odd * x);
}

/// x^0.852 within 1e-9, for x >= 0, by arithmetic alone, so that it can be vectorised. With x = m 2^e, it is the
/// binomial series of m^0.852 about 1.5, times the exponential series of 2^(0.852 e).
[[gnu::always_inline]] inline double hazenPower(double x) {
    constexpr double power = hazenExponent - 1;
    constexpr double atCentre = 1.4126343182843792;  // 1.5^0.852
    constexpr auto binomial = seriesOf<14>(atCentre, [](double k) { return (power - k + 1) / (1.5 * k); });
    constexpr auto exponential = seriesOf<10>(1, [](double k) { return std::numbers::ln2 / k; });
    constexpr double wholeUnits = 0x1p52;  // from here on, a double's low bits are an integer
    const auto bits = std::bit_cast<std::uint64_t>(x);
    const double mantissa = std::bit_cast<double>((bits << 12U >> 12U) | std::bit_cast<std::uint64_t>(1.0));
    const double exponent =
        std::bit_cast<double>((bits >> 52U) | std::bit_cast<std::uint64_t>(wholeUnits)) - (wholeUnits + 1023);
    const double rounded = (power * exponent) + (wholeUnits + 1023);
    const double fraction = (power * exponent) - (rounded - (wholeUnits + 1023));
    const auto whole = std::bit_cast<double>(std::bit_cast<std::uint64_t>(rounded) << 52U);
    return sumOf(binomial, mantissa - 1.5) * sumOf(exponential, fraction) * whole;
}

template <Friction Law>
[[gnu::always_inline]] inline void linearise(PipeColumns& pipes) {
    const double* __restrict const friction = pipes.friction.data();
    const double* __restrict const minor = pipes.minor.data();
    const double* __restrict const openness = pipes.openness.data();
    const double* __restrict const flow = pipes.flow.data();
    double* __restrict const loss = pipes.loss.data();
    double* __restrict const conductance = pipes.conductance.data();
    const std::size_t count = pipes.flow.size();
#pragma GCC ivdep
    for (std::size_t k = 0; k < count; ++k) {
        const double size = std::abs(flow[k]);
        const double rubbing = Law == Friction::HazenWilliams ? friction[k] * hazenPower(size) : 0;
        const double squared = (Law == Friction::ChezyManning ? minor[k] + friction[k] : minor[k]) * size;
        loss[k] = (rubbing + squared + leastResistance) * flow[k];
        conductance[k] = openness[k] / ((hazenExponent * rubbing) + (2 * squared) + leastResistance);
    }
}

}  // namespace

VTB_WIDEST_VECTORS void linearisePipes(PipeColumns& pipes, Friction law) {
    if (law == Friction::HazenWilliams) linearise<Friction::HazenWilliams>(pipes);
    if (law == Friction::ChezyManning) linearise<Friction::ChezyManning>(pipes);
    if (law == Friction::DarcyWeisbach) linearise<Friction::DarcyWeisbach>(pipes);
}

double frictionCoefficient(Friction law, double length, double diameter, double roughness) {
    const double area = areaOf(diameter);
    if (law == Friction::DarcyWeisbach) return length / (2 * gravity * diameter * area * area);
    // Both formulas are empirical ones in feet.
    if (law == Friction::HazenWilliams)
        return 4.727 * length * std::pow(roughness * cubicFoot, -hazenExponent) * std::pow(diameter / foot, -4.871);
    const double perVelocity = roughness / (1.49 * area * foot);
    return length * perVelocity * perVelocity * std::pow(diameter / foot / 4, -1.333);
}

double minorCoefficient(double velocityHeads, double diameter) {
    return 0.02517 / foot * velocityHeads / (diameter * diameter * diameter * diameter);
}

double constrictionLoss(double openShare) {
    const double excess = (1 / std::max(openShare, 1e-9)) - 1;
    return 1.9 * excess * excess;
}

Loss darcyLoss(double flow, double relativeRoughness, double reynoldsPerFlow) {
    const double size = std::abs(flow);
    const double reynolds = size * reynoldsPerFlow;
    if (reynolds <= 2000) return {64 * flow / reynoldsPerFlow, 64 / reynoldsPerFlow};

    const double turbulent = std::max(reynolds, 4000.0);
    const double viscous = 5.74 * std::pow(turbulent, -0.9);
    const double sum = (relativeRoughness / 3.7) + viscous;
    const double logarithm = std::log10(sum);
    double factor = 0.25 / (logarithm * logarithm);
    double rise =
        1.8 * factor * viscous / (sum * logarithm * std::numbers::ln10 * turbulent);  // with the Reynolds number
    if (reynolds < 4000) {
        const double t = (reynolds / 2000) - 1;
        const double laminar = 0.032;
        const double square = (3 * factor) - laminar - (2000 * rise);
        const double cube = (2000 * rise) + laminar - (2 * factor);
        factor = laminar + (t * (-laminar + (t * (square + (t * cube)))));
        rise = (-laminar + (t * ((2 * square) + (3 * t * cube)))) / 2000;
    }
    return {factor * size * flow, ((2 * factor) + (rise * reynolds)) * size};
}

Loss Curve::at(double place) const {
    if (x.size() == 1) return {y.front(), 0};
    const auto upper = static_cast<std::size_t>(std::lower_bound(x.begin() + 1, x.end() - 1, place) - x.begin());
    const double slope = (y[upper] - y[upper - 1]) / (x[upper] - x[upper - 1]);
    return {y[upper - 1] + (slope * (place - x[upper - 1])), slope};
}

double Curve::clampedAt(double place) const {
    return at(std::clamp(place, x.front(), x.back())).head;
}

PumpLaw::PumpLaw(const Curve& curve) {
    Curve points = curve;
    if (curve.x.size() == 1) points = {{0, curve.x[0], 2 * curve.x[0]}, {1.33334 * curve.y[0], curve.y[0], 0}};
    if (std::ranges::adjacent_find(points.y, std::less_equal()) != points.y.end() || points.x[1] <= 0 ||
        points.y[0] <= 0)
        throw Error("a pump's head must be above 0 at first, and fall as its flow rises");
    if (points.x.size() == 3 && points.x[0] == 0) {
        shutoff_ = points.y[0];
        exponent_ = std::log((shutoff_ - points.y[2]) / (shutoff_ - points.y[1])) / std::log(points.x[2] / points.x[1]);
        factor_ = (shutoff_ - points.y[1]) / std::pow(points.x[1], exponent_);
        usualFlow_ = points.x[1];
        if (exponent_ > 20) throw Error("no curve a - b q^c with c up to 20 goes through the pump's three points");
        return;
    }
    curve_ = points;
    shutoff_ = points.at(0).head;
    usualFlow_ = (points.x.front() + points.x.back()) / 2;
}

PumpLaw::PumpLaw(double flowTimesHead)
    : shutoff_(2 * highestWorkingHead), work_(flowTimesHead), usualFlow_(flowTimesHead / 30) {}

Loss PumpLaw::lossAt(double flow, double speed) const {
    const double nominal = flow / speed;
    Loss gain;
    if (work_ != 0) {
        const double bounded = std::max(nominal, work_ / highestWorkingHead);
        gain.slope = -work_ / (bounded * bounded);
        gain.head = (work_ / bounded) + (gain.slope * (nominal - bounded));
    } else if (!curve_.empty()) {
        gain = curve_.at(nominal);
    } else {
        // Near no flow the curve is flat or upright, so a line stands in for it.
        const double least = 1e-6 * usualFlow_;
        const double perFlow = factor_ * std::pow(std::max(std::abs(nominal), least), exponent_ - 1);
        gain = {shutoff_ - (perFlow * nominal), std::abs(nominal) > least ? -exponent_ * perFlow : -perFlow};
    }
    return {-gain.head * speed * speed, (-gain.slope * speed) + leastResistance};
}

double PumpLaw::guardedFlow(double flow, double lift, double speed) const {
    if (work_ == 0 || lift <= 0 || lift >= highestWorkingHead * speed * speed) return flow;
    const double needed = work_ * speed * speed * speed / lift;
    return flow < needed / 4 ? std::min(needed, usualFlow(speed)) : flow;
}

}  // namespace vtb::hydraulics
