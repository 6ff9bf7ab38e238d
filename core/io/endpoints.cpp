#include "endpoints.hpp"

#include "descriptor.hpp"

#include <vtb/text.hpp>

#include <fcntl.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/stat.h>
#include <termios.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <filesystem>

namespace vtb {
namespace {

void setOption(int socket, int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
}

std::string reasonInErrno() {
    return std::generic_category().message(errno);
}

speed_t speedOf(int baud) {
    static constexpr std::array<std::pair<int, speed_t>, 23> speeds{
        {{300, B300},           {600, B600},           {1200, B1200},         {2400, B2400},
         {4800, B4800},         {9600, B9600},         {19'200, B19200},      {38'400, B38400},
         {57'600, B57600},      {115'200, B115200},    {230'400, B230400},    {460'800, B460800},
         {500'000, B500000},    {576'000, B576000},    {921'600, B921600},    {1'000'000, B1000000},
         {1'152'000, B1152000}, {1'500'000, B1500000}, {2'000'000, B2000000}, {2'500'000, B2500000},
         {3'000'000, B3000000}, {3'500'000, B3500000}, {4'000'000, B4000000}}};
    const auto distance = [&](const auto& speed) { return std::abs(speed.first - baud); };
    const auto nearest = std::ranges::min(speeds, {}, distance);
    if (distance(nearest) > baud / 100)
        throw Error(fmt::format("a serial device cannot be set to {} bit/s; the nearest is {}", baud, nearest.first));
    return nearest.second;
}

void setFraming(termios& settings, const std::string& framing) {
    static constexpr std::array<tcflag_t, 4> sizes{CS5, CS6, CS7, CS8};
    static constexpr std::array<tcflag_t, 5> parities{0, PARENB, PARENB | PARODD, PARENB | PARODD | CMSPAR,
                                                      PARENB | CMSPAR};
    const std::size_t parity = framing.size() == 3 ? std::string_view("NEOMS").find(framing[1]) : std::string::npos;
    if (parity == std::string::npos || framing[0] < '5' || framing[0] > '8')
        throw Error(fmt::format("'{}' is no framing; write it like 8N1", framing));
    settings.c_cflag &= ~static_cast<tcflag_t>(CSIZE | PARENB | PARODD | CMSPAR | CSTOPB | CRTSCTS);
    settings.c_cflag |= CLOCAL | CREAD | sizes.at(framing[0] - '5') | parities.at(parity);
    settings.c_cflag |= framing[2] == '2' ? CSTOPB : 0;
    settings.c_iflag &= ~static_cast<tcflag_t>(IXOFF | IXANY);
}

/// One that a killed run has left. The terminal's number may since have gone to another, which is then the younger.
bool isStalePtyLink(const std::string& link, const std::string& own) {
    std::error_code failure;
    const std::filesystem::path target = std::filesystem::read_symlink(link, failure);
    struct stat ofLink{};
    struct stat ofTerminal{};
    if (target.parent_path() != "/dev/pts" || lstat(link.c_str(), &ofLink) != 0) return false;
    return target == own || stat(target.c_str(), &ofTerminal) != 0 ||
           std::tie(ofTerminal.st_ctim.tv_sec, ofTerminal.st_ctim.tv_nsec) >
               std::tie(ofLink.st_mtim.tv_sec, ofLink.st_mtim.tv_nsec);
}

}  // namespace

NetworkAddress NetworkAddress::parse(std::string_view text, int usualPort) {
    text = trim(text);
    const bool isNumber = std::ranges::all_of(text, isDigit);
    const std::size_t colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
    std::string_view host = isNumber ? "" : trim(text.substr(0, colon));
    const bool hasPort = isNumber || colon != std::string_view::npos;
    const std::string_view digits = hasPort ? trim(isNumber ? text : text.substr(colon + 1)) : "";
    const bool isBracketed = host.starts_with('[') && host.ends_with(']');
    if (isBracketed) host = host.substr(1, host.size() - 2);
    NetworkAddress address{.port = usualPort};
    const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), address.port);
    const bool portHolds =
        hasPort ? read.ec == std::errc() && read.ptr == digits.data() + digits.size() : usualPort != 0;
    if (!portHolds || address.port < 0 || address.port > 65'535 ||
        host.find_first_of(isBracketed ? " /" : " /:[]") != std::string_view::npos) {
        throw Error(fmt::format("'{}' is no address; write HOST:PORT, [IPV6]:PORT, or a port up to 65535", text));
    }
    if (!host.empty()) address.host = host;
    return address;
}

std::string NetworkAddress::text() const {
    return fmt::format("{}:{}", host.find(':') != std::string::npos ? "[" + host + "]" : host, port);
}

