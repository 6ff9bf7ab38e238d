#pragma once

#include "common.hpp"

namespace vtb::spacecraft {

class Battery;
class Dock;
class PowerLoad;
class SolarPanel;

/// Balances power, without voltages. Buses that closed docks join are one grid, which the first of them balances.
class PowerBus final : public Part {
public:
    static void describe(Class<PowerBus>& c);
    void start() override;
    void act(Physics& physics) override;
    void observe(Physics& physics) override;

private:
    /// Who gets power in one step.
    struct Plan {
        std::vector<PowerBus*> buses;
        std::vector<Battery*> batteries;
        std::vector<PowerLoad*> served;
        double solar = 0;
        double demand = 0;  ///< Of those that are served.
        bool shortage = false;

        bool covers(const PowerBus* bus) const { return std::find(buses.begin(), buses.end(), bus) != buses.end(); }
    };

    void findGrid();
    void chooseLoads();
    void balance();
    /// Positive power enters the bus from one of its own parts.
    void book(double power) { surplus_ = *surplus_ + power; }

    Output<double> imported_;
    Output<double> unused_;
    State<double> surplus_;
    State<double> shunting_;
    State<bool> balanced_;

    Plan plan_;  // made anew for each step; a member only to keep its memory
    Roster<Dock> docks_;
    Roster<SolarPanel> panels_;
    Roster<Battery> batteries_;
    Roster<PowerLoad> loads_;
};

}  // namespace vtb::spacecraft
