#pragma once

#include <vtb/pacer.hpp>

namespace vtb::results {

/// The report's markup for the lateness of a run; empty if it was not paced.
std::string pacingSection(const Pacer& pacer);

}  // namespace vtb::results
