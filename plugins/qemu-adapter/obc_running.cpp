// The part of Obc that keeps the guest in step with the model.
#include "obc.hpp"

#include <vtb/digest.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::qemu {

Time Obc::advance(Time /*limit*/) {
    // It repeats where the guest stops again at this very time, as in an instruction that makes several accesses.
    while (guest_.position <= now()) {
        if (guest_.isNews && guest_.isInAccess()) poke();
        catchUp();
        if (!*running_) return Time::never();
        if (guest_.stop == StopAsleep && guest_.changedLines == 0 && guest_.deadline > now()) return guest_.deadline;
        runGuest();
    }
    return guest_.position;
}

void Obc::runGuest() {
    // Alone, it never passes anything that could affect it. So it makes no difference where it is stopped.
    const Time tick = Runner::limit();
    guest_.horizon = isAlone_ ? std::clamp(scheduler().nextTime(), now() + Duration{1}, tick) : tick;
    writeOrder(machine_->channel());
    guest_.stop = machine_->run();
    readReport(now());
    guest_.showsBusy = guest_.stop == StopAsleep || guest_.position >= tick;
}

void Obc::writeOrder(Channel& channel) {
    channel.from = (now() - guest_.epoch).ns;
    channel.until = (guest_.horizon - guest_.epoch).ns;
    channel.value = guest_.value;
    channel.levels = guest_.levels;
    channel.pulsed = guest_.changedLines & ~(guest_.levels ^ guest_.seenLevels);
    channel.changed = std::exchange(guest_.changedLines, 0) | std::exchange(linesToRepeat_, 0);
    guest_.seenLevels = guest_.levels;

    channel.writtenCount = static_cast<std::uint32_t>(written_.size());
    std::copy_n(written_.begin(), std::min<std::size_t>(written_.size(), MostWritten), channel.written);
    written_.clear();

    channel.steadyCount = 0;
    if (!isAlone_ || guest_.stop == StopAsleep) polled_.clear();
    for (const std::uint32_t address : polled_) {
        Peripheral* const peripheral = peripheralAt(address);
        if (peripheral != nullptr && peripheral->isSteady(address - peripheral->address()))
            channel.steady[channel.steadyCount++] = {address, readRegister(address)};
    }

    channel.waitForDebugger = std::exchange(isWaitingForGdb_, false) ? 1 : 0;
    if (channel.waitForDebugger != 0)
        log(Severity::Info, fmt::format("waits for gdb: target remote 127.0.0.1:{}", *gdbPort_));
}

void Obc::readReport(Time from) {
    const Channel& channel = machine_->channel();
    // Recorders have seen this instant already, so a reset or crash in it is put off by a nanosecond.
    if (guest_.stop >= StopReset && guest_.epoch + Duration{channel.now} == from)
        guest_.epoch = guest_.epoch + Duration{1};
    guest_.position = guest_.epoch + Duration{channel.now};
    guest_.deadline = channel.deadline < 0 ? Time::never() : guest_.epoch + Duration{channel.deadline};
    guest_.busy = guest_.busy + (guest_.position - from);
    guest_.isNews = true;
    guest_.address = channel.address;
    guest_.size = channel.size;
    guest_.value = channel.value;
    for (; straysRead_ < std::min<std::uint32_t>(channel.strayCount, MostStrays); ++straysRead_) {
        const Stray& stray = channel.strays[straysRead_];
        reportStray(stray.address,
                    fmt::format("at {} the firmware {} a register", toString(guest_.epoch + Duration{stray.time}),
                                stray.isWrite != 0 ? "writes" : "reads"));
    }
    if (guest_.stop != StopAborted) return;
    guest_.abortReason = machine_->lastWords();
    machine_.reset();
}

void Obc::poke() {
    catchUp();
    publishOutputs();
}

void Obc::catchUp() {
    if (guest_.position > now()) return;
    if (std::exchange(guest_.isNews, false)) {
        if (guest_.showsBusy) busy_ = seconds(guest_.busy);
        if (guest_.isInAccess()) serveAccess();
        if (guest_.stop >= StopRunaway) noteCrash();
        if (guest_.stop == StopReset) {
            resets_ = *resets_ + 1;
            resetPeripherals();
        }
    }
    if (std::exchange(guest_.powerHasFailed, false) && std::exchange(guest_.isPowered, false)) {
        if (machine_) machine_->reset();
        guest_.stop = StopLimit;
        running_ = false;
        resetPeripherals();
        ram_->clear();
    }
    const bool resets = std::exchange(guest_.resetIsDue, false) && guest_.isPowered;
    const bool comesOn = powered_.published() && !guest_.isPowered;
    if (resets || comesOn) restart();
}

