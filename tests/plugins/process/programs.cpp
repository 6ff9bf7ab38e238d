#include <simulate.hpp>

using namespace vtb;
using namespace vtb::test;

namespace {

/// An element that runs a shell script, whose `case` has these branches. It keeps each value in a variable.
std::string wrapped(const Scratch& scratch, const std::string& kind, const std::string& attributes,
                    const std::string& branches) {
    const std::string file = scratch.write("program.sh", R"(while read -r verb a b; do
  case $verb in set) eval "$a=\$b"; continue;; stop) exit;; )" +
                                                             branches + R"( esac
  echo done
done)");
    return "<process." + kind + " name='p' program='sh' file='" + file + "' " + attributes + "/>";
}

}  // namespace

TEST_CASE(
    "a stepped program is a task: its inputs are loaded at the start of a step, and its outputs saved at the end") {
    const Scratch scratch;
    const Document model = modelOf(
        wrapped(scratch, "Stepped", "period='1' parameters='k' k='2' inputs='u' outputs='sum t[s]'",
                "start) s=100; echo set sum $s;; step) s=$((s + k * u * b)); echo set sum $s; echo set t $a;;") +
        "<signal.Step name='u' at='2' before='1' after='5'/><Connector from='u:out' to='p:u'/>"
        "<scenario.Action at='3' set='p:k' value='3'/><Set path=':stop' value='4'/>");
    Simulation simulation(runtime(), model);
    CHECK(sample(simulation, "p:sum", 1_s, 4_s) == Array{100, 102, 104, 114, 129});
    CHECK(realAt(simulation, "p:t") == 3);
    checkTimeTravel(model, {2500_ms});
}

TEST_CASE("a reactive program hears of changes at once, and is woken when it asks") {
    const Scratch scratch;
    const Document model =
        modelOf(wrapped(scratch, "Reactive", "inputs='u' outputs='now late calls[integer]'",
                        R"(event) n=$((n + 1)); echo set calls $n
                   if [ "$u" = "$seen" ]; then echo set late $u; else seen=$u; echo set now $u; echo wake $((a + 2)); fi;;)") +
                "<signal.Step name='u' at='1' before='0' after='7'/><Connector from='u:out' to='p:u'/>"
                "<Set path=':stop' value='5'/>");
    Simulation simulation(runtime(), model);
    CHECK(csvOf(simulation, {{"p:now p:late p:calls"}}) == "time,p:now,p:late,p:calls\n0,0,0,0\n1,7,0,1\n3,7,7,2\n");
    checkTimeTravel(model, {2_s});
}

