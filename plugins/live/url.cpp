#include "url.hpp"

#include <vtb/error.hpp>
#include <vtb/text.hpp>

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace vtb::live {
namespace {

bool isUnreserved(char c) {
    return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-' || c == '.' || c == '_';
}

}  // namespace

Authority Authority::parse(std::string_view text) {
    const bool bracketed = text.starts_with('[');
    const std::size_t end = std::min(text.find(bracketed ? ']' : ':'), text.size());
    const std::string_view rest = text.substr(std::min(end + (bracketed ? 1 : 0), text.size()));
    Authority read{lowerCase(text.substr(0, end).substr(bracketed ? 1 : 0)),
                   std::string(rest.substr(rest.empty() ? 0 : 1))};
    const bool hostFits =
        bracketed ? end != text.size() && read.isNumeric() : std::ranges::all_of(read.host, isUnreserved);
    const bool portFits = rest.empty() || (rest.front() == ':' && !read.port.empty() && read.port.size() <= 5 &&
                                           std::ranges::all_of(read.port, isDigit) && std::stoi(read.port) <= 65'535);
    if (!hostFits || !portFits)
        throw Error(fmt::format("'{}' is no address; write HOST:PORT, such as 127.0.0.1:8080 or [::1]:8080", text));
    if (!read.port.empty()) read.port = std::to_string(std::stoi(read.port));
    return read;
}

std::string Authority::text() const {
    return (host.find(':') != std::string::npos ? "[" + host + "]" : host) + (port.empty() ? "" : ":" + port);
}

bool Authority::isNumeric() const {
    in6_addr address{};
    return inet_pton(AF_INET, host.c_str(), &address) == 1 || inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

bool Authority::isLoopback() const {
    return host == "localhost" || host == "::1" || (host.starts_with("127.") && isNumeric());
}

Url Url::parse(std::string_view text) {
    const std::size_t colon = text.find("://");
    const std::string scheme = colon == std::string_view::npos ? "" : lowerCase(text.substr(0, colon));
    const bool secure = scheme == "https" || scheme == "wss";
    const bool isPlainText = std::ranges::all_of(text, [](char c) { return c > ' ' && c < '\x7f'; });
    if ((!secure && scheme != "http" && scheme != "ws") || !isPlainText)
        throw Error(fmt::format("'{}' is no URL; write one such as http://127.0.0.1:8080/", text));
    text = text.substr(0, text.find('#')).substr(colon + 3);
    const std::size_t end = std::min(text.find_first_of("/?"), text.size());
    Url url{secure, Authority::parse(text.substr(0, end)), std::string(text.substr(end))};
    if (url.authority.host.empty()) throw Error("this URL names no host");
    if (url.authority.port.empty()) url.authority.port = secure ? "443" : "80";
    if (!url.target.starts_with('/')) url.target.insert(0, "/");
    return url;
}

std::string Url::origin() const {
    return (secure ? "https://" : "http://") + authority.text();
}

Target Target::parse(std::string_view text) {
    const std::size_t mark = std::min(text.find('?'), text.size());
    Target target{percentDecode(text.substr(0, mark))};
    std::string query(text.substr(std::min(mark + 1, text.size())));
    std::ranges::replace(query, '+', ' ');
    for (const std::string_view pair : split(query, "&")) {
        const std::size_t equals = std::min(pair.find('='), pair.size());
        target.query[percentDecode(pair.substr(0, equals))] =
            percentDecode(pair.substr(std::min(equals + 1, pair.size())));
    }
    return target;
}

std::string Target::value(const std::string& key) const {
    const auto found = query.find(key);
    return found != query.end() ? found->second : "";
}

}  // namespace vtb::live
