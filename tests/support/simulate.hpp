#pragma once

#include "support.hpp"

#include <vtb/simulation.hpp>

namespace vtb::test {

using namespace vtb::literals;

/// With the built plugins, and with the classes of `test_classes.cpp`, whose prefix is "test".
Runtime& runtime();

/// A model with that content inside its root element, which is line 1.
Document modelOf(const std::string& body, const std::string& file = "model.xml");
/// Its diagnostics, one to a line.
std::string findingsIn(const Document& model, const std::vector<Override>& overrides = {});

/// What one property was at 0, `every`, 2 `every`, ... `until`.
Array sample(Simulation& simulation, const std::string& path, Duration every, Duration until);
Array sample(const std::string& body, const std::string& path, Duration every, Duration until);

/// The CSV text of a whole run.
std::string csvOf(Simulation& simulation, const RecordOptions& options = {});

/// A new simulation of the model, resumed from the other's snapshot by way of its bytes.
std::unique_ptr<Simulation> resumed(Simulation& simulation, const Document& model);
/// Checks that the run comes to the same hash when it is saved at each of these times and resumed, and when it is
/// rewound to each.
void checkTimeTravel(const Document& model, const std::vector<Duration>& times);

inline double realAt(const Simulation& simulation, const std::string& path) {
    return simulation.database().property(path).get().as<double>();
}

void addTestClasses(Catalog& catalog);

}  // namespace vtb::test
