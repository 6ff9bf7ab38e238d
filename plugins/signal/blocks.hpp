#pragma once

#include <vtb/plugin.hpp>

namespace vtb::signal {

void addSources(Plugin& plugin);
void addTable(Plugin& plugin);
void addArithmetic(Plugin& plugin);
void addVectors(Plugin& plugin);
void addLookups(Plugin& plugin);
void addExpression(Plugin& plugin);
void addTiming(Plugin& plugin);
void addControl(Plugin& plugin);
void addLinearSystems(Plugin& plugin);
void addStateMachine(Plugin& plugin);

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

/// Throws unless min <= max.
void checkLimits(double min, double max);

/// Gives these parameters the unit that the parameter `unit` names, divided by a second.
void makeRates(Shape& shape, std::initializer_list<std::string_view> parameters);

/// `prefix`1, `prefix`2, ...
std::vector<std::string> numbered(const std::string& prefix, std::size_t count);

template <class FieldType>
std::vector<FieldType*> fieldsOf(Node& node, const std::vector<std::string>& names) {
    std::vector<FieldType*> fields;
    fields.reserve(names.size());
    for (const std::string& name : names) fields.push_back(&node.field<FieldType>(name));
    return fields;
}

}  // namespace vtb::signal
