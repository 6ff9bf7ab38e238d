// Readers that need nothing else of their plugins, and so are compiled in.
#include "../../plugins/database/conditions.hpp"
#include "../../plugins/fmi/modelica_source.hpp"
#include "../../plugins/mechanics/dialects.hpp"
#include "../../plugins/qemu-adapter/firmware.hpp"
#include "../../plugins/results/signals.hpp"
#include "target.hpp"

#include <elf.h>

namespace vtb::fuzz {
namespace {

void takeVcd(std::string_view input) {
    const results::Signals read = results::readVcd(scratchFile("fuzzed.vcd", input));
    for (const results::Signals::Signal& signal : read.signals)
        require(signal.values.size() + signal.texts.size() == read.times.size(), "a signal has a value for each time");
}

Texts vcdSamples() {
    return {R"($timescale 1 us $end $scope module a $end $var real 64 ! x $end $comment unit ! m $end
$var wire 4 " n [3:0] $end $var wire 1 # on $end $var string 1 $ s $end $upscope $end $enddefinitions $end
#0 $dumpvars r1.5 ! b1x " 1# sa\040b $ $end #10 b101 " 0#
)"};
}

void takeModelica(std::string_view input) {
    fmi::readModelica(scratchFile("fuzzed.mo", input), "");
}

Texts modelicaSamples() {
    return {R"(within;
package Parts "a \"text\""
  type Length = Real(unit="m", min=0);
  connector Signal = input Real;
  partial model Base parameter Real k = 2 "gain"; end Base;
end Parts;
/* a comment */ model Tank
  import Parts.*;
  extends Parts.Base(k=3);
  parameter Integer n = 2;
  parameter Parts.Length h0 = -1.5e0, w(start=1);
  input Real u[2](each unit="m3/s");
  output Real h(start=h0, fixed=true) "level";
  output Boolean full; // a note
protected
  Real hidden;
equation
  der(h) = k * u[1];
  when h > 2 then full = true; end when;
  annotation(experiment(StartTime=0, StopTime=10, Interval=0.1));
end Tank;
)"};
}

void takeRobot(std::string_view input) {
    mechanics::rewriteForMujoco(scratchFile("fuzzed.urdf", input), input.size() % 2 == 0);
}

Texts robotSamples() {
    return {R"(<robot name="r"><link name="a"><inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1"/></inertial>
<visual><geometry><mesh filename="package://r/a.dae" scale="1 1 1"/></geometry></visual></link>
<link name="b"><collision><geometry><box size="1 1 1"/></geometry></collision></link>
<joint name="j" type="revolute"><parent link="a"/><child link="b"/><limit lower="0" upper="1" effort="2"/>
<mimic joint="j"/></joint><mujoco><compiler meshdir="m"/></mujoco></robot>)",
            R"(<mujoco><compiler autolimits="true"/><option integrator="implicitfast"/>
<default><joint range="0 1"/><default class="c"><position ctrlrange="0 1"/></default></default>
<worldbody><body childclass="c"><joint name="j"/><geom size="1"/></body></worldbody>
<actuator><position joint="j" class="c"/></actuator></mujoco>)"};
}

/// The condition of a database source, and on a second line a stored time.
void takeWhere(std::string_view input) {
    const std::string_view condition = takePiece(input, '\n');
    database::timeKey(database::Datum::ofText(std::string(input)));
    for (const database::Clause& clause : database::parseClauses(condition))
        database::readingsOf(clause.value, clause.isQuoted);
}

Texts whereSamples() {
    return {"station = :station AND \"air T\" >= -2.5 and name <> 'it''s' and ok == true\n2024-03-01T12:00:00.5+01:00"};
}

void takeElf(std::string_view input) {
    const std::string file = scratchFile("fuzzed.elf", input);
    accepts([&] { qemu::Firmware(file, qemu::Board(qemu::BoardKind::Mps2, 0)); });
    qemu::Firmware(file, qemu::Board(qemu::BoardKind::Zynq, 1 << 24)).symbol("main");
}

/// One segment, and one symbol.
Texts elfSamples() {
    struct Image {
        Elf32_Ehdr header;
        Elf32_Phdr segment;
        std::array<Elf32_Shdr, 2> sections;
        Elf32_Sym symbol;
        std::array<char, 8> names;
    };
    const Image image{
        {.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB},
         .e_type = ET_EXEC,
         .e_machine = EM_ARM,
         .e_phoff = offsetof(Image, segment),
         .e_shoff = offsetof(Image, sections),
         .e_phnum = 1,
         .e_shnum = 2},
        {.p_type = PT_LOAD, .p_filesz = 8, .p_memsz = 8},
        {{{.sh_type = SHT_SYMTAB, .sh_offset = offsetof(Image, symbol), .sh_size = sizeof(Elf32_Sym), .sh_link = 1},
          {.sh_type = SHT_STRTAB, .sh_offset = offsetof(Image, names), .sh_size = 8}}},
        {.st_shndx = 1},
        {"main"}};
    return {std::string(reinterpret_cast<const char*>(&image), sizeof image)};
}

}  // namespace

void addReaderTargets(Targets& targets) {
    targets["vcd"] = {takeVcd, vcdSamples};
    targets["modelica"] = {takeModelica, modelicaSamples};
    targets["robot"] = {takeRobot, robotSamples};
    targets["where"] = {takeWhere, whereSamples};
    targets["elf"] = {takeElf, elfSamples};
}

}  // namespace vtb::fuzz