TEST_CASE("texts, flags and arguments pass as they are") {
    const Scratch scratch;
    Simulation simulation(runtime(),
                          modelOf(wrapped(scratch, "Reactive",
                                          "arguments='\"$(two words)\" *' inputs='say[text] on[boolean]' on='true' "
                                          "say='a&#10;done\\n' outputs='echo[text] first[text] flag[boolean] none'",
                                          R"(start) printf 'set echo %s\r\nset first %s\n' "$say" "$1$2"
                                      echo set flag $on; echo set none nan;;)")));
    simulation.start();
    CHECK(simulation.database().property("p:echo").get() == Value("a\ndone\\n"));
    CHECK(simulation.database().property("p:first").get() == Value("$(two words)*"));
    CHECK(simulation.database().property("p:flag").get() == Value(true));
    CHECK(std::isnan(realAt(simulation, "p:none")));
}

TEST_CASE("a program can log, and end the run") {
    const Scratch scratch;
    scratch.model("m.xml", wrapped(scratch, "Stepped", "period='1'", "step) echo log hello; echo quit enough;;"));
    const Outcome outcome = shell(scratch, "vtb run m.xml --until 9");
    CHECK(outcome.status == 0);
    CHECK_CONTAINS(outcome.err, "hello");
    CHECK_CONTAINS(outcome.err, "completed at 1 s (p: enough)");
}

TEST_CASE("a program that dies, hangs or talks nonsense ends the run with status 3, and the results so far are kept") {
    for (const auto& [deed, words] : std::vector<std::pair<std::string, std::string>>{
             {"echo out of cheese >&2; exit 5", "sh exited with status 5; it last wrote:\nout of cheese"},
             {"kill -9 $$", "sh was killed by signal 9"},
             {"sleep 100", "sh did not answer within 2 s"},
             {"yes ''", "sh did not say 'done' within its timeout"},
             {"echo hello", "sh wrote 'hello': a line starts with set"},
             {"echo set outt 1", "sh wrote 'set outt 1': 'outputs' has no 'outt'; did you mean 'out'?"},
             {"echo set out many", "sh wrote 'set out many'"},
             {"echo set out banan", "sh wrote 'set out banan'"},
             {"echo wake 9", "its program wrote 'wake'"},
             {"echo error too hot", "sh reports: too hot"}}) {
        const Scratch scratch;
        scratch.model("m.xml", wrapped(scratch, "Stepped", "period='1' outputs='out' timeout='2 s'",
                                       "step) if [ $a = 2 ]; then " + deed + "; fi; echo set out 1$a;;"));
        const Outcome outcome = shell(scratch, "vtb run m.xml --until 9 --out r.csv");
        CHECK(outcome.status == 3);
        CHECK_CONTAINS(outcome.err, "p at 3 s: " + words);
        CHECK(scratch.read("r.csv") == "time,p:out\n0,0\n1,10\n2,11\n");
    }
}

TEST_CASE("a line without an end is refused at its limit") {
    const Scratch scratch;
    scratch.model("m.xml", "<process.Reactive program='cat' arguments='/dev/zero'/>");
    const Outcome outcome = shell(scratch, "vtb run m.xml --until 1");
    CHECK(outcome.status == 3);
    CHECK_CONTAINS(outcome.err, "cat has written more than 16 MiB without a line end");
}

TEST_CASE("checking runs no program, and refuses one that is not there") {
    const Scratch scratch;
    scratch.model("m.xml", "<process.Reactive program='touch' arguments='ran'/>");
    CHECK(shell(scratch, "vtb check m.xml").status == 0);
    CHECK(scratch.list() == Texts{"m.xml"});
    CHECK_CONTAINS(findingsIn(modelOf("<process.Reactive program='no-such-tool'/>")), "no program 'no-such-tool'");
    CHECK_CONTAINS(findingsIn(modelOf("<process.Reactive file='" + scratch.path("m.xml") + "'/>")),
                   "is not executable");
    CHECK_CONTAINS(findingsIn(modelOf("<process.Reactive program='sh' arguments='\"a'/>")), "a quote is not closed");
}

TEST_CASE("a program that dies between events, or says 'done' twice, fails the run") {
    const Scratch scratch;
    const auto failure = [&](const std::string& kind, const std::string& attributes, const std::string& branches) {
        scratch.model("m.xml", wrapped(scratch, kind, attributes, branches));
        const Outcome outcome = shell(scratch, "vtb run m.xml --until 5");
        CHECK(outcome.status == 3);
        return outcome.err;
    };
    CHECK_CONTAINS(failure("Reactive", "", "start) echo done; kill -9 $$;;"), "p at 5 s: sh was killed by signal 9");
    const std::string twice = R"(start) printf 'done\ndone\n'; continue;;)";
    CHECK_CONTAINS(failure("Stepped", "period='1'", twice), "p at 1 s: sh wrote 'done' after 'done'");
    CHECK_CONTAINS(failure("Reactive", "", twice), "sh wrote 'done' after 'done'");
}

TEST_CASE("a program runs in the folder of its file") {
    const Scratch scratch;
    scratch.write("beside.txt", "42");
    CHECK(sample(wrapped(scratch, "Reactive", "outputs='y'", "start) echo set y $(cat beside.txt);;"), "p:y", 1_s,
                 0_s) == Array{42});
}
