#pragma once

#include "plan.hpp"

#include <vtb/child_process.hpp>
#include <vtb/dds/dds.hpp>

#include <deque>
#include <map>

namespace vtb::partitions {

/// A value for a property, or a message for a port.
struct Update {
    std::int64_t target = 0;  ///< See Numbering.
    Time time;
    std::string packed;

    static void describe(Record<Update>& r) {
        r.name("partitions.Update")
            .field("target", &Update::target)
            .field("time", &Update::time)
            .field("packed", &Update::packed);
    }
};

/// All that partitions say to each other.
struct Frame {
    enum class Purpose : std::uint8_t { Hello, Refusal, Alive, Failure, Step, Last };

    Purpose purpose = Purpose::Step;
    std::string from;
    std::string process;
    Time now;
    Time next;                     ///< Nothing happens there, or because of what it has sent, before this.
    Time stopped = Time::never();  ///< When a node has ended the run.
    Duration maxLateness;          ///< In the last frame, as is the next.
    std::int64_t overruns = 0;
    std::string text;                   ///< The model's fingerprint, a failure, or why the run has stopped.
    std::vector<std::string> lines;     ///< The processes that it has heard, or its log.
    std::vector<std::int64_t> numbers;  ///< What it watches; or its events, and then pairs of place and digest.
    std::vector<Update> signals;
    std::vector<Update> messages;
    std::vector<Update> watched;

    static void describe(Record<Frame>& r) {
        r.name("partitions.Frame")
            .field("purpose", &Frame::purpose)
            .field("from", &Frame::from)
            .field("process", &Frame::process);
        r.field("now", &Frame::now)
            .field("next", &Frame::next)
            .field("stopped", &Frame::stopped)
            .field("text", &Frame::text);
        r.field("maxLateness", &Frame::maxLateness).field("overruns", &Frame::overruns);
        r.field("lines", &Frame::lines).field("numbers", &Frame::numbers).field("signals", &Frame::signals);
        r.field("messages", &Frame::messages).field("watched", &Frame::watched);
    }
};

/// The processes of one distributed run, as one of them sees them. Every wait has a timeout, and names who is missing.
class Team {
public:
    Team(const dds::Reach& reach, const Plan& plan, std::string self);

    /// Runs that partition as a child of this process.
    void launch(const std::string& name, const std::vector<std::string>& command);
    /// Waits for all the others, and returns what any of them watches. Throws for one with another fingerprint.
    std::vector<std::int64_t> join(const std::string& fingerprint, const std::vector<std::int64_t>& watched);

    void send(Frame& frame);
    /// The next frame of each of the others.
    std::vector<Frame> awaitAll();
    /// Whatever has come, after waiting for something if `waits`.
    std::vector<Frame> takeAny(bool waits);
    /// Tells the others that the run cannot go on.
    void fail(const std::string& reason);
    void leave();

private:
    using Clock = std::chrono::steady_clock;
    struct Peer {
        std::string process;
        std::deque<Frame> frames;
        Clock::time_point heard;
        bool hearsUs = false;
        bool done = false;
        std::unique_ptr<ChildProcess> child;
    };

    std::optional<Frame> receive(std::chrono::milliseconds timeout);
    void greet(const std::string& fingerprint, const std::vector<std::int64_t>& watched);
    /// Says why this one cannot be part of the run, if it cannot.
    std::string admit(const Frame& hello, const std::string& fingerprint);
    void file(Frame frame);
    void listen(bool waits);
    void checkOn(const std::string& name, const Peer& peer, Duration timeout);
    [[noreturn]] void giveUp(const std::string& reason);

    dds::Broadcast broadcast_;
    std::string self_;
    std::string process_ = dds::uniqueTag();
    Duration timeout_;
    Duration joinTimeout_;
    std::map<std::string, Peer> peers_;
    Clock::time_point lastSent_;
    std::string failure_;  // as the first to notice has put it
};

}  // namespace vtb::partitions
