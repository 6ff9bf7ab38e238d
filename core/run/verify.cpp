#include "run_difference.hpp"

#include <vtb/verify.hpp>

#include <fmt/core.h>

#include <cmath>
#include <numbers>

namespace vtb {
namespace {

constexpr int restoreCount = 16;

/// Keeps a second run level with a plain one, restores it at times, and compares the two.
class Verifier {
public:
    /// Large models are compared only as often as keeps that cheap; but from `closelyFrom` on, at every instant.
    Verifier(Simulation& plain, Time until, Time closelyFrom)
        : plain_(plain), start_(plain.now()), until_(until), closelyFrom_(closelyFrom), agreed_(start_) {}

    Verification run() {
        follow([&] {
            twin_ = plain_.rerun();
            if (start_ != Time()) twin_->restore(plain_.snapshot());
        });
        for (int stop = 1; stop <= restoreCount + 1 && isOpen(); ++stop) {
            while (isOpen() && plain_.now() < timeOfStop(stop)) step(timeOfStop(stop));
            if (isOpen() && plain_.now() < until_) follow([&] { restoreTwin(stop); });
        }
        return result_;
    }

    Time lastAgreed() const { return agreed_; }
    bool hasSkipped() const { return skipped_; }

private:
    bool isOpen() const { return !result_.difference && result_.status == RunStatus::Reached; }

    /// Spread unevenly, so that they fall at all phases of the model's periods.
    Time timeOfStop(int stop) const {
        if (stop > restoreCount) return until_;
        const double share = (stop - 1 + std::fmod(stop * std::numbers::phi, 1.0)) / restoreCount;
        return start_ + Duration{static_cast<std::int64_t>(share * static_cast<double>((until_ - start_).ns))};
    }

    void step(Time limit) {
        constexpr std::size_t smallModel = 200;
        Scheduler& scheduler = plain_.scheduler();
        const std::size_t size = plain_.database().size();
        const std::uint64_t enough =
            scheduler.eventCount() + (size > smallModel && plain_.now() < closelyFrom_ ? size : 1);
        skipped_ = enough > scheduler.eventCount() + 1;
        do {
            result_.status = plain_.runUntil(std::min(limit, nextInstant()));
        } while (isOpen() && plain_.now() < limit && scheduler.eventCount() < enough);
        follow([] {});
    }

    /// A runner names its stop only as it sets off, and a command is no event.
    Time nextInstant() { return std::max(plain_.scheduler().nextTime(), plain_.now() + Duration{1}); }

    void restoreTwin(int stop) {
        const Snapshot snapshot = twin_->snapshot();
        if (snapshot.facts().stateTime != snapshot.time()) return;  // it would only run again from there
        intoNewNodes_ = stop % 2 == 1;
        restored_ = snapshot.time();
        ++result_.restores;
        if (intoNewNodes_) {
            twin_.reset();
            twin_ = plain_.rerun();
            twin_->restore(Snapshot::parse(snapshot.bytes(), "the snapshot"));
            return;
        }
        try {
            twin_->runUntil(restored_ + Duration{(timeOfStop(stop + 1) - restored_).ns / 4});
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it fails again when the plain run has got there
        }
        twin_->restore(snapshot);
    }

    /// Does that to the second run, brings it level, and compares.
    template <class Action>
    void follow(Action action) {
        try {
            action();
            twin_->runUntil(plain_.now());
            result_.difference = findDifference(plain_, *twin_);
        } catch (const Error& error) {
            if (!twin_ && result_.restores == 0) throw;
            // A node's failure reads "PATH at TIME: CAUSE".
            const std::string what = error.message();
            const std::string node = what.substr(0, what.find(" at "));
            const Time time = plain_.now();
            const bool namesNode = node != what && what.find(" s: ") != std::string::npos;
            result_.difference = {namesNode ? node : "", time,
                                  namesNode ? fmt::format("{} differs at {}: only the second run fails: {}", node,
                                                          toString(time), what.substr(what.find(" s: ") + 4))
                                            : "only the second run fails: " + what};
        }
        if (!result_.difference) {
            agreed_ = plain_.now();
        } else if (result_.restores == 0) {
            result_.difference->message +=
                ". Nothing has been restored yet, so the node does not repeat: it may read the "
                "clock, memory that is not initialised, or something that all its instances share";
        } else {
            result_.difference->message += fmt::format(
                ". The second run was restored at {} into {}, so the node may keep state that it does not save, or "
                "restore it wrongly",
                toString(restored_), intoNewNodes_ ? "new nodes" : "nodes that had run ahead");
        }
    }

    Simulation& plain_;
    std::unique_ptr<Simulation> twin_;
    Verification result_;
    Time start_;
    Time until_;
    Time closelyFrom_;
    Time agreed_;
    Time restored_;
    bool intoNewNodes_ = false;
    bool skipped_ = false;
};

}  // namespace

Verification verify(Simulation& simulation, Time until) {
    simulation.checkSaveable();
    if (until == Time::never()) throw Error("verifying needs a stop time");
    simulation.runUntil(simulation.now());
    const Snapshot start = simulation.snapshot();
    Verifier verifier(simulation, until, Time::never());
    Verification result = verifier.run();
    if (!result.difference) return result;
    if (verifier.hasSkipped()) {
        const std::unique_ptr<Simulation> again = simulation.rerun();
        if (start.time() != Time()) again->restore(start);
        again->runUntil(start.time());
        if (auto closer = Verifier(*again, until, verifier.lastAgreed()).run().difference) result.difference = closer;
    }
    if (result.status == RunStatus::Reached) result.status = simulation.runUntil(until);
    return result;
}

}  // namespace vtb
