#pragma once

#include "routes.hpp"

namespace vtb::spacewire {

/// What a router remembers of one port, for its registers.
struct PortRecord {
    std::uint32_t faults = 0;
    std::uint32_t received = 0;
    std::uint32_t sent = 0;

    static void describe(Record<PortRecord>& r) {
        r.name("spacewire.PortRecord")
            .field("faults", &PortRecord::faults)
            .field("received", &PortRecord::received)
            .field("sent", &PortRecord::sent);
    }
};

/// A wormhole routing switch. The end with index i is port i + 1; port 0 is the configuration port.
class Router final : public Device {
public:
    static void describe(Class<Router>& c);
    void prepare() override;
    void validate() override;
    void initialize() override;
    void start() override;
    void settle() override;

    void examine(End& input) override;
    void deliver(End& end, Cargo cargo) override;
    void offer(End& output) override;
    void sent(End& end, Feed feed, bool whole) override;
    void linkChanged(End& end) override;
    void stalled(End& input, bool atRest) override;
    void blocked(End& end) override;

    void noteDeadlock(const std::string& cycle);

private:
    /// Bits of a port's status register.
    enum class Fault : std::uint16_t { Disconnect = 0x100, Parity = 0x200, InvalidAddress = 0x400, Timeout = 0x800 };
    enum class Routing : std::uint8_t { Manual, Shortest, Adaptive };

    static void describeState(Class<Router>& c);
    void applyParameters() override;
    void tick(End& end, std::uint8_t code) override;
    void expired(End& input) override;

    void route(End& input);
    bool isHopeless(std::uint32_t wanted);
    void discard(End& input, State<std::int64_t>& reason);
    void note(const End& end, Fault fault);
    void enterRoutes(const std::vector<Route>& routes);
    void computeRoutes();
    void setTimeout(Duration timeout);
    std::uint32_t existingPorts() const;

    // The configuration port, in router_registers.cpp.

    std::uint32_t readRegister(std::uint64_t address, const End& entry);
    void writeRegister(std::uint64_t address, std::uint32_t value);
    rmap::Status authorise(const rmap::Command& command, std::uint32_t length) const;

    Parameter<int> ports_{4};
    Parameter<std::string> routes_;
    Parameter<Routing> routing_;
    Parameter<Duration> delay_;
    Parameter<Duration> timeout_;
    Parameter<bool> dropWhenDown_{true};
    Parameter<int> key_;

    State<std::int64_t> runningPorts_;
    State<std::int64_t> packets_;
    State<std::int64_t> dropped_;
    State<std::int64_t> invalidAddresses_;
    State<std::int64_t> timeouts_;
    State<std::int64_t> undeliverable_;
    State<std::int64_t> empty_;
    State<std::int64_t> linkErrors_;
    State<std::int64_t> commands_;
    State<std::int64_t> refusedCommands_;
    State<std::int64_t> deadlocks_;
    State<std::string> deadlock_;
    State<Duration> wait_;
    State<Duration> maxWait_;

    State<std::vector<std::uint32_t>> table_;
    State<Bytes> deletes_;
    State<std::vector<PortRecord>> records_;
    State<Duration> activeTimeout_;
    State<Duration> givenTimeout_;
    State<std::string> givenRoutes_;
    State<std::uint32_t> identity_;
};

}  // namespace vtb::spacewire
