#include <support.hpp>

using namespace vtb::test;

namespace {

Outcome compare(const std::string& result, const std::string& reference, const std::string& options = "") {
    const Scratch scratch;
    scratch.write("a.csv", result);
    scratch.write("b.csv", reference);
    return shell(scratch, "vtb compare a.csv b.csv " + options);
}

const std::string table = "time,x,y\n0,0,100\n1,1,100\n2,2,100\n3,3,100\n4,4,100\n";

}  // namespace

TEST_CASE("each signal is held to its own tolerance") {
    const std::string off = "time,y,x\n0,100,0\n1,100,1\n2,101,2.25\n3,100,3\n4,100,4\n";
    CHECK(compare(table, table).status == 0);
    const Outcome strict = compare(off, table);
    CHECK(strict.status == 1);
    CHECK_CONTAINS(strict.out,
                   "DIFFERS x: at 2 s it is 2.25, but the reference 2; it is out of tolerance at 1 of 5 times; largest "
                   "difference 0.25 at 2 s");
    CHECK(compare(off, table, "--abs 1").status == 0);
    CHECK(compare(off, table, "--rel 2%").status == 1);
    CHECK(compare(off, table, "--rel 2% --tolerance x=0.3").status == 0);
    CHECK(compare(off, table, "--tolerance '*=0.05+10%'").status == 0);
    CHECK(compare(off, table, "--tolerance x=0.3 --tolerance y=0.5%").status == 1);
    CHECK(compare(off, table, "--ignore x --tolerance y=1e+0").status == 0);
}

TEST_CASE("results are aligned in time") {
    std::string fine = "time,x,y\n";
    for (int i = 0; i <= 12; ++i) fine += std::to_string(i / 3.0) + "," + std::to_string(i / 3.0) + ",100\n";
    CHECK(compare(fine, table, "--abs 1e-5 --linear").status == 0);
    const std::string halves =
        "time,x,y\n0,0,100\n0.5,0.5,100\n1,1,100\n1.5,1.5,100\n2,2,100\n2.5,2.5,100\n3,3,100\n3.5,3.5,100\n4,4,100\n";
    CHECK(compare(halves, table).status == 0);
    CHECK(compare(table, halves).status == 0);
    // Rows for each change hold, so a spike between the other's rows counts.
    CHECK(compare("time,y\n0,100\n", "time,y\n0,100\n1,100\n2,100\n3,100\n4,100\n").status == 0);
    CHECK(compare("time,y\n0,1\n1.5,9\n1.6,1\n3,2\n", "time,y\n0,1\n3,2\n").status == 1);
    const Outcome shorter = compare(table, table + "5,5,100\n");
    CHECK(shorter.status == 1);
    CHECK_CONTAINS(shorter.out, "the result ends at 4 s, but the reference at 5 s");
    CHECK(compare(table, table + "5,5,100\n", "--overlap").status == 0);
}

TEST_CASE("units and names of other tools and text and undefined values are compared") {
    CHECK(compare("time,room:T [K]\n0,273.15\n1,274.2\n", "Messung 7\nZeit [ms];T [degC]\n0;0\n1000;1,0\n",
                  "--tolerance 'T=60 mK'")
              .status == 0);
    CHECK_CONTAINS(compare("time,x [m]\n0,1\n", "time,x [s]\n0,1\n").out, "it is in m, but the reference in s");
    CHECK_CONTAINS(compare("time,x\n0,1\n", "time,x,z\n0,1,2\n").out, "DIFFERS z: the result lacks it");
    CHECK_CONTAINS(compare("time,x,s\n0,1,on\n", "time,x,s\n0,1,off\n").out, "it is 'on', but the reference 'off'");
    CHECK(compare("time,x,y\n0,,1\n", "time,x,y\n0,,1\n").status == 0);
    CHECK_CONTAINS(compare("time,x,y\n0,,1\n", "time,x,y\n0,0,1\n", "--abs 1e9").out,
                   "it is undefined, but the reference 0");
}

TEST_CASE("wrong arguments of compare are refused") {
    for (const auto& [options, words] :
         std::vector<std::pair<std::string, std::string>>{{"--tolerance z=1", "has no signal 'z'"},
                                                          {"--abs -1", "cannot be negative"},
                                                          {"--tolerance x", "PATTERN=AMOUNT"},
                                                          {"--at bot", "did you mean 'both'?"},
                                                          {"--report b.csv", "cannot be the report too"}}) {
        const Outcome outcome = compare(table, table, options);
        CHECK(outcome.status == 2);
        CHECK_CONTAINS(outcome.err, words);
    }
    CHECK_CONTAINS(compare("time,x\n1,1\n0,1\n", table).err, "time goes back");
}

TEST_CASE("the evenly spaced changes of a task are not taken for samples") {
    const std::string counting = "time,x\n0,0\n1,1\n2,2\n3,3\n4,4\n5,5\n";
    const std::string spiked = "time,x\n0,0\n1,1\n2,2\n2.3,102\n2.6,2\n3,3\n4,4\n5,5\n";
    for (const std::string& other : {spiked, counting + "6,6\n7,7\n"}) {
        CHECK(compare(other, counting).status == 1);
        CHECK(compare(counting, other).status == 1);
    }
    std::string sampled = "time,x\n";
    for (int i = 0; i <= 20; ++i) sampled += std::to_string(i / 2.0) + "," + std::to_string(std::min(i / 2, 5)) + "\n";
    CHECK(compare(counting, sampled).status == 0);
    CHECK(compare(sampled, counting).status == 0);
    CHECK(compare(sampled, sampled + "10.5,5\n").status == 1);
}

TEST_CASE("the numbers of an array have the tolerance too") {
    const std::string arrays = "time,x,a\n0,0,-1 2\n";
    CHECK(compare("time,x,a\n0,0,-1 2.001\n", arrays, "--abs 0.01").status == 0);
    CHECK(compare("time,x,a\n0,0,-1 2.1\n", arrays, "--abs 0.01").status == 1);
    CHECK(compare("time,x,a\n0,0,-1 2 3\n", arrays, "--abs 10").status == 1);
}

TEST_CASE_FIXTURE(Scratch, "a value change dump may have a byte order mark and Windows line ends") {
    write("a.csv", "time,x\n0,1\n2,3\n");
    write("b.vcd",
          "\xef\xbb\xbf$timescale 1 s $end\r\n$var real 64 ! x $end\r\n$enddefinitions $end\r\n#0\r\nr1 !\r\n#2\r\nr3 "
          "!\r\n");
    CHECK(shell(*this, "vtb compare a.csv b.vcd").status == 0);
}
