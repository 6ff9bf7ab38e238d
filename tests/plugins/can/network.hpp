#pragma once

#include <simulate.hpp>

#include <vtb/can/can.hpp>

#include <fmt/core.h>

namespace vtb::test {

/// A node from outside the plugin, with two ports. It keeps what it hears.
class CanProbe final : public Component {
public:
    struct Heard {
        std::int64_t ns = 0;
        std::string port;
        can::Message message;
    };

    static void describe(Class<CanProbe>& c) {
        c.port("can", &CanProbe::port, can::nodeKind(), &CanProbe::hear, "To a bus");
        c.port("other", &CanProbe::other, can::nodeKind(), &CanProbe::hear, "To a bus");
    }
    void say(const can::Message& message, Duration delay = {}) {
        send(message.port == can::Message::keyOf(port) ? port : other, message, delay);
    }
    void offer(const std::string& frame, Duration delay = {}, std::uint64_t tag = 0) {
        say(can::Message::offer(port, can::parseFrame(frame), tag), delay);
    }
    void configure(const can::Settings& settings) { say(can::Message::configure(port, settings)); }

    std::vector<Heard> all(can::Message::Type type) const {
        std::vector<Heard> found;
        for (const Heard& each : heard) {
            if (each.message.type == type) found.push_back(each);
        }
        return found;
    }
    Texts frames(can::Message::Type type = can::Message::Type::Received) const {
        Texts found;
        for (const Heard& each : all(type)) found.push_back(toString(each.message.frame));
        return found;
    }
    can::Status status() const { return heard.back().message.status; }

    MessagePort port;
    MessagePort other;
    std::vector<Heard> heard;

private:
    void hear(MessagePort& from, const can::Message& message) {
        heard.push_back({now().ns, from.member().name, message});
    }
};

/// An element, with a connector to the bus.
inline std::string onBus(const std::string& type, const std::string& name, const std::string& attributes = "") {
    return fmt::format("<{} name='{}' {}/><Connector from='{}:can' to='bus:nodes'/>", type, name, attributes, name);
}

inline std::string canBus(const std::string& attributes = "") {
    return "<can.Bus name='bus' bitrate='1 Mbit/s' " + attributes + "/>";
}

/// A started model in which a bit takes a microsecond, with a probe on its bus for each letter of `probes`.
class CanNetwork : public Simulation {
public:
    explicit CanNetwork(const std::string& probes, const std::string& body = canBus())
        : Simulation(withProbe(), modelOf(body + probesOf(probes))) {
        start();
    }
    CanProbe& operator[](char name) const { return static_cast<CanProbe&>(node(std::string(1, name))); }
    Node& node(const std::string& name) const { return *database().root().findChild(name); }
    void until(Duration time) { runUntil(Time() + time); }
    double at(const std::string& path) const { return realAt(*this, path); }

private:
    static Runtime& withProbe() {
        [[maybe_unused]] static const ClassInfo& added = test::runtime().add<CanProbe>("test.CanProbe");
        return test::runtime();
    }
    static std::string probesOf(const std::string& names) {
        std::string elements;
        for (const char name : names) elements += onBus("test.CanProbe", std::string(1, name));
        return elements;
    }
};

using Said = can::Message::Type;

}  // namespace vtb::test
