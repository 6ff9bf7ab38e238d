#include <simulate.hpp>

#include <vtb/connector.hpp>
#include <vtb/mediation/row.hpp>
#include <vtb/text.hpp>

using namespace vtb;
using namespace vtb::test;

namespace {

/// A Pack that sends these rows, each written as "TIME NAME=VALUE ...". The first is at time 0.
std::string stream(const std::string& name, const std::string& fields, const Texts& rows) {
    std::string xml = "<mediation.Pack name='" + name + "' fields='" + fields + "'/>";
    for (const std::string& row : rows) {
        const std::vector<std::string_view> words = split(row, " =");
        for (std::size_t i = 1; i < words.size(); i += 2) {
            xml += "<scenario.Action at='" + std::string(words[0]) + "' set='" + name + ":" + std::string(words[i]) +
                   "' value='" + std::string(words[i + 1]) + "'/>";
        }
    }
    return xml;
}

std::string joined(const std::string& from, const std::string& to) {
    return "<Connector from='" + from + "' to='" + to + "'/>";
}

/// What leaves that port in ten seconds, written as above. It also checks that the model can be saved and rewound.
Texts rowsFrom(const std::string& body, const std::string& port = "rule:out") {
    const Document model = modelOf(body + "<Set path=':stop' value='10'/><mediation.Merge name='end'/>" +
                                   "<Connector name='last' from='" + port + "' to='end:in'/>");
    Simulation simulation(runtime(), model);
    Texts rows;
    auto& last = static_cast<Connector&>(*simulation.database().root().findChild("last"));
    const Subscription tap = last.wires().front().tap([&](const Value& message) {
        const auto& row = message.as<mediation::Row>();
        std::string& text = rows.emplace_back(formatNumber(seconds(row.time)));
        for (const mediation::Cell& cell : row.cells) text += " " + cell.name + "=" + mediation::textOf(cell);
    });
    simulation.run();
    checkTimeTravel(model, {500_ms, 2500_ms, 4_s});
    return rows;
}

std::string readings() {
    return stream("s", "room[text] T", {"0 room=hall T=18", "1 room=lab T=25", "2 room=hall T=22", "5 room=lab T=19"}) +
           joined("s:out", "rule:in");
}

}  // namespace

TEST_CASE("a filter passes the rows that meet its predicate, on numbers and on texts") {
    const auto filter = [](const std::string& where) {
        return readings() + "<mediation.Filter name='rule' where=\"" + where + "\"/>";
    };
    CHECK(rowsFrom(filter("T > 20")) == Texts{"1 room=lab T=25", "2 room=hall T=22"});
    CHECK(rowsFrom(filter("T > 20 and room == 'hall'")) == Texts{"2 room=hall T=22"});
    CHECK(rowsFrom(filter("room == 'hall' or room == 'a}b'"), "rule:rejected") ==
          Texts{"1 room=lab T=25", "5 room=lab T=19"});
    CHECK(rowsFrom(filter("room == 0")).empty());
}

TEST_CASE("a misspelt field gets one warning with the nearest name") {
    Simulation simulation(runtime(), modelOf(readings() + "<mediation.Filter name='rule' where='rooms > 0'/>"));
    Texts log;
    const Listener listener = simulation.onLog([&](const Diagnostic& each) { log.push_back(each.text()); });
    simulation.runUntil(Time() + 9_s);
    REQUIRE(log.size() == 1);
    CHECK_CONTAINS(log[0], "'rooms' are passed over; did you mean 'room'?");
}

TEST_CASE("a merge sends the latest fields of all its streams") {
    CHECK(rowsFrom(stream("a", "x", {"0 x=1", "2 x=2"}) + stream("b", "y", {"0 y=5", "3 y=6"}) +
                   "<mediation.Merge name='rule'/>" + joined("a:out", "rule:in") + joined("b:out", "rule:in")) ==
          Texts{"0 x=1 y=5", "2 x=2 y=5", "3 x=2 y=6"});
}

