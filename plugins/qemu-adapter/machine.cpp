#include "machine.hpp"

#include <vtb/error.hpp>
#include <vtb/plugins.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>

namespace vtb::qemu {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t hostSpin = 300'000;
constexpr std::string_view installCure = "install Debian's package qemu-system-arm, or name such a QEMU in 'qemu'";

void requireProgram(const std::string& program) {
    if (findProgram(program).empty()) throw Error(fmt::format("there is no program '{}'; {}", program, installCure));
}

/// QEMU's options are split at commas, unless those are doubled.
std::string asOptionValue(std::string_view text) {
    std::string doubled;
    for (const char c : text) doubled.append(c == ',' ? 2 : 1, c);
    return doubled;
}

std::vector<std::string> commandFor(const MachineOptions& options, const Board& board) {
    std::vector<std::string> command{options.program, "-nodefaults", "-no-user-config"};
    const auto add = [&](const char* option, const std::string& value) {
        command.insert(command.end(), {option, value});
    };
    add("-machine", board.machine);
    add("-m", fmt::format("{}M", board.memories.front().size >> 20U));
    add("-accel", "tcg,tb-size=64");
    add("-icount", fmt::format("shift={},sleep=off", options.shift));
    add("-nic", "none");
    add("-display", "none");
    add("-kernel", std::filesystem::absolute(options.firmware));
    add("-plugin", "file=" + asOptionValue(installationFolder() + "/lib/vtb/qemu-bridge.so"));
    if (options.gdbPort != 0) add("-gdb", fmt::format("tcp:127.0.0.1:{}", options.gdbPort));
    return command;
}

void describeBoard(Channel& channel, const Board& board) {
    channel.channelSize = sizeof channel;
    board.interruptController.copy(channel.interruptController, sizeof channel.interruptController - 1);
    std::uint64_t place = 0;
    Bank* bank = channel.banks;
    for (const Board::Memory& memory : board.memories) {
        memory.block.copy(bank->name, sizeof bank->name - 1);
        (bank++)->place = {place, memory.size};
        place += memory.size;
    }
    std::ranges::copy(board.gaps, channel.gaps);
    std::ranges::copy(board.covered, channel.covered);
}

std::string askVersion(const std::string& program) {
    const ChildProcess asked({.command = {program, "--version"}});
    asked.waitFor(60s);
    const std::string answer = asked.output();
    const std::vector<std::string_view> words = split(answer);
    if (words.size() < 4 || words[0] != "QEMU") throw Error(fmt::format("'{}' is not QEMU; {}", program, installCure));
    return fmt::format("QEMU {}", words[3]);
}

}  // namespace

// Asking takes longer than a snapshot, so each file is asked once.
std::string versionOf(const std::string& program) {
    static std::mutex mutex;
    static std::map<std::pair<std::string, std::filesystem::file_time_type>, std::string> known;
    requireProgram(program);
    const std::string file = findProgram(program);
    std::error_code ignored;  // asking then says what is wrong
    const std::scoped_lock lock(mutex);
    std::string& version = known[{file, std::filesystem::last_write_time(file, ignored)}];
    if (version.empty()) version = askVersion(program);
    return version;
}

Machine::Machine(const MachineOptions& options, const Board& board, const SharedFile& ram)
    : program_(options.program), gdbPort_(options.gdbPort), timeout_(options.timeout) {
    requireProgram(program_);
    if (options.windows.size() > MostWindows)
        throw Error(fmt::format("a computer takes {} peripherals at most", int{MostWindows}));
    describeBoard(channel(), board);
    std::ranges::copy(options.windows, channel().windows);
    process_.emplace(ChildProcess::Options{commandFor(options, board),
                                           {channelFile_.descriptor(), ram.descriptor(), stateFile_.descriptor()}});
}

void Machine::awaitStart() {
    if (!started_) await();
    started_ = true;
}

Stop Machine::exchange(Order order) {
    channel().order = order;
    ringBell(&channel().toGuest);
    spinForBell(&channel().toHost, &ear_, hostSpin);
    await();
    return static_cast<Stop>(channel().stop);
}

// The wait is counted in naps, so that being suspended along with QEMU does not use it up.
void Machine::await() {
    std::int64_t instructions = 0;
    for (double silence = 0; !awaitBell(&channel().toHost, &ear_); silence += 0.02) {
        if (!process_->isRunning() && !hasRung(&channel().toHost, &ear_)) explainEnd();
        const std::int64_t done = std::atomic_ref(channel().instructions).load();
        if (std::exchange(instructions, done) != done || std::atomic_ref(channel().debugging).load() != 0) silence = 0;
        if (silence < timeout_) continue;
        throw Error(fmt::format("'{}' (process {}) has not answered for {} s; raise 'timeout' if this machine is just "
                                "slow, or else try 'vtb doctor'",
                                program_, process_->id(), timeout_),
                    ErrorCode::RunFailed);
    }
}

Stop Machine::run() {
    return exchange(OrderRun);
}

void Machine::reset() {
    exchange(OrderReset);
}

std::optional<std::string> Machine::save() {
    exchange(OrderSave);
    return channel().value == 0 ? std::optional(stateFile_.content()) : std::nullopt;
}

void Machine::load(std::string_view state) {
    stateFile_.setContent(state);
    exchange(OrderLoad);
    if (channel().value != 0) throw Error("QEMU refuses the saved state" + said());
}

std::string Machine::said() const {
    const std::string output = process_->output();
    std::vector<std::string> lines;
    for (const std::string_view line : split(output, "\n")) {
        if (line.find("warning: ") == std::string_view::npos && lines.size() < 3) lines.emplace_back(line);
    }
    return lines.empty() ? "" : ": " + join(lines, " ");
}

std::string Machine::lastWords() const {
    process_->waitFor(10s);
    const std::string output = process_->output();
    const std::vector<std::string_view> lines = split(output, "\n");
    const auto telling = std::ranges::find_if(lines, [](auto line) { return line.find("warning: ") == line.npos; });
    return telling != lines.end() ? std::string(*telling) : "it gives no reason";
}

void Machine::explainEnd() const {
    const std::string words = said();
    const auto says = [&](std::string_view part) { return words.find(part) != std::string::npos; };
    std::string cure = started_ ? "find what ended it, such as gdb's 'kill' or a lack of memory, and run again"
                                : fmt::format("try 'vtb doctor', and {}", installCure);
    if (says("undefined symbol") || says("-plugin"))
        cure = fmt::format("vtb needs a QEMU that is built with plugins and modules, so {}", installCure);
    if (says("Address already in use")) cure = fmt::format("give 'gdb' another port than {}", gdbPort_);
    throw Error(fmt::format("'{}' {} {}{}; {}", program_, process_->fate(), started_ ? "in mid-run" : "as it started",
                            words, cure),
                ErrorCode::RunFailed);
}

}  // namespace vtb::qemu
