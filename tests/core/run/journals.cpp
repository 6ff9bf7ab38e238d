#include <simulate.hpp>

#include <vtb/verify.hpp>

using namespace vtb;
using namespace vtb::test;

namespace {

const std::string benchModel =
    R"(<test.Bench name="bench"/><test.Task name="t" period="30 ms"/><Connector from="bench:out" to="t:in"/>)";

/// Returns its hash.
std::uint64_t recordBench(const std::string& journal) {
    Simulation simulation(runtime(), modelOf(benchModel));
    simulation.keepJournal(journal);
    simulation.run();
    simulation.finish();
    return simulation.hash();
}

struct Reading {
    double level = 0;
    std::vector<std::string> words;

    static void describe(Record<Reading>& r) {
        r.name("Reading").field("level", &Reading::level).field("words", &Reading::words);
    }
};

class Taker final : public Component {
public:
    static void describe(Class<Taker>& c) {
        c.state("last", &Taker::last_, "");
        c.state("numbers", &Taker::numbers_, "");
        c.state("friend", &Taker::friend_, "");
        c.method("take", &Taker::take, "");
    }

private:
    void take(const Reading& reading) { last_ = reading; }

    State<Reading> last_;
    State<Array> numbers_;
    State<NodeId> friend_;
};

/// Its first step reads a count that all its instances share.
class Unrepeatable final : public TaskStep {
public:
    static void describe(Class<Unrepeatable>& c) { c.output("out", &Unrepeatable::out_, ""); }
    void calculate(Duration /*step*/) override {
        static int calls = 0;
        out_ = ++calls;
    }

private:
    Output<double> out_;
};

/// Hides how many events it has had, which shows only in when the next one comes.
class Backoff final : public Component {
public:
    static void describe(Class<Backoff>& c) { c.method("tick", &Backoff::tick, ""); }
    void initialize() override { tick(); }

private:
    void tick() { after(1_ms * ++ticks_, &Backoff::tick); }

    int ticks_ = 0;
};

std::optional<Difference> differenceIn(const std::string& body) {
    Simulation simulation(runtime(), modelOf(body));
    const Verification outcome = verify(simulation, Time() + 1_s);
    CHECK(simulation.now() == Time() + 1_s);
    return outcome.difference;
}

}  // namespace

TEST_CASE_FIXTURE(Scratch, "a live external node is refused by name and can save under replay") {
    Simulation live(runtime(), modelOf(benchModel));
    CHECK_ERROR(live.checkSaveable(), "'bench' is a live external node");
    live.run();
    CHECK_ERROR(live.snapshot(), "'bench' is a live external node");
    CHECK_ERROR(live.rewind(Time()), "'bench' is a live external node");

    const std::uint64_t hash = recordBench(path("j"));
    CHECK(hash != live.hash());
    const Journal journal = Journal::read(path("j"));
    CHECK(journal.entries().size() == 10);
    CHECK(journal.end()->hash == hash);
    CHECK(journal.writtenBy() == libraryVersion());
    Simulation replaying(runtime(), modelOf(benchModel));
    replaying.replay(journal);
    CHECK(replaying.mode() == RunMode::Replaying);
    replaying.runUntil(Time() + 400_ms);
    Simulation resumed(runtime(), modelOf(benchModel));
    resumed.replay(journal);
    resumed.restore(Snapshot::parse(replaying.snapshot().bytes(), "s"));
    resumed.run();
    CHECK(resumed.hash() == hash);
    CHECK(!verify(replaying, Time() + 1_s).difference);
    replaying.rewind(Time() + 150_ms);
    replaying.run();
    CHECK(replaying.hash() == hash);
}

TEST_CASE_FIXTURE(Scratch, "a journal that is cut off anywhere replays up to its last whole record") {
    recordBench(path("j"));
    const std::string bytes = read("j");
    const std::vector<Journal::Entry> all = Journal::read(path("j")).entries();
    std::size_t before = 0;
    const std::size_t head = 48 + libraryVersion().size() + Journal::read(path("j")).model().size() + 2;
    for (std::size_t size = head; size < bytes.size(); ++size) {
        const Journal journal = Journal::read(write("cut", bytes.substr(0, size)));
        const std::size_t count = journal.entries().size();
        CHECK(journal.isCutOff());
        REQUIRE(count - before <= 1);
        if (std::exchange(before, count) == count) continue;
        Simulation simulation(runtime(), modelOf(benchModel));
        simulation.replay(journal);
        simulation.run();
        CHECK(simulation.database().property("bench:out").get() == all.at(count - 1).batch.at(0).value);
    }
    CHECK(before == all.size());
    for (std::size_t at = bytes.find('\n') + 5; at < bytes.size(); ++at) {
        std::string flipped = bytes;
        flipped[at] ^= 0x40;
        CHECK_ERROR(Journal::read(write("bad", flipped)), "is damaged");
    }
    CHECK_ERROR(Journal::read(write("new", std::string(bytes).replace(bytes.find('\n') + 1, 1, "\2"))),
                "use a newer vtb");
    CHECK_ERROR(Journal::read(write("text", "<Model/>")), "is not a vtb journal");
}

