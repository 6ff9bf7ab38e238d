#pragma once

#include <simulate.hpp>
#include <vtb/spacewire/host.hpp>

#include <fmt/core.h>

namespace vtb::test {

/// When every link has first reached Run: ErrorReset, ErrorWait, then a NULL and an FCT at 10 Mbit/s.
inline constexpr std::int64_t linkUp = 6400 + 12800 + 800 + 400;

/// Nanoseconds for a packet at 100 Mbit/s, the rate of `cable`.
constexpr std::int64_t wireTime(std::int64_t bytes) {
    return ((10 * bytes) + 4) * 10;
}

inline std::string join(const std::string& from, const std::string& to) {
    return fmt::format("<Connector from='{}' to='{}'/>\n", from, to);
}

inline std::string cable(const std::string& name, const std::string& a, const std::string& b,
                         const std::string& attributes = "rate='100 Mbit/s'") {
    return fmt::format("<spacewire.Link name='{}' {}/>", name, attributes) + join(a, name + ":a") +
           join(name + ":b", b);
}

/// A node with a link of its own, called NAMELink, to a router's port.
inline std::string attach(const std::string& type, const std::string& name, const std::string& port,
                          const std::string& attributes = "") {
    return fmt::format("<spacewire.{} name='{}' {}/>", type, name, attributes) +
           cable(name + "Link", name + ":spw", port);
}

inline std::string action(const std::string& at, const std::string& attributes) {
    return fmt::format("<scenario.Action at='{}' {}/>\n", at, attributes);
}

inline Bytes hex(const std::string& text) {
    return ValueFormat{.type = &typeOf<Bytes>()}.parse(text).as<Bytes>();
}

inline Document shortModel(const std::string& body) {
    return Document::parse("<Model format='1' stop='2 ms'>\n" + body + "\n</Model>\n", "model.xml");
}

/// A simulation with short ways to its members.
class Network : public Simulation {
public:
    explicit Network(const std::string& body) : Simulation(test::runtime(), shortModel(body)) {}

    Network& until(Duration time) {
        runUntil(Time() + time);
        return *this;
    }
    Value get(const std::string& path) const { return database().property(path).get(); }
    /// An integer or a Boolean, or a time in nanoseconds.
    std::int64_t operator[](const std::string& path) const { return static_cast<std::int64_t>(get(path).digest()); }
    void set(const std::string& path, const Value& value) { apply(Command::set(path, value)); }
    void call(const std::string& path, const Value& argument = {}) { apply(Command::call(path, argument)); }
    void apply(Command command) {
        std::string error = "not applied";
        post(std::move(command), [&](const CommandResult& result) { error = result.error; });
        runUntil(now());
        if (!error.empty()) throw Error(error);
    }
    /// Calls `hear(change)` whenever a counter moves.
    void watch(const std::string& path, std::function<void(std::int64_t)> hear) {
        watches_.push_back(database().property(path).subscribe(
            [hear = std::move(hear), before = std::int64_t{0}](const Property& counter) mutable {
                const auto value = counter.get().as<std::int64_t>();
                hear(value - std::exchange(before, value));
            }));
    }

private:
    std::vector<Subscription> watches_;
};

}  // namespace vtb::test
