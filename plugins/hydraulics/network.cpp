#include "network.hpp"

#include <vtb/database.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace vtb::hydraulics {
namespace {

/// True if it is one.
template <class Kind>
bool fileUnder(std::vector<Kind*>& list, Part& part) {
    Kind* const own = dynamic_cast<Kind*>(&part);
    if (own != nullptr) list.push_back(own);
    return own != nullptr;
}

}  // namespace

void Network::describe(Class<Network>& c) {
    c.help("Solves the water network that is made of the parts under its parent, whenever one of them changes.");
    c.parameter("friction", &Network::friction_, "The law for all pipes")
        .choices({"hazenWilliams", "darcyWeisbach", "chezyManning"})
        .fixed();
    c.parameter("viscosity", &Network::viscosity_, "Kinematic, for Darcy-Weisbach").unit("m2/s").above(0);
    c.parameter("specificGravity", &Network::specificGravity_, "Its density over that of water").above(0);
    c.parameter("supply", &Network::supply_, "Whether demands are met in full, or as the pressure allows")
        .choices({"demand", "pressure"});
    c.parameter("minPressure", &Network::minPressure_, "By pressure: up to here nothing is supplied,").unit("Pa");
    c.parameter("requiredPressure", &Network::requiredPressure_, "from here on everything,").unit("Pa");
    c.parameter("pressureExponent", &Network::pressureExponent_, "and in between by this power").above(0);
    c.parameter("emitterExponent", &Network::emitterExponent_, "The power of the pressure that emitters follow")
        .above(0);
    c.parameter("emitterBackflow", &Network::emitterBackflow_, "Emitters let water in under suction, as in EPANET 2.2");
    c.input("demandFactor", &Network::demandFactor_, "Multiplies all demands").atLeast(0);
    c.parameter("pumpEfficiency", &Network::pumpEfficiency_, "Of a pump that gives none").above(0).atMost(1);
    c.parameter("stepping", &Network::stepping_,
                "Tanks are integrated to 'tolerance', or with flows held for a step as in EPANET")
        .choices({"exact", "epanet"});
    c.parameter("maxStep", &Network::maxStep_, "The longest time between two solutions").above(0);
    c.parameter("tolerance", &Network::tolerance_,
                "What holding the flows for a step may miss, as a share of a tank's volume")
        .atLeast(1e-12)
        .below(1);
    c.parameter("patternStep", &Network::patternStep_, "How long each factor of a pattern holds").above(0).fixed();
    c.parameter("patternStart", &Network::patternStart_, "How far into the patterns the run starts").atLeast(0).fixed();
    c.parameter("reportStep", &Network::reportStep_, "It also solves at each multiple of this, unless that is 0")
        .atLeast(0);
    c.parameter("ruleStep", &Network::ruleStep_, "Time between looks at the rules; 0 for a tenth of 'maxStep'")
        .atLeast(0);
    c.parameter("levelStep", &Network::levelStep_,
                "Unless it is 0, levels, volumes and energies are also brought up to date this often, without solving")
        .atLeast(0);
    c.parameter("startClock", &Network::startClock_, "The time of day at the start").atLeast(0).fixed();
    c.parameter("accuracy", &Network::accuracy_, "It iterates until the flows change by this share of their sum")
        .above(0)
        .below(1);
    c.parameter("looseAccuracy", &Network::looseAccuracy_,
                "A solution that gets only so far is a warning, not a failure")
        .atLeast(0);
    c.parameter("maxIterations", &Network::maxIterations_, "The most for one solution").atLeast(1).atMost(100'000);
    c.parameter("goesOn", &Network::goesOn_, "Even a solution that does not converge is only a warning");
    nameValues(c.parameter("flowUnits", &Network::flowUnits_, "For writing an .inp file"), flowUnitNames);

    c.output("supplied", &Network::supplied_, "By reservoirs so far, less what they have taken").unit("m3");
    c.output("consumed", &Network::consumed_, "By demands and emitters").unit("m3");
    c.output("leaked", &Network::leaked_, "Through holes").unit("m3");
    c.output("spilled", &Network::spilled_, "Over the rims of tanks").unit("m3");
    c.output("stored", &Network::stored_, "What tanks have gained").unit("m3");
    c.output("imbalance", &Network::imbalance_, "The first of these less the other four").unit("m3");
    c.output("cutOff", &Network::cutOff_, "Junctions that no tank or reservoir reaches");
    c.state("solutions", &Network::solutions_, "How often it has solved");
    c.state("iterations", &Network::iterations_, "Those took this many in all");
    c.state("trends", &Network::trends_, "The flows across its bounds, in this step").hidden();
    c.state("reached", &Network::reached_, "The time that the volumes are for").hidden();
    c.state("stepEnd", &Network::stepEnd_, "When it next solves").hidden();
    c.state("rulesChecked", &Network::rulesChecked_, "When it last looked at the rules").hidden();
    c.state("rulesCheckedBefore", &Network::rulesCheckedBefore_, "The instant before that").hidden();
    c.state("goodStep", &Network::goodStep_, "The length that should meet the tolerance").hidden();
    c.state("timer", &Network::timer_, "When it next wakes").hidden().unhashed();
    c.method("wake", &Network::wake, "A step ends, or the rules or levels are due").hidden();
    c.feedThrough({"demandFactor"}, {}, &Network::noticeOptions);
}

Network* Network::under(const Node& parent) {
    for (Node* child = parent.firstChild(); child != nullptr; child = child->nextSibling()) {
        if (auto* const network = dynamic_cast<Network*>(child)) return network;
    }
    return nullptr;
}

/// It leaves out a group that has a network of its own.
template <class Visit>
void Network::forEachPart(Visit visit) const {
    std::vector<Node*> waiting{parent()->firstChild()};
    while (!waiting.empty()) {
        Node* const node = waiting.back();
        waiting.pop_back();
        if (node == nullptr) continue;
        waiting.push_back(node->nextSibling());
        if (auto* const part = dynamic_cast<Part*>(node)) visit(*part);
        if (node->firstChild() != nullptr && under(*node) == nullptr) waiting.push_back(node->firstChild());
    }
}

void Network::prepare() {
    if (under(*parent()) != this)
        throw Error("two networks cannot stand side by side; put each in a group with its parts");
    forEachPart([this](Part& part) { part.network_ = id(); });
}

void Network::validate() {
    if (*supply_ == Supply::Pressure && *requiredPressure_ <= *minPressure_)
        throw Error("'requiredPressure' must be above 'minPressure'");
}

void Network::initialize() {
    reached_ = now();
    rulesChecked_ = now();
    keep(database().onConnection([this](Node& /*connector*/) {
        const auto hasMoved = [this](const Link* link) {
            const bool isWhole = link->from() != nullptr && link->to() != nullptr;
            const Edge ends = solver_->ends(link->place());
            return isWhole ? ends.from != link->from()->place() || ends.to != link->to()->place()
                           : ends.from != ends.to;
        };
        if (!isStale_ && std::ranges::any_of(parts_.links, hasMoved)) noticeStructure();
    }));
    requestSettle();
}

Inventory Network::takeInventory() const {
    Inventory found;
    forEachPart([&](Part& part) {
        found.all.push_back(&part);
        if (fileUnder(found.links, part)) {
            if (!fileUnder(found.pumps, part)) fileUnder(found.valves, part);
        } else if (fileUnder(found.points, part)) {
            (void)(fileUnder(found.junctions, part) || fileUnder(found.tanks, part) ||
                   fileUnder(found.reservoirs, part));
        } else if (fileUnder(found.rules, part)) {
            found.rules.back()->conditions.clear();
            found.rules.back()->actions.clear();
        } else if (!fileUnder(found.demands, part) && !fileUnder(found.patterns, part) &&
                   !fileUnder(found.controls, part)) {
            auto& rule = static_cast<Rule&>(*part.parent());
            (void)(fileUnder(rule.conditions, part) || fileUnder(rule.actions, part));
        }
    });
    return found;
}

void Inventory::shareLeaks() const {
    for (Junction* junction : junctions) junction->leakAreaOfPipes = 0;
    for (Link* link : links) {
        link->sharedLeakArea = link->leakArea();
        if (link->sharedLeakArea == 0) continue;
        std::vector<const Junction*> ends{dynamic_cast<const Junction*>(link->from()),
                                          dynamic_cast<const Junction*>(link->to())};
        std::erase(ends, nullptr);
        if (ends.empty())
            throw Error(fmt::format("'{}' cannot leak, because neither of its ends is a junction", link->path()));
        for (const Junction* end : ends)
            end->leakAreaOfPipes += link->sharedLeakArea / static_cast<double>(ends.size());
    }
}

void Network::noticeStructure() {
    if (!std::exchange(isStale_, true) && isRunning() && isAlive()) requestSettle();
}

void Network::notice(Part& part) {
    if (isStale_) return;
    const bool isNew = part.tell(*solver_);
    const auto* const link = dynamic_cast<const Link*>(&part);
    if (link != nullptr ? link->leakArea() != link->sharedLeakArea : isNew) pointsHaveChanged_ = true;
    if (isNew || pointsHaveChanged_) requestSettle();
}

void Network::noticeOptions() {
    optionsHaveChanged_ = true;
    requestSettle();
}

void Network::watch(Part& part) {
    if (!isStale_) watched_.push_back(&part);
    if (solver_ && part.place() != Part::nowhere) part.show(*solver_);
}

void Network::showWatched() {
    // By number, because a subscriber may start to watch another part, or delete one.
    for (std::size_t i = 0; i < watched_.size() && !isStale_; ++i)
        watched_[i]->show(*solver_);  // NOLINT(modernize-loop-convert)
}

void Network::update() {
    if (std::exchange(isStale_, false)) {
        rebuild();
        optionsHaveChanged_ = true;
    }
    if (std::exchange(optionsHaveChanged_, false)) {
        for (Link* link : parts_.links) link->tell(*solver_);
        pointsHaveChanged_ = true;
    }
    if (std::exchange(pointsHaveChanged_, false)) listDemands();
}

void Network::rebuild() {
    parts_ = takeInventory();
    std::vector<Index> boundaries;
    for (std::size_t i = 0; i < parts_.points.size(); ++i) parts_.points[i]->place_ = static_cast<Index>(i);
    const auto addBoundary = [&](auto* point) {
        point->boundary = static_cast<Index>(boundaries.size());
        boundaries.push_back(point->place());
    };
    std::ranges::for_each(parts_.tanks, addBoundary);
    std::ranges::for_each(parts_.reservoirs, addBoundary);
    // One more node is for the links that lack an end.
    const auto limbo = static_cast<Index>(parts_.points.size());
    boundaries.push_back(limbo);
    std::vector<Edge> edges;
    edges.reserve(parts_.links.size());
    for (Link* link : parts_.links) {
        const std::array ends{link->from(), link->to()};
        const bool isWhole = ends[0] != nullptr && ends[1] != nullptr;
        if (isWhole && (ends[0]->network_ != id() || ends[1]->network_ != id()))
            throw Error(fmt::format("'{}' leads into another network", link->path()));
        if (!isWhole && link->place() == Part::nowhere)
            link->log(Severity::Warning, "one of its ends is not connected, so nothing flows through it");
        link->place_ = static_cast<Index>(edges.size());
        edges.push_back(isWhole ? Edge{ends[0]->place(), ends[1]->place()} : Edge{limbo, limbo});
    }
    checkHeldPoints();
    solver_.emplace(limbo + 1, edges, boundaries);
    solver_->setFriction(*friction_);
    pointAt_.assign(limbo + 1, nullptr);
    isReported_.assign(limbo + 1, false);
    for (Point* point : parts_.points) pointAt_[point->place_ = solver_->placeOf(point->place())] = point;
    watched_.clear();
    std::ranges::copy_if(parts_.all, std::back_inserter(watched_), &Part::isWatched_);
}

void Network::checkHeldPoints() const {
    std::map<const Point*, const Link*> holders;
    for (const ControlValve* link : parts_.valves) {
        const Point* const point = link->heldPoint();
        if (point == nullptr) continue;
        if (dynamic_cast<const Junction*>(point) == nullptr || !holders.emplace(point, link).second) {
            throw Error(fmt::format(
                "'{}' cannot hold the pressure of '{}', which {}; put a pipe and a junction between them", link->path(),
                point->path(),
                holders.contains(point) ? fmt::format("'{}' holds", holders[point]->path()) : "has a level"));
        }
    }
}

void Network::listDemands() {
    for (std::size_t i = 0; i < parts_.patterns.size(); ++i) parts_.patterns[i]->place_ = static_cast<Index>(i);
    factors_.assign(parts_.patterns.size() + 1, 1);
    demandTerms_.clear();
    const auto add = [&](const Junction& junction, const auto& demand) {
        const Pattern* const pattern = demand.pattern();
        if (pattern != nullptr && pattern->network_ != id())
            throw Error(fmt::format("the pattern of '{}' belongs to another network", demand.path()));
        if (demand.baseDemand() == 0) return;
        demandTerms_.push_back({junction.place(),
                                pattern != nullptr ? pattern->place() : static_cast<Index>(parts_.patterns.size()),
                                demand.baseDemand() * *demandFactor_, junction.elevation()});
    };
    for (const Junction* junction : parts_.junctions) add(*junction, *junction);
    for (const Demand* demand : parts_.demands) add(demand->junction(), *demand);

    parts_.shareLeaks();
    outletPoints_.clear();
    for (const Junction* junction : parts_.junctions) {
        if (junction->emitter() != 0 || junction->leakArea() != 0) outletPoints_.push_back(junction);
    }
    const std::size_t junctions = outletPoints_.size();
    std::ranges::copy_if(parts_.tanks, std::back_inserter(outletPoints_),
                         [](const Tank* tank) { return tank->leakArea() != 0; });
    hasLeakyTanks_ = outletPoints_.size() != junctions;
    patternedPumps_.clear();
    std::ranges::copy_if(parts_.pumps, std::back_inserter(patternedPumps_), &Pump::pattern);
    // A pressure valve's setting rests on an elevation.
    for (ControlValve* valve : parts_.valves) valve->tell(*solver_);
    loadedPeriod_ = -1;
}

void Network::loadBoundaries() {
    const std::int64_t period = patternPeriod();
    const bool isNewPeriod = std::exchange(loadedPeriod_, period) != period;
    if (isNewPeriod) loadDemands(period);
    if (isNewPeriod || hasLeakyTanks_) loadOutlets();
    for (const Reservoir* reservoir : parts_.reservoirs)
        solver_->setHead(reservoir->place(), reservoir->level() * Pattern::factorOf(reservoir->pattern(), period));
    for (Tank* tank : parts_.tanks) tank->tell(*solver_);
}

void Network::loadDemands(std::int64_t period) {
    for (const Pattern* pattern : parts_.patterns) factors_[pattern->place()] = Pattern::factorOf(pattern, period);
    std::vector<double>& demands = solver_->demands;
    std::ranges::fill(demands, 0.0);
    for (const DemandTerm& term : demandTerms_) demands[term.node] += term.base * factors_[term.pattern];
    wanted_.clear();
    if (*supply_ == Supply::Demand) return;
    wanted_ = demands;
    for (double& demand : demands) demand = std::min(demand, 0.0);
}

void Network::loadOutlets() {
    std::vector<Outlet>& outlets = solver_->outlets;
    if (outlets.empty() && outletPoints_.empty() && wanted_.empty()) return;
    outlets.clear();
    for (const Point* point : outletPoints_) point->addOutlets(outlets);
    const double share =
        wanted_.empty() ? 0 : std::pow((*requiredPressure_ - *minPressure_) / weight(), -*pressureExponent_);
    for (Index node = 0; node < wanted_.size(); ++node) {
        if (wanted_[node] <= 0) continue;
        outlets.push_back({node, Outlet::Demand, false, wanted_[node] * share, *pressureExponent_,
                           pointAt_[node]->elevation() + (*minPressure_ / weight()), wanted_[node]});
    }
    solver_->outletsChanged();
}

double Network::wantedFlow() const {
    double sum = 0;
    for (const DemandTerm& term : demandTerms_) sum += std::max(term.base * factors_[term.pattern], 0.0);
    return sum;
}

}  // namespace vtb::hydraulics
