#include "obc.hpp"

#include <vtb/simulation.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace vtb::qemu {
namespace {

std::optional<std::uint32_t> parseAddress(std::string_view text) {
    const std::optional<std::uint64_t> number = parseWhole(text);
    return number && std::in_range<std::uint32_t>(*number) ? std::optional<std::uint32_t>(*number) : std::nullopt;
}

int shiftFor(double clock) {
    return static_cast<int>(std::lround(std::log2(1e9 / clock)));
}

}  // namespace

void Obc::describe(Class<Obc>& c) {
    c.help(
        "An on-board computer: unmodified firmware on QEMU, in step with the model. A Zynq has the ports uart0, uart1, "
        "can0, can1, i2c0, i2c1 and spw; an MPS2 has uart0 to uart4. Each GPIO pin N in 'pins' has gpioN.in and "
        "gpioN.out.");
    c.parameter("board", &Obc::boardKind_, "Zynq-7000 (Cortex-A9) or MPS2 AN385 (Cortex-M3)")
        .choices({"zynq7000", "mps2-an385"})
        .fixed();
    c.parameter("firmware", &Obc::firmwareFile_, "The ELF file").inputFile().fixed();
    c.parameter("clock", &Obc::clock_,
                "Instructions a second, rounded to 1 GHz over a power of two; 0 for 250 MHz on a Zynq and 31.25 MHz on "
                "an MPS2")
        .unit("Hz")
        .atLeast(0)
        .atMost(1e9)
        .fixed();
    c.parameter("memory", &Obc::memory_, "A Zynq's DDR memory, in MiB").atLeast(1).atMost(1024).fixed();
    c.parameter("pins", &Obc::pins_, "The numbers of the GPIO pins that get ports").fixed();
    c.parameter("console", &Obc::console_, "Which UARTs write their lines to the log")
        .choices({"unconnected", "all", "none"})
        .fixed();
    c.parameter("uartClock", &Obc::uartClock_, "What a Zynq's UARTs divide")
        .unit("Hz")
        .atLeast(1e3)
        .atMost(1e9)
        .fixed();
    c.parameter("canClock", &Obc::canClock_, "What its CAN controllers divide")
        .unit("Hz")
        .atLeast(1e3)
        .atMost(1e9)
        .fixed();
    c.parameter("i2cClock", &Obc::i2cClock_, "What its I2C controllers divide")
        .unit("Hz")
        .atLeast(1e3)
        .atMost(1e9)
        .fixed();
    c.parameter("ttcClock", &Obc::ttcClock_, "What its triple timer counters divide")
        .unit("Hz")
        .atLeast(1e3)
        .atMost(1e9)
        .fixed();
    c.parameter("spwAddress", &Obc::spwAddress_, "The logical address to which computed SpaceWire routes lead")
        .atLeast(32)
        .atMost(254)
        .fixed();
    c.parameter("gdb", &Obc::gdbPort_, "The port on 127.0.0.1 at which gdb can attach; 0 for none")
        .atLeast(0)
        .atMost(65'535)
        .fixed()
        .unhashed();
    c.parameter("waitForGdb", &Obc::waitsForGdb_, "The run waits until gdb has attached and continues")
        .fixed()
        .unhashed();
    c.parameter("qemu", &Obc::program_, "The emulator").fixed().unhashed();
    c.parameter("timeout", &Obc::timeout_, "For how long QEMU may hang").unit("s").above(0).fixed().unhashed();
    c.input("powered", &Obc::powered_, "Without it the computer stops and loses its RAM; true if unconnected");
    c.state("running", &Obc::running_, "It has power, and has not crashed");
    c.state("crashed", &Obc::crashed_, "The processor cannot go on until it is reset");
    c.state("resets", &Obc::resets_, "Restarts so far, whatever their cause");
    c.state("maxLateness", &Obc::maxLateness_, "The longest that an input has waited for the guest").unit("s");
    c.state("busy", &Obc::busy_, "Time that the processor has been awake").unit("s").unhashed();
    c.state("writeDigest", &Obc::writeDigest_, "A hash of each write to a peripheral, with its time").hidden();
    c.method("reset", &Obc::reset, "Loads the firmware again and restarts it; other RAM keeps its content");
    c.method("flipBit", &Obc::flipBit, "Flips a bit in RAM, given a place and the bit's number: 'table+8 3'");
    // How often it stops depends on the quantum and on pauses, and must not show in the hash.
    c.method("poke", &Obc::poke, "An input has changed").hidden().unhashed();
    c.change("arrive").unhashed();
    c.change("wake").unhashed();
}

const Board& Obc::board() {
    if (!board_) board_.emplace(boardKind_.published(), static_cast<std::uint64_t>(memory_.published()) << 20U);
    return *board_;
}

const Firmware& Obc::firmware() {
    if (firmwareFile_.published().empty()) throw Error(fmt::format("'{}' needs 'firmware', an ELF file", path()));
    try {
        if (!firmware_) firmware_.emplace(firmwareFile_.published(), board());
    } catch (const Error& error) {
        throw Error(fmt::format("'{}': {}", path(), error.what()));
    }
    return *firmware_;
}

void Obc::prepare() {
    if (!std::exchange(hasDevices_, true)) addDevices();
    firmware();
    if (*clock_ != 0 && (*clock_ < 1 || shiftFor(*clock_) > 10)) throw Error("'clock' must be 1 MHz or more");
    if (*waitsForGdb_ && *gdbPort_ == 0) throw Error("'waitForGdb' needs a port in 'gdb', such as gdb=\"1234\"");
}

void Obc::addDevices() {
    addBoardDevices(*this,
                    {board().kind, *pins_, *console_, *uartClock_, *canClock_, *i2cClock_, *ttcClock_, *spwAddress_});
}

void Obc::admit(const Peripheral& peripheral) {
    if (ram_ && std::ranges::find(peripherals_, peripheral.id()) == peripherals_.end())
        throw Error("a peripheral cannot be added to a computer that is running");
    const Range window{peripheral.address(), peripheral.size()};
    const auto refuse = [&](const std::string& what) {
        throw Error(fmt::format("the registers at {:#010x} {}; choose another 'address'", window.address, what));
    };
    if (window.address % 4 != 0 || window.size == 0 || window.address + window.size > 0x1'0000'0000)
        refuse("must start at a multiple of 4 and end within 4 GiB");
    for (const Board::Memory& memory : board().memories) {
        if (overlap(window, {memory.address, memory.size * memory.copies})) refuse("overlap RAM");
    }
    if (overlap(window, board().core)) refuse("overlap the processor's own");
    for (const Node* child : children()) {
        const auto* const other = dynamic_cast<const Peripheral*>(child);
        if (other != nullptr && other != &peripheral && overlap(window, {other->address(), other->size()}))
            refuse(fmt::format("overlap those of '{}'", other->name()));
    }
    const int last = board().firstIrq + board().irqCount - 1;
    if (peripheral.irq() != -1 && (peripheral.irq() < board().firstIrq || peripheral.irq() > last))
        throw Error(fmt::format("'irq' must be from {} to {} on {}", board().firstIrq, last, board().name));
}

Firmware::Symbol Obc::locate(std::string_view place) {
    if (const std::optional<std::uint32_t> address = parseAddress(trim(place))) return {*address, 0};
    const std::size_t plus = place.find('+');
    const std::optional<std::uint32_t> offset = plus == place.npos ? 0 : parseAddress(trim(place.substr(plus + 1)));
    if (!offset) throw Error(fmt::format("'{}' is no place; write 'name', 'name+8' or '0x20000008'", place));
    const Firmware::Symbol symbol = firmware().symbol(std::string(trim(place.substr(0, plus))));
    if (symbol.size != 0 && *offset >= symbol.size)
        throw Error(fmt::format("'{}' lies beyond that symbol, which has {} bytes", place, symbol.size));
    return {symbol.address + *offset, symbol.size != 0 ? symbol.size - *offset : 0};
}

void Obc::initialize() {
    peripherals_.clear();
    for (const Node* child : children()) {
        if (dynamic_cast<const Peripheral*>(child) != nullptr) peripherals_.push_back(child->id());
    }
    if (const double taken = std::ldexp(1e9, *clock_ != 0 ? -shiftFor(*clock_) : 0);
        *clock_ != 0 && std::abs((taken / *clock_) - 1) > 0.01) {
        log(Severity::Warning, fmt::format("runs at {} MHz, the nearest clock that QEMU has", taken / 1e6));
    }
    guest_ = {.position = now(), .epoch = now()};
    ram_.emplace(board().totalRam());
    launch();
    countComputers(nullptr);
    keep(powered_.onChange([this](bool isOn) {
        if (!ram_) return;
        guest_.powerHasFailed = guest_.powerHasFailed || !isOn;
        noteInput();
        after({}, &Obc::poke);
    }));
}

void Obc::launch() {
    const bool debugs = *gdbPort_ != 0 && Simulation::of(*this).mode() != RunMode::Branch;
    MachineOptions options{*program_, *firmwareFile_, shiftFor(*clock_ != 0 ? *clock_ : board().usualClock)};
    for (const NodeId id : peripherals_) {
        const auto* const peripheral = static_cast<const Peripheral*>(database().find(id));
        if (peripheral != nullptr) options.windows.push_back({peripheral->address(), peripheral->size()});
    }
    options.gdbPort = debugs ? *gdbPort_ : 0;
    options.timeout = *timeout_;
    machine_.emplace(options, board(), *ram_);
    isWaitingForGdb_ = debugs && *waitsForGdb_;
    straysRead_ = 0;
}

// Only now, so that the computers of a model start side by side.
void Obc::start() {
    machine_->awaitStart();
    guest_.powerHasFailed = false;
    guest_.isPowered = *powered_;
    running_ = *powered_;
    resetPeripherals();
}

void Obc::finish() {
    machine_.reset();
    ram_.reset();
    countComputers(this);
}

void Obc::countComputers(const Obc* leaving) {
    std::vector<Obc*> computers;
    Node& root = database().root();
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        auto* const computer = dynamic_cast<Obc*>(node);
        if (computer != nullptr && computer != leaving && computer->isAlive()) computers.push_back(computer);
    }
    for (Obc* computer : computers) computer->isAlone_ = computers.size() == 1;
}

