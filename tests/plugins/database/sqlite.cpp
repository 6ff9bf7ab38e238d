#include <simulate.hpp>

#include <sqlite3.h>

using namespace vtb;
using namespace vtb::test;

namespace {

/// Runs SQL on the scratch folder's d.sqlite, and returns its rows as "a|b ".
std::string sql(const Scratch& scratch, const std::string& script) {
    sqlite3* database = nullptr;
    sqlite3_open(scratch.path("d.sqlite").c_str(), &database);
    std::string rows;
    const auto add = [](void* to, int count, char** cells, char**) {
        for (int i = 0; i < count; ++i)
            static_cast<std::string*>(to)
                ->append(cells[i] != nullptr ? cells[i] : "")
                .append(i + 1 < count ? "|" : " ");
        return 0;
    };
    if (sqlite3_exec(database, script.c_str(), add, &rows, nullptr) != SQLITE_OK) FAIL_CHECK(sqlite3_errmsg(database));
    sqlite3_close(database);
    return rows;
}

std::string source(const Scratch& scratch, const std::string& attributes) {
    return "<database.Source name='s' file='" + scratch.path("d.sqlite") + "' " + attributes + "/>";
}

constexpr const char* loggedRows =
    "CREATE TABLE log (time, place, v); INSERT INTO log VALUES (3, 'a', 30), (1, 'a', 10), (2, 'b', -1), "
    "(2, 'a', 21), (2, 'a', 22), (2, 'a', 20), (4, 'a', NULL), (NULL, 'a', 99), (5, 'it''s', 50), (6, 7, 60);";

}  // namespace

TEST_CASE("a source plays rows in the order of time, whatever the size of a page") {
    const Scratch scratch;
    sql(scratch, loggedRows);
    for (const int page : {1, 2, 3, 1000}) {
        const Document model = modelOf(
            source(scratch, "table='log' columns='v' where=\"place = 'a'\" page='" + std::to_string(page) + "'") +
            "<mediation.Unpack name='u' fields='v'/><Connector from='s:rows' to='u:in'/>"
            "<Set path=':stop' value='5'/>");
        Simulation simulation(runtime(), model);
        simulation.start();
        CHECK(realAt(simulation, "s:pages") == 1);
        CHECK(sample(simulation, "s:v", 1_s, 5_s) == Array{10, 10, 20, 30, 30, 30});
        CHECK(realAt(simulation, "u:received") == 6);
        CHECK(realAt(simulation, "s:pages") == (6 / page) + 1);
        checkTimeTravel(model, {1_s, 2_s, 3500_ms});
    }
}

TEST_CASE("values and names stay text in a query") {
    const Scratch scratch;
    sql(scratch,
        std::string(loggedRows) + "CREATE VIEW \"a`b; --\" AS SELECT time, v AS \"the v\" FROM log WHERE v > 25");
    const auto first = [&](const std::string& attributes) {
        return sample(source(scratch, "table='log' columns='v' " + attributes), "s:v", 1_s, 0_s).front();
    };
    CHECK(first("where='place = :p' p=\"it's\"") == 50);
    CHECK(first("where=\"place = 'it''s'\"") == 50);
    CHECK(first("where='place=7'") == 60);
    CHECK(first("where='v >= :v AND place != &quot;b&quot; and v &lt; 22' where.v='20.5'") == 21);
    CHECK_ERROR(first("where='place = :p' p=\"x' OR '1'='1\""), "no row of 'log'");
    CHECK(sample(source(scratch, "table='a`b; --' columns=\"'the v'\" page='1'"), "s:the v", 3_s, 6_s) ==
          Array{30, 30, 60});
}

TEST_CASE("times can be dates, or counts since an epoch") {
    const Scratch scratch;
    sql(scratch,
        "CREATE TABLE t (iso, ns, v); INSERT INTO t VALUES ('2024-02-29 23:59:59+01:00', 1709247599000000001, 1), "
        "('2024-03-01T00:00:00.5+01:00', 1709247600500000001, '2')");
    const auto played = [&](const std::string& attributes) {
        return sample(source(scratch, "table='t' columns='v' page='1' " + attributes), "s:v", 500_ms, 2_s);
    };
    CHECK(played("time='iso'") == Array{1, 1, 1, 2, 2});
    CHECK(played("time='iso' start='2024-02-29T23:00:00Z'") == Array{1, 2, 2, 2, 2});
    CHECK(played("time='ns' timeUnit='1 ns' start='first'") == Array{1, 1, 1, 2, 2});
    CHECK_ERROR(played("time='ns'"), "beyond the clock; see 'timeUnit'");
}

