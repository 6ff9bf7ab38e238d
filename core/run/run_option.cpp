#include <vtb/run_option.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb {

std::optional<std::string> RunRequest::option(std::string_view name) const {
    const auto found = std::ranges::find(options, name, &Attribute::name);
    return found != options.end() ? std::optional(found->text) : std::nullopt;
}

std::string RunSummary::statusText() const {
    constexpr std::array names{"completed", "interrupted", "failed"};
    return names.at(static_cast<std::size_t>(status));
}

std::string RunSummary::hashText() const {
    return hash ? fmt::format("{:016x}", *hash) : "unknown";
}

}  // namespace vtb
