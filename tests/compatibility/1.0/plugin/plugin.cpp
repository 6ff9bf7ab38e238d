// A plugin as it was written against release 1.0: each way of taking part in time, and each kind of extension.
#include <vtb/atomic_file.hpp>
#include <vtb/command_line.hpp>
#include <vtb/files.hpp>
#include <vtb/importer.hpp>
#include <vtb/inspector.hpp>
#include <vtb/packed.hpp>
#include <vtb/plugin.hpp>
#include <vtb/run_option.hpp>
#include <vtb/text.hpp>

namespace {

using namespace vtb::literals;

class Lag : public vtb::TaskStep {
public:
    static void describe(vtb::Class<Lag>& c) {
        c.help("A first-order lag");
        c.parameter("tau", &Lag::tau_, "Time constant").unit("s").above(0).formerly("T");
        c.input("in", &Lag::in_, "Signal to follow").unit("m");
        c.output("out", &Lag::out_, "Lagged signal").unit("m");
    }
    void calculate(vtb::Duration step) override {
        out_ = *in_ + ((*out_ - *in_) * std::exp(-vtb::seconds(step) / *tau_));
    }

private:
    vtb::Parameter<double> tau_{1.0};
    vtb::Input<double> in_;
    vtb::Output<double> out_;
};

class Doubler : public vtb::Component {
public:
    static void describe(vtb::Class<Doubler>& c) {
        c.input("in", &Doubler::in_, "A length").unit("cm");
        c.output("out", &Doubler::out_, "Twice that").unit("cm");
        c.feedThrough({"in"}, {"out"}, &Doubler::update);
    }

private:
    void update() { out_ = 2 * *in_; }

    vtb::Input<double> in_;
    vtb::Output<double> out_;
};

struct Ball {
    std::int64_t hits = 0;

    static void describe(vtb::Record<Ball>& r) { r.name("released.Ball").field("hits", &Ball::hits); }
};

/// Returns a ball after 100 ms, and remembers the last one outside its properties.
class Player : public vtb::Component {
public:
    static void describe(vtb::Class<Player>& c) {
        c.parameter("serves", &Player::serves_, "It starts the game").fixed();
        c.port("court", &Player::court_, {.name = "released.Court", .message = &vtb::typeOf<Ball>()}, &Player::receive,
               "To the other player");
        c.method("hit", &Player::hit, "Sends the ball");
        c.output("seen", &Player::seen_, "Hits so far");
        c.random("luck", &Player::luck_);
    }
    void initialize() override {
        if (*serves_) at(vtb::Time(), &Player::hit);
    }
    void settle() override { seen_ = last_.hits; }
    bool saveState(vtb::PrivateState& state) override {
        vtb::packObject(vtb::typeOf<Ball>(), &last_, state.bytes);
        return true;
    }
    void restoreState(const vtb::PrivateState& state) override {
        vtb::unpackObject(state.bytes, vtb::typeOf<Ball>(), &last_);
    }

private:
    void receive(vtb::MessagePort& /*port*/, const Ball& ball) {
        last_ = ball;
        requestSettle();
        after(100_ms, &Player::hit);
    }
    void hit() {
        if (luck_.uniform() < 1) send(court_, Ball{last_.hits + 1});
    }

    vtb::Parameter<bool> serves_;
    vtb::MessagePort court_;
    vtb::Output<std::int64_t> seen_;
    vtb::RandomStream luck_;
    Ball last_;
};

class Clock : public vtb::Runner {
public:
    static void describe(vtb::Class<Clock>& c) { c.output("out", &Clock::out_, "The time").unit("s"); }
    vtb::Time advance(vtb::Time limit) override {
        out_ = vtb::seconds(limit);
        return limit;
    }

private:
    vtb::Output<double> out_;
};

class RowCounter final : public vtb::ResultWriter {
public:
    explicit RowCounter(std::string file) : file_(std::move(file)) {}
    void begin(std::span<const vtb::ResultColumn> /*columns*/) override {}
    void row(vtb::Time /*time*/, std::span<const void* const> /*values*/) override { ++rows_; }
    void finish() override { vtb::writeFileAtomically(file_, std::to_string(rows_) + " rows"); }

private:
    std::string file_;
    int rows_ = 0;
};

class Note final : public vtb::RunAttachment {
public:
    explicit Note(std::string file) : file_(std::move(file)) {}
    void finish(const vtb::RunSummary& summary) override {
        vtb::writeFileAtomically(file_, summary.statusText() + " at " + vtb::toString(summary.simulated));
    }

private:
    std::string file_;
};

std::string importLag(const vtb::Importer::Job& job) {
    return R"(<Model stop="1 s"><released.Lag period="0.5 s" tau=")" + vtb::escapeAttribute(vtb::readFile(job.file)) +
           R"("/></Model>)";
}

int exitWith(vtb::Runtime& /*runtime*/, const std::vector<std::string>& arguments) {
    std::string status;
    vtb::CommandLine line("released-exit", "Exits with a status");
    line.add("STATUS", status, "A number");
    return line.parse(arguments) ? 0 : static_cast<int>(vtb::parseNumber(status).value_or(2));
}

}  // namespace

VTB_PLUGIN(released, "1.0", plugin, "signal") {
    plugin.add<Lag>("Lag");
    plugin.add<Doubler>("Doubler");
    plugin.add<Player>("Player");
    plugin.add<Clock>("Clock");
    plugin.provide(".lag", vtb::Importer{"A time constant", &importLag});
    plugin.provide(".lag", vtb::Inspector{"A time constant",
                                          [](const vtb::Inspector::Job& job) { return vtb::readFile(job.file); }});
    plugin.provide(".count", vtb::ResultFormat{"Counts rows", [](const std::string& file) {
                                                   return std::make_unique<RowCounter>(file);
                                               }});
    plugin.provide(
        "--released-note FILE",
        vtb::RunOption{"Notes how it ends", [](vtb::Simulation&, const vtb::RunRequest&, const std::string& file) {
                           return std::make_unique<Note>(file);
                       }});
    plugin.provide("released-exit", vtb::Subcommand{"Exits with a status", &exitWith});
}
