// The proxies of a real computer and a real router. Each has the ports of the class that it replaces.
#include "bridge.hpp"

#include <vtb/can/can.hpp>
#include <vtb/catalog.hpp>
#include <vtb/connector.hpp>
#include <vtb/path.hpp>
#include <vtb/serial/i2c.hpp>
#include <vtb/serial/uart.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::bridge {
namespace {

enum class Socket : std::uint8_t { Uart, Can, I2c, SpaceWire, Input, Output };

/// Takes the place of a bridge, and refuses a connector that leads anywhere but to another of its class.
class Unbridged final : public Component {
public:
    static void describe(Class<Unbridged>& c) {
        c.help("Stands behind a proxy's port that has no bridge.");
        c.inner();
        c.parameter("kind", &Unbridged::kind_, "Of that port")
            .choices({"uart", "can", "i2c", "spw", "input", "output"})
            .shaping();
        c.parameter("refusal", &Unbridged::refusal_, "What it says to a connector; if empty, it takes any").fixed();
        c.shape([](Shape& shape) {
            const auto kind = shape.value("kind").as<Socket>();
            if (kind >= Socket::Input) {
                shape.add(kind == Socket::Input ? Role::Input : Role::Output, "port", typeOf<bool>(), "Leads nowhere");
                return;
            }
            const std::array kinds{serial::uartKind(), can::nodeKind(), serial::i2cKind(), PortKind{"spacewire.Port"}};
            shape.addPort("port", kinds.at(static_cast<std::size_t>(kind)), "Leads nowhere");
        });
    }

    void prepare() override {
        if (refusal_->empty()) return;
        keep(database().onConnection([this](Node& connector) {
            for (const Wire& wire : static_cast<Connector&>(connector).wires()) {
                if (!connector.isAlive() || (wire.from().node != this && wire.to().node != this)) continue;
                const Node* const other = wire.from().node == this ? wire.to().node : wire.from().node;
                if (dynamic_cast<const Unbridged*>(other) == nullptr) throw Error(*refusal_);
            }
        }));
    }

private:
    Parameter<Socket> kind_;
    Parameter<std::string> refusal_;
};

class Proxy : public Node {
public:
    static void describe(Class<Proxy>& c) {
        c.help("Stands for real equipment. Each port leads to the bridge of its name among the children.");
        c.abstract();
        c.parameter("ignore", &Proxy::ignore_, "Ports that may be connected though they have no bridge").fixed();
    }

    void prepare() final {
        if (!offered_.empty()) return;
        offerAll();
        for (const std::string_view name : split(*ignore_, " \t\r\n,;")) requirePort(name, "'ignore' names");
        for (const Node* child : children()) {
            if (dynamic_cast<const Bridge*>(child) != nullptr && !isSignals(*child))
                requirePort(child->name(), "a bridge is called");
        }
    }

protected:
    virtual void offerAll() = 0;

    void offer(const std::string& name, Socket kind) {
        offered_.push_back(name);
        Database& model = database();
        std::string target = kind >= Socket::Input ? signalFor(name, kind) : bridgeFor(name, kind);
        if (target.empty()) {
            const bool ignored = std::ranges::count(split(*ignore_, " \t\r\n,;"), name) != 0;
            const std::string refusal = fmt::format("{}:{} is connected, but has no bridge; {}name it in 'ignore'",
                                                    path(), name, cureFor(name, kind));
            model.prepare(model.create(*this, "bridge.Unbridged", "no-" + name,
                                       {{"kind", kind}, {"refusal", ignored ? "" : refusal}}));
            target = "no-" + name + ":port";
        }
        model.prepare(model.create<Port>(*this, name, {{"of", target}}));
    }

private:
    static bool isSignals(const Node& node) { return node.classInfo().inherits("bridge.Signals"); }
    static const char* classFor(Socket kind) {
        return kind == Socket::Uart ? "bridge.Serial" : kind == Socket::Can ? "bridge.Can" : "bridge.SpaceWire";
    }

