#include "terminal.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::spacewire {
namespace {

struct ReadRequest {
    std::int64_t address = 0;
    std::uint32_t length = 4;

    static void describe(Record<ReadRequest>& r) {
        r.name("spacewire.Read").field("address", &ReadRequest::address).field("length", &ReadRequest::length);
    }
};

struct WriteRequest {
    std::int64_t address = 0;
    Bytes data;

    static void describe(Record<WriteRequest>& r) {
        r.name("spacewire.Write").field("address", &WriteRequest::address).field("data", &WriteRequest::data);
    }
};

struct ModifyRequest {
    std::int64_t address = 0;
    Bytes data;
    Bytes mask;

    static void describe(Record<ModifyRequest>& r) {
        r.name("spacewire.Modify")
            .field("address", &ModifyRequest::address)
            .field("data", &ModifyRequest::data)
            .field("mask", &ModifyRequest::mask);
    }
};

/// A command that waits for its reply.
struct Transaction {
    std::int64_t number = 0;
    rmap::Operation operation = rmap::Operation::Read;
    Time issued;

    static void describe(Record<Transaction>& r) {
        r.name("spacewire.Transaction")
            .field("number", &Transaction::number)
            .field("operation", &Transaction::operation)
            .field("issued", &Transaction::issued);
    }
};

class RmapInitiator final : public Terminal {
public:
    static void describe(Class<RmapInitiator>& c) {
        c.help("Sends RMAP commands when its methods are called, and shows their replies.");
        c.parameter("path", &RmapInitiator::path_, "The path to the target, as hexadecimal bytes");
        c.parameter("target", &RmapInitiator::target_, "The target's logical address")
            .atLeast(firstLogicalAddress)
            .atMost(rmap::defaultAddress);
        c.parameter("key", &RmapInitiator::key_, "The target's key").atLeast(0).atMost(255);
        c.parameter("replyPath", &RmapInitiator::replyPath_, "The path back, of up to 12 bytes");
        c.parameter("verify", &RmapInitiator::verify_, "The target checks a write's data before it writes any");
        c.parameter("acknowledge", &RmapInitiator::acknowledge_, "Writes ask for a reply");
        c.parameter("increment", &RmapInitiator::increment_, "The address advances with the data");
        c.parameter("timeout", &RmapInitiator::timeout_, "How long it waits for a reply").above(0);
        c.state("commands", &RmapInitiator::commands_, "Commands issued");
        c.state("pending", &RmapInitiator::pending_, "Those that wait for a reply");
        c.state("replies", &RmapInitiator::replies_, "Replies that told of success");
        c.state("failures", &RmapInitiator::failures_, "Replies that told of an error, or had damaged data");
        c.state("timeouts", &RmapInitiator::timeouts_, "Commands that got no reply in time");
        c.state("discarded", &RmapInitiator::discarded_, "Packets that answered no pending command");
        c.state("status", &RmapInitiator::status_, "The last reply's status code, or that of its damage; -1 for none");
        c.state("data", &RmapInitiator::data_, "The last reply's data").hidden();
        c.state("value", &RmapInitiator::value_, "Its first four bytes, as a big-endian number");
        c.state("roundTrip", &RmapInitiator::roundTrip_, "From the last answered command until its reply had arrived");
        c.state("open", &RmapInitiator::open_, "The pending commands").hidden();
        c.method("read", &RmapInitiator::read, "Reads 'length' bytes at 'address'");
        c.method("write", &RmapInitiator::write, "Writes 'data' at 'address'");
        c.method("modify", &RmapInitiator::modify,
                 "Writes the bits of 'data' that 'mask' has, and reads the old bytes");
        c.method("giveUp", &RmapInitiator::giveUp, "A command's time is over").hidden();
    }

    void validate() override {
        if (replyPath_->size() > 12)
            throw Error(fmt::format("'replyPath' has {} bytes, and RMAP takes up to 12", replyPath_->size()));
    }

private:
    static constexpr std::int64_t transactionNumbers = 0x10000;