TEST_CASE_FIXTURE(Scratch, "a journal is on disk record by record and the old one stays until the end") {
    write("j", "old");
    Simulation simulation(runtime(), modelOf(benchModel));
    simulation.keepJournal(path("j"));
    CHECK(read("j") == "old");
    simulation.runUntil(Time() + 350_ms);
    CHECK(Journal::read(path("j")).entries().size() == 3);
    CHECK(read("j.previous") == "old");
    simulation.finish();
    CHECK(list() == Texts{"j"});
}

TEST_CASE_FIXTURE(Scratch, "a journal holds records and arrays and references and no refused command") {
    runtime().add<Taker>("test.Taker");
    const Reading reading{1.5, {"a", "b c"}};
    {
        Simulation simulation(runtime(), modelOf("<test.Taker name='t'/><Node name='n'/>"));
        simulation.keepJournal(path("j"));
        simulation.post({Command::call("t:take", reading), Command::set("t:numbers", Array{1, 2}),
                         Command::set("t:friend", simulation.database().root().findChild("n")->id())});
        simulation.post(Command::set("t:nothing", 1), [](const CommandResult&) {});
        simulation.run();
        simulation.finish();
    }
    CHECK(Journal::read(path("j")).entries().size() == 1);
    Simulation simulation(runtime(), modelOf("<Node name='first'/><Node name='n'/><test.Taker name='t'/>"));
    simulation.replay(Journal::read(path("j")));
    simulation.run();
    CHECK(simulation.database().property("t:last").get() == Value(reading));
    CHECK(simulation.database().property("t:numbers").get() == Value(Array{1, 2}));
    CHECK(simulation.database().property("t:friend").get() == Value(simulation.database().root().findChild("n")->id()));

    Simulation other(runtime(), modelOf("<Node name='n'/>"));
    other.replay(Journal::read(path("j")));
    CHECK_ERROR(other.run(),
                "the journal does not fit this model: its command at 0 s is refused: there is no node 't'");
}

TEST_CASE("verifying names the node that hides state and not those that it feeds") {
    const std::string rest = R"(<Connector from="hoard:out" to="victim:a"/>)";
    const std::string victim = R"(<test.Affine name="victim"/>)";
    CHECK(!differenceIn(victim + R"(<test.Hoarder name="hoard" period="10 ms" saves="true"/>)" + rest));
    CHECK(!differenceIn(victim + R"(<test.Repeater name="hoard" period="10 ms"/>)" + rest));
    const auto small = differenceIn(victim + R"(<test.Hoarder name="hoard" period="10 ms"/>)" + rest);
    REQUIRE(small);
    CHECK(small->node == "hoard");
    // The first restore is at 0.618 / 16 s, and the fourth step follows it.
    CHECK_CONTAINS(small->message, "hoard differs at 0.04 s: 'out' is 4 in the first run, but 1 in the second");

    std::string crowd;
    for (int i = 0; i < 300; ++i) crowd += "<Node/>";
    const auto large = differenceIn(crowd + victim + R"(<test.Hoarder name="hoard" period="10 ms"/>)" + rest);
    REQUIRE(large);
    CHECK(large->message == small->message);
}

TEST_CASE("verifying names a node that does not repeat or that schedules by hidden state") {
    runtime().add<Unrepeatable>("test.Unrepeatable");
    runtime().add<Backoff>("test.Backoff");
    const auto shared = differenceIn(R"(<test.Unrepeatable name="u" period="1 ms"/>)");
    REQUIRE(shared);
    CHECK_CONTAINS(shared->message, "u differs at 0.001 s");
    CHECK_CONTAINS(shared->message, "does not repeat");
    CHECK_CONTAINS(differenceIn(R"(<test.Backoff name="b"/>)").value().message,
                   "b differs at 0.045 s: it has scheduled other events");
}
