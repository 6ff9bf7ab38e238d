#pragma once

#include <vtb/error.hpp>
#include <vtb/value_format.hpp>

namespace vtb::fmi {

/// How a variable's values are passed, in the terms of FMI 3.
enum class Passing : std::uint8_t {
    Float32,
    Float64,
    Int8,
    UInt8,
    Int16,
    UInt16,
    Int32,
    UInt32,
    Int64,
    UInt64,
    Boolean,
    String,
    Binary,
    Clock,
    Unknown,
};
std::string_view nameOf(Passing passing);

struct Dimension {
    std::size_t size = 0;
    std::optional<std::size_t> givenBy;  ///< The variable that holds the size instead.
};

/// Other variables are named by their index in the description.
struct Variable {
    std::string name;
    std::string description;
    std::string type;       ///< As the file calls it: Real, Integer, Float64, ...
    std::string causality;  ///< In the terms of FMI 2 and 3.
    std::string variability;
    std::string initial;
    Passing passing = Passing::Unknown;
    std::uint32_t reference = 0;
    std::vector<std::string> starts;  ///< One for each element, or one for all.
    std::vector<std::string> aliases;
    ValueFormat format;  ///< Unit, range and choices; its type is not set.
    double nominal = 1;
    std::vector<Dimension> dimensions;
    std::vector<std::size_t> clocks;        ///< It has a value only when one of these ticks.
    std::vector<std::size_t> dependencies;  ///< Of an output: what it is declared to follow at once.
    bool followsInputsInitially = true;
    bool negated = false;

    std::string intervalVariability;  ///< Of a clock, as are the next two.
    std::optional<double> interval;
    double shift = 0;

    bool isStructural() const { return causality == "structuralParameter"; }
    /// An input clock that ticks by time, not through a port.
    bool isTimedClock() const {
        return passing == Passing::Clock && causality == "input" && intervalVariability != "triggered";
    }
};

/// What an FMU offers for Co-Simulation, or for Model Exchange.
struct Capabilities {
    std::string identifier;  ///< Empty if it does not offer that.
    bool oncePerProcess = false;
    bool rollsBack = false;
    bool serializesState = false;
    bool variesStep = false;
    bool hasEventMode = false;
    bool returnsEarly = false;
    double fixedStep = 0;
    std::vector<std::string> sources;  ///< As FMI 2 lists them.
};

/// What a modelDescription.xml of FMI 1, 2 or 3 says. Real files break the schema, so it is read leniently.
struct ModelDescription {
    std::string fmiVersion;
    int version = 0;
    std::string modelName;
    std::string guid;
    std::string description;
    std::string generationTool;
    Capabilities coSimulation;
    Capabilities modelExchange;
    bool hasScheduledExecution = false;
    std::size_t stateCount = 0;  ///< Of FMI 2, as is the next. FMI 3 is asked.
    std::size_t indicatorCount = 0;
    std::optional<double> startTime;
    std::optional<double> stopTime;
    std::optional<double> stepSize;
    std::optional<double> tolerance;
    std::vector<Variable> variables;
    Diagnostics warnings;

    /// By name or alias; null if there is none.
    const Variable* find(std::string_view name) const;
};

/// Of an FMU, or of a bare XML file.
ModelDescription readModelDescription(const std::string& file);

/// Nothing, if that is no usable step size.
Period periodOf(double step);

}  // namespace vtb::fmi
