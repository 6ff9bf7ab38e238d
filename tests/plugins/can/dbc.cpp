#include "network.hpp"

#include <vtb/can/dbc.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <filesystem>

using namespace vtb;
using namespace vtb::can;
using namespace vtb::test;

namespace {

using Decoded = std::map<std::string, long double>;  // by "frame,message,signal"

Decoded valuesIn(const std::string& csv, bool hasTime) {
    Decoded values;
    for (const std::string_view line : split(std::string_view(csv).substr(csv.find('\n')), "\r\n")) {
        const std::vector<std::string_view> cells = split(line, ",");
        const std::size_t at = hasTime ? 2 : 1;
        values[fmt::format("{},{},{}", cells[0], cells[at], cells[at + 1])] = std::stold(std::string(cells[at + 2]));
    }
    return values;
}

/// Encodes the expected values, and compares the bits of their signals with the frames that they came from.
void checkEncoding(const std::string& stem, const Decoded& expected) {
    const Dbc dbc = Dbc::read(stem + ".dbc");
    const std::string log = readFile(stem + ".log");
    std::size_t number = 0;
    std::size_t compared = 0;
    for (const std::string_view line : split(log, "\n")) {
        const can::Frame frame = parseFrame(split(line).back());
        const DbcMessage& message = *dbc.find(frame);
        const std::string head = fmt::format("{},{},", ++number, message.name);
        std::vector<long double> values;
        values.reserve(message.signals.size());
        for (const DbcSignal& signal : message.signals)
            values.push_back(expected.contains(head + signal.name) ? expected.at(head + signal.name) : 0);
        const can::Frame encoded = message.encode(values);
        CHECK(split(toString(encoded), "#")[0] == split(toString(frame), "#")[0]);
        CHECK(encoded.fd == frame.fd);
        REQUIRE(encoded.data.size() == frame.data.size());
        for (const DbcSignal& signal : message.signals) {
            if (!expected.contains(head + signal.name)) continue;
            CHECK_MESSAGE(signal.bitsIn(encoded.data) == signal.bitsIn(frame.data), head, signal.name);
            ++compared;
        }
    }
    CHECK(compared == expected.size());
}

Outcome decoded(const std::string& dbc, const std::string& log, const std::string& options = "") {
    const Scratch scratch;
    scratch.write("a.dbc", dbc);
    scratch.write("a.log", log);
    return shell(scratch, "vtb can decode --dbc a.dbc a.log " + options);
}

const std::string decodeHeader = "frame,time,message,signal,value,unit\n";

}  // namespace

TEST_CASE("public DBC files decode to the values of cantools, which encode back") {
    const std::string folder = conformanceData() + "/dbc";
    if (conformanceData().empty() || !std::filesystem::exists(folder)) return skip("the public DBC files");
    std::size_t files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        if (entry.path().extension() != ".dbc") continue;
        const std::string stem = std::filesystem::path(entry.path()).replace_extension().string();
        INFO(stem);
        const Decoded expected = valuesIn(readFile(stem + ".expected.csv"), false);
        const Outcome outcome = shell(Scratch(), fmt::format("vtb can decode --dbc '{0}.dbc' '{0}.log'", stem));
        REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
        Decoded got = valuesIn(outcome.out, true);
        CHECK(got.size() == expected.size());
        for (const auto& [name, value] : expected)
            CHECK_MESSAGE(std::abs(got[name] - value) <= 1e-9 * (1 + std::abs(value)), name);
        checkEncoding(stem, expected);
        ++files;
    }
    CHECK(files > 0);
}

