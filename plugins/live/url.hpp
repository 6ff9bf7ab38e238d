#pragma once

#include <vtb/escape.hpp>
#include <vtb/plugin.hpp>

#include <map>
#include <string>
#include <string_view>

namespace vtb::live {

/// "HOST:PORT", "[IPV6]:PORT" or a bare host.
struct VTB_EXPORT Authority {
    std::string host;  ///< In lower case, without brackets.
    std::string port;  ///< Empty if none is given.

    /// Throws if it is none of those.
    static Authority parse(std::string_view text);
    std::string text() const;
    /// Goes by the text alone: "localhost", 127.x.x.x or ::1.
    bool isLoopback() const;
    bool isNumeric() const;
};

struct VTB_EXPORT Url {
    bool secure = false;
    Authority authority;  ///< With the scheme's port, if the text has none.
    std::string target;   ///< The path and the query.

    /// Takes http, https, ws and wss. Throws for anything else, and for a user's name in it.
    static Url parse(std::string_view text);
    std::string origin() const;
};

/// The path and query of a request, decoded.
struct Target {
    std::string path;
    std::map<std::string, std::string> query;

    static Target parse(std::string_view text);
    /// Empty if it is absent.
    std::string value(const std::string& key) const;
};

}  // namespace vtb::live
