#pragma once

#include <vtb/run_option.hpp>

namespace vtb::results {

std::unique_ptr<ResultWriter> openHdf5(const std::string& file);
std::unique_ptr<ResultWriter> openVcd(const std::string& file);
std::unique_ptr<RunAttachment> attachJunit(Simulation& simulation, const RunRequest& request, const std::string& file);
std::unique_ptr<RunAttachment> attachReport(Simulation& simulation, const RunRequest& request, const std::string& file);
int compare(Runtime& runtime, const std::vector<std::string>& arguments);

/// How many numbers a value of this type is: one, a vector's or quaternion's, or none.
std::size_t numberCount(const Type& type);
/// One of them; NaN if `object` is null, or a time that never comes.
double numberOf(const Type& type, const void* object, std::size_t component = 0);
/// For a value that is no number.
std::string textOf(const Member& member, const void* object);

}  // namespace vtb::results
