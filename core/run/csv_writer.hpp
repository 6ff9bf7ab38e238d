#pragma once

#include <vtb/results.hpp>

namespace vtb {

std::unique_ptr<ResultWriter> openCsvWriter(const std::string& file);

}  // namespace vtb
