#include "gate.hpp"

#include "limits.hpp"
#include "secrets.hpp"

#include <vtb/text.hpp>

#include <unistd.h>

#include <algorithm>

namespace vtb::live {
namespace {

std::string machineName() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return lowerCase(name.data());
}

/// Another site can point a name of its own at this machine, but it cannot make a browser send a number.
bool isOwnHost(const Settings& settings, const Authority& given) {
    if (given.isLoopback() || given.host == settings.address.host ||
        std::ranges::count(settings.hosts, given.host) != 0)
        return true;
    return !settings.address.isLoopback() &&
           (given.isNumeric() || given.host == machineName() || given.host == machineName() + ".local");
}

bool isAllowedOrigin(const Settings& settings, const std::string& origin, const std::string& host) {
    try {
        const Url own = Url::parse((settings.certificate.empty() ? "http://" : "https://") + host);
        const std::string site = Url::parse(origin).origin();
        return site == own.origin() || std::ranges::count(settings.origins, site) != 0;
    } catch (const Error&) {
        return false;
    }
}

std::optional<Rank> rankOf(const Settings& settings, std::string_view token) {
    if (!settings.hasTokens()) return Rank::Instructor;
    for (std::size_t i = 0; i < settings.tokens.size(); ++i) {
        if (!token.empty() && isSameSecret(token, settings.tokens.at(i))) return static_cast<Rank>(i);
    }
    return {};
}

/// It is cut between two UTF-8 characters.
std::string shortName(std::string_view name) {
    std::size_t size = std::min(name.size(), limits::nameBytes);
    while (size > 0 && size < name.size() && (static_cast<unsigned char>(name[size]) & 0xC0U) == 0x80U) --size;
    return std::string(name.substr(0, size));
}

}  // namespace

std::optional<Response> checkSender(const Settings& settings, const Request& request) {
    const std::string host = request.header("host");
    try {
        if (!isOwnHost(settings, Authority::parse(host)))
            return Response{403, {}, "this server does not go by that name; start it with --allow-hosts\n"};
    } catch (const Error&) {
        return Response{400, {}, "the Host header is no address\n"};
    }
    if (request.headers.contains("origin") && !isAllowedOrigin(settings, request.header("origin"), host))
        return Response{403, {}, "pages of that origin may not connect; start the server with --allow-origins\n"};
    return {};
}

Headers sharingHeaders(const Request& request) {
    if (!request.headers.contains("origin")) return {};
    return {{"access-control-allow-origin", request.header("origin")},
            {"access-control-allow-methods", "GET, POST, PATCH, DELETE"},
            {"access-control-allow-headers", "Authorization, Content-Type, Link, NGSILD-Tenant"},
            {"access-control-expose-headers", "Location, Link, NGSILD-Results-Count"},
            {"vary", "Origin"}};
}

std::optional<Caller> identify(const Settings& settings, const Request& request, Response& refusal) {
    constexpr std::string_view scheme = "bearer ";
    const Target target = Target::parse(request.target);
    const std::string header = request.header("authorization");
    const std::string token =
        lowerCase(header).starts_with(scheme) ? header.substr(scheme.size()) : target.value("token");
    std::optional<Rank> rank = rankOf(settings, trim(token));
    if (!rank) {
        refusal = {401,
                   {{"www-authenticate", "Bearer"}},
                   token.empty() ? "this server needs a token\n" : "that token is wrong\n"};
        return {};
    }
    if (const std::string role = lowerCase(target.value("role")); !role.empty()) {
        const auto* const named = std::ranges::find(rankNames, role);
        if (named == rankNames.end()) {
            refusal = {400, {}, "the roles are instructor, trainee and viewer\n"};
            return {};
        }
        rank = std::min(*rank, static_cast<Rank>(named - rankNames.begin()));
    }
    return Caller{settings.readOnly ? Rank::Viewer : *rank, shortName(trim(target.value("name")))};
}

}  // namespace vtb::live
