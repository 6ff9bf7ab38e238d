// Snapshots and journals. An input lacks their lengths and checksums, which a fuzzer would never get right.
#include "../../core/run/packing.hpp"
#include "target.hpp"

#include <vtb/files.hpp>
#include <vtb/simulation.hpp>

namespace vtb::fuzz {
namespace {

using namespace literals;

constexpr std::string_view snapshotHead{"vtb snapshot\n\1\0\0\0", 17};
constexpr std::string_view journalHead{"vtb journal\n\1\0\0\0", 16};
constexpr std::size_t framingSize = 12;

/// The saved model's. Its classes reach nothing outside, and nor do those that a command can make.
Runtime& signalRuntime() {
    return runtimeWith({"signal"});
}

const Document& savedModel() {
    static const Document model = Document::parse(R"(<Model format="1" name="m" stop="4 s">
        <signal.Constant name="c" value="1"/><signal.Integrator name="i" period="500 ms"/>
        <signal.Delay name="d" delay="1 s"/><Table name="t" columns="p:vector[m] n:text" rows="2"/>
        <Connector from="c:out" to="i:in"/><Connector from="i:out" to="d:in"/></Model>)",
                                                  "saved.xml");
    return model;
}

void runWithCommands(Simulation& run) {
    run.runUntil(Time() + 500_ms);
    run.post({Command::set("c:value", 2.0), Command::create("g", "signal.Gain", {{"k", "3"}}),
              Command::connect("i:out", "g:in")});
    run.runUntil(Time() + 1_s);
    run.post({Command::disconnect("i:out", "g:in"), Command::set("g:k", "4")});
    run.runUntil(Time() + 1700_ms);
}

/// A sound file may ask for any amount of work, so this counts instants.
void runOn(Simulation& run) {
    for (int left = 20; left > 0 && run.step();) --left;
    run.hash();
    run.snapshot().bytes();
    run.finish();
}

void takeSnapshot(std::string_view input) {
    ByteWriter file{std::string(snapshotHead)};
    file.put(std::uint64_t{input.size()});
    file.put(checksum(input));
    const Snapshot snapshot = Snapshot::parse(file.bytes.append(input), "fuzzed.snapshot");
    snapshot.facts();
    Simulation run(signalRuntime(), savedModel(), snapshot.overrides());
    if (snapshot.time() > run.database().root().stop()) throw Error("it would take long to get there");
    run.restore(snapshot);
    runOn(run);
}

Texts snapshotSamples() {
    Simulation run(signalRuntime(), savedModel());
    Texts samples{run.snapshot().bytes()};
    runWithCommands(run);
    samples.push_back(run.snapshot().bytes());
    for (std::string& sample : samples) sample.erase(0, snapshotHead.size() + framingSize);
    return samples;
}

/// Each record has one byte before it, with its length.
void takeJournal(std::string_view input) {
    std::string file(journalHead);
    while (!input.empty()) {
        const std::string_view record = input.substr(1, static_cast<std::uint8_t>(input.front()));
        input.remove_prefix(record.size() + 1);
        ByteWriter frame;
        frame.put(static_cast<std::uint32_t>(record.size()));
        frame.put(checksum(frame.bytes));
        frame.put(checksum(record));
        file.append(frame.bytes).append(record);
    }
    const Journal journal = Journal::read(scratchFile("fuzzed.journal", file));
    accepts([&] { journal.entries(); });
    Simulation run(signalRuntime(), savedModel(), journal.overrides());
    run.replay(journal);
    runOn(run);
}

Texts journalSamples() {
    const std::string file = scratchFile("sample.journal", "");
    Simulation run(signalRuntime(), savedModel(), {{"c:value", "5", "the sample"}});
    run.keepJournal(file);
    runWithCommands(run);
    run.post(Command::remove("g"));
    run.run();
    run.finish();
    const std::string records = readFile(file).substr(journalHead.size());
    std::string sample;
    for (ByteReader in(records); !in.rest().empty();) {
        const auto size = ByteReader(in.take(framingSize)).get<std::uint32_t>();
        (sample += static_cast<char>(size)) += in.take(size);
    }
    return {sample};
}

}  // namespace

void addRunTargets(Targets& targets) {
    targets["snapshot"] = {takeSnapshot, snapshotSamples};
    targets["journal"] = {takeJournal, journalSamples};
}

}  // namespace vtb::fuzz
