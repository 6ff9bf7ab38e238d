#pragma once

#include "network.hpp"

namespace vtb::hydraulics {

/// What one of an .inp file's numbers is in SI. Its flow unit decides between feet and metres for all.
struct InpUnits {
    /// `flowUnit` counts through `flowUnitNames`.
    explicit InpUnits(std::size_t flowUnit, bool inKilopascals = false) {
        constexpr double gallon = 231 * cubicFoot / 1728;
        constexpr double daily = 1.0 / 86400;
        constexpr std::array flows{
            cubicFoot, gallon / 60, 1e6 * gallon * daily, 4546.09 * daily, 43560 * cubicFoot * daily,
            1e-3,      1e-3 / 60,   1e3 * daily,          1.0 / 3600,      daily};
        const bool isMetric = flowUnit >= 5;
        const double psi = waterWeight * foot / 0.4333;
        flow = flows.at(flowUnit);
        length = isMetric ? 1 : foot;
        bore = isMetric ? 1e-3 : foot / 12;
        pressure = !isMetric ? psi : inKilopascals ? psi / 6.895 : waterWeight;
        work = 8.814 * foot * cubicFoot / (isMetric ? 0.7457 : 1);
    }

    double volume() const { return length * length * length; }
    double roughness(Friction law) const { return law == Friction::DarcyWeisbach ? length / 1000 : 1; }
    /// From a flow at one unit of pressure, to that under a metre of the fluid.
    double emitter(double exponent, double weight) const { return flow * std::pow(weight / pressure, exponent); }
    /// Of a link of that type, as `ControlValve::type` spells it.
    double setting(std::string_view type) const {
        return type == "FCV" ? flow : type == "PRV" || type == "PSV" || type == "PBV" ? pressure : 1;
    }
    double of(Condition::Quantity quantity, std::string_view linkType) const {
        using enum Condition::Quantity;
        if (quantity == Level || quantity == Head) return length;
        if (quantity == Demand || quantity == Flow) return flow;
        if (quantity == FillTime || quantity == DrainTime) return 3600;
        return quantity == Pressure ? pressure : quantity == Setting ? setting(linkType) : 1;
    }

    double flow = 1;
    double length = 1;
    double bore = 1;
    double pressure = 1;
    double work = 1;  ///< A pump's power, as flow times head.
};

/// In the order of the enumerations that they name.
inline constexpr std::array<std::string_view, 3> inpFrictionWords{"H-W", "D-W", "C-M"};
inline constexpr std::array<std::string_view, 11> inpQuantityWords{
    "LEVEL", "HEAD", "PRESSURE", "DEMAND", "FILLTIME", "DRAINTIME", "FLOW", "SETTING", "STATUS", "TIME", "CLOCKTIME"};
inline constexpr std::array<std::string_view, 6> inpRelationWords{"=", "<>", "<", "<=", ">", ">="};
inline constexpr std::array<std::string_view, 3> inpStatusWords{"OPEN", "CLOSED", "ACTIVE"};

}  // namespace vtb::hydraulics
