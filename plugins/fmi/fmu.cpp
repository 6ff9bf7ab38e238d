#include "fmu.hpp"

#include "group.hpp"
#include "integrator.hpp"
#include "isolation.hpp"

#include <vtb/database.hpp>
#include <vtb/plugins.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::fmi {
namespace {

Plugins& pluginsOf(const Node& node) {
    return dynamic_cast<Plugins&>(node.database().catalog());
}

}  // namespace

void Fmu::describe(Class<Fmu>& c) {
    c.help(
        "An FMU of FMI 1, 2 or 3. Its variables are members under their own names; one that collides with a member "
        "below has 'var.' in front.");
    c.change("period").member().help = "Length of a step; by default the FMU's step size, else a 500th of the run";
    c.parameter("file", &Fmu::file_, "The FMU").inputFile().shaping().required();
    c.parameter("fmi.entry", &Fmu::entry_, "If the file is an archive such as an SSP package: the FMU inside it")
        .shaping();
    c.parameter("fmi.interface", &Fmu::use_, "Which to use; automatic prefers Co-Simulation")
        .choices({"automatic", "CoSimulation", "ModelExchange"})
        .shaping();
    c.parameter("fmi.startTime", &Fmu::startTime_, "The FMU's own time at time 0").unit("s").fixed();
    c.parameter("fmi.tolerance", &Fmu::tolerance_, "For the solver; 0 for that of the FMU's default experiment")
        .atLeast(0)
        .fixed();
    c.parameter("fmi.preload", &Fmu::preload_, "Libraries to load first, separated by colons, such as libpython3.11.so")
        .fixed();
    c.parameter("fmi.log", &Fmu::verbose_, "Turns on the FMU's debug log").fixed();
    c.parameter("fmi.restore", &Fmu::restores_,
                "Trusts its own saving of state; otherwise snapshots run it again from the start")
        .shaping();
    c.parameter("fmi.events", &Fmu::events_, "Uses event mode and early return, if it offers them for Co-Simulation")
        .shaping();
    c.parameter("fmi.retry", &Fmu::retries_, "Saves its state before each step, to try a rejected one again in halves")
        .fixed();
    c.parameter("fmi.isolate", &Fmu::isolated_, "Runs it in a child process").fixed();
    c.parameter("fmi.timeout", &Fmu::timeout_, "How long, by the wall clock, a call to an isolated FMU may take")
        .above(0)
        .fixed();
    c.method("fmi.setOff", &Fmu::setOff, "Runs ahead to the next tick or event").hidden();
    c.method("fmi.arrive", &Fmu::arrive, "The model has reached its stop").hidden();
    c.shape([](Shape& shape) {
        const auto fmu = std::make_shared<FmuClass>();
        fmu->package = openPackage(shape.text("file"), shape.text("fmi.entry"), shape.value("fmi.interface").as<Use>(),
                                   shape.value("fmi.events").as<bool>());
        const ModelDescription& description = fmu->package->description;
        for (const Diagnostic& warning : description.warnings) shape.warn(warning.location, warning.message);
        if (!description.description.empty()) shape.help(description.description);
        if (!fmu->package->capabilities().serializesState || !shape.value("fmi.restore").as<bool>()) shape.repeats();
        addMembers(shape, fmu);
    });
}

void Fmu::addMembers(Shape& shape, const std::shared_ptr<FmuClass>& fmu) {
    addVariables(shape, fmu);
    shape.initialFeedThrough(fmu->inputs, fmu->outputsThatFollowInputs, &Fmu::passInitialValues);
}

const Variable* Fmu::variableOf(const Member& member) const {
    const std::size_t first = classInfo().members().size() - fmu().variables().size();
    return member.index >= first ? &fmu().variables()[member.index - first] : nullptr;
}

void Fmu::choosePeriod() {
    constexpr std::int64_t defaultSteps = 500;
    const Time stop = database().root().stop();
    const Period fixed = periodOf(capabilities().fixedStep);
    Period chosen = periodOf(stepSize().value_or(0));
    if (!chosen && !fixed && stop == Time::never())
        throw Error("the FMU names no step size and the model no stop time, so it needs 'period'");
    if (!chosen) chosen = stop == Time::never() ? fixed : Period(std::max(stop.ns, defaultSteps), defaultSteps);
    if (fixed)
        chosen = Period(fixed.numerator() * std::max(std::llround(seconds(chosen) / seconds(fixed)), 1LL),
                        fixed.denominator());
    property("period").publish(chosen);
    latchInputs();
}

void Fmu::prepare() {
    latchInputs();
    if (usesModelExchange()) findCvode(pluginsOf(*this));
    if (!period()) choosePeriod();
    const Capabilities can = capabilities();
    const double multiple = can.fixedStep > 0 ? seconds(period()) / can.fixedStep : 1;
    if (std::abs(multiple - std::round(multiple)) > 1e-6 * std::min(multiple, 1e3)) {
        log(Severity::Warning,
            fmt::format(
                "the period of '{}', {}, is no multiple of the FMU's fixed internal step of {} s, so its outputs lag",
                name(), toString(period()), formatNumber(can.fixedStep)));
    }
    if (*retries_ && !(can.rollsBack && can.variesStep && *restores_))
        throw Error("'fmi.retry' needs an FMU that can restore its state and vary its step size");
    warnOfAlgebraicLoop(*this);
}

