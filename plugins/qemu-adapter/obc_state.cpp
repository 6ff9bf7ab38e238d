// The part of Obc that goes into snapshots: where the guest stands, QEMU's devices, and the pages of RAM in use.
#include "obc.hpp"

#include <vtb/bytes.hpp>
#include <vtb/packed.hpp>

#include <fmt/core.h>

namespace vtb::qemu {

void Obc::Guest::describe(Record<Guest>& r) {
    r.name("qemu.Guest");
    r.field("position", &Guest::position).field("epoch", &Guest::epoch).field("horizon", &Guest::horizon);
    r.field("deadline", &Guest::deadline).field("busy", &Guest::busy).field("stop", &Guest::stop);
    r.field("isNews", &Guest::isNews).field("showsBusy", &Guest::showsBusy);
    r.field("address", &Guest::address).field("size", &Guest::size).field("value", &Guest::value);
    r.field("levels", &Guest::levels).field("seenLevels", &Guest::seenLevels);
    r.field("changedLines", &Guest::changedLines).field("resetIsDue", &Guest::resetIsDue);
    r.field("powerHasFailed", &Guest::powerHasFailed).field("isPowered", &Guest::isPowered);
    r.field("abortReason", &Guest::abortReason);
}

bool Obc::saveState(PrivateState& state) {
    if (version_.empty()) version_ = versionOf(*program_);
    state.program = version_;
    const std::optional<std::string> devices = machine_ ? machine_->save() : "";
    if (!devices) return false;
    if (guest_.isInAccess()) enterAccessAgain();
    std::string guest;
    packObject(typeOf<Guest>(), &guest_, guest);
    ByteWriter out;
    out.text(guest);
    out.text(*devices);
    state.bytes = std::move(out.bytes);
    ram_->appendPages(state.bytes);
    return true;
}

void Obc::restoreState(const PrivateState& state) {
    ByteReader in(state.bytes);
    guest_ = {};
    unpackObject(in.text(), typeOf<Guest>(), &guest_);
    const std::string_view devices = in.text();
    written_.clear();
    if (devices.empty()) {
        machine_.reset();
        ram_->setPages(in.rest());
        return;
    }
    if (!machine_) launch();
    machine_->awaitStart();
    machine_->reset();  // a device leaves out of its state what is as after a reset
    ram_->setPages(in.rest());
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
