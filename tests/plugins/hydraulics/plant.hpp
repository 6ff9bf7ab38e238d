#pragma once

#include <simulate.hpp>

#include <fmt/core.h>

#include <cmath>
#include <numbers>

namespace vtb::test {

/// EPANET's, which the plugin follows.
inline constexpr double fall = 32.2 * 0.3048;

inline double boreArea(double diameter) {
    return std::numbers::pi * diameter * diameter / 4;
}

inline std::string point(const std::string& type, const std::string& name, const std::string& attributes = "") {
    return fmt::format("<hydraulics.{} name='{}' {}/>", type, name, attributes);
}

inline std::string link(const std::string& type, const std::string& name, const std::string& from,
                        const std::string& to, const std::string& attributes = "") {
    return point(type, name, attributes) +
           fmt::format("<Connector from='{0}:inlet' to='{1}:port'/><Connector from='{0}:outlet' to='{2}:port'/>", name,
                       from, to);
}

inline Document plantOf(const std::string& parts, const std::string& options = "") {
    return modelOf("<Set path=':stop' value='1000'/><hydraulics.Network name='net' " + options + "/>" + parts);
}

struct Plant : Simulation {
    explicit Plant(const Document& model) : Simulation(test::runtime(), model) {
        listener = onLog([this](const Diagnostic& message) { said += message.text() + '\n'; });
        start();
    }
    explicit Plant(const std::string& parts, const std::string& options = "") : Plant(plantOf(parts, options)) {}

    Plant& until(double time) {
        runUntil(Time() + fromSeconds(time));
        return *this;
    }
    Plant& apply(const Command& command) {
        post(command, [](const CommandResult& result) { CHECK(result.error == ""); });
        runUntil(now());
        return *this;
    }
    Plant& set(const std::string& path, const Value& value) { return apply(Command::set(path, value)); }
    double operator[](const std::string& path) const { return realAt(*this, path); }
    /// Runs until that property changes, and says when.
    double timeOfChange(const std::string& path) {
        const double before = (*this)[path];
        while ((*this)[path] == before && now() < database().root().stop() && step()) {
        }
        return seconds(now());
    }

    std::string said;
    Listener listener;
};

inline doctest::Approx within(double share, double value) {
    return doctest::Approx(value).epsilon(share).scale(0);
}

}  // namespace vtb::test
