#include "team.hpp"

#include <vtb/packed.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

namespace vtb::partitions {
namespace {

using namespace std::chrono_literals;

constexpr auto glance = 20ms;

bool hasPassed(std::chrono::steady_clock::time_point since, Duration span) {
    return std::chrono::steady_clock::now() - since > std::chrono::nanoseconds(span.ns);
}

}  // namespace

Team::Team(const dds::Reach& reach, const Plan& plan, std::string self)
    : broadcast_(reach, "vtb/partitions"),
      self_(std::move(self)),
      timeout_(plan.timeout),
      joinTimeout_(plan.joinTimeout) {
    for (const std::string& name : plan.names()) {
        if (name != self_) peers_[name].heard = Clock::now();
    }
}

void Team::launch(const std::string& name, const std::vector<std::string>& command) {
    peers_.at(name).child = std::make_unique<ChildProcess>(ChildProcess::Options{command});
}

void Team::send(Frame& frame) {
    frame.from = self_;
    frame.process = process_;
    std::string bytes;
    packObject(typeOf<Frame>(), &frame, bytes);
    const Clock::time_point began = Clock::now();
    while (!broadcast_.send(bytes) && frame.purpose >= Frame::Purpose::Step) {
        while (std::optional<Frame> other = receive(0ms)) file(std::move(*other));
        if (!hasPassed(began, timeout_)) continue;
        const auto quietest = std::min_element(
            peers_.begin(), peers_.end(), [](const auto& a, const auto& b) { return a.second.heard < b.second.heard; });
        giveUp(fmt::format("the partition '{}' has taken nothing for {}", quietest->first, toString(timeout_)));
    }
    lastSent_ = Clock::now();
}

std::optional<Frame> Team::receive(std::chrono::milliseconds timeout) {
    const std::optional<std::string_view> bytes = broadcast_.receive(timeout);
    if (!bytes) return {};
    Frame frame;
    unpackObject(*bytes, typeOf<Frame>(), &frame);
    return frame;
}

void Team::greet(const std::string& fingerprint, const std::vector<std::int64_t>& watched) {
    Frame hello{.purpose = Frame::Purpose::Hello, .text = fingerprint, .numbers = watched};
    for (const auto& [name, peer] : peers_) hello.lines.push_back(peer.process);
    send(hello);
}

std::string Team::admit(const Frame& hello, const std::string& fingerprint) {
    const auto peer = peers_.find(hello.from);
    if (hello.text != fingerprint) {
        return fmt::format(
            "the partition '{}' has joined with another model than '{}' has; give all the same files, "
            "options and version of vtb, or if they belong to two runs, give each run its own --partition-run NAME",
            hello.from, self_);
    }
    if (peer == peers_.end() || (!peer->second.process.empty() && peer->second.process != hello.process))
        return fmt::format("the partition '{}' is there twice; give each run its own --partition-run NAME", hello.from);
    peer->second.process = hello.process;
    peer->second.hearsUs = peer->second.hearsUs || std::count(hello.lines.begin(), hello.lines.end(), process_) != 0;
    return {};
}

// A writer's messages are reliable only from when the reader has found it. So each greets until all have said that they
// hear it, and then once more, to tell them the same.
std::vector<std::int64_t> Team::join(const std::string& fingerprint, const std::vector<std::int64_t>& watched) {
    std::map<std::string, std::vector<std::int64_t>> watchedBy{{self_, watched}};
    while (std::any_of(peers_.begin(), peers_.end(), [](const auto& peer) { return !peer.second.hearsUs; })) {
        if (Clock::now() - lastSent_ > glance) greet(fingerprint, watched);
        for (const auto& [name, peer] : peers_) {
            if (!peer.hearsUs) checkOn(name, peer, joinTimeout_);
        }
        std::optional<Frame> frame = receive(glance);
        if (!frame) continue;
        if (frame->purpose == Frame::Purpose::Refusal && frame->text == process_)
            throw Error(fmt::format(
                "a run with the partition '{}' is under way here; give each run its own --partition-run NAME",
                frame->from));
        if (frame->purpose != Frame::Purpose::Hello) {
            file(std::move(*frame));
        } else if (const std::string refusal = admit(*frame, fingerprint); !refusal.empty()) {
            for (const auto began = Clock::now(); Clock::now() - began < 500ms; receive(glance)) {
                if (Clock::now() - lastSent_ > glance) greet(fingerprint, watched);  // so that it learns of it too
            }
            throw Error(refusal);
        } else {
            watchedBy[frame->from] = frame->numbers;
        }
    }
    greet(fingerprint, watched);
    std::vector<std::int64_t> all;
    for (const auto& [name, numbers] : watchedBy) all.insert(all.end(), numbers.begin(), numbers.end());
    for (auto& [name, peer] : peers_) peer.heard = Clock::now();
    return all;
}

void Team::file(Frame frame) {
    const auto peer = peers_.find(frame.from);
    if (peer == peers_.end() || peer->second.process != frame.process) {
        Frame refusal{.purpose = Frame::Purpose::Refusal, .text = frame.process};
        if (frame.purpose == Frame::Purpose::Hello) send(refusal);
        return;
    }
    peer->second.heard = Clock::now();
    peer->second.done = peer->second.done || frame.purpose == Frame::Purpose::Last;
    if (frame.purpose == Frame::Purpose::Failure && failure_.empty()) failure_ = frame.text;
    if (frame.purpose >= Frame::Purpose::Step) peer->second.frames.push_back(std::move(frame));
}

// One that waits says so, so that it is not blamed along with the one that it waits for.
void Team::listen(bool waits) {
    for (std::optional<Frame> frame = receive(waits ? glance : 0ms); frame; frame = receive(0ms))
        file(std::move(*frame));
    if (Frame alive{.purpose = Frame::Purpose::Alive}; hasPassed(lastSent_, {timeout_.ns / 8})) send(alive);
}

void Team::checkOn(const std::string& name, const Peer& peer, Duration timeout) {
    if (!failure_.empty()) giveUp(failure_);
    if (peer.child && !peer.child->isRunning() && hasPassed(peer.heard, {200'000'000})) {
        const std::string output(trim(peer.child->output()));
        giveUp(fmt::format("the partition '{}' {}{}", name, peer.child->fate(), output.empty() ? "" : ": " + output));
    }
    if (!hasPassed(peer.heard, timeout)) return;
    giveUp(fmt::format(
        fmt::runtime(peer.hearsUs ? "the partition '{}' has been silent for {}: it has died, hangs or is cut off"
                                  : "the partition '{}' has not joined within {}"),
        name, toString(timeout)));
}

std::vector<Frame> Team::awaitAll() {
    const auto isMissing = [](const auto& peer) { return peer.second.frames.empty(); };
    while (std::any_of(peers_.begin(), peers_.end(), isMissing)) {
        listen(true);
        for (const auto& peer : peers_) {
            if (isMissing(peer)) checkOn(peer.first, peer.second, timeout_);
        }
    }
    std::vector<Frame> frames;
    for (auto& [name, peer] : peers_) {
        frames.push_back(std::move(peer.frames.front()));
        peer.frames.pop_front();
    }
    return frames;
}

std::vector<Frame> Team::takeAny(bool waits) {
    listen(waits);
    std::vector<Frame> frames;
    for (auto& [name, peer] : peers_) {
        if (!peer.done) checkOn(name, peer, timeout_);
        std::move(peer.frames.begin(), peer.frames.end(), std::back_inserter(frames));
        peer.frames.clear();
    }
    return frames;
}

void Team::giveUp(const std::string& reason) {
    failure_ = reason;
    throw Error(reason, ErrorCode::RunFailed);
}

void Team::fail(const std::string& reason) {
    Frame frame{.purpose = Frame::Purpose::Failure,
                .text = !failure_.empty() ? failure_ : fmt::format("the partition '{}' {}", self_, reason)};
    send(frame);
    broadcast_.flush(500ms);
    for (const auto& [name, peer] : peers_) {
        if (peer.child) peer.child->waitFor(1s);  // to close the files of its nodes
    }
}

void Team::leave() {
    broadcast_.flush(2s);
    for (const auto& [name, peer] : peers_) {
        if (peer.child) peer.child->waitFor(5s);
    }
}

}  // namespace vtb::partitions
