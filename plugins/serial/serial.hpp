#pragma once

#include <vtb/plugin.hpp>

namespace vtb::serial {

void addUart(Plugin& plugin);
void addLine(Plugin& plugin);
void addI2cBus(Plugin& plugin);
void addI2cDevice(Plugin& plugin);
void addI2cControllers(Plugin& plugin);

inline void increment(State<std::int64_t>& counter, std::int64_t amount = 1) {
    counter = *counter + amount;
}

/// What a line and a bus share: the faults that a scenario can put on them.
class Medium : public Component {
public:
    static void describe(Class<Medium>& c);

protected:
    bool isConnected() const { return *connected_; }
    /// Whether this character or byte is lost. It is counted.
    bool loses();
    /// A mask of the bits to flip among that many. They are counted.
    std::uint32_t errorsAmong(int bits);

private:
    void cut() { property("connected").publish(false); }
    void restore() { property("connected").publish(true); }

    Parameter<bool> connected_{true};
    Parameter<double> bitErrorRate_;
    Parameter<double> dropRate_;
    State<std::int64_t> bitErrors_;
    State<std::int64_t> dropped_;
    RandomStream random_;
};

}  // namespace vtb::serial