TEST_CASE("both byte orders, signs, floats and 64 bits are decoded") {
    const Outcome outcome = decoded(R"(BO_ 1 A: 8 N
 SG_ Intel : 4|12@1+ (0.5,-10) [0|0] "km/h" N
 SG_ Motorola : 19|12@0- (1,0) [0|0] "=1+1" N
 SG_ Single : 39|32@0- (2,0) [0|0] "a,b" N
BO_ 2 B: 8 N
 SG_ Wide : 0|64@1+ (1,0) [0|0] "" N
SIG_VALTYPE_ 1 Single : 1;)",
                                    "(1700000000.000001) can0 001#30120FFE3FC00000\n\n(2.5) can0 002#FEFFFFFFFFFFFFFF\n"
                                    "(3) can0 001#3012\n(4) can0 00000001#00\n(5) can0 001#R\n");
    CHECK(outcome.out == decodeHeader +
                             "1,1700000000.000001,A,Intel,135.5,km/h\n1,1700000000.000001,A,Motorola,-2,'=1+1\n"
                             "1,1700000000.000001,A,Single,3,\"a,b\"\n3,2.5,B,Wide,18446744073709551614,\n"
                             "4,3,A,Intel,135.5,km/h\n");
    CHECK_CONTAINS(outcome.err, "a.log:4: warning: 'A' has 2 bytes instead of 8");
    CHECK_CONTAINS(outcome.err, "a.log:5: warning: 1 of 4 frames have an id that the DBC lacks");
}

TEST_CASE("extended multiplexing, value tables and long names are followed") {
    const Outcome outcome = decoded(R"(BO_ 1 Short: 3 N
 SG_ Deep m0 : 16|8@1- (1,0) [0|0] "" N
 SG_ Inner m1M : 8|8@1+ (1,0) [0|0] "" N
 SG_ Outer M : 0|8@1+ (1,0) [0|0] "" N
BA_ "SystemMessageLongSymbol" BO_ 1 "Long";
BA_ "SystemSignalLongSymbol" SG_ 1 Deep "Deepest";
VAL_ 1 Deep -1 "Not there" 0 "Off";
SG_MUL_VAL_ 1 Inner Outer 1-1;
SG_MUL_VAL_ 1 Deep Inner 2-4, 9-9;)",
                                    "(0) c 001#0109FF\n(0) c 001#0105FF\n(0) c 001#0209FF\n", "--labels");
    CHECK(outcome.out.substr(outcome.out.find('\n') + 1) ==
          "1,0,Long,Deepest,-1,,Not there\n1,0,Long,Inner,9,,\n1,0,Long,Outer,1,,\n"
          "2,0,Long,Inner,5,,\n2,0,Long,Outer,1,,\n3,0,Long,Outer,2,,\n");
    CHECK(outcome.err.empty());
}

TEST_CASE("a DBC file is read as leniently as real ones need") {
    const Outcome outcome = decoded(
        "NS_ :\r\n\tCM_\r\n\tBA_DEF_\r\nBU_: N\r\n\tM\r\n"
        "BO_ 419361024 2nd : 2 N\r\n"
        "\tSG_ 0_heat: 0|8@1+ (1,-40) [-1.79769313486232E+308|1E3] \"\xB0"
        "C\" N, M\r\n"
        " SG_ Again : 4|4@1+ (1,0) [0|0] \"\" N\r\n"
        " SG_ Beyond : 16|8@1+ (1,0) [0|0] \"\" N\r\n"
        " SG_ Text : 0|136@1+ (1,0) [0|0] \"\" N\r\n"
        "CM_ SG_ 419361024 Again \"a 5\" wheel;\r\nBO_ in a comment\";\r\n"
        "CM_ \"no semicolon\"\r\nCM_ \"C:\\\";\r\nVAL_ 7 Gone 0 \"x\";\r\nWHAT is this;\r\n"
        "BO_ 3221225472 VECTOR__INDEPENDENT_SIG_MSG: 0 Vector__XXX\r\n SG_ Orphan : 0|8@1+ (1,0) [0|0] \"\" N\r\n",
        "(0) c 18FEF100#4100\n");
    CHECK(outcome.out == decodeHeader + "1,0,2nd,0_heat,25,°C\n1,0,2nd,Again,4,\n");
    const Texts warnings{":6: warning: the id of '2nd' lacks bit 31", ":8: warning: 'Again' overlaps '0_heat'",
                         ":9: warning: 'Beyond' reaches past",        ":10: warning: 'Text' has 136 bits",
                         ":15: warning: this VAL_ is left out",       ":16: warning: this line cannot be read"};
    for (const std::string& warning : warnings) CHECK_CONTAINS(outcome.err, "a.dbc" + warning);
    CHECK(split(outcome.err, "\n").size() == warnings.size());
}