TEST_CASE("an aggregate sums up each window and group") {
    CHECK(rowsFrom(readings() + "<mediation.Aggregate name='rule' period='5' by='room' fields='n = count(); "
                                "m = mean(T); s = sum(T); lo = min(T); hi = max(T); a = first(T); z = last(T)'/>") ==
          Texts{"0 room=hall n=2 m=20 s=40 lo=18 hi=22 a=18 z=22", "0 room=lab n=1 m=25 s=25 lo=25 hi=25 a=25 z=25",
                "5 room=lab n=1 m=19 s=19 lo=19 hi=19 a=19 z=19"});
    CHECK_ERROR(rowsFrom(readings() + "<mediation.Aggregate name='rule' period='5' fields='m = mean(room)'/>"),
                "'m' needs numbers, but 'room' is 'hall'");
}

TEST_CASE("an aggregate goes by the rows' times, and waits for those that a rule before it still owes") {
    const std::string line = stream("s", "T", {"0 T=0", "4 T=4", "10 T=10"}) +
                             "<mediation.Aggregate name='rule' period='2.5' fields='n = count(); T = mean(T)'/>"
                             "<mediation.Resample name='fine' period='0.5' method='linear'/>"
                             "<mediation.Filter name='f' where='T != 2'/>" +
                             joined("s:out", "fine:in");
    CHECK(rowsFrom(line + joined("fine:out", "rule:in")) ==
          Texts{"0 n=5 T=1", "2.5 n=5 T=3.5", "5 n=5 T=6", "7.5 n=5 T=8.5"});
    CHECK(rowsFrom(line + joined("fine:out", "f:in") + joined("f:out", "rule:in")).front() == "0 n=4 T=0.75");
}

TEST_CASE("aggregates nest, in whichever order they are written") {
    const std::string inner = "<mediation.Aggregate name='inner' period='1' fields='n = count()'/>";
    const std::string outer = "<mediation.Aggregate name='rule' period='5' fields='n = sum(n)'/>";
    const std::string rest = "<mediation.Pack name='s' fields='x' period='0.5'/>" + joined("s:out", "inner:in") +
                             joined("inner:out", "rule:in");
    CHECK(rowsFrom(inner + outer + rest) == Texts{"0 n=10", "5 n=10"});
    CHECK(rowsFrom(outer + inner + rest) == Texts{"0 n=10", "5 n=10"});
}

TEST_CASE("a text that plainly spells a number is that number, and no other text is ordered against one") {
    const std::string ids =
        stream("s", "id[text]", {"0 id=100", "1 id=99", "2 id=100000"}) + joined("s:out", "rule:in");
    CHECK(rowsFrom(ids + "<mediation.Filter name='rule' where='id > 500'/>") == Texts{"2 id=100000"});
    CHECK(rowsFrom(ids + "<mediation.Filter name='rule' where=\"id == 99 or id == '100'\"/>") ==
          Texts{"0 id=100", "1 id=99"});
    CHECK(rowsFrom(ids + "<mediation.Map name='rule' field='id' values='100000 = a' otherwise='b'/>").back() ==
          "2 id=a");
    CHECK(rowsFrom(stream("s", "id[text]", {"0 id=007"}) + joined("s:out", "rule:in") +
                   "<mediation.Filter name='rule' where='id == 7'/>")
              .empty());
    CHECK(rowsFrom(readings() + "<mediation.Filter name='rule' where=\"room > 'i'\"/>").size() == 2);
    CHECK_ERROR(rowsFrom(readings() + "<mediation.Filter name='rule' where='room > 5'/>"),
                "orders a text such as 'hall' against a number");
}

TEST_CASE("linear resampling holds the fields that it is told to") {
    CHECK(rowsFrom(stream("s", "x code", {"0 x=0 code=0", "6 x=6 code=2"}) + joined("s:out", "rule:in") +
                   "<mediation.Resample name='rule' period='3' method='linear' held='code'/>") ==
          Texts{"0 x=0 code=0", "3 x=3 code=0", "6 x=6 code=2"});
}

TEST_CASE("an unpacked real is undefined until its first row") {
    CHECK(std::isnan(sample("<mediation.Unpack name='u' fields='T'/>", "u:T", 1_s, 1_s).back()));
    CHECK(sample("<mediation.Unpack name='u' fields='T' untilFirst='zero'/>", "u:T", 1_s, 1_s).back() == 0);
}

