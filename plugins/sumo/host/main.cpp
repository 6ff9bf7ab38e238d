// Runs one SUMO simulation for the sumo plugin. Its arguments are SUMO's own.
#include "../protocol.hpp"

#include <vtb/child_process.hpp>

#include <libsumo/InductionLoop.h>
#include <libsumo/LaneArea.h>
#include <libsumo/Simulation.h>
#include <libsumo/TrafficLight.h>
#include <libsumo/Vehicle.h>

#include <algorithm>
#include <cstdio>
#include <map>

namespace vtb::sumo {
namespace {

using Ids = std::vector<std::string>;
using libsumo::InductionLoop;
using libsumo::LaneArea;
using libsumo::TrafficLight;
using libsumo::Vehicle;

/// Below this speed in m/s, SUMO counts a vehicle as waiting.
constexpr double haltingSpeed = 0.1;

void requireId(const std::string& kind, const std::string& id, const Ids& known) {
    if (std::ranges::find(known, id) != known.end()) return;
    NearestName nearest(id);
    for (const std::string& each : known) nearest.consider(each);
    throw Error("has no " + kind + " '" + id + "'" + nearest.hint());
}

class Host {
public:
    std::string answer(const std::string& message) {
        bool steps = false;
        for (const std::string_view text : split(message, "\n")) {
            Line line(text);
            const std::string verb = line.text();
            const std::string id = line.text();
            if (verb == "detector") addDetector(id);
            if (verb == "light") addLight(id);
            if (verb == "control") control(id, line);
            steps = steps || verb == "step";
        }
        if (steps) libsumo::Simulation::step();
        std::string picture;
        appendLine(picture, "totals", libsumo::Simulation::getDepartedNumber(), libsumo::Simulation::getArrivedNumber(),
                   static_cast<double>(libsumo::Simulation::getPendingVehicles().size()));
        for (Detector& detector : detectors_) report(detector, picture);
        for (const std::string& id : lights_)
            appendLine(picture, "light", TrafficLight::getPhase(id), TrafficLight::getRedYellowGreenState(id));
        for (const std::string& id : Vehicle::getIDList()) {
            const libsumo::TraCIPosition place = Vehicle::getPosition(id, true);
            appendLine(picture, "vehicle", id, place.x, place.y, place.z, Vehicle::getSpeed(id), Vehicle::getAngle(id),
                       Vehicle::getWaitingTime(id), Vehicle::getLaneID(id), Vehicle::getTypeID(id));
        }
        return picture;
    }

private:
    struct Detector {
        std::string id;
        bool isArea = false;
        Ids present;
    };

    void addDetector(const std::string& id) {
        const Ids areas = LaneArea::getIDList();
        Ids known = InductionLoop::getIDList();
        known.insert(known.end(), areas.begin(), areas.end());
        requireId("detector", id, known);
        detectors_.push_back({id, std::ranges::find(areas, id) != areas.end()});
    }

    void addLight(const std::string& id) {
        requireId("traffic light", id, TrafficLight::getIDList());
        lights_.push_back(id);
        programs_[id] = TrafficLight::getProgram(id);
    }

    void control(const std::string& id, Line& line) {
        constexpr double forGood = 1e9;
        const int phase = line.integer();
        const std::string state = line.text();
        if (!state.empty()) {
            const std::size_t links = TrafficLight::getRedYellowGreenState(id).size();
            if (state.size() != links) {
                throw Error("cannot show '" + state + "' at '" + id + "', which needs a letter for each of " +
                            std::to_string(links) + " links");
            }
            TrafficLight::setRedYellowGreenState(id, state);
            return;
        }
        if (TrafficLight::getProgram(id) != programs_[id]) TrafficLight::setProgram(id, programs_[id]);
        TrafficLight::setPhase(id, phase >= 0 ? phase : TrafficLight::getPhase(id));
        if (phase >= 0) TrafficLight::setPhaseDuration(id, forGood);
    }

    static void report(Detector& detector, std::string& picture) {
        const std::string& id = detector.id;
        const bool area = detector.isArea;
        const Ids present = area ? LaneArea::getLastStepVehicleIDs(id) : InductionLoop::getLastStepVehicleIDs(id);
        const auto entered = std::ranges::count_if(present, [&](const std::string& vehicle) {
            return std::ranges::find(detector.present, vehicle) == detector.present.end();
        });
        const double speed = area ? LaneArea::getLastStepMeanSpeed(id) : InductionLoop::getLastStepMeanSpeed(id);
        const auto count = static_cast<double>(present.size());
        appendLine(picture, "detector", count, static_cast<double>(entered),
                   area ? LaneArea::getLastStepHaltingNumber(id) : (speed < haltingSpeed ? count : 0), speed,
                   area ? LaneArea::getLastStepOccupancy(id) : InductionLoop::getLastStepOccupancy(id));
        detector.present = present;
    }

    std::vector<Detector> detectors_;
    Ids lights_;
    std::map<std::string, std::string> programs_;
};

}  // namespace
}  // namespace vtb::sumo

int main(int argc, char** argv) {
    try {
        vtb::sumo::Host host;
        std::optional<std::string> message = vtb::receiveFromParent();
        try {
            libsumo::Simulation::load({argv + 1, argv + argc});
            for (; message; message = vtb::receiveFromParent()) vtb::sendToParent(host.answer(*message));
            libsumo::Simulation::close();
            return 0;
        } catch (const vtb::Error& error) {
            vtb::sendToParent(std::string("error\t") + error.what());
        } catch (const std::exception& error) {
            vtb::sendToParent(std::string("error\treports: ") + error.what());
        }
    } catch (...) {
        std::fputs("the channel to vtb has failed\n", stderr);
    }
    return 1;
}