    void read(const ReadRequest& request) {
        issue({.operation = rmap::Operation::Read, .length = request.length}, request.address);
    }

    void write(const WriteRequest& request) {
        issue({.operation = rmap::Operation::Write, .data = request.data}, request.address);
    }

    void modify(const ModifyRequest& request) {
        if (request.data.size() != request.mask.size())
            throw Error(
                fmt::format("'data' has {} bytes, but 'mask' has {}", request.data.size(), request.mask.size()));
        rmap::Command command{.operation = rmap::Operation::ReadModifyWrite, .data = request.data};
        command.data.insert(command.data.end(), request.mask.begin(), request.mask.end());
        issue(std::move(command), request.address);
    }

    void issue(rmap::Command command, std::int64_t address) {
        const std::int64_t number = *commands_;
        command.path = *path_;
        command.target = static_cast<std::uint8_t>(*target_);
        command.verify = *verify_;
        command.reply = *acknowledge_ || command.operation != rmap::Operation::Write;
        command.increment = *increment_;
        command.key = static_cast<std::uint8_t>(*key_);
        command.replyPath = *replyPath_;
        command.initiator = static_cast<std::uint8_t>(logicalAddress());
        command.transaction = static_cast<std::uint16_t>(number);
        command.address = address;
        Packet packet{rmap::encode(command)};
        increase(commands_);
        if (!submit(std::move(packet)) || !command.reply) return;
        giveUp(number - transactionNumbers);  // its reply could not be told from this one's
        open_.edit([&](std::vector<Transaction>& open) { open.push_back({number, command.operation, now()}); });
        increase(pending_);
        after(*timeout_, &RmapInitiator::giveUp, number);
    }

    template <class Test>
    std::optional<Transaction> close(Test test) {
        const auto found = std::find_if(open_->begin(), open_->end(), test);
        if (found == open_->end()) return std::nullopt;
        const Transaction transaction = *found;
        open_.edit([&](std::vector<Transaction>& open) { open.erase(found); });
        increase(pending_, -1);
        return transaction;
    }

    void giveUp(std::int64_t number) {
        if (!close([&](const Transaction& each) { return each.number == number; })) return;
        status_ = -1;
        increase(timeouts_);
    }

    void receive(Packet&& packet) override {
        const std::optional<rmap::Reply> reply = rmap::decodeReply(packet);
        const std::optional<Transaction> answered = close([&](const Transaction& each) {
            return reply && reply->initiator == logicalAddress() && reply->operation == each.operation &&
                   reply->transaction == each.number % transactionNumbers;
        });
        if (!answered) {
            increase(discarded_);
            return;
        }
        const rmap::Status status = reply->status != rmap::Status::Success ? reply->status : reply->damage;
        std::int64_t value = 0;
        for (std::size_t i = 0; i < std::min<std::size_t>(reply->data.size(), 4); ++i)
            value = (value * 256) + reply->data[i];
        status_ = static_cast<int>(status);
        data_ = reply->data;
        value_ = value;
        roundTrip_ = now() - answered->issued;
        increase(status == rmap::Status::Success ? replies_ : failures_);
    }

    Parameter<Bytes> path_;
    Parameter<int> target_{rmap::defaultAddress};
    Parameter<int> key_;
    Parameter<Bytes> replyPath_;
    Parameter<bool> verify_;
    Parameter<bool> acknowledge_{true};
    Parameter<bool> increment_{true};
    Parameter<Duration> timeout_{Duration{100'000'000}};
    State<std::int64_t> commands_;
    State<std::int64_t> pending_;
    State<std::int64_t> replies_;
    State<std::int64_t> failures_;
    State<std::int64_t> timeouts_;
    State<std::int64_t> discarded_;
    State<int> status_{-1};
    State<Bytes> data_;
    State<std::int64_t> value_;
    State<Duration> roundTrip_;
    State<std::vector<Transaction>> open_;
};

}  // namespace

void addRmapInitiator(Plugin& plugin) {
    plugin.add<RmapInitiator>("RmapInitiator");
}

}  // namespace vtb::spacewire
