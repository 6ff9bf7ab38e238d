#include "classes.hpp"
#include "controller.hpp"

namespace vtb::can {
namespace {

class Gateway final : public Controller {
public:
    static void describe(Class<Gateway>& c) {
        c.help(
            "Half of a bridge between buses: hands the frames that it receives to the other half, which sends them.");
        const PortKind frames{
            .name = "can.Frames", .help = "Whole frames, between two gateways", .message = &typeOf<Frame>()};
        c.port("far", &Gateway::far_, frames, &Gateway::forward, "To the other can.Gateway");
    }
    Gateway() : Controller(QueueOrder::Fifo) {}

private:
    void received(const Message& message) override { send(far_, message.frame); }
    void forward(MessagePort& /*port*/, const Frame& frame) { offer(frame); }

    MessagePort far_;
};

}  // namespace

void addGateway(Plugin& plugin) {
    plugin.add<Gateway>("Gateway");
}

}  // namespace vtb::can
