#pragma once

#include "controls.hpp"
#include "pump.hpp"

#include <vtb/scene/drawing.hpp>

#include <optional>
#include <set>

namespace vtb::hydraulics {

/// The parts of one network, each kind in model order.
struct Inventory {
    std::vector<Part*> all;
    std::vector<Point*> points;
    std::vector<Junction*> junctions;
    std::vector<Reservoir*> reservoirs;
    std::vector<Tank*> tanks;
    std::vector<Link*> links;
    std::vector<Pump*> pumps;
    std::vector<ControlValve*> valves;
    std::vector<Demand*> demands;
    std::vector<Pattern*> patterns;
    std::vector<Control*> controls;
    std::vector<Rule*> rules;

    /// Gives each junction its share of the leaks of the pipes that end there.
    void shareLeaks() const;
};

/// Solves the parts under its parent. network.cpp keeps the solver up to date with the model, stepping.cpp moves
/// time, and saving.cpp serves snapshots.
class Network final : public Component, public scene::Drawing {
public:
    enum class Supply : std::uint8_t { Demand, Pressure };
    enum class Stepping : std::uint8_t { Exact, Epanet };
    struct Options {
        Friction friction;
        double viscosity;
        double emitterExponent;
        bool emitterBackflow;
    };

    static void describe(Class<Network>& c);
    /// Among its children; null if there is none.
    static Network* under(const Node& parent);
    void prepare() override;
    void validate() override;
    void initialize() override;
    void settle() override;
    bool saveState(PrivateState& state) override;
    void restoreState(const PrivateState& state) override;
    void draw(scene::Stage& stage) const override;

    Inventory takeInventory() const;
    Options options() const { return {*friction_, *viscosity_, *emitterExponent_, *emitterBackflow_}; }
    double weight() const { return waterWeight * *specificGravity_; }
    double pumpEfficiency() const { return *pumpEfficiency_; }
    std::size_t flowUnit() const { return static_cast<std::size_t>(*flowUnits_); }
    bool stepsLikeEpanet() const { return *stepping_ == Stepping::Epanet; }
    Duration clock() const { return {(now().ns + startClock_->ns) % day.ns}; }
    /// The sum of the positive demands.
    double wantedFlow() const;

    void noticeStructure();
    void notice(Part& part);
    /// For a change that is made as it solves.
    void tellNow(Link& link) { link.tell(*solver_); }
    void watch(Part& part);

private:
    struct DemandTerm {
        Index node;
        Index pattern;  ///< Into `factors_`, whose last is 1.
        double base;
        double elevation;
    };
    /// What has crossed the network's bounds, or does so each second.
    template <class T>
    struct Ledger {
        T supplied{};
        T consumed{};
        T leaked{};

        static void describe(Record<Ledger>& r) {
            r.name("hydraulics.Ledger").field("supplied", &Ledger::supplied).field("consumed", &Ledger::consumed);
            r.field("leaked", &Ledger::leaked);
        }
    };

    template <class Visit>
    void forEachPart(Visit visit) const;
    void noticeOptions();
    void update();
    void rebuild();
    void checkHeldPoints() const;
    void listDemands();
    void loadDemands(std::int64_t period);
    void loadOutlets();
    void loadBoundaries();
    std::int64_t patternPeriod() const { return (now().ns + patternStart_->ns) / patternStep_->ns; }

    Duration ruleStep() const { return *ruleStep_ != Duration() ? *ruleStep_ : Duration{maxStep_->ns / 10}; }
    void wake();
    void advance();
    bool followRules();
    void solveWithControls();
    void solve();
    Ledger<double> flows() const;
    Time limitOfStep() const;
    Time fitTrends(Time limit);
    void plan();
    void sleep();
    void reportCutOff();
    void reportLinks();
    void reportSuction();
    void showWatched();

    Parameter<Friction> friction_;
    Parameter<double> viscosity_{waterViscosity};
    Parameter<double> specificGravity_{1.0};
    Parameter<Supply> supply_;
    Parameter<double> minPressure_;
    Parameter<double> requiredPressure_{1e5};
    Parameter<double> pressureExponent_{0.5};
    Parameter<double> emitterExponent_{0.5};
    Parameter<bool> emitterBackflow_;
    Input<double> demandFactor_{1.0};
    Parameter<double> pumpEfficiency_{0.75};
    Parameter<Stepping> stepping_;
    Parameter<Duration> maxStep_{Duration{1'000'000'000}};
    Parameter<double> tolerance_{1e-4};
    Parameter<Duration> patternStep_{Duration{3'600'000'000'000}};
    Parameter<Duration> patternStart_;
    Parameter<Duration> reportStep_;
    Parameter<Duration> ruleStep_;
    Parameter<Duration> levelStep_;
    Parameter<Duration> startClock_;
    Parameter<double> accuracy_{1e-6};
    Parameter<double> looseAccuracy_;
    Parameter<int> maxIterations_{200};
    Parameter<bool> goesOn_;
    Parameter<int> flowUnits_{5};

    Output<double> supplied_;
    Output<double> consumed_;
    Output<double> leaked_;
    Output<double> spilled_;
    Output<double> stored_;
    Output<double> imbalance_;
    Output<std::int64_t> cutOff_;
    State<std::int64_t> solutions_;
    State<std::int64_t> iterations_;
    State<Ledger<Trend>> trends_;
    State<Time> reached_;
    State<Time> stepEnd_;
    State<Time> rulesChecked_;
    State<Time> rulesCheckedBefore_;
    State<double> goodStep_;
    State<EventHandle> timer_;

    Inventory parts_;
    std::optional<Solver> solver_;
    std::vector<Part*> watched_;
    std::vector<const Point*> pointAt_;
    std::vector<const Point*> outletPoints_;
    std::vector<Pump*> patternedPumps_;
    std::vector<DemandTerm> demandTerms_;
    std::vector<double> factors_;
    std::vector<double> wanted_;
    std::vector<bool> isReported_;
    std::set<std::uint32_t> reportedLinks_;
    std::int64_t loadedPeriod_ = -1;
    bool isStale_ = true;
    bool pointsHaveChanged_ = false;
    bool optionsHaveChanged_ = false;
    bool hasLeakyTanks_ = false;
    bool hasReportedSuction_ = false;
};

inline constexpr std::array<std::string_view, 10> flowUnitNames{"CFS", "GPM", "MGD", "IMGD", "AFD",
                                                                "LPS", "LPM", "MLD", "CMH",  "CMD"};

}  // namespace vtb::hydraulics
