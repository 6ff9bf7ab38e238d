#pragma once

#include <vtb/error.hpp>
#include <vtb/value_format.hpp>

namespace vtb::fmi {

struct Variable {
    std::string name;
    std::string description;
    std::string type;       ///< As the file calls it: Real, Integer, Float64, ...
    std::string causality;  ///< In the terms of FMI 2 and 3.
    std::string variability;
    std::string initial;
    std::uint32_t reference = 0;
    std::optional<std::string> start;
    ValueFormat format;  ///< Unit, range and choices; its type is not set.
    bool followsInputsInitially = true;
};

/// What a modelDescription.xml of FMI 1, 2 or 3 says. Real files break the schema, so it is read leniently.
struct ModelDescription {
    std::string fmiVersion;
    std::string modelName;
    std::string guid;
    std::string description;
    std::string generationTool;
    std::string coSimulationIdentifier;  ///< Empty if it cannot co-simulate.
    bool hasModelExchange = false;
    bool oncePerProcess = false;
    bool serializesState = false;
    std::optional<double> startTime;
    std::optional<double> stopTime;
    std::optional<double> stepSize;
    std::optional<double> tolerance;
    std::vector<Variable> variables;
    Diagnostics warnings;
};

/// Of an FMU, or of a bare XML file.
ModelDescription readModelDescription(const std::string& file);

/// The FMU's step size, if it names a usable one.
Period defaultPeriod(const ModelDescription& description);

}  // namespace vtb::fmi
