#include "../bench.hpp"

#include <ns3/nstime.h>
#include <ns3/object-factory.h>
#include <ns3/simulator.h>

namespace bench {
namespace {

struct HeldEvent {
    void fire() {
        ++*fired;
        schedule();
    }
    void schedule() {
        ns3::Simulator::Schedule(ns3::TimeStep(static_cast<std::uint64_t>(work->delay(state))), &HeldEvent::fire, this);
    }

    const HoldWork* work;
    std::int64_t state;
    std::int64_t* fired;
};

}  // namespace

Measurement holdInNs3(const HoldWork& work) {
    ns3::Simulator::SetScheduler(ns3::ObjectFactory("ns3::PriorityQueueScheduler"));
    std::int64_t fired = 0;
    std::vector<HeldEvent> holders;
    holders.reserve(static_cast<std::size_t>(work.pending));
    for (int i = 0; i < work.pending; ++i) holders.emplace_back(HeldEvent{&work, i, &fired}).schedule();
    return bestWindow(
        [&](int window) {
            // Scheduled a second time, so that it follows every other event at the window's last nanosecond.
            const ns3::Time left =
                ns3::TimeStep(static_cast<std::uint64_t>(HoldWork::windowEnd(window))) - ns3::Simulator::Now();
            ns3::Simulator::Schedule(left, +[] { ns3::Simulator::Stop(ns3::Time()); });
            ns3::Simulator::Run();
            return fired;
        },
        3);
}

}  // namespace bench
