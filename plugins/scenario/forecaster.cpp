#include "scenario.hpp"

#include <vtb/forecast.hpp>
#include <vtb/packed.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::scenario {
namespace {

struct Prediction {
    std::string check;  ///< Empty if none fails.
    std::string meaning;
    Time time = Time::never();

    static void describe(Record<Prediction>& r) {
        r.name("scenario.Prediction").field("check", &Prediction::check).field("meaning", &Prediction::meaning);
        r.field("time", &Prediction::time);
    }
};

bool isOfClass(const Node& node, std::string_view name) {
    return node.classInfo().inherits(name);
}

/// A check that has a verdict, but could fail once more.
bool canFailAgain(Node& check, Time now) {
    return (check.get("eventually") == Value("") || check.get("when") != Value("")) && check.get("to").as<Time>() > now;
}

class Forecaster final : public Component {
public:
    static void describe(Class<Forecaster>& c) {
        c.help(
            "Runs a branch ahead, each period and after each command, action or fault, and says which check will fail "
            "and when. The branch leaves out forecasts, and whatever actions and faults have yet to do.");
        c.parameter("period", &Forecaster::period_, "Time between forecasts when nothing happens").fixed();
        c.parameter("horizon", &Forecaster::horizon_, "How far ahead it looks").above(0);
        c.parameter("latency", &Forecaster::latency_,
                    "From the start of a forecast to its result; the run waits if it must")
            .above(0);
        c.reference("checks", &Forecaster::checks_, "Those that it watches; by default all");
        c.parameter("withdrawn", &Forecaster::withdrawn_, "It makes no more forecasts").hidden();
        c.output("warns", &Forecaster::warns_, "A check will fail");
        c.output("check", &Forecaster::check_, "The first that will");
        c.output("failsAt", &Forecaster::failsAt_, "When; inf if none does within the horizon").unit("s");
        c.output("timeLeft", &Forecaster::timeLeft_, "Until then, as of the last result").unit("s");
        c.output("warning", &Forecaster::warning_, "Such as 'the pump runs dry in 38 s'");
        c.state("count", &Forecaster::count_, "Results so far");
        c.state("begun", &Forecaster::begun_, "When the forecast that is under way started").hidden();
        c.state("again", &Forecaster::again_, "Something has happened since").hidden();
        c.method("onCommand", &Forecaster::begin, "Starts a forecast, or has one follow that which is under way");
        c.method("tick", &Forecaster::tick, "Its period is over").hidden();
        c.method("publish", &Forecaster::publish, "The latency is over").hidden();
    }

    void initialize() override {
        Node& root = database().root();
        for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) listenTo(*node);
        keep(database().onCreate([this](Node& node) { listenTo(node); }));
        after({}, &Forecaster::tick);
    }
    void finish() override { running_.reset(); }

    /// Here the instant is over, commands included, so the branch starts from the same state in every run.
    void sample() override {
        if (*begun_ != now() || *withdrawn_) return;
        running_.reset();
        result_.reset();
        std::vector<Command> commands;
        watched_.clear();
        const std::vector<Judge*> chosen = checks_.targets();
        Node& root = database().root();
        for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
            if (isOfClass(*node, "scenario.Action") || isOfClass(*node, "scenario.Fault") ||
                dynamic_cast<Forecaster*>(node) != nullptr)
                commands.push_back(Command::set(node->path() + ":withdrawn", true));
            const auto* const judge = dynamic_cast<Judge*>(node);
            if (judge == nullptr || (!chosen.empty() && std::ranges::find(chosen, judge) == chosen.end())) continue;
            const bool isCheck = isOfClass(*node, "scenario.Check");
            const bool isDecided = judge->verdict().passed.has_value();
            if (isDecided && !(isCheck && canFailAgain(*node, now()))) continue;
            if (isDecided) commands.push_back(Command::set(node->path() + ":verdict", "undecided"));
            if (isCheck) commands.push_back(Command::set(node->path() + ":mustFail", false));
            const Value label = isCheck ? node->get("label") : "";
            const std::string name = judge->verdict().name;
            // A failure that still lasts is no news, and would hide those to come.
            watched_.push_back(
                {name, label != Value("") ? label.as<std::string>() : fmt::format("the check '{}' fails", name),
                 isDecided ? now() + Duration{1} : now()});
        }
        end_ = now() + *horizon_;
        running_.emplace(Simulation::of(*this), std::move(commands), end_, RecordOptions{{path() + ":count"}});
    }

    /// One that starts in this instant is started again instead.
    bool saveState(PrivateState& state) override {
        if (*begun_ >= now()) return true;
        packObject(typeOf<Prediction>(), &await(), state.bytes);
        return true;
    }
    void restoreState(const PrivateState& state) override {
        running_.reset();
        result_.reset();
        if (*begun_ == now()) requestSample();
        if (!state.bytes.empty()) unpackObject(state.bytes, typeOf<Prediction>(), &result_.emplace());
    }

