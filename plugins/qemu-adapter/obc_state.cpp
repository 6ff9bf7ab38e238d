// The part of Obc that goes into snapshots: where the guest stands, QEMU's devices, and the pages of RAM in use.
#include "obc.hpp"

#include <fmt/core.h>

#include <cstring>

namespace vtb::qemu {
namespace {

void putNumber(std::string& out, std::int64_t number) {
    out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void putText(std::string& out, std::string_view text) {
    putNumber(out, static_cast<std::int64_t>(text.size()));
    out += text;
}

std::string_view takeBytes(std::string_view& in, std::size_t size) {
    if (size > in.size()) throw Error("the saved state of the computer is cut short");
    const std::string_view taken = in.substr(0, size);
    in.remove_prefix(size);
    return taken;
}

std::int64_t takeWord(std::string_view& in) {
    std::int64_t number = 0;
    std::memcpy(&number, takeBytes(in, sizeof number).data(), sizeof number);
    return number;
}

std::string_view takeText(std::string_view& in) {
    return takeBytes(in, static_cast<std::size_t>(takeWord(in)));
}

}  // namespace

template <class Visit>
void Obc::Guest::forEachNumber(Visit visit) {
    const auto each = [&](auto&... numbers) { (visit(numbers), ...); };
    each(position.ns, epoch.ns, horizon.ns, deadline.ns, busy.ns, stop, isNews, showsBusy, address, size, value, levels,
         seenLevels, changedLines, resetIsDue, powerHasFailed, isPowered);
}

bool Obc::saveState(PrivateState& state) {
    if (version_.empty()) version_ = versionOf(*program_);
    state.program = version_;
    const std::optional<std::string> devices = machine_ ? machine_->save() : "";
    if (!devices) return false;
    if (guest_.isInAccess()) enterAccessAgain();
    guest_.forEachNumber([&](auto number) { putNumber(state.bytes, static_cast<std::int64_t>(number)); });
    putText(state.bytes, guest_.abortReason);
    putText(state.bytes, *devices);
    ram_->appendPages(state.bytes);
    return true;
}

void Obc::restoreState(const PrivateState& state) {
    std::string_view in = state.bytes;
    guest_.forEachNumber([&]<class Number>(Number& number) { number = static_cast<Number>(takeWord(in)); });
    guest_.abortReason = takeText(in);
    const std::string_view devices = takeText(in);
    written_.clear();
    if (devices.empty()) {
        machine_.reset();
        ram_->setPages(in);
        return;
    }
    if (!machine_) launch();
    machine_->awaitStart();
    machine_->reset();  // a device leaves out of its state what is as after a reset
    ram_->setPages(in);
    try {
        machine_->load(devices);
    } catch (const Error& error) {
        throw Error(fmt::format("{}; it was saved by {}, so use that version", error.what(), state.program));
    }
    linesToRepeat_ = guest_.seenLevels;  // QEMU's own UARTs, which ours hide, lower their lines as they load
    if (guest_.isInAccess()) enterAccessAgain();
}

// QEMU cannot be saved in the middle of an instruction, so it has gone back to the start of this one.
void Obc::enterAccessAgain() {
    Channel& channel = machine_->channel();
    channel.from = 0;
    channel.until = (guest_.position - guest_.epoch).ns;
    channel.levels = channel.changed = guest_.seenLevels;
    channel.pulsed = channel.steadyCount = channel.writtenCount = channel.waitForDebugger = 0;
    Stop stop = machine_->run();
    // Steady registers that the instruction has read before this one were never reported.
    while (stop == StopRead && channel.address != guest_.address && channel.now == channel.until) {
        channel.value = readRegister(channel.address);
        stop = machine_->run();
    }
    if (stop != guest_.stop || channel.address != guest_.address || channel.now != channel.until) {
        throw Error(
            fmt::format("the firmware does not repeat its access to {:#010x} after a snapshot; try 'vtb doctor'",
                        guest_.address),
            ErrorCode::RunFailed);
    }
}

}  // namespace vtb::qemu
