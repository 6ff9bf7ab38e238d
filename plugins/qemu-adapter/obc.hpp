#pragma once

#include "devices.hpp"
#include "firmware.hpp"
#include "machine.hpp"

#include <set>

namespace vtb::qemu {

/// The proxy of one emulated computer. obc.cpp sets it up, obc_running.cpp keeps it in step, obc_state.cpp saves it.
///
/// The guest runs ahead of the model until it reaches its limit, touches a peripheral or falls asleep. There it stands
/// until the model has caught up. An event may end the runner's step at any time, but that never moves the guest.
class Obc final : public Runner {
public:
    static void describe(Class<Obc>& c);
    Obc() : Runner(LateInput::RollsBack) {}

    void prepare() override;
    void initialize() override;
    void start() override;
    void finish() override;
    Time limit() override { return Time::never(); }
    Time advance(Time limit) override;
    void rollBack(Time /*time*/) override {}
    void stopped() override { catchUp(); }
    bool saveState(PrivateState& state) override;
    void restoreState(const PrivateState& state) override;

    const Board& board();
    const Firmware& firmware();
    /// Reads "symbol", "symbol+4" or "0x20000010". The size is what remains of the symbol, or 0 if that is unknown.
    Firmware::Symbol locate(std::string_view place);
    /// Throws if it does not fit beside the memories and the other peripherals.
    void admit(const Peripheral& peripheral);
    void updateLines();
    bool readMemory(std::uint64_t address, std::span<std::uint8_t> bytes);
    bool writeMemory(std::uint64_t address, std::span<const std::uint8_t> bytes);
    void reportStray(std::uint32_t address, const std::string& what);

private:
    /// Where the guest stands. It depends on the quantum, so it is kept out of the properties.
    struct Guest {
        Time position;
        Time epoch;     ///< When the guest's clock showed 0. That clock stands still while the power is off.
        Time horizon;   ///< The limit of its last run.
        Time deadline;  ///< While it sleeps.
        Duration busy;
        Stop stop = StopLimit;
        bool isNews = false;  ///< The model has not yet reached that stop.
        bool showsBusy = false;
        std::uint32_t address = 0;
        std::uint32_t size = 0;
        std::uint32_t value = 0;
        std::uint64_t levels = 0;      ///< Of the interrupt lines,
        std::uint64_t seenLevels = 0;  ///< and what the guest knows of them.
        std::uint64_t changedLines = 0;
        bool resetIsDue = false;
        bool powerHasFailed = false;
        bool isPowered = true;
        std::string abortReason;

        bool isInAccess() const { return stop == StopRead || stop == StopWrite; }
        static void describe(Record<Guest>& r);
    };

    void addDevices();
    void launch();
    void countComputers(const Obc* leaving);
    void reset();
    void flipBit(const std::string& place);
    void poke();

    void runGuest();
    void writeOrder(Channel& channel);
    void readReport(Time from);
    void catchUp();
    void serveAccess();
    std::uint32_t readRegister(std::uint32_t address);
    Peripheral* peripheralAt(std::uint32_t address) const;
    void noteCrash();
    void restart();
    void resetPeripherals();
    void noteInput();
    void enterAccessAgain();

    Parameter<BoardKind> boardKind_;
    Parameter<std::string> firmwareFile_;
    Parameter<double> clock_;
    Parameter<int> memory_{512};
    Parameter<std::string> pins_;
    Parameter<Console> console_;
    Parameter<double> uartClock_{100e6};
    Parameter<double> canClock_{24e6};
    Parameter<double> i2cClock_{1e9 / 9};
    Parameter<double> ttcClock_{1e9 / 9};
    Parameter<int> spwAddress_{254};
    Parameter<int> gdbPort_;
    Parameter<bool> waitsForGdb_;
    Parameter<std::string> program_{usualProgram};
    Parameter<double> timeout_{60.0};
    Input<bool> powered_{true};
    State<bool> running_;
    State<bool> crashed_;
    State<std::int64_t> resets_;
    State<double> maxLateness_;
    State<double> busy_;
    State<std::uint64_t> writeDigest_;

    std::optional<Board> board_;
    std::optional<Firmware> firmware_;
    std::optional<SharedFile> ram_;
    std::optional<Machine> machine_;  ///< None after QEMU has given up on the firmware.
    std::string version_;
    std::vector<NodeId> peripherals_;
    Guest guest_;
    bool hasDevices_ = false;
    bool isAlone_ = true;
    bool isWaitingForGdb_ = false;
    std::uint64_t linesToRepeat_ = 0;
    std::vector<std::uint32_t> polled_;
    std::vector<Range> written_;
    std::uint32_t straysRead_ = 0;
    std::set<std::uint32_t> straysReported_;
};

}  // namespace vtb::qemu
