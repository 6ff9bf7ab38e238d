#include <simulate.hpp>

using namespace vtb;
using namespace vtb::test;

namespace {

/// Opens the page in Chromium, runs `script` in it once it has drawn, and returns what that has put into `answer`.
std::optional<std::string> ask(const Scratch& scratch, const std::string& page, const std::string& script) {
    if (shell(scratch, "command -v chromium").status != 0) {
        skip("Chromium (chromium)");
        return std::nullopt;
    }
    scratch.write("asked.html",
                  "<script>window.requestAnimationFrame = (call) => setTimeout(call)</script>" + scratch.read(page) +
                      "<script type='module'>const pause = () => new Promise((go) => setTimeout(go, 100));"
                      "const one = (selector) => document.querySelector(selector); let answer;" +
                      script + "; document.body.textContent = '[[' + answer + ']]';</script>");
    const Outcome outcome = shell(
        scratch,
        "[ $(id -u) = 0 ] && root=--no-sandbox; timeout 120 chromium --headless $root --disable-gpu --disable-quic "
        "--no-first-run "
        "--disable-background-networking --disable-component-update --disable-sync --host-resolver-rules='MAP * "
        "~NOTFOUND' "
        "--user-data-dir=profile --window-size=1200,900 --virtual-time-budget=5000 --dump-dom file://$PWD/asked.html");
    const std::size_t start = outcome.out.rfind("<body>[[");
    return start == std::string::npos ? "no answer: " + outcome.err
                                      : outcome.out.substr(start + 8, outcome.out.rfind("]]") - start - 8);
}

const std::string hostile = "&lt;img src=x onerror=alert(1)>&lt;/script>&amp;&quot;'";

}  // namespace

TEST_CASE_FIXTURE(Scratch, "JUnit has a case for each check and names stay text") {
    model(
        "m.xml",
        R"(<signal.Constant name="c" value="2"/><scenario.Check name="good" always="true"/><scenario.Check name="open" always="true" to="5"/>
        <scenario.Check name="a&lt;b>&amp;&quot;" always="{c:out} &lt; 1"/>)");
    const Outcome outcome = shell(*this, R"(vtb run m.xml --junit j.xml; echo $?; python3 -c '
import xml.etree.ElementTree as xml
suite = xml.parse("j.xml").find("testsuite")
print([suite.get(key) for key in ("tests", "failures", "errors", "skipped")])
for case in suite.iter("testcase"): print(case.get("name"), [(each.tag, each.get("message")) for each in case])')");
    CHECK(outcome.out ==
          "1\n['3', '1', '0', '1']\ngood []\nopen [('skipped', 'undecided at 1 s')]\n"
          "a<b>&\" [('failure', \"at 0 s: '{c:out} < 1' is false, where c:out = 2\")]\n");
}

TEST_CASE_FIXTURE(Scratch, "a run that fails is an error in JUnit and in the report") {
    model("m.xml", R"(<signal.Limiter name="l" max="1"/><scenario.Action name="a" at="0.5" set="l:min" value="2"/>)");
    CHECK(shell(*this, "vtb run m.xml --junit j.xml --report r.html").status == 3);
    CHECK_CONTAINS(read("j.xml"), "<error message=\"a at 0.5 s: min (2) is above max (1)\">");
    CHECK_CONTAINS(read("r.html"), "The run failed");
}

TEST_CASE_FIXTURE(Scratch, "the report has the verdict and plots that zoom and a diagram and the provenance") {
    CHECK(shell(*this, "vtb run $SOURCE/models/heater.xml --set pid/gain:k=0.01 --report r.html").status == 1);
    CHECK(read("r.html").find("http:") == std::string::npos);
    CHECK(read("r.html").find("src=") == std::string::npos);
    const auto answer = ask(*this, "r.html", R"(
        const canvas = one('canvas'), box = canvas.getBoundingClientRect();
        canvas.setPointerCapture = () => {};
        const point = async (type, share) => {
            canvas.dispatchEvent(new PointerEvent(type, {clientX: box.left + 78 + share * (box.width - 92), clientY: box.top + 50}));
            await pause();
            return Math.round(parseFloat(one('#cursor').textContent.slice(4)));
        };
        const times = [await point('pointermove', 0.5)];
        await point('pointerdown', 0.1); await point('pointerup', 0.3);
        times.push(await point('pointermove', 0.5));
        const value = one('.line output').textContent;
        one('#whole').click();
        times.push(await point('pointermove', 0.5));
        answer = [one('#verdict').textContent, times, value, [...one('svg').querySelectorAll('.name')].map((each) => each.textContent),
                  one('svg').querySelectorAll('.wire').length, one('#provenance').textContent.includes('--set pid/gain:k=0.01')].join('|'))");
    if (answer) CHECK(*answer == "2 of 3 checks failed|30,12,30|293.15 K|demand,room,pid,airing,sensor|3|true");
}

TEST_CASE_FIXTURE(Scratch, "names from the model stay text in the report") {
    write("m.xml", "<Model format='1' stop='1' name=\"" + hostile + "\"><Node name=\"" + hostile +
                       "\"><signal.Constant name=\"" + hostile + "\"/><scenario.Check name=\"c" + hostile +
                       "\" always='false'/></Node></Model>");
    CHECK(shell(*this, "vtb run m.xml --report r.html --out a.csv").status == 1);
    CHECK(shell(*this, "vtb compare a.csv a.csv --report c.html").status == 0);
    for (const char* page : {"r.html", "c.html"}) {
        const auto answer = ask(*this, page,
                                "answer = [document.images.length, document.scripts.length, "
                                "one('figcaption').textContent.includes('onerror=alert(1)')]");
        if (answer) CHECK(*answer == "0,3,true");
    }
}

TEST_CASE_FIXTURE(Scratch, "one-sample spikes among a million rows are visible in the report") {
    model(
        "m.xml",
        R"(<signal.Noise name="n" period="1 ms" sigma="0.01"/><signal.Gain name="g"/><Connector from="n:out" to="g:in"/>
        <scenario.Fault port="g:in" kind="stuck" value="5" start="250.001" end="250.002"/>
        <scenario.Fault port="g:in" kind="stuck" value="-5" start="750.001" end="750.002"/>)");
    REQUIRE(shell(*this, "vtb run m.xml --until 1000 --record g:out --report r.html").status == 0);
    // Where the line's colour is, a quarter of the way down the plot and three quarters.
    const auto answer = ask(*this, "r.html", R"(const canvas = one('canvas');
        answer = [0.25, 0.7].map((share) => {
            const row = canvas.getContext('2d').getImageData(78, canvas.height * share, canvas.width - 92, 1).data, found = new Set();
            for (let x = 0; x < row.length; x += 4) if (row[x + 2] - row[x] > 100) found.add(Math.round(100 * x / row.length));
            return [...found];
        }).join('|'))");
    if (answer) CHECK(*answer == "25|75");
}

TEST_CASE_FIXTURE(Scratch, "the report marks labelled actions and plots one member of several nodes together") {
    model("m.xml",
          R"(<signal.Constant name="c"/><scenario.Action name="a" at="0.25" label="a &lt;b>" set="c:value" value="1"/>
        <scenario.Action name="b" at="0.5" set="c:value" value="2"/><Recorder select="*:count c:out"/>)");
    CHECK(shell(*this, "vtb run m.xml --report r.html; grep -o '<data[^>]*>\\|<figure' r.html").out ==
          "<data class=\"marker\" value=\"0.25\" title=\"a &lt;b&gt;\">\n<figure\n<figure\n");
}
