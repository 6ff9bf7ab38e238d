#include "network.hpp"
#include "reference.hpp"

#include <algorithm>
#include <map>
#include <random>

using namespace vtb;
using namespace vtb::test;

namespace {

constexpr int routerCount = 4;
constexpr int nodeCount = 2 * routerCount;
/// A packet's length modulo this names its source on every link, however much of its path is left.
constexpr int lengthStep = (5 * nodeCount) + 1;

struct Traffic {
    std::vector<int> rates;  ///< In Mbit/s. Each direction of each link draws one.
    int packets = 0;
    int longest = 0;  ///< In steps of length.
    Duration span;    ///< Over which they are offered.
    int holds = 0;    ///< Times at which a node holds back for a while.
    int nullBits = 8;
    double drift = 0;  ///< The share of the time so far by which an arrival may differ, beyond the bound.
};

struct Agreement {
    double worst = 0;       ///< The largest difference of an arrival, in characters for each link crossed.
    double concession = 0;  ///< In characters.
    double longestWait = 0;
    int concessions = 0;
    int grants = 0;
    int creditStalls = 0;
};

/// Four routers in a line, with two nodes each, in the plugin and in the reference. Ports 1 and 2 lead to nodes, 3 to
/// the left and 4 to the right.
class Comparison {
public:
    Comparison(const Traffic& traffic, unsigned seed) : traffic_(traffic), random_(seed) {
        build();
        plan();
    }