void Obc::reset() {
    guest_.resetIsDue = true;
    noteInput();
    after({}, &Obc::poke);
}

void Obc::flipBit(const std::string& place) {
    const std::string_view text = trim(place);
    const std::size_t gap = text.find_last_of(" \t");
    const std::optional<std::uint32_t> bit = gap != text.npos ? parseAddress(text.substr(gap + 1)) : std::nullopt;
    if (!bit) throw Error("flipBit needs a place and a bit, such as 'counter 3' or '0x20000010 0'");
    const Firmware::Symbol symbol = locate(text.substr(0, gap));
    if (symbol.size != 0 && *bit / 8 >= symbol.size)
        throw Error(fmt::format("'{}' has only the bits 0 to {}", trim(text.substr(0, gap)), (symbol.size * 8) - 1));
    const std::uint64_t address = std::uint64_t{symbol.address} + (*bit / 8);
    std::uint8_t byte = 0;
    if (!readMemory(address, {&byte, 1})) throw Error(fmt::format("there is no RAM at {:#010x}", address));
    byte ^= static_cast<std::uint8_t>(1U << (*bit % 8));
    writeMemory(address, {&byte, 1});
}

bool Obc::readMemory(std::uint64_t address, std::span<std::uint8_t> bytes) {
    const std::optional<std::uint64_t> place = board().placeOf(address, bytes.size());
    if (!place || !ram_) return false;
    if (machine_) machine_->awaitStart();
    std::copy_n(ram_->data() + *place, bytes.size(), bytes.begin());
    return true;
}

bool Obc::writeMemory(std::uint64_t address, std::span<const std::uint8_t> bytes) {
    const std::optional<std::uint64_t> place = board().placeOf(address, bytes.size());
    if (!place || !ram_) return false;
    if (machine_) machine_->awaitStart();
    std::ranges::copy(bytes, ram_->data() + *place);
    if (written_.size() <= MostWritten) written_.push_back({address, bytes.size()});
    noteInput();
    return true;
}

void Obc::reportStray(std::uint32_t address, const std::string& what) {
    if (straysReported_.size() >= MostStrays || !straysReported_.insert(address).second) return;
    log(Severity::Warning,
        fmt::format("{} at {:#010x}; it is not modelled, so it reads as 0 and ignores writes{}", what, address,
                    straysReported_.size() == MostStrays ? ". No further addresses are reported" : ""));
}

}  // namespace vtb::qemu
