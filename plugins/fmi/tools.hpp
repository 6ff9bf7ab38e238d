#pragma once

#include <vtb/child_process.hpp>
#include <vtb/digest.hpp>

#include <functional>

/// Running compilers, and keeping what they make.
namespace vtb::fmi {

/// The file of that kind and key in the user's cache. If it is not there yet, `make(folder)` writes it in an empty
/// folder and returns its path. The key must cover all that it depends on.
std::string cachedFile(const std::string& kind, const Digest& key, const std::string& extension,
                       const std::function<std::string(const std::string& folder)>& make);

/// Adds what tells one installed version of a program from another.
void addProgram(Digest& key, const std::string& program);

/// Returns what it has printed. Throws with that if it fails or takes too long; `task` starts the message.
std::string runTool(const ChildProcess::Options& options, const std::string& task);

}  // namespace vtb::fmi