Peripheral* Obc::peripheralAt(std::uint32_t address) const {
    for (const NodeId id : peripherals_) {
        auto* const peripheral = static_cast<Peripheral*>(database().find(id));
        if (peripheral != nullptr && address - peripheral->address() < peripheral->size()) return peripheral;
    }
    return nullptr;
}

std::uint32_t Obc::readRegister(std::uint32_t address) {
    Peripheral* const peripheral = peripheralAt(address);
    return peripheral != nullptr ? peripheral->read((address & ~3U) - peripheral->address()) >> (address % 4 * 8) : 0;
}

void Obc::serveAccess() {
    const std::uint32_t address = guest_.address;
    Peripheral* const peripheral = peripheralAt(address);
    if (peripheral == nullptr) {
        guest_.value = 0;
        reportStray(address, "the firmware touches a deleted peripheral");
        return;
    }
    const std::uint32_t offset = (address & ~3U) - peripheral->address();
    if (guest_.stop == StopWrite) {
        const std::uint32_t width = guest_.size < 4 ? (1U << (8 * guest_.size)) - 1 : ~0U;
        const std::uint32_t value = guest_.value & width;
        writeDigest_ = Digest(*writeDigest_).add(static_cast<std::uint64_t>(now().ns)).add(address).add(value).value();
        const unsigned shift = address % 4 * 8;
        if (guest_.size < 4) {
            peripheral->writeLanes(offset, value << shift, width << shift);
        } else {
            peripheral->write(offset, value << shift);
        }
        return;
    }
    guest_.value = readRegister(address);
    if (!isAlone_ || address % 4 != 0 || !peripheral->isSteady(offset)) return;
    std::erase(polled_, address);
    if (polled_.size() == MostSteady) polled_.erase(polled_.begin());
    polled_.push_back(address);
}

void Obc::noteCrash() {
    std::string cause = "QEMU has given up: " + guest_.abortReason;
    if (guest_.stop == StopRunaway)
        cause = fmt::format("it runs into {:#010x}, where there is no code", guest_.address);
    if (guest_.stop == StopStuck) cause = "it takes one exception after another, without executing anything";
    log(Severity::Warning, fmt::format("the firmware has crashed, and stands still until a reset: {}", cause));
    crashed_ = true;
    running_ = false;
}

void Obc::restart() {
    if (machine_) {
        machine_->reset();
    } else {
        launch();
        machine_->awaitStart();
    }
    guest_.position = now();
    guest_.epoch = Time{now().ns - machine_->channel().now};
    guest_.stop = StopLimit;
    guest_.isPowered = true;
    running_ = true;
    crashed_ = false;
    resets_ = *resets_ + 1;
    resetPeripherals();
}

void Obc::resetPeripherals() {
    for (const NodeId id : peripherals_) {
        auto* const peripheral = static_cast<Peripheral*>(database().find(id));
        if (peripheral == nullptr) continue;
        peripheral->interrupts_ = 0;
        updateLines();
        peripheral->reset();
    }
}

void Obc::updateLines() {
    const std::uint64_t existing = ~std::uint64_t{0} >> (64 - board().irqCount);
    std::uint64_t levels = 0;
    for (const NodeId id : peripherals_) {
        const auto* const peripheral = static_cast<const Peripheral*>(database().find(id));
        if (peripheral != nullptr && peripheral->irq() >= 0)
            levels |= (std::uint64_t{*peripheral->interrupts_} << (peripheral->irq() - board().firstIrq)) & existing;
    }
    if (levels == guest_.levels) return;
    guest_.changedLines |= levels ^ guest_.levels;
    guest_.levels = levels;
    noteInput();
    if (guest_.stop == StopAsleep && guest_.position <= now()) after({}, &Obc::poke);
}

// The instruction that is under way at the limit does not count: no processor could take an input sooner.
void Obc::noteInput() {
    const double lateness = seconds(std::min(guest_.position, guest_.horizon) - now());
    if (lateness <= *maxLateness_) return;
    maxLateness_ = lateness;
    publishOutputs();
}

}  // namespace vtb::qemu