    static std::string cureFor(const std::string& name, Socket kind) {
        if (kind == Socket::I2c) return "there is none for I2C, so remove the connector, or ";
        if (kind < Socket::Input)
            return fmt::format(R"(put <{} name="{}"/> inside the proxy, or )", classFor(kind), name);
        return fmt::format(R"(put <bridge.Signals {}="{}:boolean"/> inside the proxy, or )",
                           kind == Socket::Input ? "inputs" : "outputs", name);
    }

    void requirePort(std::string_view name, std::string_view how) const {
        if (std::ranges::count(offered_, name) == 0)
            throw Error(fmt::format("{} '{}', but its ports are {}", how, name, join(offered_, ", ")));
    }

    std::string bridgeFor(const std::string& name, Socket kind) {
        Node* const child = findChild(name);
        if (child == nullptr) return {};
        if (kind == Socket::I2c || !child->classInfo().inherits(classFor(kind)))
            throw Error(fmt::format("'{}' is a {}, which does not fit that port", name, child->classInfo().name()));
        return name + (kind == Socket::Uart ? ":uart" : kind == Socket::Can ? ":can" : ":spw");
    }

    std::string signalFor(const std::string& name, Socket kind) {
        for (Node* child : children()) {
            const Member* const member = isSignals(*child) ? child->classInfo().findMember(name) : nullptr;
            if (member == nullptr || member->role != (kind == Socket::Input ? Role::Input : Role::Output)) continue;
            // As on an emulated computer, it is on unless something drives it.
            if (name == "powered" && member->type().kind == Kind::Boolean) child->property(*member).publish(true);
            return escapeName(child->name()) + ":" + name;
        }
        return {};
    }

    Parameter<std::string> ignore_;
    std::vector<std::string> offered_;
};

class RealComputer final : public Proxy {
public:
    static void describe(Class<RealComputer>& c) {
        c.help(
            "Stands for a real computer, with the ports of a qemu.Obc. 'powered' and the pins lead to a "
            "bridge.Signals.");
        c.parameter("board", &RealComputer::board_, "Whose ports it has").choices({"zynq7000", "mps2-an385"}).fixed();
        c.parameter("pins", &RealComputer::pins_, "The numbers of the GPIO pins that get ports").fixed();
    }

private:
    enum class Board : std::uint8_t { Zynq, Mps2 };

    void offerAll() override {
        const bool isZynq = *board_ == Board::Zynq;
        offer("powered", Socket::Input);
        for (int i = 0; i < (isZynq ? 2 : 5); ++i) offer(fmt::format("uart{}", i), Socket::Uart);
        for (int i = 0; i < 2 && isZynq; ++i) offer(fmt::format("can{}", i), Socket::Can);
        for (int i = 0; i < 2 && isZynq; ++i) offer(fmt::format("i2c{}", i), Socket::I2c);
        if (isZynq) offer("spw", Socket::SpaceWire);
        for (const std::string_view pin : split(*pins_, " \t\r\n,;")) {
            if (!std::ranges::all_of(pin, isDigit))
                throw Error(fmt::format("'{}' is no pin; 'pins' lists numbers", pin));
            offer(fmt::format("gpio{}.in", pin), Socket::Input);
            offer(fmt::format("gpio{}.out", pin), Socket::Output);
        }
    }

    Parameter<Board> board_;
    Parameter<std::string> pins_;
};

class RealRouter final : public Proxy {
public:
    static void describe(Class<RealRouter>& c) {
        c.help("Stands for a real SpaceWire router, with the ports port1, port2 and so on.");
        c.parameter("ports", &RealRouter::ports_, "How many it has").atLeast(1).atMost(31).fixed();
    }

private:
    void offerAll() override {
        for (int i = 1; i <= *ports_; ++i) offer(fmt::format("port{}", i), Socket::SpaceWire);
    }

    Parameter<int> ports_{4};
};

}  // namespace

void addProxies(Plugin& plugin) {
    plugin.add<Unbridged>("Unbridged");
    plugin.add<Proxy>("Proxy");
    plugin.add<RealComputer>("Obc");
    plugin.add<RealRouter>("Router");
}

}  // namespace vtb::bridge