TEST_CASE("a join pairs rows of one key, within a time") {
    const std::string streams = stream("a", "id v", {"0 id=1 v=10", "1 id=2 v=20", "8 id=1 v=11"}) +
                                stream("b", "id[text] v w", {"0 id=3", "2 id=2 v=7 w=0.5", "3 id=1 v=8"}) +
                                joined("a:out", "rule:left") + joined("b:out", "rule:right");
    CHECK(rowsFrom(streams + "<mediation.Join name='rule' key='id'/>") ==
          Texts{"2 id=2 v=20 right.v=7 w=0.5", "3 id=1 v=10 right.v=8 w=0.5", "8 id=1 v=11 right.v=8 w=0.5"});
    CHECK(rowsFrom(streams + "<mediation.Join name='rule' key='id' within='1 s'/>") ==
          Texts{"2 id=2 v=20 right.v=7 w=0.5"});
}

TEST_CASE("resampling holds or interpolates, series by series") {
    const std::string line = stream("s", "x", {"0 x=0", "1 x=2", "9 x=18"}) + joined("s:out", "rule:in");
    CHECK(rowsFrom(line + "<mediation.Resample name='rule' period='3'/>") ==
          Texts{"0 x=0", "3 x=2", "6 x=2", "9 x=18"});
    CHECK(rowsFrom(line + "<mediation.Resample name='rule' period='3' method='linear'/>") ==
          Texts{"0 x=0", "3 x=6", "6 x=12", "9 x=18"});
    CHECK(rowsFrom(readings() + "<mediation.Resample name='rule' period='6' by='room'/>") ==
          Texts{"0 room=hall T=18", "6 room=hall T=22", "6 room=lab T=19"});
}

TEST_CASE("a map translates names and enumerations") {
    const std::string modes = stream("s", "m", {"0 m=0", "1 m=1", "2 m=7"}) + joined("s:out", "rule:in") +
                              "<mediation.Map name='rule' names='m = mode' field='m' values=\"0 = off; 1 = 'on; hot'\"";
    CHECK(rowsFrom(modes + " otherwise='-1'/>") == Texts{"0 mode=off", "1 mode=on; hot", "2 mode=-1"});
    CHECK_ERROR(rowsFrom(modes + "/>"), "rule at 2 s: 'm' is '7', which 'values' does not list");
    CHECK(rowsFrom(readings() + "<mediation.Map name='rule' field='room' values='hall = 1; lab = 2'/>").back() ==
          "5 room=2 T=19");
}

TEST_CASE("signals become rows and signals again, with their units") {
    const std::string body =
        "<signal.Step name='t' at='1.5' before='273.15' after='373.15' unit='K'/>"
        "<mediation.Pack name='p' fields='T[degC]' period='1'/><mediation.Unpack name='u' fields='T [degC]'/>" +
        joined("t:out", "p:T") + joined("p:out", "u:in");
    CHECK(sample(body, "u:T", 500_ms, 2_s) == Array{0, 0, 0, 0, 100});
    CHECK(sample(body, "u:received", 1_s, 2_s) == Array{1, 2, 3});
}

TEST_CASE("malformed rules are refused by name") {
    for (const auto& [element, words] : std::vector<std::pair<std::string, std::string>>{
             {"<mediation.Filter where=\"a == 'b\"/>", "a quote is not closed"},
             {"<mediation.Map names='a = b, c = d'/>", "is not one pair"},
             {"<mediation.Map names='a = b; a = c'/>", "'a' is given twice"},
             {"<mediation.Map field='a'/>", "'field' and 'values' go together"},
             {"<mediation.Aggregate period='1' fields='m = median(T)'/>", "'median(T)' is not count()"},
             {"<mediation.Pack fields='T[degC'/>", "in 'fields': [degC lacks its closing ]"},
             {"<mediation.Pack fields='T[wombat]'/>", "wombat"},
             {"<mediation.Unpack fields='a a'/>", "two members called 'a'"}}) {
        CHECK_CONTAINS(findingsIn(modelOf(element)), words);
    }
}
