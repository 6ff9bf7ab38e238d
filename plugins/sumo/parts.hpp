#pragma once

#include "protocol.hpp"

#include <vtb/plugin.hpp>

namespace vtb::sumo {

/// Stands for something of SUMO's that has an id, under a sumo.Traffic.
class Part : public Node {
public:
    static void describe(Class<Part>& c);
    void prepare() override;
    const std::string& sumoId() const { return id_->empty() ? name() : *id_; }

protected:
    Part() = default;

private:
    Parameter<std::string> id_;
};

class Detector final : public Part {
public:
    static void describe(Class<Detector>& c);
    void show(Line& line);

private:
    Output<int> vehicles_;
    Output<std::int64_t> count_;
    Output<int> halting_;
    Output<double> speed_;
    Output<double> occupancy_;
};

class Light final : public Part {
public:
    static void describe(Class<Light>& c);
    void show(Line& line);
    /// Adds a line if its inputs have changed since the last.
    void appendControl(std::string& message);

private:
    Input<double> phase_{-1};
    Input<std::string> state_;
    Output<int> shownPhase_;
    Output<std::string> shownState_;
    std::pair<double, std::string> sent_{-1, ""};
};

class Vehicle final : public Node {
public:
    static void describe(Class<Vehicle>& c);
    void show(Line& line);

private:
    Output<Vector3> position_;
    Output<double> speed_;
    Output<double> heading_;
    Output<double> waiting_;
    Output<std::string> lane_;
    Output<std::string> type_;
};

}  // namespace vtb::sumo
