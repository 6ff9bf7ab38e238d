#include "routes.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <charconv>

namespace vtb::spacewire {
namespace {

/// Reads the entries of a routing table, whatever spaces stand in them.
class RouteReader {
public:
    RouteReader(std::string_view text, int ports) : rest_(text), ports_(ports) {}

    std::vector<Route> read() {
        std::vector<Route> routes;
        while (true) {
            while (take(";") || take(",")) {
            }
            if (rest_.empty()) return routes;
            entry_ = rest_;
            const int first = address();
            const int last = take("-") ? address() : first;
            if (last < first) refuse("the range runs backwards");
            if (!take(":")) refuse("a colon must follow the address");
            const std::uint32_t ports = take("none") ? 0 : group();
            const bool deletes = take(":");
            if (deletes && !take("delete")) refuse("only 'delete' can follow the ports");
            for (int each = first; each <= last; ++each) routes.push_back({each, ports, deletes});
        }
    }

private:
    [[noreturn]] void refuse(const std::string& reason) const {
        const std::size_t end = entry_.find_first_of(" \t\r\n;", entry_.size() - rest_.size());
        throw Error(fmt::format("cannot read the route '{}': {}; write entries such as '40:1 41-47:2,3 50:4:delete'",
                                entry_.substr(0, end), reason));
    }

    bool take(std::string_view word) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
        if (lowerCase(rest_.substr(0, word.size())) != word) return false;
        rest_.remove_prefix(word.size());
        return true;
    }

    std::optional<int> number() {
        const int base = take("0x") ? 16 : 10;
        int value = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
        if (error != std::errc()) return std::nullopt;
        rest_.remove_prefix(end - rest_.data());
        return value;
    }

    int address() {
        const int value = number().value_or(0);
        if (value < firstLogicalAddress || value > rmap::defaultAddress)
            refuse("a logical address is a number from 32 to 254, or 0x20 to 0xfe");
        return value;
    }

    std::uint32_t group() {
        std::uint32_t ports = 0;
        do {
            const int port = number().value_or(-1);
            if (port < 0 || port > ports_) refuse(fmt::format("the router has the ports 0 to {}", ports_));
            ports |= 1U << port;
        } while (take(",") && !isAtEntry());
        return ports;
    }

    /// A comma can stand between entries too, which a number too high for a port tells.
    bool isAtEntry() const {
        RouteReader ahead = *this;
        const bool isAddress = ahead.number().value_or(0) >= firstLogicalAddress;
        return (isAddress && (ahead.take(":") || ahead.take("-"))) || rest_.empty();
    }

    std::string_view rest_;
    std::string_view entry_;
    int ports_;
};

}  // namespace

std::vector<Route> parseRoutes(std::string_view text, int ports) {
    return RouteReader(text, ports).read();
}

}  // namespace vtb::spacewire
