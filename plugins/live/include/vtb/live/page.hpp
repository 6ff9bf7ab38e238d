#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace vtb::live {

/// Static files that a served run offers to anyone, without a token. A plugin provides them under the start of their
/// URL's path, with a slash at each end: "/" or "/panel/". A folder's own URL gives its index.html.
struct Page {
    static constexpr std::string_view point = "live page";

    std::string help;
    /// Where they lie. It is asked once, as the server starts.
    std::function<std::string()> folder;
};

}  // namespace vtb::live