TEST_CASE("a message or signal that cannot be read is named") {
    const auto refusal = [](const std::string& line) {
        const Outcome outcome = decoded("BO_ 1 A: 8 N\n" + line + "\n", "");
        CHECK(outcome.status == 2);
        CHECK_CONTAINS(outcome.err, "a.dbc:2: ");
        return outcome.err;
    };
    CHECK_CONTAINS(refusal(" SG_ S : 0|8@2+ (1,0) [0|0] \"\" N"), "not '2+'");
    CHECK_CONTAINS(refusal(" SG_ S : 0|8@1+ (0,5,0) [0|0] \"\" N"), "expected ')'");
    CHECK_CONTAINS(refusal(" SG_ S : 0|8@1+"), "'(' is missing");
    CHECK_CONTAINS(refusal("BO_ x B: 8 N"), "expected a message's id");
    CHECK_CONTAINS(refusal(" SG_ S m1M : 0|8@1+ (1,0) [0|0] \"\" N\nSG_MUL_VAL_ 1 S S 1-1;"), "form a loop");
    CHECK_CONTAINS(decoded("BO_ 1 A: 8 N\nB0_ 2 B: 8 N\n SG_ S : 0|8@1+ (1,0) [0|0] \"\" N\n", "").err,
                   "a.dbc:3: this SG_ cannot be read: its message is in doubt, as line 2");
    const std::string signal = " SG_ S : 0|8@1+ (1,0) [0|0] \"\" N\n";
    CHECK_CONTAINS(decoded("BO_ 1 A: 8 N\n" + signal + "// BO_ 2 B: 8 N\n" + signal, "").err,
                   "a.dbc:4: this SG_ cannot be read: its message is commented out in line 3");
    for (const char* other :
         {"/// BO_ 2 B: 8 N\n", "//BO_\t2 B: 8 N\n", "// disabled: BO_ 2 B: 8 N\n", "// BO_ 2 B: 8 N\nCM_ \"off\";\n"})
        CHECK_CONTAINS(decoded("BO_ 1 A: 8 N\n" + (other + signal), "").err, "commented out in line 2");
    for (const char* harmless : {"//BO_ 1 Old: 4 N\n", "//BO_ 7 A: 8 N\n", "// BO_ lines follow\n",
                                 "// same layout as BO_ 2 B: 8 N\n", "BO_ 3 C: 8 N // BO_ 2 Old: 8 N\n"})
        CHECK(decoded("BO_ 1 A: 8 N\n" + (harmless + signal), "").status == 0);
    CHECK_CONTAINS(decoded("time,x\n1,2\n", "").err, "a.dbc:1: this is no DBC file");
}

TEST_CASE("J1939 messages are found by their parameter group, also in the transport protocol") {
    const Outcome outcome = decoded(R"(BO_ 2364540158 EEC1: 8 N
 SG_ Speed : 24|16@1+ (0.125,0) [0|0] "rpm" N
BO_ 2566834942 DM1: 10 N
 SG_ Last : 72|8@1+ (1,0) [0|0] "" N
BA_ "ProtocolType" "J1939";)",
                                    "(0) c 18F00417#FFFFFF6813FFFFFF\n(0) c 1CECFF00#200A0002FFCAFE00\n"
                                    "(1) c 1CEBFF00#0101020304050607\n(2) c 1CEBFF00#0208092AFFFFFFFF\n");
    CHECK(outcome.out == decodeHeader + "1,0,EEC1,Speed,621,rpm\n4,2,DM1,Last,42,\n");
    CHECK(outcome.err.empty());
}

TEST_CASE("a comment without its closing quote swallows no statement") {
    const Outcome outcome = decoded(
        "BO_ 1 A: 4 N\n SG_ S : 0|32@1- (1,0) [0|0] \"\" N\nCM_ SG_ 1 S \"oops;\nSIG_VALTYPE_ 1 S : 1;\nCM_ "
        "\"fine\";\n",
        "(0) c 001#0000C03F\n");
    CHECK(outcome.out == decodeHeader + "1,0,A,S,1.5,\n");
    CHECK_CONTAINS(outcome.err, "a.dbc:3: warning: this comment lacks its closing quote");
}
