#pragma once

#include <vtb/runtime.hpp>

namespace vtb {

/// A line of `vtb doctor`. A plugin provides it under the name of the tool that it tries.
struct SelfTest {
    static constexpr std::string_view point = "self test";

    std::string help;
    /// Returns what it has found, such as a version. Throws an Error that names the cure.
    std::function<std::string(Runtime& runtime)> run;
};

}  // namespace vtb