std::unique_ptr<Instance> Fmu::makeInstance() {
    const std::scoped_lock lock(fmu().mutex);
    package_ = &package();
    const ModelDescription& description = package_->description;
    const Capabilities& can = package_->capabilities();
    loaded_ = can.oncePerProcess && !*isolated_ ? nullptr : fmu().loaded.lock();
    if (!loaded_ || (loaded_->binary && loaded_->binary->isLost()))
        fmu().loaded = loaded_ = std::make_shared<Loaded>(*package_);
    const Setup setup{{.version = description.version,
                       .modelExchange = package_->modelExchange,
                       .eventMode = package_->hasEvents && can.hasEventMode,
                       .earlyReturn = package_->hasEvents && can.variesStep,
                       .verbose = *verbose_,
                       .neverRestored = !can.rollsBack || !*restores_,
                       .stateCount = description.stateCount,
                       .indicatorCount = description.indicatorCount},
                      name(),
                      entry_->empty() ? *file_ : *file_ + "/" + *entry_,
                      loaded_->unpacked.folder.path(),
                      loaded_->unpacked.library,
                      *preload_,
                      can.identifier,
                      description.guid};
    const Logger logger = [this](Severity severity, const std::string& message) { log(severity, message); };
    if (*isolated_) return instantiateIsolated(setup, logger, *timeout_);
    if (!loaded_->binary) loaded_->binary.emplace(setup.file, setup.folder, setup.library, setup.preloads);
    return instantiate({loaded_, &*loaded_->binary}, setup, logger, pluginsOf(*this));
}

void Fmu::initialize() {
    std::unique_ptr<Instance> instance = makeInstance();
    std::vector<const Variable*> bound;
    for (const Member& member : variables()) bound.push_back(bind(member));
    slave_.emplace(*this, variables(), bound, *package_, std::move(instance));
    if (*retries_) slave_->retryRejectedSteps();
    runsAhead_ = package_->hasEvents && group_ == nullptr;
    if (runsAhead_) leaveToAncestor();
    const Time first = runsAhead_ || period().ticksAt(now()) ? now() : period().tickAfter(now());
    slave_->initialize(ownTime(first), *tolerance_ > 0 ? *tolerance_ : package_->description.tolerance.value_or(0));
}

void Fmu::passInitialValues() {
    if (group_ != nullptr && group_->iterates()) return group_->solveInitialValues();
    slave_->exchange();
}

void Fmu::start() {
    slave_->start();
    started_ = true;
    publishWatched();
    if (slave_->terminated()) terminate();
    if (runsAhead_) startRunningAhead();
}

void Fmu::terminate() {
    requestStop("the FMU asks to terminate");
}

void Fmu::endStep(Slave::Outcome outcome) {
    if (outcome == Slave::Outcome::Rejected) slave_->reportRejection();
    if (outcome == Slave::Outcome::Terminates) terminate();
}

void Fmu::calculate(Duration step) {
    const Time start{now().ns - step.ns};
    // An FMU with a fixed step wants the same length each time, so the rounding of ticks to nanoseconds is kept from
    // it.
    if (std::abs(step.ns - nominalStep_.ns) > 1) {
        const bool regular = std::abs(seconds(step) - seconds(period())) <= 1e-9;
        grid_ = {*startTime_ + seconds(start), regular ? seconds(period()) : seconds(step), start};
        nominalStep_ = step;
    }
    endStep(slave_->step(grid_.startOf(start), grid_.length));
}

void Fmu::publishWatched(Property& property) {
    if (const Value value = slave_->read(property.member()); !value.empty()) property.publish(value);
}

void Fmu::publishWatched() {
    // By index, because a subscriber may ask for another.
    for (std::size_t i = 0; i < watched_.size(); ++i) publishWatched(*watched_[i]);
}

void Fmu::save() {
    publishWatched();
    if (watched_.empty()) wantSave(false);
}

void Fmu::demand(Property& property) {
    if (variableOf(property.member())->variability == "constant" ||
        std::find(watched_.begin(), watched_.end(), &property) != watched_.end())
        return;
    watched_.push_back(&property);
    wantSave(true);
    if (started_) publishWatched(property);
}

void Fmu::finish() {
    started_ = isAhead_ = false;
    nominalStep_ = {-2};
    slave_.reset();
    loaded_.reset();
}

std::string Fmu::identity() const {
    return fmt::format("the FMU {} with the GUID {}", package_->description.modelName, package_->description.guid);
}

bool Fmu::saveState(PrivateState& state) {
    if (isAhead_ && interruptible_) return false;  // the state that it may have to return to is not in hand
    ByteWriter out;
    out.put(grid_.origin);
    out.put(grid_.length);
    out.put(grid_.from.ns);
    out.put(nominalStep_.ns);
    out.put(isAhead_);
    out.put<std::uint32_t>(arrival_.slot);
    out.put<std::int64_t>(arrival_.ticket);
    slave_->save(out);
    state.program = identity();
    state.bytes = std::move(out.bytes);
    return true;
}

void Fmu::restoreState(const PrivateState& state) {
    if (state.program != identity())
        throw Error(fmt::format("its state belongs to {}, but {} is {}", state.program, *file_, identity()));
    ByteReader in(state.bytes);
    grid_ = {.origin = in.get<double>(), .length = in.get<double>(), .from = {in.get<std::int64_t>()}};
    nominalStep_ = {in.get<std::int64_t>()};
    isAhead_ = in.choice(Flag::Yes) == Flag::Yes;
    arrival_ = {in.get<std::uint32_t>(), in.get<std::int64_t>()};
    slave_->restore(in);
    if (!isAhead_) publishWatched();
}

}  // namespace vtb::fmi
