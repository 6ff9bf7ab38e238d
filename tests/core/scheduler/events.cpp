#include <simulate.hpp>

#include <vtb/class.hpp>
#include <vtb/connector.hpp>
#include <vtb/driven_scheduler.hpp>

#include <queue>
#include <random>
#include <set>

using namespace vtb;
using namespace vtb::test;

namespace {

struct Actor final : Component {
    static void describe(Class<Actor>& c) {
        c.method("fire", &Actor::fire, "");
        c.port("port", &Actor::port,
               {.name = "Mail", .multiplicity = PortKind::anyNumber, .message = &typeOf<std::string>()},
               &Actor::receive, "");
    }
    void fire(int number) { onFire(*this, number); }
    void undescribed() {}
    void receive(MessagePort& /*port*/, const std::string& text) { onReceive(*this, text); }
    void settle() override { onSettle(*this); }

    using Component::after, Component::at, Component::cancel, Component::requestSettle, Component::send;

    MessagePort port;
    std::function<void(Actor&, int)> onFire;
    std::function<void(Actor&, const std::string&)> onReceive;
    std::function<void(Actor&)> onSettle;
};

struct Stage {
    Stage() {
        addSchedulerClasses(catalog);
        catalog.add<Actor>("Actor");
    }
    Actor& actor(const std::string& name, Node* parent = nullptr) {
        auto& made = database.create<Actor>(parent != nullptr ? *parent : database.root(), name);
        made.onFire = [this](const Actor& self, int number) { log.push_back(self.name() + std::to_string(number)); };
        made.onSettle = [this](const Actor& self) { log.push_back(self.name() + " settles"); };
        made.onReceive = [this](const Actor& self, const std::string& text) {
            log.push_back(self.name() + " gets " + text + " at " + toString(self.now()));
        };
        return made;
    }

    Catalog catalog;
    Database database{catalog};
    DrivenScheduler scheduler{database};
    Texts log;
};

/// Drives the scheduler and a std::priority_queue with the same random events, and compares their order.
class Race : Stage {
public:
    explicit Race(unsigned seed) : random_(seed) {
        for (int i = 0; i < 5; ++i) actors_.push_back(&actor(std::to_string(i)));
        for (Actor* each : actors_) each->onFire = [this](Actor&, int number) { fired(number); };
        scheduler.initialize();
    }

