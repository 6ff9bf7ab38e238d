#include "failure.hpp"

#include <fmt/core.h>

namespace vtb {

void rethrowAt(const Node& node, Time time) {
    std::string cause = "an exception that is not a std::exception";
    try {
        throw;
    } catch (const NodeFailure&) {
        throw;
    } catch (const std::exception& error) {
        cause = error.what();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the default text covers it
    }
    throw NodeFailure(fmt::format("{} at {}: {}", node.path(), toString(time), cause), ErrorCode::RunFailed);
}

}  // namespace vtb