    Agreement run() {
        const Time end = runPlugin();
        for (const Step& step : steps_) {
            reference_.runUntil(step.time);
            if (step.bytes.empty()) {
                reference_.ports[step.node].holding = step.holding;
            } else {
                reference_.send(step.node, step.node, step.bytes);
            }
        }
        reference_.runUntil(end.ns + 200'000);
        const double character = 10'000.0 / *std::min_element(traffic_.rates.begin(), traffic_.rates.end());
        Agreement agreement{0,
                            static_cast<double>(reference_.concession) / character,
                            longestWait_ / character,
                            reference_.concessions,
                            reference_.grants,
                            reference_.creditStalls};
        std::size_t packets = 0;
        for (int node = 0; node < nodeCount; ++node) {
            const std::vector<reference::Arrival>& expected = reference_.ports[node].arrivals;
            REQUIRE(arrivals_[node].size() == expected.size());
            packets += expected.size();
            for (std::size_t i = 0; i < expected.size(); ++i) {
                REQUIRE(arrivals_[node][i].bytes == expected[i].bytes);
                const int links = 2 + std::abs((sourceOf(expected[i].bytes) / 2) - (node / 2));
                const auto difference = static_cast<double>(std::abs(arrivals_[node][i].time - expected[i].time)) -
                                        (traffic_.drift * static_cast<double>(expected[i].time));
                agreement.worst = std::max(agreement.worst, difference / character / links);
            }
        }
        REQUIRE(packets == traffic_.packets);
        return agreement;
    }

private:
    struct Step {
        std::int64_t time = 0;
        int node = 0;
        Bytes bytes;  ///< None for a change of `holding`.
        bool holding = false;
    };

    static int sourceOf(std::int64_t length) { return static_cast<int>((length - 1) % lengthStep) / 5; }
    static int portTowards(int router, int node) {
        return node / 2 == router ? 1 + (node % 2) : node / 2 < router ? 3 : 4;
    }
    int draw(std::int64_t count) { return static_cast<int>(random_() % count); }

    void link(int a, const std::string& pathA, int b, const std::string& pathB) {
        const int forth = traffic_.rates[draw(std::ssize(traffic_.rates))];
        const int back = traffic_.rates[draw(std::ssize(traffic_.rates))];
        const std::string name = fmt::format("link{}", a);
        body_ += cable(name, pathA, pathB, fmt::format("rate='{}e6' rateBack='{}e6'", forth, back));
        reference_.ports[a].peer = b;
        reference_.ports[a].bitTime = 1000 / forth;
        reference_.ports[b].peer = a;
        reference_.ports[b].bitTime = 1000 / back;
        counters_[a] = name + ":bytes";
        counters_[b] = name + ":bytesBack";
    }

    void build() {
        reference_.nullBits = traffic_.nullBits;
        reference_.routers.resize(routerCount);
        for (int node = 0; node < nodeCount; ++node) {
            reference_.addPort();
            body_ += fmt::format("<spacewire.Source name='n{}' count='0' logicalAddress='{}'/>", node, 40 + node);
        }
        for (int router = 0; router < routerCount; ++router) {
            body_ += fmt::format("<spacewire.Router name='r{}' routing='shortest'/>", router);
            for (int port = 0; port < 4; ++port) reference_.addPort(router);
            reference::Router& own = reference_.routers[router];
            for (int node = 0; node < nodeCount; ++node) own.table[40 + node] = portTowards(router, node);
            for (const int side : {0, 1}) {
                const int node = (2 * router) + side;
                link(node, fmt::format("n{}:spw", node), own.ports[side], fmt::format("r{}:port{}", router, side + 1));
            }
            if (router == 0) continue;
            link(reference_.routers[router - 1].ports[3], fmt::format("r{}:port4", router - 1), own.ports[2],
                 fmt::format("r{}:port3", router));
        }
    }

    void plan() {
        const auto someTime = [&] { return 30'000 + (5 * std::int64_t{draw(traffic_.span.ns / 5)}); };
        for (int i = 0; i < traffic_.packets; ++i) {
            const int from = draw(nodeCount);
            const int to = (from + 1 + draw(nodeCount - 1)) % nodeCount;
            Bytes bytes;
            if (draw(2) == 0) {
                for (int router = from / 2; router != to / 2; router += to > from ? 1 : -1)
                    bytes.push_back(static_cast<std::uint8_t>(portTowards(router, to)));
                bytes.push_back(static_cast<std::uint8_t>(portTowards(to / 2, to)));
            }
            bytes.resize(
                bytes.size() + 1 + (std::size_t{5} * from) + (std::size_t{lengthStep} * draw(traffic_.longest)),
                static_cast<std::uint8_t>(40 + to));
            steps_.push_back({someTime(), from, bytes});
        }
        for (int i = 0; i < traffic_.holds; ++i) {
            const Step hold{someTime(), draw(nodeCount), {}, true};
            steps_.push_back(hold);
            steps_.push_back({hold.time + (traffic_.span.ns / 20), hold.node, {}, false});
        }
        std::stable_sort(steps_.begin(), steps_.end(), [](const Step& a, const Step& b) { return a.time < b.time; });
    }

    Time runPlugin() {
        Network network(body_);
        Time last;
        for (const auto& [port, counter] : counters_) {
            if (port < nodeCount) continue;
            std::deque<int>& order = reference_.ports[port].order;
            network.watch(counter, [&order](std::int64_t length) { order.push_back(sourceOf(length)); });
        }
        for (int node = 0; node < nodeCount; ++node) {
            network.watch(fmt::format("n{}:bytes", node), [&, node](std::int64_t length) {
                last = network.now();
                arrivals_[node].push_back({last.ns, length});
            });
        }
        for (const Step& step : steps_) {
            network.until({step.time});
            if (step.bytes.empty()) {
                network.set(fmt::format("n{}:hold", step.node), step.holding);
            } else {
                network.call(fmt::format("n{}:send", step.node), step.bytes);
            }
        }
        network.until(1_s);
        for (int router = 0; router < routerCount; ++router)
            longestWait_ = std::max(longestWait_, static_cast<double>(network[fmt::format("r{}:maxWait", router)]));
        return last;
    }

    Traffic traffic_;
    std::mt19937 random_;
    reference::Network reference_;
    std::string body_;
    std::map<int, std::string> counters_;  ///< Of the bytes that each port of the reference sends.
    std::vector<Step> steps_;
    std::array<std::vector<reference::Arrival>, nodeCount> arrivals_;
    double longestWait_ = 0;
};

void checkAgreement(const Traffic& traffic, double bound = 4, unsigned firstSeed = 1) {
    Agreement all;
    for (unsigned seed = firstSeed; seed < firstSeed + 10; ++seed) {
        const Agreement one = Comparison(traffic, seed).run();

        all = {std::max(all.worst, one.worst),
               std::max(all.concession, one.concession),
               std::max(all.longestWait, one.longestWait),
               all.concessions + one.concessions,
               all.grants + one.grants,
               all.creditStalls + one.creditStalls};
    }
    MESSAGE(
        fmt::format("worst {:.2f} characters a link; {} of {} grants conceded, by up to {:.1f} characters; longest "
                    "wait {:.0f} characters",
                    all.worst, all.concessions, all.grants, all.concession, all.longestWait));
    CHECK(all.worst <= bound);
    CHECK(all.concession <= 4);
    // Without these, the traffic would prove nothing about contention and blocking.
    CHECK(all.longestWait > 100);
    CHECK(all.creditStalls > 10'000);
}

}  // namespace

TEST_CASE("arrivals agree with the character-level reference under contention") {
    checkAgreement({.rates = {200}, .packets = 200, .longest = 12, .span = 1500_us});
}

TEST_CASE("arrivals agree with the character-level reference when nodes hold back") {
    checkAgreement({.rates = {200}, .packets = 200, .longest = 12, .span = 2_ms, .holds = 12});
}

TEST_CASE("arrivals agree with the character-level reference for short packets") {
    checkAgreement({.rates = {200}, .packets = 300, .longest = 2, .span = 500_us, .holds = 6});
}

TEST_CASE("arrivals agree with the character-level reference at mixed rates") {
    const Traffic traffic{.rates = {200, 100, 50}, .packets = 100, .longest = 12, .span = 2_ms, .holds = 6};
    checkAgreement(traffic);
    // Now and then a burst behind a slow link is misplaced, by up to one FCT's worth. Seed 48 has such a case.
    checkAgreement(traffic, 8, 41);
}

TEST_CASE("arrivals agree with the character-level reference in overload") {
    // The plugin starts a packet on an idle link at once, not after the NULL in progress. In a network that never
    // empties, those fractions of a character add up; without them the plain bound holds.
    checkAgreement({.rates = {200}, .packets = 200, .longest = 25, .span = 100_us, .drift = 0.0005});
    checkAgreement({.rates = {200}, .packets = 200, .longest = 25, .span = 100_us, .nullBits = 1});
}

TEST_CASE("arrivals agree with the character-level reference where the shortest packets fill the network") {
    for (unsigned seed = 100; seed < 120; ++seed)
        CHECK(Comparison({.rates = {200}, .packets = 600, .longest = 1, .span = 300_us}, seed).run().worst <= 8);
}
