#include "terminal.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::spacewire {
namespace {

class RmapTarget final : public Terminal {
public:
    static void describe(Class<RmapTarget>& c) {
        c.help("Memory that RMAP commands read and write. It takes one command at a time.");
        c.parameter("key", &RmapTarget::key_, "The key that commands must carry").atLeast(0).atMost(255);
        c.parameter("base", &RmapTarget::base_, "Its first address, of 40 bits").atLeast(0).below(0x1p40).fixed();
        c.parameter("size", &RmapTarget::size_, "Bytes of memory").atLeast(1).atMost(1 << 28).fixed();
        c.parameter("content", &RmapTarget::content_, "Its first bytes at the start; the rest are 0").fixed();
        c.parameter("word", &RmapTarget::word_, "Addresses and lengths must be multiples of this").atLeast(1).atMost(8);
        c.parameter("verifyBuffer", &RmapTarget::verifyBuffer_, "The most bytes in a verified write")
            .atLeast(0)
            .atMost(rmap::longestData);
        c.parameter("readOnly", &RmapTarget::readOnly_, "It refuses to write");
        c.parameter("failing", &RmapTarget::failing_, "A fault: every access ends in a general error");
        c.parameter("delay", &RmapTarget::delay_, "From the end of a command until it is carried out and answered")
            .atLeast(0);
        c.state("commands", &RmapTarget::commands_, "Commands carried out");
        c.state("refused", &RmapTarget::refused_, "Commands that ended in an error");
        c.state("discarded", &RmapTarget::discarded_, "Packets that were no command, or had a damaged header");
        c.state("status", &RmapTarget::status_, "The status code of the last command");
        c.state("memory", &RmapTarget::memory_, "Its content").hidden();
        c.state("busy", &RmapTarget::busy_, "A command waits out the delay").hidden();
        c.method("execute", &RmapTarget::execute, "The delay is over").hidden();
    }

    void validate() override {
        if (std::ssize(*content_) > *size_)
            throw Error(fmt::format("'content' has {} bytes, but 'size' is only {}", content_->size(), *size_));
    }

    void initialize() override {
        Terminal::initialize();
        memory_.edit([&](Bytes& memory) {
            memory = *content_;
            memory.resize(*size_);
        });
    }

private:
    /// While the link is down, a waiting reply must not keep the buffer full: that would keep the link from starting.
    bool admit() override { return !*busy_ && (end().queued() == 0 || !end().isRunning()) && Terminal::admit(); }
    void finished(std::int64_t /*tag*/, bool /*whole*/) override { resume(); }
    void runningChanged() override { resume(); }

    void receive(Packet&& packet) override {
        busy_ = true;
        after(*delay_, &RmapTarget::execute, packet);
    }

    rmap::Status authorise(const rmap::Command& command, std::uint32_t length) const {
        const auto address = static_cast<std::int64_t>(command.address);
        const std::int64_t reach = command.increment ? length : *word_;
        const bool allowed = address >= *base_ && address + reach <= *base_ + *size_ && address % *word_ == 0 &&
                             length % *word_ == 0 && !(*readOnly_ && command.operation != rmap::Operation::Read);
        if (!allowed) return rmap::Status::NotAuthorised;
        return *failing_ ? rmap::Status::GeneralError : rmap::Status::Success;
    }

    std::size_t placeOf(const rmap::Command& command, std::size_t byte) const {
        return command.address - *base_ + (command.increment ? byte : byte % *word_);
    }

    void execute(const Packet& packet) {
        const rmap::Target target{
            .logicalAddress = static_cast<std::uint8_t>(logicalAddress()),
            .key = static_cast<std::uint8_t>(*key_),
            .verifyBuffer = static_cast<std::uint32_t>(*verifyBuffer_),
            .authorise = [&](const rmap::Command& command, std::uint32_t length) { return authorise(command, length); },
            .read =
                [&](const rmap::Command& command, std::span<std::uint8_t> data) {
                    for (std::size_t i = 0; i < data.size(); ++i) data[i] = (*memory_)[placeOf(command, i)];
                    return rmap::Status::Success;
                },
            .write =
                [&](const rmap::Command& command, std::span<const std::uint8_t> data) {
                    memory_.edit([&](Bytes& memory) {
                        for (std::size_t i = 0; i < data.size(); ++i) memory[placeOf(command, i)] = data[i];
                    });
                    return rmap::Status::Success;
                }};
        rmap::Outcome outcome = rmap::serve(packet, target);
        if (outcome.status) {
            status_ = static_cast<int>(*outcome.status);
            increase(outcome.status == rmap::Status::Success ? commands_ : refused_);
        } else {
            increase(discarded_);
        }
        if (outcome.reply) submit({std::move(*outcome.reply)});
        busy_ = false;
        resume();
    }

    Parameter<int> key_;
    Parameter<std::int64_t> base_;
    Parameter<int> size_{4096};
    Parameter<Bytes> content_;
    Parameter<int> word_{1};
    Parameter<int> verifyBuffer_{1024};
    Parameter<bool> readOnly_;
    Parameter<bool> failing_;
    Parameter<Duration> delay_;
    State<std::int64_t> commands_;
    State<std::int64_t> refused_;
    State<std::int64_t> discarded_;
    State<int> status_;
    State<Bytes> memory_;
    State<bool> busy_;
};

}  // namespace

void addRmapTarget(Plugin& plugin) {
    plugin.add<RmapTarget>("RmapTarget");
}

}  // namespace vtb::spacewire