private:
    void listenTo(Node& node) {
        const char* const member = isOfClass(node, "scenario.Action")  ? "marked"
                                   : isOfClass(node, "scenario.Fault") ? "active"
                                                                       : nullptr;
        if (member != nullptr) keep(node.property(member).subscribe([this](Property& /*property*/) { begin(); }));
    }

    void tick() {
        begin();
        if (*period_) at(period_->tickAfter(now()), &Forecaster::tick);
    }

    void begin() {
        if (*withdrawn_) return;
        if (*begun_ < now()) {
            again_ = true;
            return;
        }
        if (*begun_ != now()) after(*latency_, &Forecaster::publish);
        begun_ = now();
        requestSample();
    }

    const Prediction& await() {
        if (result_) return *result_;
        Prediction& first = result_.emplace();
        if (!running_) return first;
        try {
            for (const Verdict& verdict : running_->wait().verdicts) {
                const auto watched = std::ranges::find(watched_, verdict.name, &Prediction::check);
                // What is only open as the branch ends has not failed.
                if (watched != watched_.end() && verdict.passed == false && verdict.time >= watched->time &&
                    verdict.time < std::min(first.time, end_))
                    first = {watched->check, watched->meaning, verdict.time};
            }
        } catch (const Error& error) {
            first = {path(), fmt::format("the run fails ({})", error.what()), end_};
        }
        running_.reset();
        return first;
    }

    void publish() {
        if (*withdrawn_) {
            running_.reset();
            begun_ = Time::never();
            return;
        }
        const Prediction prediction = await();
        const bool isNews = prediction.check != *check_ || *failsAt_ < seconds(*begun_);
        const bool warns = !prediction.check.empty();
        failsAt_ = warns ? seconds(prediction.time) : std::numeric_limits<double>::infinity();
        timeLeft_ = std::max(*failsAt_ - seconds(now()), 0.0);
        warning_ = warns ? fmt::format("{} in {:.{}f} s", prediction.meaning, *timeLeft_, *timeLeft_ < 10 ? 1 : 0) : "";
        check_ = prediction.check;
        warns_ = warns;
        count_ = *count_ + 1;
        if (isNews && warns) log(Severity::Warning, *warning_);
        begun_ = Time::never();
        if (!*again_) return;
        again_ = false;
        begin();
    }

    Parameter<Period> period_;
    Parameter<Duration> horizon_{Duration{60'000'000'000}};
    Parameter<Duration> latency_{Duration{200'000'000}};
    ReferenceList<Judge> checks_;
    Parameter<bool> withdrawn_;
    Output<bool> warns_;
    Output<std::string> check_;
    Output<double> failsAt_{std::numeric_limits<double>::infinity()};
    Output<double> timeLeft_{std::numeric_limits<double>::infinity()};
    Output<std::string> warning_;
    State<std::int64_t> count_;
    State<Time> begun_{Time::never()};
    State<bool> again_;

    std::optional<Forecast> running_;
    std::vector<Prediction> watched_;  // each with the earliest time that counts
    Time end_;
    std::optional<Prediction> result_;
};

}  // namespace

void addForecaster(Plugin& plugin) {
    plugin.add<Forecaster>("Forecast");
}

}  // namespace vtb::scenario