TEST_CASE("a condition never takes a slip for a text, nor one id for another") {
    const Scratch scratch;
    sql(scratch,
        "CREATE TABLE t (time, st TEXT, ok, T REAL); INSERT INTO t VALUES (0, '7', 1, 1), (1, '007', 0, 2), (2, '7', "
        "'True', 3)");
    const auto played = [&](const std::string& attributes) {
        return sample(source(scratch, "table='t' columns='T' " + attributes), "s:played", 2_s, 2_s).back();
    };
    for (const std::string value : {"lim", "5degC", "2,5"})
        CHECK_ERROR(played("where='T > " + value + "'"), value + " is not a plain number");
    CHECK_ERROR(played("where='T &lt; :lim' lim='5degC'"),
                "'T' holds numbers, which cannot be ordered against the text '5degC'");
    CHECK(played("where='ok != true'") == 1);
    CHECK(played("where='st = :id' id='007'") == 1);
    CHECK(played("where='st != :id' id='007'") == 2);
    CHECK(played("where='T = :id' id='2.00'") == 1);
}

TEST_CASE("a table of nothing but texts, as imported from CSV, is read by its numbers") {
    const Scratch scratch;
    sql(scratch,
        "CREATE TABLE t (time TEXT, T TEXT); CREATE INDEX i ON t (time); INSERT INTO t VALUES "
        "('0', '21'), ('2', '3'), ('10', '100'), ('5', '30'), ('5.0', '31'), ('5', '32'), ('', '99')");
    for (const std::string page : {"1", "1000"}) {
        const std::string body = source(scratch, "table='t' columns='T' where='T > 20' page='" + page + "'");
        CHECK(sample(body, "s:T", 5_s, 10_s) == Array{21, 32, 100});
        CHECK(sample(body, "s:played", 5_s, 10_s) == Array{1, 4, 5});
    }
    sql(scratch, "INSERT INTO t VALUES ('2024-01-01 00:99', '1')");
    CHECK_ERROR(sample(source(scratch, "table='t' columns='T'"), "s:T", 1_s, 0_s),
                "is '2024-01-01 00:99', which is neither");
}

TEST_CASE("with an index pages come from the table, and without one from a copy that is sorted once") {
    for (const bool indexed : {true, false}) {
        const Scratch scratch;
        sql(scratch, std::string(loggedRows) + (indexed ? "CREATE INDEX i ON log (time)" : ""));
        Simulation simulation(runtime(), modelOf(source(scratch, "table='log' columns='v' page='2'")));
        simulation.start();
        sql(scratch, "UPDATE log SET v = 0");
        CHECK(sample(simulation, "s:v", 6_s, 6_s).back() == (indexed ? 0 : 60));
    }
}

TEST_CASE("times since an epoch get a warning unless 'start' is given") {
    const Scratch scratch;
    sql(scratch, "CREATE TABLE t (time, v); INSERT INTO t VALUES (1700000000, 1)");
    scratch.model("m.xml", source(scratch, "table='t' columns='v'"));
    CHECK_CONTAINS(shell(scratch, "vtb run m.xml --until 9").err, "write start=\"first\"");
    CHECK(shell(scratch, "vtb run m.xml --until 9 --set s:start=first").err.find("warning") == std::string::npos);
}

TEST_CASE("a wrong file, table, column or condition is refused before the run") {
    const Scratch scratch;
    sql(scratch, loggedRows);
    const auto refusal = [&](const std::string& attributes) {
        return findingsIn(modelOf(source(scratch, attributes)));
    };
    CHECK_CONTAINS(refusal("table='logs' columns='v'"), "has no table 'logs'; did you mean 'log'?");
    CHECK_CONTAINS(refusal("table='log' columns='plaec[text]'"), "has no column 'plaec'; did you mean 'place'?");
    CHECK_CONTAINS(refusal("table='log' columns='v' where='v = 1 or v = 2'"), "join comparisons with 'and'");
    CHECK_CONTAINS(refusal("table='log' columns='v' where='(v = 1) and (v = 2)'"), "leave out the brackets");
    CHECK_CONTAINS(refusal("table='log' columns='v' where='v = :limit'"), "needs 'limit'");
    CHECK_CONTAINS(refusal("table='log' columns='v' start='noon'"), "neither a number nor a date");
    CHECK_CONTAINS(refusal("table='log' columns='v' uri='mongodb://127.0.0.1/x'"), "either 'file'");
    CHECK_ERROR(sample(source(scratch, "table='log' columns='place'"), "s:place", 1_s, 1_s), "'place' cannot take 'a'");
    scratch.write("d.sqlite", "time,v\n0,1\nThis is long enough to be taken for a header, but it is no database.");
    CHECK_CONTAINS(refusal("table='log' columns='v'"), "d.sqlite: file is not a database");
}

