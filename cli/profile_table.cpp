#include "profile_table.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::cli {

std::string profileTable(const std::vector<Profile::Row>& rows, double wallSeconds) {
    constexpr std::size_t mostShown = 20;
    std::string table = fmt::format("{:>9} {:>7} {:>11}  {}", "seconds", "share", "calls", "node");
    const auto add = [&](double seconds, const std::string& calls, const std::string& what) {
        table += fmt::format("\n{:9.3f} {:5.1f} % {:>11}  {}", seconds, 100 * seconds / wallSeconds, calls, what);
    };
    double inNodes = 0;
    Profile::Row others;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const Profile::Row& row = rows[i];
        inNodes += row.seconds;
        if (i < mostShown) {
            add(row.seconds, std::to_string(row.calls), fmt::format("{} ({})", row.path, row.className));
        } else {
            others.seconds += row.seconds;
            others.calls += row.calls;
        }
    }
    if (others.calls != 0)
        add(others.seconds, std::to_string(others.calls), fmt::format("{} more", rows.size() - mostShown));
    add(std::max(0.0, wallSeconds - inNodes), "", "outside nodes: scheduling, recording, profiling");
    return table;
}

}  // namespace vtb::cli
