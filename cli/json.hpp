#pragma once

#include <vtb/model.hpp>

/// The JSON that the commands write. The JSON library is slow to compile, so it stays behind this.
namespace vtb::cli {

struct Summary {
    std::string status;  ///< "completed", "interrupted" or "failed".
    std::string message;
    Time simulated;
    double wallSeconds = 0;
    std::uint64_t events = 0;
    std::string hash;
};

std::string toJson(const Summary& summary);
std::string toJson(const BuiltModel& model);

}  // namespace vtb::cli
