// Tries each of the things that the library inside QEMU does, with a program of seven instructions.
#include "devices.hpp"
#include "machine.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/self_test.hpp>

#include <elf.h>
#include <fmt/core.h>

#include <array>

namespace vtb::qemu {
namespace {

constexpr std::uint32_t testRegister = 0x5000'0000;

struct TestImage {
    Elf32_Ehdr header{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                      .e_type = ET_EXEC,
                      .e_machine = EM_ARM,
                      .e_version = EV_CURRENT,
                      .e_entry = 9,
                      .e_phoff = sizeof(Elf32_Ehdr),
                      .e_ehsize = sizeof(Elf32_Ehdr),
                      .e_phentsize = sizeof(Elf32_Phdr),
                      .e_phnum = 1};
    Elf32_Phdr segment{
        .p_type = PT_LOAD, .p_offset = sizeof(Elf32_Ehdr) + sizeof(Elf32_Phdr), .p_filesz = 24, .p_memsz = 24};
    std::array<std::uint32_t, 2> vectors{0x2000'1000, 9};
    // movs r0, #0x50; lsls r0, #24; ldr r1, [r0]; adds r1, #1; str r1, [r0]; wfi; and back to the wfi.
    std::array<std::uint16_t, 8> code{0x2050, 0x0600, 0x6801, 0x3101, 0x6001, 0xbf30, 0xe7fd};
};

void tryBoard(const Board& board, const std::string& firmware) {
    const SharedFile ram(board.totalRam());
    Machine machine({.firmware = firmware, .windows = {{testRegister, 4}}}, board, ram);
    Channel& channel = machine.channel();
    const auto expect = [&](bool holds, std::string_view ability) {
        if (holds) return;
        throw Error(fmt::format("{} fails to {} on {}; install Debian's package qemu-system-arm",
                                versionOf(usualProgram), ability, board.name));
    };
    const auto stops = [&](std::int64_t until, Stop stop, std::int64_t time) {
        channel.until = until;
        return machine.run() == stop && channel.now == time;
    };
    machine.awaitStart();
    expect(ram.data()[*board.placeOf(8, 1)] == 0x50, "share its RAM");
    expect(stops(1, StopLimit, 1), "stop at an exact time");
    expect(stops(100, StopRead, 3) && channel.address == testRegister, "report a read");
    const std::optional<std::string> saved = machine.save();
    expect(saved && stops(100, StopRead, 3), "save its state inside an access");
    channel.value = 41;
    expect(stops(100, StopWrite, 5) && channel.value == 42, "report a write");
    expect(stops(100, StopAsleep, 6), "report that the guest sleeps");
    channel.from = 1'000'000;
    expect(stops(2'000'000, StopAsleep, 1'000'000), "skip idle time");
    channel.from = 0;
    machine.reset();
    machine.load(*saved);
    expect(stops(100, StopRead, 3), "restore its state");
}

std::string tryQemu(Runtime& /*runtime*/) {
    const std::string version = versionOf(usualProgram);
    const TemporaryFolder folder;
    const std::string file = folder.path() + "/test.elf";
    const TestImage image;
    writeFileAtomically(file, {reinterpret_cast<const char*>(&image), sizeof image});
    for (const BoardKind kind : {BoardKind::Zynq, BoardKind::Mps2}) tryBoard(Board(kind, 1U << 20U), file);
    return version + "; lock-step and snapshots work on both boards";
}

}  // namespace

void addSelfTest(Plugin& plugin) {
    plugin.provide(usualProgram, SelfTest{"Runs a guest in lock-step on each board", &tryQemu});
}

}  // namespace vtb::qemu