SocketAddress SocketAddress::of(const NetworkAddress& address, int family) {
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_family = family, .ai_socktype = SOCK_STREAM};
    addrinfo* list = nullptr;
    if (const int code = getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &list))
        throw Error(
            fmt::format("cannot find the host '{}': {}; give its IP address", address.host, gai_strerror(code)));
    const addrinfo* chosen = list;
    while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
    if (chosen == nullptr) chosen = list;
    SocketAddress found{.size = chosen->ai_addrlen};
    std::memcpy(&found.storage, chosen->ai_addr, found.size);
    freeaddrinfo(list);
    return found;
}

bool SocketAddress::isLoopback() const {
    if (storage.ss_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(&storage)->sin6_addr);
    return ntohl(reinterpret_cast<const sockaddr_in*>(&storage)->sin_addr.s_addr) >> 24U == IN_LOOPBACKNET;
}

int openSocket(const SocketAddress& address, int type) {
    const int made = socket(address.storage.ss_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (made < 0) throw systemError({}, "cannot make a socket");
    return made;
}

int openBoundSocket(const SocketAddress& address, int type, const std::string& name) {
    Descriptor made(openSocket(address, type));
    if (type == SOCK_STREAM) setOption(made.get(), SOL_SOCKET, SO_REUSEADDR, 1);
    if (bind(made.get(), address.get(), address.size) == 0 && (type != SOCK_STREAM || listen(made.get(), 4) == 0))
        return made.release();
    const char* const cure = errno == EADDRINUSE ? "end the program that has it, or choose another port"
                             : errno == EACCES   ? "choose a port from 1024 on"
                                                 : "give an address of this machine";
    throw Error(fmt::format("cannot listen at {}: {}; {}", name, reasonInErrno(), cure));
}

int boundPort(int socket) {
    sockaddr_in6 address{};  // both families have the port in the same place
    socklen_t size = sizeof address;
    getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin6_port);
}

void tuneStream(int socket) {
    setOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    setOption(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    setOption(socket, IPPROTO_TCP, TCP_KEEPIDLE, 2);
    setOption(socket, IPPROTO_TCP, TCP_KEEPINTVL, 1);
    setOption(socket, IPPROTO_TCP, TCP_KEEPCNT, 3);
    setOption(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, 30'000);
}

void tuneDatagrams(int socket) {
    setOption(socket, SOL_SOCKET, SO_RCVBUF, 8 << 20);
}

int openTerminal(const Channel::Options& options) {
    const speed_t speed = speedOf(options.baud);
    Descriptor device(open(options.path.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
    if (!device) {
        const char* const cure = errno == EACCES  ? "join the group that owns it, usually 'dialout'"
                                 : errno == EBUSY ? "end the program that has it"
                                                  : "plug it in, or find its name with 'ls /dev/serial/by-id'";
        throw Error(fmt::format("cannot open the serial device {}: {}; {}", options.path, reasonInErrno(), cure));
    }
    termios settings{};
    if (tcgetattr(device.get(), &settings) != 0)
        throw Error(fmt::format("{} is no serial device; give one such as /dev/ttyUSB0", options.path));
    cfmakeraw(&settings);
    setFraming(settings, options.framing);
    cfsetspeed(&settings, speed);
    // A pseudo-terminal takes no parity, and has no need of one.
    if (tcsetattr(device.get(), TCSANOW, &settings) != 0 && errno != EINVAL)
        throw systemError(options.path, "cannot be set up");
    return device.release();
}

std::string peerOfPty(int master) {
    std::array<char, 64> name{};
    ptsname_r(master, name.data(), name.size());
    return name.data();
}

int openPty(const std::string& link) {
    namespace fs = std::filesystem;
    Descriptor master(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
    if (!master || unlockpt(master.get()) != 0) throw systemError(link, "cannot make a pseudo-terminal");
    const std::string name = peerOfPty(master.get());
    // Once its other side has been open, the master shows whether it is open again.
    const Descriptor other(open(name.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
    termios settings{};
    tcgetattr(other.get(), &settings);
    cfmakeraw(&settings);
    tcsetattr(other.get(), TCSANOW, &settings);
    std::error_code failure;
    if (isStalePtyLink(link, name)) fs::remove(link, failure);
    fs::create_symlink(name, link, failure);
    if (failure) throw Error(fmt::format("cannot make the link {}: {}; choose another name", link, failure.message()));
    return master.release();
}

void removePtyLink(int master, const std::string& link) {
    std::error_code ignored;
    if (std::filesystem::read_symlink(link, ignored) == peerOfPty(master)) std::filesystem::remove(link, ignored);
}

}  // namespace vtb
