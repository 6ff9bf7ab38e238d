#include "network.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::hydraulics {

Time timeIn(double secondsAhead, Time now, Time limit) {
    if (!(secondsAhead < std::min(seconds(limit - now), 1e9))) return limit;
    return std::min(limit, now + Duration{static_cast<std::int64_t>(secondsAhead * 1e9) + 1});
}

void Acting::describe(Class<Acting>& c) {
    c.help("Acts on a link, by setting its inputs.");
    c.abstract();
    c.reference("link", &Acting::link_, "The pipe, pump or valve").required();
    c.parameter("does", &Acting::verb_, "'open' runs a pump at full speed, and bypasses a control valve")
        .choices({"open", "close", "set", "nothing"});
    c.parameter("setting", &Acting::setting_, "For 'set': a speed, an opening, or a valve's setting in its unit");
}

void Acting::validate() {
    Part::validate();
    if (link() == nullptr) throw Error("its link is missing or deleted");
    if (*setting_ != 0 && *verb_ != Order::Verb::Set) throw Error(R"('setting' goes with does="set")");
    if (*verb_ == Order::Verb::Nothing) return;
    for (const auto& [input, value] : link()->inputsFor(order())) {
        if (input == nullptr) continue;
        if (input->isDriven()) throw Error(fmt::format("it would set {}, which is connected", input->path()));
        input->member().format.check(value);
    }
}

void Control::describe(Class<Control>& c) {
    c.help("Acts on a link at a time, or for as long as a level or pressure lies beyond a bound.");
    c.parameter("at", &Control::at_, "The time since the start").atLeast(0);
    c.parameter("clock", &Control::clock_, "Or the time of each day").atLeast(0);
    c.reference("point", &Control::point_, "Or the tank or junction that it watches");
    c.parameter("above", &Control::above_, "Its level, or its pressure as a height of water").unit("m");
    c.parameter("below", &Control::below_, "Likewise").unit("m");
    hearInputs(c, {});
}

void Control::validate() {
    Acting::validate();
    const int bounds = (std::isfinite(*above_) ? 1 : 0) + (std::isfinite(*below_) ? 1 : 0);
    const int times = (*at_ != Time::never() ? 1 : 0) + (*clock_ != Time::never() ? 1 : 0);
    if (bounds + times > 1 || (bounds == 1) != (point() != nullptr))
        throw Error("give one of 'at', 'clock', or 'point' with either 'above' or 'below'");
    tank_ = dynamic_cast<const Tank*>(point()) != nullptr ? point()->id() : NodeId();
}

bool Control::isDue() const {
    if (const auto* const tank = static_cast<const Tank*>(database().find(tank_)))
        return isAbove() ? tank->level() >= level() - 1e-9 : tank->level() <= level() + 1e-9;
    return *at_ == now() || (*clock_ != Time::never() && network().clock().ns == clock_->ns % day.ns);
}

bool Control::isDueByPressure(const Solver& solver) const {
    if (tank_ || point() == nullptr) return false;
    if (solver.isCutOff(point()->place())) return !isAbove();
    const double excess = solver.head(point()->place()) - point()->elevation() - level();
    return isAbove() ? excess >= -0.0005 * foot : excess <= 0.0005 * foot;
}

Time Control::nextTime(const Solver& solver, Time limit) const {
    Time time = limit;
    if (const auto* const tank = static_cast<const Tank*>(database().find(tank_))) {
        if (!isDue()) time = timeIn(tank->timeToLevel(level()), now(), limit);
    } else if (*clock_ != Time::never()) {
        time = now() + Duration{(((clock_->ns % day.ns) - network().clock().ns + day.ns - 1) % day.ns) + 1};
    } else if (*at_ > now()) {
        time = *at_;
    }
    if (time >= limit || link() == nullptr) return limit;
    return link()->wouldChange(order()) || solver.state(link()->place()) == LinkState::Shut ? time : limit;
}

}  // namespace vtb::hydraulics
