#include "group.hpp"

#include "broyden.hpp"

#include <vtb/connector.hpp>
#include <vtb/database.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace vtb::fmi {
namespace {

/// The numbers of a real or of an array of reals; none of anything else.
std::span<const double> realsIn(const Value& value) {
    if (value.kind() == Kind::Real) return {static_cast<const double*>(value.data()), 1};
    return value.type().is(typeOf<Array>()) ? std::span<const double>(value.as<Array>()) : std::span<const double>();
}

Value converted(const Value& value, const Type& type, Conversion conversion) {
    if (type.kind == Kind::Real) return conversion(value.as<double>());
    if (type.kind == Kind::Integer) return value.as<std::int64_t>();
    if (conversion.isIdentity() || !type.is(typeOf<Array>())) return value;
    Array numbers = value.as<Array>();
    std::transform(numbers.begin(), numbers.end(), numbers.begin(), conversion);
    return numbers;
}

}  // namespace

Value Group::Link::offered() const {
    return converted(Value::copyOf(from->member().type(), from->workingData()), to->member().type(), conversion);
}

Value Group::Link::taken() const {
    return Value::copyOf(to->member().type(), to->workingData());
}

void Group::Link::give(const Value& value) const {
    value.assignTo(to->member().type(), to->workingData());
}

void Group::describe(Class<Group>& c) {
    c.help("Steps the FMUs inside it together, passing values along the connectors between them within each period.");
    c.parameter(
         "method", &Group::method_,
         "All from old inputs (Jacobi); in their order (Gauss-Seidel); repeated until inputs and outputs agree; or in "
         "steps whose size follows an error estimate")
        .choices({"parallel", "sequence", "iterate", "adaptive"})
        .fixed();
    c.parameter("tolerance", &Group::tolerance_,
                "Relative to each signal plus its nominal value; 0 for 1e-9 to iterate, 1e-4 to adapt")
        .atLeast(0);
    c.parameter("maxIterations", &Group::maxIterations_, "The most for one step, before the run fails").atLeast(1);
    c.state("steps", &Group::steps_, "Steps so far, with those that were taken back");
    c.state("repeated", &Group::repeated_, "Steps that were taken back");
    c.state("stepSize", &Group::stepSize_, "The next that the adaptive method will try").unit("s");
}

void Group::admit(Fmu& fmu) const {
    const auto refuse = [&](const char* reason) { return Error(fmt::format("'{}' {}", fmu.name(), reason)); };
    if (fmu.period() && fmu.period() != period())
        throw refuse("is stepped by its group, so it cannot have a period of its own");
    const Capabilities can = fmu.capabilities();
    const bool rollsBack = can.rollsBack && *fmu.restores_;
    const bool followsAtOnce =
        fmu.usesModelExchange() || (!fmu.fmu().declared && fmu.fmu().package->description.version == 3);
    if (*method_ == Method::Iterate && !rollsBack && !followsAtOnce)
        throw refuse(
            "cannot restore its state, so its steps cannot be iterated; use method=\"sequence\", or Model Exchange");
    if (*method_ == Method::Adaptive && !rollsBack)
        throw refuse("cannot restore its state, so a step cannot be taken back");
    if (*method_ == Method::Adaptive && !can.variesStep) throw refuse("cannot vary its step size");
    if (*method_ >= Method::Iterate && *fmu.retries_)
        throw refuse("is rolled back by its group, so it cannot have 'fmi.retry'");
}

void Group::prepare() {
    latchInputs();
    TaskStep::validate();
    bool any = false;
    for (Node* node = nextUnder(*this); node != nullptr; node = node->nextUnder(*this)) {
        if (dynamic_cast<Group*>(node) != nullptr) throw Error("a group cannot hold another group");
        auto* const fmu = dynamic_cast<Fmu*>(node);
        if (fmu == nullptr || fmu->isRunning()) continue;
        fmu->latchInputs();
        admit(*fmu);
        fmu->group_ = this;
        fmu->leaveToAncestor();
        fmu->property("period").publish(period());
        any = true;
    }
    if (!any) throw Error("a group needs FMUs inside it");
}

void Group::initialize() {
    stale_ = true;
    keep(database().onConnection([this](Node& connector) {
        stale_ = true;
        std::erase_if(links_, [&](const Link& link) { return &link.wire->connector() == &connector; });
    }));
    keep(database().onDelete([this](Node& node) {
        if (std::erase(members_, &node) == 0) return;
        stale_ = true;
        links_.clear();  // for the rest of this period
    }));
}

// Within a period, it keeps which inputs it carries: a connector that is made meanwhile counts from the next.
bool Group::saveState(PrivateState& state) {
    ByteWriter out;
    out.count(std::ranges::count(links_, false, &Link::held));
    for (const Link& link : links_) {
        if (!link.held) out.text(link.to->path());
    }
    state.bytes = std::move(out.bytes);
    return true;
}

