#include "rig.hpp"

#include <vtb/forecast.hpp>

using namespace vtb;
using namespace vtb::test;

namespace {

std::string bystander() {
    return fmt::format(R"(<qemu.Obc name="other" firmware="{}"/>)", probeFor("zynq7000"));
}

}  // namespace

TEST_CASE("a guest is saved, resumed and rewound on both boards, also while it is ahead") {
    for (const std::string& board : boards) {
        for (const std::string& company : {std::string(), bystander()}) {
            INFO(board, company);
            checkTimeTravel(Probe{board, "w", "", progress, disturbances + company, "10 ms"}.model(),
                            {0_ms, 3'141'593_ns, 5'500'001_ns});
        }
    }
}

// With company the guest runs on to its next access, so that most of these snapshots catch it inside an instruction.
TEST_CASE("saving and restoring at any moment changes nothing") {
    for (const std::string& board : boards) {
        const Probe probe{board, "w", "", progress, disturbances + bystander(), "6 ms"};
        Rig straight(probe);
        straight.run();
        Rig saving(probe);
        saving.until(1100_us);
        for (int i = 0; i < 120; ++i) {
            // Runs of single steps meet each of the accesses that follow one another closely.
            if (i % 30 == 0) saving.wait(777'777_ns);
            saving.step();
            const Snapshot snapshot = saving.snapshot();
            if (i % 3 != 0) continue;
            saving.wait(50_us);
            saving.restore(snapshot);
        }
        REQUIRE(saving.now() < Time() + 6_ms);
        saving.run();
        CHECK_MESSAGE(saving.hash() == straight.hash(), board);
    }
}

TEST_CASE("a snapshot holds the guest itself, and only the pages that it uses") {
    Rig rig({"zynq7000", "w", "", progress, bystander()});
    rig.until(5_ms);
    const std::size_t size = rig.snapshot().bytes().size();
    CHECK(size > 2 * 16'384);  // their page tables alone
    CHECK(size < 1'000'000);   // of 1 GiB
}

TEST_CASE("a branch runs a QEMU of its own on another thread") {
    const Probe probe{"mps2-an385", "w", "", progress, disturbances};
    Rig rig(probe);
    rig.until(6_ms);
    Forecast same(rig, {}, Time() + 20_ms, {{"obc/result:value"}, 1_ms});
    Forecast off(rig, {Command::set("obc:powered", false)}, Time() + 20_ms, {{"obc/result:value"}, 1_ms});
    rig.run();
    CHECK(rig["obc/result:value"] != 0);
    CHECK(same.wait().columns[0].back().as<double>() == rig["obc/result:value"]);
    CHECK(off.wait().columns[0].back().as<double>() == 0);
}

TEST_CASE("a computer that is made or deleted in mid-run is rewound too") {
    Rig rig(modelOf(""));
    rig.keepHistory();
    rig.until(100_ms);
    rig.post(Command::create("late", "qemu.Obc",
                             {{"firmware", buildFolder() + "/share/vtb/firmware/blink-zynq7000.elf"}, {"pins", "7"}}));
    rig.until(149_ms);
    CHECK(rig["late:gpio7.out"] == 0);
    rig.until(151_ms);
    CHECK(rig["late:gpio7.out"] == 1);
    const std::uint64_t hash = rig.hash();
    rig.post(Command::remove("late"));
    rig.until(200_ms);
    rig.rewind(Time() + 140_ms);
    rig.until(150'500_us);
    CHECK(rig["late:gpio7.out"] == 1);
    rig.rewind(Time() + 50_ms);
    rig.until(151_ms - 1_ns);
    CHECK(rig.hash() == hash);
}

TEST_CASE("the examples pass --verify") {
    const Scratch scratch;
    for (const char* model : {"blink", "two-computers"}) {
        const Outcome outcome =
            shell(scratch, fmt::format("vtb run '{}/models/{}.xml' --verify", sourceFolder(), model));
        CHECK_MESSAGE(outcome.status == 0, outcome.err);
    }
}