TEST_CASE("a sink replaces the rows of its own run, and changes no hash") {
    const Scratch scratch;
    const std::string step = "<signal.Step name='x' at='1.5' before='1' after='2'/>";
    scratch.model("plain.xml", step);
    scratch.model("m.xml", step + "<database.Sink name='k' file='d.sqlite' table='r' select='x:out' run='one'/>");
    const auto hashOf = [&](const std::string& arguments) {
        const Outcome outcome = shell(scratch, "vtb run --until 2 " + arguments);
        CHECK_MESSAGE(outcome.status == 0, outcome.err);
        return outcome.err.substr(outcome.err.find("hash"));
    };
    CHECK(hashOf("m.xml") == hashOf("plain.xml"));
    hashOf("m.xml --set x:after=3");
    hashOf("m.xml --set \"k:run=it's\" --set k:every=1 --set 'k:select=x:out x:before'");
    CHECK(sql(scratch, "SELECT * FROM r") ==
          "one|0.0|1.0| one|1.5|3.0| it's|0.0|1.0|1.0 it's|1.0|1.0|1.0 it's|2.0|2.0|1.0 ");
    CHECK(sample(source(scratch, "table='r' columns='x:out' where=\"run = 'one'\""), "s:x:out", 1_s, 2_s) ==
          Array{1, 1, 3});

    sql(scratch, loggedRows);
    CHECK_CONTAINS(shell(scratch, "vtb run m.xml --until 2 --set k:table=log").err, "something other than results");
    CHECK(sql(scratch, "SELECT count(*) FROM log") == "10 ");
}

TEST_CASE("a sink writes no row twice after a rewind, drops an abandoned course, and is silent in a branch") {
    const Scratch scratch;
    Simulation simulation(runtime(), modelOf("<signal.Constant name='x' value='1'/><database.Sink table='r' every='1' "
                                             "select='x:out' batch='2' file='" +
                                             scratch.path("d.sqlite") + "'/>"));
    SUBCASE("with history") {
        simulation.keepHistory();
    }
    SUBCASE("from the start") {}
    simulation.runUntil(Time() + 3_s);
    simulation.rewind(Time() + 1_s);
    simulation.runUntil(Time() + 8_s);
    simulation.rewind(Time() + 4500_ms);
    simulation.post(Command::set("x:value", "2"));
    simulation.runUntil(Time() + 6_s);
    const auto branch = simulation.branch();
    branch->runUntil(Time() + 20_s);
    branch->finish();
    simulation.finish();
    CHECK(sql(scratch, "SELECT CAST(time AS INT), CAST(`x:out` AS INT) FROM r") == "0|1 1|1 2|1 3|1 4|1 5|2 6|2 ");
}

TEST_CASE("a sink keeps its rows when another node fails the run, and refuses columns that SQLite would confuse") {
    const Scratch scratch;
    scratch.model("m.xml",
                  "<mediation.Pack name='p' fields='t T'/><scenario.Action at='2.5' set='p:t' value='1'/>"
                  "<mediation.Map name='m' field='t' values='0 = off'/><Connector from='p:out' to='m:in'/>"
                  "<database.Sink name='k' file='d.sqlite' table='r' select='p:t' every='1'/>");
    CHECK(shell(scratch, "vtb run m.xml --until 9").status == 3);
    CHECK(sql(scratch, "SELECT time FROM r") == "0.0 1.0 2.0 ");
    CHECK_CONTAINS(shell(scratch, "vtb run m.xml --until 1 --set 'k:select=p:*'").err, "differs only in case");
}

TEST_CASE("an SQLite file that goes away ends the run with status 3, and the results so far are kept") {
    for (const std::string node : {"<database.Source name='s' table='log' columns='v' page='1'",
                                   "<database.Sink name='s' table='r' select='x:out' every='1' batch='1'"}) {
        const Scratch scratch;
        sql(scratch, loggedRows);
        scratch.write("vandal.sh", "while read v t h; do [ $v = step ] && rm -f d.sqlite; echo done; done");
        scratch.model("m.xml", node +
                                   " file='d.sqlite'/><signal.Constant name='x' value='4'/>"
                                   "<process.Stepped period='2.5' program='sh' file='vandal.sh'/>");
        const Outcome outcome = shell(scratch, "vtb run m.xml --until 9 --record x:out --every 1 --out r.csv");
        CHECK(outcome.status == 3);
        CHECK_CONTAINS(outcome.err, "s at 3 s: ");
        CHECK_CONTAINS(outcome.err, "d.sqlite has been deleted or replaced");
        CHECK(scratch.read("r.csv").starts_with("time,x:out\n0,4\n1,4\n2,4\n"));
    }
}
