#pragma once

#include "power_bus.hpp"
#include "thermal.hpp"

namespace vtb::spacecraft {

PortKind dockFaceKind();

/// One half of a docking interface. Its `port` bundles its face, by which it knows its mate, with a SpaceWire link.
class Dock final : public Attachment {
public:
    static void describe(Class<Dock>& c);
    void prepare() override;
    void validate() override;
    void initialize() override;
    void start() override { takeFirstState(); }
    void settle() override;
    void act(Physics& physics) override;
    bool mayHold() const override { return true; }
    void observe(Physics& physics) override;

    /// Latches if the model starts docked. Only the first call counts.
    void takeFirstState();
    PowerBus* bus() const { return bus_.target(); }
    /// Null unless it is docked.
    PowerBus* farBus() const { return *docked_ && mate() != nullptr ? mate()->bus() : nullptr; }

private:
    /// Null if its port is not connected.
    Dock* mate() const;
    /// Latches or releases both halves.
    void operate();
    void latch(Dock& other);
    void setDocked(bool docked);

    MessagePort face_;
    Input<bool> closed_{true};
    Reference<PowerBus> bus_;
    Reference<ThermalMass> heats_;
    Parameter<double> conductance_{10.0};
    Parameter<double> rate_{100e6};
    Parameter<double> reach_{0.05};
    Parameter<double> misalignment_{10 * degree};
    Output<bool> docked_;
    Output<double> gap_;
    Output<double> heatFlow_;
    State<bool> begun_;
    State<bool> closing_;
    State<bool> holding_;
    State<std::string> dockedTo_;
    State<Vector3> offset_;
    State<Quaternion> turn_;
    State<double> heating_;

    const Physics* physics_ = nullptr;  // its world's, which `start` is not given
};

}  // namespace vtb::spacecraft
