#include "network.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::hydraulics {

double Trend::timeFor(double volume) const {
    constexpr double never = std::numeric_limits<double>::infinity();
    const double speed = volume > 0 ? now : -now;
    const double square = (now * now) + (2 * slope * volume);
    if (volume == 0 || square < 0 || speed + std::sqrt(square) <= 0) return never;
    return 2 * std::abs(volume) / (speed + std::sqrt(square));
}

void Tank::describe(Class<Tank>& c) {
    c.help(
        "Stores water. While it is empty no link takes from it, and while it is full none adds, unless it overflows.");
    describeElevation(c, "The height of its floor, from which its levels count");
    c.parameter("startLevel", &Tank::startLevel_, "At the start").unit("m").fixed();
    c.parameter("minLevel", &Tank::minLevel_, "Where it is empty").unit("m").atLeast(0).fixed();
    c.parameter("maxLevel", &Tank::maxLevel_, "Where it is full").unit("m").atLeast(0).fixed();
    c.parameter("diameter", &Tank::diameter_, "Of an upright cylinder").unit("m").above(0).fixed();
    c.parameter("minVolume", &Tank::minVolume_, "Below 'minLevel'; 0 for that of the cylinder")
        .unit("m3")
        .atLeast(0)
        .fixed();
    c.parameter("curveLevel", &Tank::curveLevel_, "For another shape: levels,").unit("m").fixed();
    c.parameter("curveVolume", &Tank::curveVolume_, "and the volumes below them").unit("m3").fixed();
    c.parameter("overflows", &Tank::overflows_, "Once it is full, it spills what comes");
    describeLeak(c);
    c.output("level", &Tank::level_, "Above its floor").unit("m");
    c.output("volume", &Tank::volume_, "What it holds").unit("m3");
    c.output("full", &Tank::full_, "It has reached 'maxLevel'");
    c.output("empty", &Tank::empty_, "It has reached 'minLevel'");
    c.output("inflow", &Tank::inflow_, "Less all that leaves below its rim").unit("m3/s").onDemand().unhashed();
    c.output("spill", &Tank::spill_, "What flows over its rim").unit("m3/s").onDemand().unhashed();
    c.state("trend", &Tank::trend_, "Its inflow in this step").hidden();
    hearInputs(c, {"leakArea"});
}

void Tank::validate() {
    Part::validate();
    if (*minLevel_ > *startLevel_ || *startLevel_ > *maxLevel_) {
        throw Error(
            fmt::format("its initial level of {:g} m must lie between its minimum of {:g} m and its maximum of {:g} m",
                        *startLevel_, *minLevel_, *maxLevel_));
    }
    volumes_ = curveOf(curveLevel_, curveVolume_);
    if (volumes_.empty()) {
        const double least = *minVolume_ > 0 ? *minVolume_ : areaOf(*diameter_) * *minLevel_;
        volumes_ = {{*minLevel_, *minLevel_ + 1}, {least, least + areaOf(*diameter_)}};
    } else if (volumes_.x.size() < 2 || volumes_.x.front() > *minLevel_ + 1e-9 ||
               volumes_.x.back() < *maxLevel_ - 1e-9) {
        throw Error("its volume curve must reach from its minimum level to its maximum");
    } else {
        curveOf(curveVolume_, curveLevel_);
    }
    levels_ = {volumes_.y, volumes_.x};
}

void Tank::initialize() {
    Part::initialize();
    setVolume(volumeAt(*startLevel_));
}

double Tank::volumeAt(double level) const {
    return volumes_.at(level).head;
}

double Tank::area() const {
    return volumes_.at(*level_).slope;
}

/// Without it, a tank that is drained as fast as it is filled would switch without end.
double Tank::margin() const {
    const double range = *maxLevel_ - *minLevel_;
    return network().stepsLikeEpanet() ? std::min(0.0005 * foot, range / 100) : range / 100;
}

void Tank::setVolume(double volume) {
    const double level = levels_.at(volume).head;
    volume_ = volume;
    level_ = level;
    const double slack = 1e-12 * *maxLevel_;
    full_ = level >= *maxLevel_ - slack || (*full_ && level > *maxLevel_ - margin() + slack);
    empty_ = level <= *minLevel_ + slack || (*empty_ && level < *minLevel_ + margin() - slack);
}

double Tank::advance(double time) {
    const double unbounded = *volume_ + inflow().volumeIn(time);
    const double most = mostVolume();
    trend_ = inflow().after(time);
    if (unbounded != *volume_) setVolume(std::clamp(unbounded, leastVolume(), most));
    return std::max(unbounded - most, 0.0);
}

double Tank::timeToLimit(bool orLeaves) const {
    double time = std::numeric_limits<double>::infinity();
    if (*volume_ < mostVolume()) time = timeToLevel(*maxLevel_);
    if (*volume_ > leastVolume()) time = std::min(time, timeToLevel(*minLevel_));
    if (orLeaves && *full_) time = std::min(time, timeToLevel(*maxLevel_ - margin()));
    if (orLeaves && *empty_) time = std::min(time, timeToLevel(*minLevel_ + margin()));
    return time;
}

bool Tank::tell(Solver& solver) {
    solver.setHead(place(), elevation() + *level_);
    solver.boundaries[boundary].canGive = !*empty_;
    solver.boundaries[boundary].canTake = !*full_ || *overflows_;
    return true;
}

void Tank::addOutlets(std::vector<Outlet>& outlets) const {
    if (!*empty_) Point::addOutlets(outlets);
}

void Tank::show(const Solver& solver) {
    showPressure(solver);
    inflow_ = solver.boundaries[boundary].inflow;
    spill_ = spills() ? solver.boundaries[boundary].inflow : 0;
}

}  // namespace vtb::hydraulics
