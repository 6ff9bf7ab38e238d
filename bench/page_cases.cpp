#include "bench.hpp"

#include <vtb/child_process.hpp>
#include <vtb/error.hpp>
#include <vtb/files.hpp>

namespace bench {
namespace {

/// Milliseconds, as page_frame.js measures them.
Measurement pageFrame() {
    const vtb::ChildProcess node(
        {{"node", VTB_SOURCE_FOLDER "/bench/page_frame.js", vtb::libraryPath().back() + "/../.."}});
    if (!node.waitFor(std::chrono::minutes(5)) || node.status() != 0) throw vtb::Error("node fails: " + node.output());
    return {std::stod(node.output()), 0};
}

std::vector<Case> pageCases() {
    return {{"agents/page-frame", "ms", &pageFrame, {}, "2 ms", [](const auto&) { return 2.0; }}};
}

const CaseList pageList(&pageCases);

}  // namespace
}  // namespace bench
