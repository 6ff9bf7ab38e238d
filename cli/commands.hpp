#pragma once

#include "arguments.hpp"

#include <vtb/model.hpp>
#include <vtb/runtime.hpp>

namespace vtb::cli {

inline constexpr int exitDone = 0;
inline constexpr int exitBadInput = 2;
inline constexpr int exitRunFailed = 3;
inline constexpr int exitInterrupted = 130;

/// Each returns the exit status, or throws.
int runModel(Runtime& runtime, const Arguments& arguments);
int checkModel(Runtime& runtime, const Arguments& arguments);
int convertModel(Runtime& runtime, const Arguments& arguments);
int inspectFile(Runtime& runtime, const Arguments& arguments);
int listClasses(Runtime& runtime, const Arguments& arguments);
int runDoctor(Runtime& runtime);

/// From --set, --until and --seed.
std::vector<Override> overridesOf(const Arguments& arguments);
/// On standard error.
void report(const Diagnostics& diagnostics);
/// On standard output. Throws if that fails.
void print(std::string_view text);

}  // namespace vtb::cli