void Group::restoreState(const PrivateState& state) {
    ByteReader in(state.bytes);
    std::set<std::string_view> carried;
    for (std::size_t left = in.count(); left > 0; --left) carried.insert(in.text());
    findLinks();
    for (Link& link : links_) link.held = !carried.contains(link.to->path());
}

void Group::findLinks() {
    stale_ = false;
    members_.clear();
    links_.clear();
    for (Node* node = this; node != nullptr; node = node->nextUnder(*this)) {
        if (auto* const fmu = dynamic_cast<Fmu*>(node); fmu != nullptr && fmu->group_ == this) members_.push_back(fmu);
    }
    for (std::size_t target = 0; target < members_.size(); ++target) {
        for (const Member& member : members_[target]->variables()) {
            Property& input = members_[target]->property(member);
            Wire* const wire = input.isDriven() ? database().wireInto(input) : nullptr;
            const auto source =
                wire != nullptr ? std::find(members_.begin(), members_.end(), wire->from().node) : members_.end();
            if (source == members_.end()) continue;
            const ValueFormat& from = wire->from().member->format;
            const bool converts =
                !from.unit.empty() && !member.format.unit.empty() && from.unit.convertsTo(member.format.unit);
            const Conversion conversion =
                converts ? from.unit.conversionTo(member.format.unit, from.difference || member.format.difference)
                         : Conversion();
            links_.push_back({wire, &wire->from().property(), &input,
                              static_cast<std::size_t>(source - members_.begin()), target, conversion,
                              std::abs(conversion.scale) * (*source)->variableOf(*wire->from().member)->nominal});
        }
    }
}

void Group::latchMembers() {
    if (stale_) findLinks();
    for (Fmu* member : members_) member->latchInputs();
    // A tap changes nothing, so only a wire that delivers something else than its output counts as faulty.
    for (Link& link : links_) link.held = link.wire->isIntercepted() && !(link.taken() == link.offered());
}

void Group::load() {
    latchMembers();
}

// Always from the same guess, so that doing it again changes nothing, and the scheduler's own iteration ends.
void Group::solveInitialValues() {
    latchMembers();
    for (const Link& link : links_) {
        if (!link.held) link.give(link.to->member().defaultValue);
    }
    solve([&](int /*pass*/) {
        for (std::size_t i = 0; i < members_.size(); ++i) {
            pull(i, true);
            members_[i]->slave_->exchange();
        }
    });
    for (Fmu* member : members_) member->publishOutputs();
}

void Group::save() {
    for (std::size_t i = 0; i < members_.size(); ++i) {
        Fmu& member = *members_[i];
        member.publishOutputs();
        member.publishWatched();
        if (member.slave_->terminated()) member.terminate();
    }
}

void Group::pull(std::size_t member, bool onlyForward) {
    for (const Link& link : links_) {
        if (link.target == member && !link.held && (!onlyForward || link.source < member)) link.give(link.offered());
    }
}

bool Group::stepMember(Fmu& member, double start, double length, bool mayReject) {
    try {
        if (member.slave_->step(*member.startTime_ + start, length) != Slave::Outcome::Rejected) return true;
        if (!mayReject) member.slave_->reportRejection();
        return false;
    } catch (const Error& error) {
        throw Error(member.path() + ": " + error.what(), ErrorCode::RunFailed);
    }
}

double Group::tolerance() const {
    if (*tolerance_ > 0) return *tolerance_;
    return iterates() ? 1e-9 : 1e-4;
}

bool Group::anyTerminated() const {
    return std::any_of(members_.begin(), members_.end(),
                       [](const Fmu* member) { return member->slave_->terminated(); });
}

Group::Mismatch Group::mismatch(bool onlyBackward) const {
    constexpr double unbounded = std::numeric_limits<double>::infinity();
    Mismatch found;
    const auto note = [&](const Link& link, double size) {
        if (!(size <= found.size)) found = {std::isnan(size) ? unbounded : size, &link};
    };
    for (const Link& link : links_) {
        if (link.held || (onlyBackward && link.source < link.target)) continue;
        const Value offered = link.offered();
        const Value taken = link.taken();
        const std::span<const double> wanted = realsIn(offered);
        const std::span<const double> given = realsIn(taken);
        if (wanted.empty() || wanted.size() != given.size()) {
            // What is not a real counts as having moved by its whole size.
            if (!(offered == taken)) note(link, 1 / tolerance());
            continue;
        }
        for (std::size_t i = 0; i < wanted.size(); ++i)
            note(link, std::abs(wanted[i] - given[i]) / (tolerance() * (link.nominal + std::abs(wanted[i]))));
    }
    return found;
}

