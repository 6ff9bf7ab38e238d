#include "devices.hpp"

#include <vtb/connector.hpp>

#include <fmt/core.h>

namespace vtb::qemu {
namespace {

struct Site {
    std::uint32_t address;
    int irq;
};

class Fitter {
public:
    explicit Fitter(Node& computer) : computer_(computer), database_(computer.database()) {}

    void add(std::string_view type, const std::string& name, Site site, std::vector<Setting> settings) {
        settings.insert(settings.end(), {{"address", site.address}, {"irq", site.irq}});
        addNode(type, name, settings);
    }
    void addNode(std::string_view type, const std::string& name, const std::vector<Setting>& settings) {
        if (const Node* taken = computer_.findChild(name); taken != nullptr)
            throw Error(fmt::format("the board has a '{}' of its own; give the child another name", name));
        database_.prepare(database_.create(computer_, database_.catalog().get(type), name, settings));
    }
    void offer(const std::string& name, const std::string& port) {
        database_.prepare(database_.create<Port>(computer_, name, {{"of", port}}));
    }
    /// Devices called `stem` and a number, each with the port `stem`.
    void addEach(std::string_view type, std::string_view stem, std::initializer_list<Site> sites,
                 const std::vector<Setting>& settings) {
        for (const Site& site : sites) {
            const std::string name = fmt::format("{}{}", stem, &site - sites.begin());
            add(type, name, site, settings);
            offer(name, fmt::format("{}:{}", name, stem));
        }
    }
    void addGpio(std::string_view type, Site site, const std::string& pins, unsigned count) {
        const std::vector<unsigned> numbers = parsePins(pins, count);
        add(type, "gpio", site, {{"pins", pins}});
        for (const unsigned pin : numbers) {
            for (const char* way : {"in", "out"})
                offer(fmt::format("gpio{}.{}", pin, way), fmt::format("gpio:{}{}", way, pin));
        }
    }

private:
    Node& computer_;
    Database& database_;
};

}  // namespace

void addBoardDevices(Node& computer, const BoardSettings& settings) {
    Fitter fitter(computer);
    const Setting console{"console", settings.console};
    if (settings.kind == BoardKind::Mps2) {
        fitter.addEach("qemu.CmsdkUart", "uart",
                       {{0x4000'4000, 0}, {0x4000'5000, 2}, {0x4000'6000, 4}, {0x4000'7000, 18}, {0x4000'9000, 20}},
                       {console});
        fitter.addGpio("qemu.CmsdkGpio", {0x4001'0000, 6}, settings.pins, cmsdkPinCount);
        return;
    }
    fitter.addEach("qemu.ZynqUart", "uart", {{0xe000'0000, 59}, {0xe000'1000, 82}},
                   {console, {"clock", settings.uartClock}});
    fitter.addEach("qemu.ZynqCan", "can", {{0xe000'8000, 60}, {0xe000'9000, 83}}, {{"clock", settings.canClock}});
    fitter.addEach("qemu.ZynqI2c", "i2c", {{0xe000'4000, 57}, {0xe000'5000, 80}}, {{"clock", settings.i2cClock}});
    fitter.add("qemu.SpaceWireDma", "spwDma", {0x43c0'0000, 61}, {});
    // Its link is enabled until the first reset, so that computed routes lead to it.
    fitter.addNode("spacewire.Interface", "spw", {{"hold", true}, {"logicalAddress", settings.spwAddress}});
    computer.database().connect("spwDma:host", "spw:host", &computer);
    fitter.offer("spw", "spw:spw");
    fitter.addGpio("qemu.ZynqGpio", {0xe000'a000, 52}, settings.pins, zynqPinCount);
}

}  // namespace vtb::qemu
