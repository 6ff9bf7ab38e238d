#include <support.hpp>
#include <vtb/archive.hpp>
#include <vtb/csv.hpp>
#include <vtb/files.hpp>

#include <cstdlib>
#include <filesystem>

using namespace vtb;
using namespace vtb::test;

namespace {

/// The table as "header|header/1,2/3,4".
std::string flatten(const std::string& bytes, DecimalMark mark = DecimalMark::Automatic) {
    const CsvTable table = readCsvTable(Scratch().write("t.csv", bytes), mark);
    std::string text;
    for (const std::string& name : table.header) text += name + "|";
    for (const CsvTable::Row& row : table.rows) {
        for (const std::string& number : row.numbers) text += (&number == row.numbers.data() ? "/" : ",") + number;
    }
    return text;
}

/// Rewrites the unpacked size that an archive of one entry declares.
std::string withDeclaredSize(std::string zip, std::string_view size) {
    for (std::size_t at = zip.find("PK\1\2"); at != std::string::npos; at = zip.find("PK\1\2", at + 1))
        zip.replace(at + 24, 4, size);
    return zip;
}

}  // namespace

TEST_CASE_FIXTURE(Scratch, "an atomic file replaces the old one only on commit") {
    write("out.txt", "old");
    write(".out.txt.vtb-123", "left by a kill");
    {
        AtomicFile abandoned(path("out.txt"));
        abandoned.write(std::string(200'000, 'x'));
    }
    CHECK(list() == Texts{"out.txt"});
    AtomicFile first(path("out.txt"));
    const AtomicFile second(path("out.txt"));  // must not take the first's temporary for abandoned
    first.write("new");
    CHECK(read("out.txt") == "old");
    first.commit();
    CHECK(read("out.txt") == "new");
    CHECK_ERROR(AtomicFile(path("out.txt/below")), "cannot be written");
    CHECK_ERROR(writeFileAtomically("/dev/full", "x"), "No space left");
}

TEST_CASE_FIXTURE(Scratch, "writing through a symbolic link keeps the link") {
    std::filesystem::create_symlink(write("real.txt", "old"), path("link.txt"));
    writeFileAtomically(path("link.txt"), "new");
    CHECK(read("real.txt") == "new");
}

TEST_CASE_FIXTURE(Scratch, "temporary folders are cleared and so are those left by a kill") {
    write("vtb-temporary-1/left", "");
    setenv("TMPDIR", path().c_str(), 1);
    {
        const TemporaryFolder first;
        const TemporaryFolder second;
        CHECK(list().size() == 2);
    }
    unsetenv("TMPDIR");
    CHECK(list().empty());
}

TEST_CASE_FIXTURE(Scratch, "a file is looked for beside its giver and then in the library path") {
    const std::string giver = write("models/top.xml", "");
    write("models/lib/near.xml", "");
    write("library/far.xml", "");
    setenv("VTB_PATH", path("library").c_str(), 1);
    CHECK(findFile("lib/near.xml", giver) == path("models/lib/near.xml"));
    CHECK(findFile("lib\\near.xml", giver) == path("models/lib/near.xml"));
    CHECK(findFile("far.xml", giver) == path("library/far.xml"));
    CHECK_ERROR(findFile("lib/Near.xml", giver), "did you mean 'near.xml'?");
    unsetenv("VTB_PATH");
}

TEST_CASE_FIXTURE(Scratch, "an archive unpacks") {
    const Archive archive(zip("a.zip", {{"./top.txt", "1"}, {"sub\\deep.txt", "2"}}));
    CHECK(archive.names() == Texts{"sub/deep.txt", "top.txt"});
    archive.unpack(path("out"));
    CHECK(read("out/sub/deep.txt") == "2");
}

TEST_CASE_FIXTURE(Scratch, "a harmful or damaged archive is refused") {
    for (const char* name : {"../up", "a/../../up", "/root", "..\\up", "C:/windows"}) {
        CHECK_ERROR(Archive(zip("a.zip", {{name, "x"}})), "would leave the archive's folder");
    }
    CHECK_ERROR(Archive(write("b.zip", "text")), "cannot be opened as a ZIP archive");
    const std::string zeros(5000, '0');
    zip("c.zip", {{"a", zeros}, {"b", zeros}});
    CHECK_ERROR(Archive(write("huge.zip", withDeclaredSize(read("c.zip"), "\xf0\xff\xff\xf0"))),
                "more than the limit of 4 GiB");
    CHECK_ERROR(Archive(write("liar.zip", withDeclaredSize(read("c.zip"), {"\x10\0\0\0", 4}))).read("a"), "is damaged");
}

TEST_CASE("tables are read as people save them") {
    const std::string expected = "time|a b|/0,1.5/0.25,-2000";
    for (const char* bytes : {
             "time,a b\n0,1.5\n0.25,-2000",
             "\xef\xbb\xbftime,a b\r\n0,1.5\r\n0.25,-2000\r\n",
             "time,a b\r0,1.5\r0.25,-2000\r",
             "time;a b\n0;1,5\n0,25;-2.000\n",
             "sep=;\ntime;a b\n0;1.5\n0.25;-2 000\n",
             "time\ta b\n0\t1,5\n0,25\t-2000\n",
             "\"time\",\"a b\"\n\"0\",\"1,5\"\n\"0,25\",\"-2000\"\n",
             "Run 7; bench, left\n2024\n,,\n\ntime, a b,\n\n0, +1.5,\n,,\n# note\n0.25, \"-2,000\",\n\n",
             ",time,a b\n,0,1.5\n,0.25,-2000\n",
         }) {
        CAPTURE(std::string(bytes));
        CHECK(flatten(bytes) == expected);
    }
    CHECK(flatten("t,\"say \"\"hi\"\"\",'=x,\xb5\n0,TRUE,,1") == "t|say \"hi\"|=x|\u00b5|/0,1,,1");
}

TEST_CASE_FIXTURE(Scratch, "units come from the header or from a row beneath it") {
    CHECK(readCsvTable(write("a.csv", "time (ms),T [K],x[1],der(h)\n0,1,2,3")).units == Texts{"ms", "K", "", ""});
    CHECK(readCsvTable(write("b.csv", "time;T\n[min];degC\n0;1")).units == Texts{"min", "degC"});
}

TEST_CASE("an ambiguous or wrong table is refused with its line") {
    CHECK_ERROR(flatten("t;a\n0;1.500\n"), "t.csv:2: '1.500' is ambiguous: it could be 1.500 or 1500");
    CHECK_ERROR(flatten("t,a\n0,\"1,500\"\n"), "is ambiguous");
    CHECK(flatten("t;a\n0;1.500\n", DecimalMark::Comma) == "t|a|/0,1500");
    CHECK_ERROR(flatten("t;a\n0;1.5\n1;2,5\n"), "t.csv:3: '1.5' (line 2) has a decimal point");
    CHECK_ERROR(flatten("t,a\n0,1\n1,2,5\n"), "t.csv:3: this row has 3 cells");
    CHECK_ERROR(flatten("t,a\n0,1\n1,high\n"), "t.csv:3: 'high' in the column 'a' is not a number");
    CHECK_ERROR(flatten("0,1\n1,2\n"), "no header");
    CHECK_ERROR(flatten("t,a\n0,1\n1,\"2\n"), "t.csv:3: a quote is never closed");
    CHECK_ERROR(flatten(""), "no table is here");
}

TEST_CASE_FIXTURE(Scratch, "no row of units or of numbers is taken for the header") {
    for (const char* unit : {"msec", "ms", "[ms]"}) {
        const CsvTable table = readCsvTable(write("a.csv", std::string("time,T,P\n") + unit + ",degC,kW\n0,20,1\n"));
        CHECK(table.header == Texts{"time", "T", "P"});
        CHECK(table.units == Texts{"ms", "degC", "kW"});
    }
    CHECK(readCsvTable(write("b.csv", "time,a\n,m\n0,1")).units == Texts{"", "m"});
    CHECK(readCsvTable(write("c.csv", "time_ms,a_m\n0,1")).units == Texts{"ms", ""});
    CHECK(flatten("Operator,Ada\nRun,7\ntime,a\n0,1") == "time|a|/0,1");
    CHECK_ERROR(flatten("time,a,b\nn/a,1.5,20\n0.1,2,21"), "t.csv:2: 'n/a' in the column 'time'");
    CHECK_ERROR(flatten("time,a\n00:00:01,1\n00:00:02,2"), "t.csv:2: '00:00:01' in the column 'time'");
    CHECK_ERROR(flatten("time,a\n#N/A,1\n1,2"), "t.csv:2: '#N/A'");
    CHECK_ERROR(flatten("time,a\n0,1\n#DIV/0!,2\n1,2"), "t.csv:3: '#DIV/0!'");
    CHECK_ERROR(flatten("time\ta\n0\t1.500\n"), "is ambiguous");
}

TEST_CASE_FIXTURE(Scratch, "an abandoned file leaves no folder behind") {
    {
        const AtomicFile abandoned(path("new/deep/out.txt"));
    }
    CHECK(list().empty());
}

TEST_CASE_FIXTURE(Scratch, "a unit is found however the header spells it") {
    const auto unitsOf = [&](const std::string& header) {
        return readCsvTable(write("a.csv", header + "\n0,1\n")).units;
    };
    for (const char* name : {"ms",
                             "time_millisecs",
                             "timems",
                             "TIMESTAMPMS",
                             "TIME_MS",
                             "timeMs",
                             "time-ms",
                             "time.ms",
                             "\"Time\nms\"",
                             "Time (ms) since start",
                             "Time (elapsed) [ms]",
                             "t/ms",
                             "Time [mS]",
                             "milliseconds",
                             "timeMilliSeconds",
                             "time_milli_sec",
                             "Time (milli seconds)",
                             "Time [milli-seconds]",
                             "elapsedms",
                             "uptimems"}) {
        CAPTURE(std::string(name));
        CHECK(unitsOf(std::string(name) + ",a") == Texts{"ms", ""});
    }
    CHECK(unitsOf("TimeMicroSec,a") == Texts{"us", ""});
    for (const std::string name : {"ms_of_day", "time_1ms", "t0_ms", "rx2_ms", "ms since the day began", "num_of_ms",
                                   "Time (units of ms)", "time_since_ms", "epoch_1970_s [ms]"})
        CHECK_MESSAGE(unitsOf(name + ",a")[0] == "ms", name);
    for (const std::string name : {"seconds_of_day", "SecOfDay", "Time (seconds of day)", "sec_of_hour"})
        CHECK_MESSAGE(unitsOf(name + ",a")[0] == "s", name);
    for (const std::string name : {"Number of days", "Days 2021", "day_of_year"})
        CHECK_MESSAGE(unitsOf(name + ",a")[0] == "d", name);
    CHECK(unitsOf("TimeOfDay,a")[0].empty());
    CHECK(unitsOf("time_nano_s,a") == Texts{"ns", ""});
    CHECK(unitsOf("minutes,T(degC)") == Texts{"min", "degC"});
    CHECK(unitsOf("time_hrs,v [1/min]") == Texts{"h", "1/min"});
    CHECK(unitsOf("hour,Q (total) [kW]") == Texts{"h", "kW"});
    CHECK(unitsOf("time,c [J/(kg.K)]") == Texts{"", "J/(kg.K)"});
    CHECK(unitsOf("Times,y(t)") == Texts{"", ""});
    CHECK(unitsOf("time,a\n# ms,K") == Texts{"ms", "K"});
    CHECK(unitsOf("# time,a\n# ms,K") == Texts{"ms", "K"});
    CHECK(unitsOf("Elapsed,Temperature\ns,degC") == Texts{"s", "degC"});
}

TEST_CASE_FIXTURE(Scratch, "a unit of time that is in doubt is refused rather than guessed") {
    for (const std::string name :
         {"time_100ms", "time_100_ms", "time_25ms", "time16us", "Time 10 ms", "Time (x10 ms)", "time_ms_x10",
          "time_0_1_s", "Time 0.1 s", "time_1e-1_s", "time_tenths_of_sec", "Time [centi sec]", "Time [m sec]",
          "Time (\u00b5 s)", "run_n_sec", "Time day 1", "Time (ms) run D", "Sensor (D) time_s"}) {
        const CsvTable table = readCsvTable(write("a.csv", name + ",a\n1,1\n"));
        CHECK_ERROR(timeOf(table.rows.at(0), table, "a.csv"),
                    "a.csv:1: '" + name + "' leaves the unit of time in doubt");
    }
}

TEST_CASE("the header is told from titles and from remarks") {
    CHECK(flatten("Site,Berlin\nHour,Load\n0,1") == "Hour|Load|/0,1");
    CHECK(flatten("Run 4, cold start\nseconds,T\n0,1") == "seconds|T|/0,1");
    CHECK(flatten("Time,12:30\nHour,Load\n0,1") == "Hour|Load|/0,1");
    CHECK(flatten("Run,cold,start\ntime,1,2\n0,1,2") == "time|1|2|/0,1,2");
    for (const char* head : {"time,a\ns,K\nTime since start,Room temperature", "# time,a\n#0,1", "2024,01\ntime,a",
                             "# time,a\n# note, this is cold", "time,a\nPhase 1,,", "# say,\"hi\ntime,a"}) {
        CAPTURE(std::string(head));
        CHECK(flatten(std::string(head) + "\n0,1\n# a,\"b\n1,2\n# c\"\n") == "time|a|/0,1/1,2");
    }
    CHECK(flatten("time,a,note\n0,1,2nd try") == "time|a|/0,1");
}
