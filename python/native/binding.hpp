#pragma once

#include <vtb/simulation.hpp>

#include <pybind11/pybind11.h>

/// The module vtb._native. It is plain and small; the package around it is what users see.
namespace vtb::python {

namespace py = pybind11;

/// With the classes that Python has defined. It is never destroyed, since Python may drop a simulation at any time.
Runtime& runtime();

void bindClasses(py::module_& module);
void bindModel(py::module_& module);

/// For each member: its name, role, type, unit and help, and whether it is fixed.
py::list describeMembers(const ClassInfo& info);
std::vector<Attribute> attributesOf(const py::dict& texts);

/// The exception of the Python hook that has just failed the run on this thread, if one has.
py::object takeHookFailure();

}  // namespace vtb::python
