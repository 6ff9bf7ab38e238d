#pragma once

#include <vtb/run_option.hpp>

/// The JSON that the commands write. The JSON library is slow to compile, so it stays behind this.
namespace vtb::cli {

std::string toJson(const RunSummary& summary);
std::string toJson(const BuiltModel& model);
/// As JSON, or else with a line for each of its keys.
std::string describe(const Snapshot& snapshot, bool json);
std::string describe(const Journal& journal, bool json);

}  // namespace vtb::cli