void Group::solve(const std::function<void(int)>& sweep) {
    Broyden broyden;
    std::vector<const Link*> backward;
    for (const Link& link : links_) {
        if (!link.held && link.source >= link.target) backward.push_back(&link);
    }
    for (int pass = 0;; ++pass) {
        sweep(pass);
        const Mismatch left = mismatch(true);
        if (left.size <= 1) return;
        if (pass + 1 >= *maxIterations_) {
            std::vector<std::string> wires;
            wires.reserve(links_.size());
            for (const Link& link : links_) wires.push_back(link.from->path() + " -> " + link.to->path());
            const ValueFormat& format = left.worst->to->member().format;
            throw Error(
                fmt::format(
                    "the loop through {} has not converged in {} iterations: {} is given {}, and then offered {}",
                    join(wires, ", "), pass + 1, left.worst->to->path(), format.format(left.worst->taken()),
                    format.format(left.worst->offered())),
                ErrorCode::RunFailed);
        }
        Array guess;
        Array residual;
        for (const Link* link : backward) {
            const Value offered = link->offered();
            const Value taken = link->taken();
            const std::span<const double> wanted = realsIn(offered);
            const std::span<const double> given = realsIn(taken).size() == wanted.size() ? realsIn(taken) : wanted;
            for (std::size_t i = 0; i < wanted.size(); ++i) {
                guess.push_back(given[i] / link->nominal);
                residual.push_back((wanted[i] - given[i]) / link->nominal);
            }
        }
        broyden.improve(guess, residual);
        auto next = guess.begin();
        for (const Link* link : backward) {
            const Value offered = link->offered();
            Array numbers(realsIn(offered).size());
            for (double& number : numbers) number = *next++ * link->nominal;
            if (numbers.empty()) link->give(offered);
            if (!numbers.empty()) link->give(offered.kind() == Kind::Real ? Value(numbers.front()) : Value(numbers));
        }
    }
}

void Group::iterateStep(double start, double length) {
    const auto repeats = [](const Fmu& member) {
        return member.package_->capabilities().rollsBack && *member.restores_;
    };
    solve([&](int pass) {
        for (std::size_t i = 0; i < members_.size(); ++i) {
            Fmu& member = *members_[i];
            if (repeats(member) && pass == 0) member.slave_->mark();
            if (repeats(member) && pass > 0) member.slave_->rollBack();
            pull(i, true);
            if (repeats(member) || pass == 0) {
                stepMember(member, start, length);
            } else {
                member.slave_->exchange();
            }
        }
        steps_ = *steps_ + 1;
        if (pass > 0) repeated_ = *repeated_ + 1;
    });
}

// An input that is held while its output moves by d is wrong by d / 2 on average. That, weighted with the step's share
// of the period, is the estimate; it falls with the square of the step.
void Group::adapt(double start, double length) {
    constexpr double safety = 0.9;
    double grain = 0;
    for (const Fmu* member : members_) grain = std::max(grain, member->package_->capabilities().fixedStep);
    const double shortest = std::max({grain, 1e-9, length * 1e-9});
    if (*stepSize_ == 0) stepSize_ = length;
    bool fresh = true;
    for (double done = 0; done < length && !anyTerminated();) {
        const double left = length - done;
        double size = std::max(grain > 0 ? grain * std::floor(*stepSize_ / grain) : *stepSize_, shortest);
        if (grain == 0) size = left / std::ceil(left / size);  // equal parts leave no sliver
        const bool last = size > left - (shortest / 2);
        if (last) size = left;
        for (std::size_t i = 0; fresh && i < members_.size(); ++i) {
            pull(i, false);
            members_[i]->slave_->mark();
        }
        const bool mayShrink = size > 1.5 * shortest;
        bool accepted = true;
        for (Fmu* member : members_) accepted = accepted && stepMember(*member, start + done, size, mayShrink);
        const Mismatch moved = mismatch(false);
        const double error = accepted ? moved.size * size / (2 * length) : 4;
        if (error > 1 && !mayShrink && grain == 0) {
            throw Error(fmt::format("the step has shrunk to {:.3g} s, and {} still misses the tolerance", size,
                                    moved.worst->from->path()),
                        ErrorCode::RunFailed);
        }
        if (error > 1 && !mayShrink && !std::exchange(hasWarned_, true)) {
            log(Severity::Warning,
                fmt::format("{} misses the tolerance, as no step can be shorter than the fixed internal step of {} s",
                            moved.worst->from->path(), formatNumber(grain)));
        }
        steps_ = *steps_ + 1;
        stepSize_ = std::min(length, size * std::clamp(safety / std::sqrt(error), 0.1, 3.0));
        fresh = error <= 1 || !mayShrink;
        if (fresh) {
            done = last ? length : done + size;
            continue;
        }
        repeated_ = *repeated_ + 1;
        for (Fmu* member : members_) member->slave_->rollBack();
    }
}

void Group::calculate(Duration step) {
    const double length = seconds(period());
    const double start = static_cast<double>(period().ticksUntil(Time{now().ns - step.ns})) * length;
    if (*method_ == Method::Iterate) return iterateStep(start, length);
    if (*method_ == Method::Adaptive) return adapt(start, length);
    for (std::size_t i = 0; i < members_.size(); ++i) {
        if (*method_ == Method::Sequence) pull(i, true);
        stepMember(*members_[i], start, length);
    }
    steps_ = *steps_ + 1;
}

}  // namespace vtb::fmi
