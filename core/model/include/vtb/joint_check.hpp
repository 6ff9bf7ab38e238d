#pragma once

#include <vtb/database.hpp>

namespace vtb {

/// What `vtb check A B` asks of two models that are to run side by side. A plugin provides one under its own name.
struct JointCheck {
    static constexpr std::string_view point = "joint check";

    struct Side {
        std::string file;
        Database& database;
    };

    std::string help;
    std::function<Diagnostics(const Side& first, const Side& second)> check;
};

}  // namespace vtb
