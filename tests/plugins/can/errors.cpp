#include "network.hpp"

#include <random>

using namespace vtb;
using namespace vtb::can;
using namespace vtb::test;

TEST_CASE("a lone node becomes error-passive, stays at 128, and is heard once another joins") {
    CanNetwork net("ab");
    net['b'].configure({.mode = Mode::ListenOnly});
    net['a'].configure({.reportErrors = true});
    net['a'].offer("123#DEADBEEF");
    net.until(20_ms);
    const auto errors = net['a'].all(Said::Error);
    // Its 68 bits, the delimiter and the ACK slot; then 6 of flag, 8 of delimiter and 3 of intermission.
    CHECK(errors.at(0).ns == 70'000);
    CHECK(errors.at(1).ns - errors.at(0).ns == 87'000);
    CHECK(errors.at(17).ns - errors.at(16).ns == 95'000);
    CHECK(errors[0].message.cause == Cause::AckError);
    CHECK(errors[10].message.status == Status{ErrorState::Active, 88, 0});
    CHECK(errors[11].message.status == Status{ErrorState::Warning, 96, 0});
    CHECK(errors[15].message.status == Status{ErrorState::Passive, 128, 0});
    CHECK(net['a'].status() == Status{ErrorState::Passive, 128, 0});
    net['b'].configure({});
    net.until(21_ms);
    CHECK(net['b'].frames() == Texts{"123#DEADBEEF"});
    CHECK(net['a'].status() == Status{ErrorState::Warning, 127, 0});
}

TEST_CASE("a bit error costs an error frame and a retransmission") {
    CanNetwork net("ab");
    net.node("bus").call("corrupt", 1);
    net['a'].offer("123#DEADBEEF");
    net.until(1_ms);
    // The last CRC bit is hit. The receiver objects to the delimiter, one bit into the sender's flag.
    CHECK(net['a'].all(Said::Sent).at(0).message.start.ns == 1000 * (68 + 7 + 8 + 3));
    CHECK(net['b'].all(Said::Changed).at(0).message.status.receiveErrors == 1);
    CHECK(net['a'].status().transmitErrors == 7);
    CHECK(net['b'].status().receiveErrors == 0);
    CHECK(net['b'].frames().size() == 1);
}

TEST_CASE("32 errors lead to bus-off, which ends after 128 runs of 11 recessive bits") {
    CanNetwork net("abc");
    net.node("bus").call("corrupt", 32);
    net['a'].offer("123#DEADBEEF");
    const auto offAndBack = [&] {
        const auto changes = net['a'].all(Said::Changed);
        REQUIRE(changes.size() == 33);
        CHECK(changes[30].message.status.state == ErrorState::Passive);
        CHECK(changes[31].message.status == Status{ErrorState::BusOff, 256, 0});
        CHECK(changes[32].message.status == Status{});
        CHECK(net['a'].frames(Said::Sent).size() == 1);
        return std::pair(changes[31].ns, changes[32].ns);
    };
    SUBCASE("on an idle bus") {
        net.until(20_ms);
        const auto [off, back] = offAndBack();
        CHECK(back - off >= 1000 * (6 + (128 * 11)));
        CHECK(back - off <= 1000 * (12 + (128 * 11)));
        CHECK(net['b'].status().receiveErrors == 31);
    }
    SUBCASE("on a busy bus, where each frame ends in one run") {
        while (net['a'].status().state != ErrorState::BusOff) net.step();
        net['b'].configure({.capacity = 200});
        for (int i = 0; i < 200; ++i) net['b'].offer("200#");
        net.until(40_ms);
        // The error frame's own end is the first run.
        CHECK(offAndBack().second == net['b'].all(Said::Sent).at(126).ns + 3000);
    }
    SUBCASE("only when asked") {
        net['a'].configure({.autoRecover = false});
        net['a'].say(Message::recover(net['a'].port), 15_ms);
        net.until(20_ms);
        CHECK(offAndBack().second == (15_ms + 11_us * 128).ns);
    }
}

TEST_CASE("an application sees its controller go off the bus, and can reset it") {
    CanNetwork net("b", canBus() + onBus("can.Source", "s", "frame='123##1AA' period='100 ms' autoRecover='false'"));
    net.post(Command::call("bus:corrupt", 20));
    net.until(150_ms);
    CHECK(net['b'].frames() == Texts{"123##1AA", "123##3AA"});  // error-passive, it sets ESI
    CHECK(net.at("s:tec") == (20 * 8) - 1);
    net.post(Command::call("bus:corrupt", 13));
    net.until(350_ms);
    CHECK(net.at("s:busOff") == 1);
    CHECK(net.at("s:errorState") == 3);
    CHECK(net.at("s:queued") == 2);
    net.node("s").call("reset");
    net.until(450_ms);
    CHECK(net.at("s:busOff") == 0);
    CHECK(net.at("s:busOffs") == 1);
    CHECK(net.at("s:dropped") == 2);
    CHECK(net.at("s:sent") == 3);
}

TEST_CASE("two nodes that send one id collide, unless their frames are equal") {
    CanNetwork net("abc");
    net['a'].offer("123#11");
    net['b'].offer("123#11");
    net.until(1_ms);
    CHECK(net['c'].frames() == Texts{"123#11"});
    CHECK(net['a'].all(Said::Sent).size() + net['b'].all(Said::Sent).size() == 2);
    net['a'].offer("123#22");
    net['b'].offer("123#11");
    net.until(10_ms);
    CHECK(net.at("bus:errorFrames") == 16);  // until both are passive
    CHECK(net['c'].frames() == Texts{"123#11", "123#11", "123#22"});
}

TEST_CASE("a node that cannot read a frame destroys it until it is error-passive") {
    for (const Settings& settings : {Settings{.fd = FdSupport::Destroys}, Settings{.bitrate = 500e3}}) {
        CanNetwork net("abcd");
        net['c'].configure(settings);
        net['d'].configure({.fd = FdSupport::Ignores});
        net['a'].offer("123##0AA");
        net.until(10_ms);
        CHECK(net.at("bus:errorFrames") == 15);  // 9 points each
        CHECK(net['c'].status().state == ErrorState::Passive);
        CHECK(net['b'].frames().size() == 1);
        CHECK(net['c'].frames().empty());
        CHECK(net['d'].heard.size() == 1);
    }
}

TEST_CASE("a cut leaves two buses, and restoring joins them") {
    CanNetwork net("abcd");
    net.node("bus").call("cut", "c d:can");
    net['a'].offer("100#");
    net['c'].offer("200#");
    net.until(1_ms);
    CHECK(net['b'].frames() == Texts{"100#"});
    CHECK(net['d'].frames() == Texts{"200#"});
    CHECK(net['d'].all(Said::Received)[0].message.start == Time());
    net.node("bus").call("restore", "");
    net['c'].offer("300#");
    net.until(1_ms + 20_us);
    net.post(Command::set("bus:connected", "false"));
    net.until(5_ms);
    CHECK(net['c'].status().state == ErrorState::Passive);
    CHECK(net['b'].frames().size() == 1);
    net.post(Command::set("bus:connected", "true"));
    net.until(6_ms);
    CHECK(net['b'].frames() == Texts{"100#", "300#"});
    CHECK_ERROR(net.node("bus").call("cut", "bus"), "'bus' is not on the bus");
}

TEST_CASE("seeded bit errors hit their share of frames, and lose none") {
    const auto run = [](int seed) {
        Simulation simulation(
            runtime(), Document::parse(fmt::format("<Model format='1' stop='6' seed='{}'>{}{}{}</Model>", seed,
                                                   canBus("bitErrorRate='0.0005'"), onBus("can.Controller", "c"),
                                                   onBus("can.Source", "s", "frame='123#DEADBEEF' count='50000'")),
                                       "m.xml"));
        simulation.run();
        const double chance = 1 - std::pow(1 - 0.0005, 78);
        const double errors = realAt(simulation, "bus:errorFrames");
        CHECK(std::abs(errors - (50000 * chance / (1 - chance))) < 4 * std::sqrt(50000 * chance));
        CHECK(realAt(simulation, "s:sent") == 50000);
        // An error in the last bit of EOF, one in 78, delivers a frame twice.
        CHECK(std::abs(realAt(simulation, "c:received") - 50000 - (errors / 78)) < 4 * std::sqrt(errors / 78));
        return simulation.hash();
    };
    CHECK(run(1) == run(1));
    CHECK(run(1) != run(2));
}

TEST_CASE("dropped frames are acknowledged, counted and not received") {
    CanNetwork net("", canBus("faultFilters='200'") + onBus("can.Controller", "c") +
                           onBus("can.Source", "kept", "frame='100#' period='1 ms' count='2000'") +
                           onBus("can.Source", "hit", "frame='200#' period='1 ms' count='2000'"));
    net.node("bus").call("drop", 3);
    net.until(999900_us);
    CHECK(net.at("c:received") == 2000 - 3);
    net.post(Command::set("bus:dropRate", "0.25"));
    net.until(3_s);
    CHECK(std::abs(net.at("bus:dropped") - 253) < 4 * std::sqrt(1000 * 0.25 * 0.75));
    CHECK(net.at("c:received") + net.at("bus:dropped") == 4000);
    CHECK(net.at("hit:received") == 2000);
    CHECK(net.at("hit:sent") == 2000);
}

TEST_CASE("a babbling node starves those below it, whose queues overflow") {
    CanNetwork net("", canBus() + onBus("can.Controller", "idiot", "babbling='true' babbleFrame='200#00'") +
                           onBus("can.Source", "above", "frame='100#' period='1 ms' count='100'") +
                           onBus("can.Source", "below", "frame='300#' period='1 ms' count='100' queue='10'"));
    net.until(100_ms);
    CHECK(net.at("bus:load") == 1);
    CHECK(net.at("above:sent") == 100);
    CHECK(net.at("below:sent") == 0);
    CHECK(net.at("below:dropped") == 90);
    net.post(Command::set("idiot:babbling", "false"));
    net.until(102_ms);
    CHECK(net.at("below:sent") == 10);
}

TEST_CASE("a snapshot within a frame, an error frame, a cut or bus-off resumes to the same result") {
    const std::string body =
        canBus("dataBitrate='3 Mbit/s' bitErrorRate='0.002' dropRate='0.1' loadWindow='1 ms'") +
        onBus("can.Source", "a", "frame='100#0000' payload='random' period='400 us' jitter='100 us'") +
        onBus("can.Source", "b", "frame='200##1000000000000000000000000' payload='counting'") +
        onBus("can.Controller", "c") +
        R"(<scenario.Action at='1 ms' call='bus:cut' value='a'/><scenario.Action at='2 ms' call='bus:restore'/>
        <scenario.Action at='3 ms' call='bus:corrupt' value='70'/><scenario.Action at='4 ms' set='b:frame' value='201#'/>
        <scenario.Action at='11 ms' disconnect='b:can' to='bus:nodes'/>
        <scenario.Action at='12 ms' connect='b:can' to='bus:nodes'/>)";
    const Document model = Document::parse("<Model format='1' stop='15 ms'>" + body + "</Model>", "m.xml");
    std::vector<Duration> times;
    for (Duration time = 20_us; time < 15_ms; time = time + 331_us) times.push_back(time);
    checkTimeTravel(model, times);
    Simulation simulation(runtime(), model);
    simulation.run();
    CHECK(realAt(simulation, "a:busOffs") + realAt(simulation, "b:busOffs") >= 1);
    CHECK(realAt(simulation, "b:queued") == 1);
}

TEST_CASE("the example passes its checks, and fails when the cable is not mended") {
    const Scratch scratch;
    const std::string run = "vtb run " + sourceFolder() + "/models/can-network.xml";
    const Outcome whole = shell(scratch, run + " --verify");
    CHECK_MESSAGE(whole.status == 0, whole.err);
    const Outcome broken = shell(scratch, run + " --set mend:at=900ms");
    CHECK(broken.status == 1);
    CHECK_CONTAINS(broken.err, "freshOnceMended");
    checkTimeTravel(openModel(runtime(), sourceFolder() + "/models/can-network.xml"),
                    {10_ms + 50_us, 600_ms, 1012_ms, 1400_ms});
}

TEST_CASE("whatever nodes and faults do, each offer gets one answer") {
    std::mt19937 random(7);
    CanNetwork net("abcd", canBus("bitErrorRate='0.003'") + onBus("can.Source", "s", "frame='102#00' oneShot='true'") +
                               onBus("can.Controller", "e", "babbleFrame='101#01' queue='1'"));
    const auto chance = [&](unsigned oneIn) { return random() % oneIn == 0; };
    std::size_t offers = 0;
    for (Duration time; time < 400_ms; time = time + Duration{static_cast<std::int64_t>(random() % 80'000)}) {
        net.until(time);
        CanProbe& probe = net[static_cast<char>('a' + (random() % 4))];
        Message offer = Message::offer(probe.port, {.id = 0x100U + (chance(2) ? 0 : 1), .fd = chance(9)}, random() % 3);
        offer.frame.data.resize(random() % 2);
        offer.replaces = chance(4);
        probe.say(offer);
        ++offers;
        if (chance(5)) probe.say(Message::withdraw(probe.port, random() % 3));
        if (chance(90)) probe.say(Message::reset(probe.port));
        if (chance(9)) {
            probe.configure({.mode = chance(5) ? static_cast<Mode>(random() % 3) : Mode::Normal,
                             .order = static_cast<QueueOrder>(random() % 2),
                             .capacity = static_cast<std::uint32_t>(random() % 4),
                             .oneShot = chance(3),
                             .reportErrors = chance(2),
                             .fd = static_cast<FdSupport>(random() % 3)});
        }
        if (chance(20)) net.post(Command::call(chance(2) ? "bus:cut" : "bus:restore", chance(3) ? "" : probe.name()));
        if (chance(50)) net.post(Command::set("bus:connected", !chance(4)));
        if (chance(50)) net.post(Command::set("e:babbling", chance(2)));
    }
    net.post(
        {Command::call("bus:restore", ""), Command::set("bus:connected", true), Command::set("e:babbling", false)});
    for (const char name : {'a', 'b', 'c', 'd'}) net[name].configure({});
    net.until(600_ms);
    std::size_t answers = 0;
    for (const char name : {'a', 'b', 'c', 'd'})
        answers += net[name].all(Said::Sent).size() + net[name].all(Said::Failed).size();
    CHECK(answers == offers);
    CHECK(net.at("bus:frames") > 1000);
    CHECK(net.at("e:queued") == 0);
}

TEST_CASE_FIXTURE(Scratch, "a node with another bit rate than its bus is named once") {
    model("m.xml",
          canBus() + onBus("can.Source", "s", "frame='123#00' bitrate='250 kbit/s'") + onBus("can.Controller", "c"));
    const std::string said = shell(*this, "vtb run m.xml --until '10 ms'").err;
    CHECK_CONTAINS(said, "runs at 250000 bit/s and the bus at 1000000");
    CHECK(said.find("runs at") == said.rfind("runs at"));
}