    void run() {
        for (int burst = 0; burst < 40; ++burst) {
            for (auto count = random_() % 400; count > 0; --count) act();
            (void)scheduler.nextTime();  // looking must not stop earlier events from being added
            scheduler.advance(scheduler.now() + delay());
            round_ = 0;
        }
        budget_ = 0;
        scheduler.advance(Time() + (1_s * 4'000'000'000));
        CHECK(pending_.empty());
        CHECK(mismatches_ == 0);
    }

private:
    using Key = std::tuple<std::int64_t, int, std::size_t, int>;  // time, round, place in the model, count

    Duration delay() {
        return {static_cast<std::int64_t>(random_() %
                                          (std::uint64_t{1} << (random_() % 4 == 0 ? random_() % 44 : random_() % 8)))};
    }

    void act() {
        if (random_() % 3 == 0 && !handles_.empty()) {
            const std::size_t number = handles_.size() - 1 - (random_() % std::min<std::size_t>(handles_.size(), 300));
            mismatches_ +=
                scheduler.cancel(handles_[number]) == (pending_.erase(static_cast<int>(number)) == 1) ? 0 : 1;
            return;
        }
        const std::size_t who = random_() % actors_.size();
        const auto number = static_cast<int>(handles_.size());
        const Duration wait = delay();
        handles_.push_back(actors_[who]->after(wait, &Actor::fire, number));
        reference_.emplace((scheduler.now() + wait).ns, wait.ns == 0 ? round_ + 1 : 0, who, number);
        pending_.insert(number);
    }

    void fired(int number) {
        while (!pending_.contains(std::get<3>(reference_.top()))) reference_.pop();
        const auto [time, round, who, expected] = reference_.top();
        mismatches_ += expected == number && time == scheduler.now().ns ? 0 : 1;
        pending_.erase(number);
        round_ = round;
        for (auto count = random_() % 4; count > 0 && budget_ > 0; --count, --budget_) act();
    }

    std::mt19937_64 random_;
    std::vector<Actor*> actors_;
    std::vector<EventHandle> handles_;
    std::priority_queue<Key, std::vector<Key>, std::greater<>> reference_;
    std::set<int> pending_;
    int round_ = 0;
    int budget_ = 10'000;
    int mismatches_ = 0;
};

}  // namespace

TEST_CASE("the queue orders as a reference heap does with ties and cancellation") {
    for (unsigned seed = 1; seed <= 12; ++seed) {
        CAPTURE(seed);
        Race(seed).run();
    }
}

TEST_CASE_FIXTURE(Stage, "an instant runs in rounds by place in the model and then settles") {
    Node& group = database.create<Node>(database.root(), "group");
    Actor& b = actor("b");
    Actor& a = actor("a", &group);  // made later, but earlier in the model
    scheduler.initialize();
    b.after(1_s, &Actor::fire, 1);
    a.after(1_s, &Actor::fire, 2);
    a.after(1_s, &Actor::fire, 1);
    a.onFire = [&](Actor&, int number) {
        log.push_back("a" + std::to_string(number));
        if (number != 2) return;
        b.requestSettle();
        a.requestSettle();
        a.requestSettle();
        a.after({}, &Actor::fire, 3);
    };
    a.onSettle = [&](Actor&) {
        log.emplace_back("a settles");
        a.after({}, &Actor::fire, 4);
    };
    scheduler.advance(Time() + 1_s);
    CHECK(log == Texts{"a2", "a1", "b1", "a3", "a settles", "a4", "b settles"});
    CHECK(scheduler.eventCount() == 5);
}

TEST_CASE_FIXTURE(Stage, "an event must name a described method and a time to come") {
    Actor& a = actor("a");
    CHECK_ERROR(a.after(1_s, &Actor::fire, 1), "is not in a run");
    scheduler.advance(Time() + 2_s);
    CHECK_ERROR(a.at(Time() + 1_s, &Actor::fire, 1), "has passed");
    CHECK_ERROR(a.after(1_s, &Actor::undescribed), "c.method");
}

TEST_CASE_FIXTURE(Stage, "messages arrive as events and can be intercepted") {
    Actor& a = actor("a");
    actor("b");
    Actor& c = actor("c");
    database.connect("a:port", "b:port");
    Wire& toC = database.connect("a:port", "c:port").wires().front();
    scheduler.initialize();
    const Subscription drop = toC.intercept([](const Value& text) { return text.as<std::string>() != "secret"; });
    c.onReceive = [&](const Actor&, const std::string& text) {
        log.push_back("c gets " + text + " from " + scheduler.sender()->name());
    };
    a.send(a.port, "hello", 1_ms);
    a.send(a.port, "secret", 2_ms);
    CHECK(log.empty());
    scheduler.advance(Time() + 1_s);
    CHECK(log == Texts{"b gets hello at 0.001 s", "c gets hello from a", "b gets secret at 0.002 s"});
}

TEST_CASE_FIXTURE(Stage, "a deleted node gets no events but what it sent still arrives") {
    Actor& a = actor("a");
    Actor& b = actor("b");
    database.connect("a:port", "b:port");
    scheduler.initialize();
    for (int i = 0; i < 10; ++i) actor("filler" + std::to_string(i), &a);
    a.after(2_s, &Actor::fire, 2);
    a.send(a.port, "farewell", 3_s);
    b.after(3_s, &Actor::fire, 1);
    a.onFire = [&](Actor& self, int) {
        self.requestSettle();
        database.remove(self);
    };
    a.after(1_s, &Actor::fire, 1);
    scheduler.advance(Time() + 5_s);
    CHECK(database.garbage() == 0);
    CHECK(log == Texts{"b1", "b gets farewell at 3 s"});
}

TEST_CASE_FIXTURE(Stage, "an endless instant stops the run and names the loop") {
    Actor& a = actor("ping");
    Actor& b = actor("pong");
    actor("bystander");
    database.connect("ping:port", "pong:port");
    a.onReceive = b.onReceive = [](Actor& self, const std::string& text) { self.send(self.port, text); };
    a.onSettle = [](Actor& self) { self.requestSettle(); };
    a.onFire = [](Actor& self, int) { self.requestSettle(); };
    scheduler.initialize();
    SUBCASE("of events") {
        a.send(a.port, "ball", 1_s);
        CHECK_ERROR(scheduler.advance(Time() + 2_s),
                    "the instant at 1 s does not end: the loop through ping, pong lets");
    }
    SUBCASE("of settle calls") {
        a.after(1_s, &Actor::fire, 0);
        CHECK_ERROR(scheduler.advance(Time() + 2_s), "the loop through ping lets");
    }
}

TEST_CASE_FIXTURE(Stage, "cancelled events do not pile up") {
    Actor& a = actor("a");
    EventHandle timeout;
    a.onFire = [&](Actor&, int) {
        a.cancel(timeout);
        timeout = a.after(1'000'000_s, &Actor::fire, 0);
        a.after(1_ms, &Actor::fire, 0);
    };
    scheduler.initialize();
    a.fire(0);
    for (int second = 1; second <= 10; ++second) scheduler.advance(Time() + (1_s * second));
    const std::size_t before = allocationCount();
    scheduler.advance(Time() + 200_s);
    CHECK(allocationCount() == before);
}
