#pragma once

#include <vtb/plugin.hpp>

#include <chrono>

namespace vtb::dds {

/// Internal. Who can be heard. Participants meet only if their domain and tag are the same.
struct Reach {
    int domain = 0;
    std::string tag;
    std::string interface;           ///< Empty for loopback.
    std::vector<std::string> peers;  ///< Hosts, which go with an interface.
};

/// Internal. As the model's dds.Network has it; loopback without one. The tag is empty unless the model gives one.
VTB_EXPORT Reach reachOf(Database& model);
/// Internal. A tag that no other run has.
VTB_EXPORT std::string uniqueTag();

/// Internal. Carries messages to all others on its topic, reliably and in order, once they have heard this one.
class VTB_EXPORT Broadcast {
public:
    Broadcast(const Reach& reach, const std::string& topic);
    ~Broadcast();
    Broadcast(const Broadcast&) = delete;
    Broadcast& operator=(const Broadcast&) = delete;

    /// False if it cannot be sent just now, because somebody is far behind.
    bool send(std::string_view message);
    /// Nothing if the time is up. The bytes are valid until the next call.
    std::optional<std::string_view> receive(std::chrono::milliseconds timeout);
    /// Waits until all have got what was sent, or the time is up.
    void flush(std::chrono::milliseconds timeout);

private:
    struct State;

    std::unique_ptr<State> state_;
};

}  // namespace vtb::dds
