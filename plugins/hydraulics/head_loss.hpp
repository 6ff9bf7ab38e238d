#pragma once

#include <cstddef>
#include <cstdint>
#include <numbers>
#include <vector>

/// The laws of single links, in SI. The constants are EPANET's, so that results agree.
namespace vtb::hydraulics {

inline constexpr double foot = 0.3048;
inline constexpr double cubicFoot = foot * foot * foot;
inline constexpr double gravity = 32.2 * foot;
/// For pressure and power, at a specific gravity of 1.
inline constexpr double waterWeight = 9806.65;
inline constexpr double waterViscosity = 1.1e-5 * foot * foot;
/// Every link loses this much besides, so that none has an infinite conductance.
inline constexpr double leastResistance = 1e-6;

enum class Friction : std::uint8_t { HazenWilliams, DarcyWeisbach, ChezyManning };

constexpr double areaOf(double diameter) {
    return std::numbers::pi * diameter * diameter / 4;
}

/// A loss of head at some flow, and its derivative.
struct Loss {
    double head = 0;
    double slope = 0;
};

/// The r of r q^1.852, of r q^2, or for Darcy-Weisbach of f r q^2.
double frictionCoefficient(Friction law, double length, double diameter, double roughness);
/// The m of m q^2, for a loss of so many velocity heads.
double minorCoefficient(double velocityHeads, double diameter);
/// The velocity heads that are lost where only that share of the bore is open.
double constrictionLoss(double openShare);
/// f q^2: laminar below a Reynolds number of 2000, Swamee-Jain above 4000, and a cubic that joins them.
Loss darcyLoss(double flow, double relativeRoughness, double reynoldsPerFlow);

/// Many links side by side. One whose `openness` is 0 gets no conductance.
struct PipeColumns {
    std::vector<double> friction;
    std::vector<double> minor;
    std::vector<double> openness;
    std::vector<double> flow;
    std::vector<double> loss;
    std::vector<double> conductance;  ///< One over the slope.
};
/// Works out `loss` and `conductance`. Darcy-Weisbach friction is left to `darcyLoss`.
void linearisePipes(PipeColumns& pipes, Friction law);

/// Straight lines between points.
struct Curve {
    std::vector<double> x;
    std::vector<double> y;

    /// The line goes on beyond the ends.
    Loss at(double place) const;
    double clampedAt(double place) const;
    bool empty() const { return x.empty(); }
    friend bool operator==(const Curve&, const Curve&) = default;
};

/// The head that a pump gives at full speed. Others follow from the affinity laws.
class PumpLaw {
public:
    PumpLaw() = default;
    /// One point, or three of which the first has no flow, stand for a - b q^c. Throws if it is no pump's curve.
    explicit PumpLaw(const Curve& curve);
    /// A constant product of flow and head.
    explicit PumpLaw(double flowTimesHead);

    /// Negative, as a gain is.
    Loss lossAt(double flow, double speed) const;
    double shutoffHead(double speed) const { return shutoff_ * speed * speed; }
    double usualFlow(double speed) const { return usualFlow_ * speed; }
    /// A better place than `flow` to linearise at, where Newton's method would take long from there.
    double guardedFlow(double flow, double lift, double speed) const;
    friend bool operator==(const PumpLaw&, const PumpLaw&) = default;

private:
    Curve curve_;
    double shutoff_ = 0;
    double factor_ = 0;
    double exponent_ = 1;
    double work_ = 0;
    double usualFlow_ = 0;
};

}  // namespace vtb::hydraulics
