#pragma once

#include <vtb/run_option.hpp>

namespace vtb::results {

std::unique_ptr<ResultWriter> openHdf5(const std::string& file);
std::unique_ptr<ResultWriter> openVcd(const std::string& file);
std::unique_ptr<RunAttachment> attachJunit(Simulation& simulation, const RunRequest& request, const std::string& file);
std::unique_ptr<RunAttachment> attachReport(Simulation& simulation, const RunRequest& request, const std::string& file);
int compare(Runtime& runtime, const std::vector<std::string>& arguments);

}  // namespace vtb::results
