#include "gathering.hpp"
#include "surroundings.hpp"

#include <vtb/agents/neighbours.hpp>
#include <vtb/worker_pool.hpp>

#include <algorithm>

namespace vtb::agents {
namespace {

constexpr std::size_t agentsInJob = 2048;

double lengthOf(const Vector3& v) {
    return std::sqrt(dot(v, v));
}

Vector3 directionOf(const Vector3& v) {
    const double length = lengthOf(v);
    return length > 0 ? 1 / length * v : Vector3();
}

/// Reynolds' three rules, a wanted velocity, and a push from whatever is in the way. docs/agents.md has the equations.
class Steering final : public Gathering {
public:
    static void describe(Class<Steering>& c) {
        c.help("Moves agents: with their neighbours, towards their goals, and round obstacles and visitors.");
        c.change("updates").initially("Position Velocity");
        c.parameter("position", &Steering::position_, "A vector column").fixed();
        c.parameter("velocity", &Steering::velocity_, "A vector column").fixed();
        c.parameter("goal", &Steering::goal_, "A vector column of places to go to; without it, they keep on").fixed();
        c.parameter("pace", &Steering::pace_, "A real column of the speeds that each wants, in place of 'speed'")
            .fixed();
        c.parameter("flat", &Steering::flat_, "They stay at their height, and pass under and over nothing").fixed();
        c.parameter("speed", &Steering::speed_, "That they want").unit("m/s").atLeast(0);
        c.parameter("maxSpeed", &Steering::maxSpeed_, "That they never exceed").unit("m/s").above(0);
        c.parameter("reaction", &Steering::reaction_, "Time constant of reaching the wanted velocity")
            .unit("s")
            .above(0);
        c.parameter("sight", &Steering::sight_, "Others nearer than this are neighbours").unit("m").above(0);
        c.parameter("spacing", &Steering::spacing_, "Neighbours nearer than this push apart").unit("m").above(0);
        c.parameter("separation", &Steering::separation_, "That push, where they meet").unit("m/s2").atLeast(0);
        c.parameter("alignment", &Steering::alignment_, "Rate of taking on the neighbours' mean velocity")
            .unit("1/s")
            .atLeast(0);
        c.parameter("cohesion", &Steering::cohesion_, "Pull towards their centre").unit("1/s2").atLeast(0);
        c.parameter("radius", &Steering::radius_, "An agent's centre stays this far from obstacles").unit("m").above(0);
        c.parameter("margin", &Steering::margin_, "It steers away from this much further off").unit("m").above(0);
        c.parameter("shyness", &Steering::shyness_, "The same for a scene.Visitor").unit("m").above(0);
        c.parameter("avoidance", &Steering::avoidance_, "That push, where it touches").unit("m/s2").atLeast(0);
        c.parameter("low", &Steering::low_, "A corner of the box that they turn back into").unit("m");
        c.parameter("high", &Steering::high_, "The opposite one; if it is the same, there is no box").unit("m");
        c.output("order", &Steering::order_, "Length of the mean heading: 1 if all go one way");
        c.output("crowding", &Steering::crowding_, "Mean number of neighbours");
        c.output("clearance", &Steering::clearance_, "Least distance of a centre from an obstacle").unit("m");
        c.output("distance", &Steering::distance_, "The same from a visitor's body").unit("m");
    }

    void prepare() override {
        System::prepare();
        checkColumn<Vector3>("position", true, "m");
        checkColumn<Vector3>("velocity", true, "m/s");
        if (!goal_->empty()) checkColumn<Vector3>("goal", false, "m");
        if (!pace_->empty()) checkColumn<double>("pace", false, "m/s");
    }

    void validate() override {
        if (*spacing_ > *sight_) throw Error("'spacing' must not exceed 'sight'");
        const Vector3 box = *high_ - *low_;
        if (!isFinite(box) || std::min({box.x, box.y, box.z}) < 0)
            throw Error("'high' must be finite, and nowhere below 'low'");
    }

    void begin() override {
        Gathering::begin();
        surroundings_.update(database(), *flat_);
        tallies_.clear();
        const auto wanted = static_cast<unsigned>(database().root().threads());
        threads_ = wanted != 0 ? wanted : std::thread::hardware_concurrency();
    }

    void end() override {
        Tally all;
        for (const Tally& part : tallies_) {
            all = {all.headings + part.headings, all.neighbours + part.neighbours,
                   std::min(all.clearance, part.clearance), std::min(all.distance, part.distance)};
        }
        const double count = tallies_.empty() ? 1 : static_cast<double>(places_.size());
        order_ = lengthOf(all.headings) / count;
        crowding_ = all.neighbours / count;
        clearance_ = all.clearance;
        distance_ = all.distance;
    }

private:
    struct Tally {
        Vector3 headings;
        double neighbours = 0;
        double clearance = infinity;
        double distance = infinity;
    };
    struct Gap {
        double least = infinity;  ///< The least distance that is left, if that is within reach.
        bool hasPushed = false;
    };

    void applyToAll() override {
        gather(*position_, places_);
        gather(*velocity_, velocities_);
        if (!goal_->empty()) gather(*goal_, goals_);
        if (!pace_->empty()) gather(*pace_, paces_);
        neighbours_.index(places_, *sight_);
        ranked_.resize(places_.size());
        for (std::size_t rank = 0; rank < ranked_.size(); ++rank)
            ranked_[rank] = velocities_[neighbours_.indexOf(rank)];
        // The jobs do not depend on the threads, so neither do their sums.
        tallies_.resize((places_.size() + agentsInJob - 1) / agentsInJob);
        const auto job = [&, dt = groups().front().dt()](int index) {
            Tally tally;
            const std::size_t first = index * agentsInJob;
            for (std::size_t rank = first; rank < std::min(first + agentsInJob, places_.size()); ++rank)
                step(rank, dt, tally);
            tallies_[index] = tally;
        };
        const auto jobs = static_cast<int>(tallies_.size());
        if (threads_ > 1 && jobs > 1) {
            if (!pool_) pool_.emplace(threads_ - 1);
            pool_->run(jobs, job);
        } else {
            for (int index = 0; index < jobs; ++index) job(index);
        }
        scatter(places_, *position_);
        scatter(velocities_, *velocity_);
    }

    void step(std::size_t rank, double dt, Tally& tally) {
        const std::size_t row = neighbours_.indexOf(rank);
        Vector3 place = neighbours_.place(rank);
        Vector3 velocity = ranked_[rank];
        const Vector3 wanted = wantedBy(row, place, velocity);
        const Vector3 push = fromNeighbours(rank, tally) +
                             fromBarriers(surroundings_.obstacles(), *margin_, place, wanted) +
                             fromBarriers(surroundings_.visitors(), *shyness_, place, wanted) + fromBox(place);
        velocity = velocity + std::min(dt / *reaction_, 1.0) * (wanted - velocity) + dt * push;
        if (*flat_) velocity.z = 0;
        if (const double speed = lengthOf(velocity); speed > *maxSpeed_) velocity = *maxSpeed_ / speed * velocity;
        move(place, velocity, dt, tally);
        places_[row] = place;
        velocities_[row] = velocity;
        tally.headings = tally.headings + directionOf(velocity);
    }

    Vector3 wantedBy(std::size_t row, const Vector3& place, const Vector3& velocity) const {
        const double speed = pace_->empty() ? *speed_ : paces_[row];
        if (goal_->empty()) return speed * directionOf(velocity);
        Vector3 way = goals_[row] - place;
        if (*flat_) way.z = 0;
        return std::min(speed, lengthOf(way) / (2 * *reaction_)) * directionOf(way);
    }

    Vector3 fromNeighbours(std::size_t rank, Tally& tally) const {
        Vector3 apart;
        Vector3 offsets;
        Vector3 velocities;
        double count = 0;
        const double spacing = *spacing_;
        neighbours_.around(rank, [&](std::size_t other, const Vector3& offset, double squared) {
            offsets = offsets + offset;
            velocities = velocities + ranked_[other];
            ++count;
            if (squared >= spacing * spacing) return;
            // Two in one place part along x, by their order.
            apart = apart - (squared > 0 ? ((1 / std::sqrt(squared)) - (1 / spacing)) * offset
                                         : Vector3{other > rank ? 1.0 : -1.0, 0, 0});
        });
        tally.neighbours += count;
        if (count == 0) return {};
        return *separation_ * apart + *alignment_ * (1 / count * velocities - ranked_[rank]) +
               *cohesion_ / count * offsets;
    }

    Vector3 fromBarriers(const Barriers& barriers, double margin, const Vector3& place, const Vector3& wanted) const {
        Vector3 push;
        barriers.around(place, *radius_ + margin, [&](const Barrier& barrier) {
            const auto [distance, away] = barrier.nearestTo(place, *flat_);
            const double nearness = std::min(1 - ((distance - *radius_) / margin), 1.0);
            if (nearness <= 0) return;
            // One that heads for it also goes sideways, if need be to its nearer edge, or it would stand in front.
            const double headOn = std::max(-dot(directionOf(wanted), away), 0.0);
            Vector3 side = headOn < 0.9 ? wanted : place - barrier.centre + 1e-3 * cross({0, 0.01, 1}, away);
            if (*flat_) side.z = 0;
            const Vector3 aside = directionOf(side - dot(side, away) * away);
            push = push + *avoidance_ * nearness * nearness * (away + headOn * aside);
        });
        return push;
    }

    Vector3 fromBox(const Vector3& place) const {
        if (*low_ == *high_) return {};
        const Vector3 inside{std::clamp(place.x, low_->x, high_->x), std::clamp(place.y, low_->y, high_->y),
                             std::clamp(place.z, low_->z, high_->z)};
        const Vector3 back = inside - place;
        return *avoidance_ / std::max(lengthOf(back), *margin_) * back;
    }

    /// In strides too short to cross the surface of anything, sliding along what it touches.
    void move(Vector3& place, Vector3& velocity, double dt, Tally& tally) const {
        constexpr int mostStrides = 1000;
        Tally near;
        double left = dt;
        for (int stride = 0; stride < mostStrides; ++stride) {
            // What lies beyond both the rest of its way and the tally changes nothing.
            const double way = *radius_ + (left * lengthOf(velocity));
            // A visitor can appear anywhere, and must not shove an agent through a wall.
            near.distance =
                keepOut(surroundings_.visitors(), std::max(way, tally.distance), *radius_ / 4, place, velocity).least;
            near.clearance = keepOutOfObstacles(std::max(way, tally.clearance), place, velocity);
            if (!(left > 0)) break;
            const double free = std::max(std::min(near.clearance, near.distance) - *radius_, *radius_ / 2);
            const double time = std::min(left, free / lengthOf(velocity));
            place = place + time * velocity;
            left -= time;
        }
        tally.clearance = std::min(tally.clearance, near.clearance);
        tally.distance = std::min(tally.distance, near.distance);
    }

    /// One may push it into another, so this goes on until none does. The last pass only measures.
    double keepOutOfObstacles(double reach, Vector3& place, Vector3& velocity) const {
        constexpr int mostPasses = 10;
        for (int pass = 1;; ++pass) {
            const Gap gap =
                keepOut(surroundings_.obstacles(), reach, pass < mostPasses ? infinity : 0, place, velocity);
            if (!gap.hasPushed) return gap.least;
        }
    }

    Gap keepOut(const Barriers& barriers, double reach, double longestShift, Vector3& place, Vector3& velocity) const {
        Gap gap;
        barriers.around(place, reach, [&](const Barrier& barrier) {
            const auto [distance, away] = barrier.nearestTo(place, *flat_);
            const double shift = std::clamp(*radius_ - distance, 0.0, longestShift);
            if (shift > 0) {
                place = place + shift * away;
                velocity = velocity - std::min(dot(velocity, away), 0.0) * away;
                gap.hasPushed = true;
            }
            gap.least = std::min(gap.least, distance + shift);
            reach = std::clamp(gap.least, *radius_, reach);
        });
        return gap;
    }

    Parameter<std::string> position_{"Position.at"};
    Parameter<std::string> velocity_{"Velocity.of"};
    Parameter<std::string> goal_;
    Parameter<std::string> pace_;
    Parameter<bool> flat_;
    Parameter<double> speed_{1.0};
    Parameter<double> maxSpeed_{10.0};
    Parameter<double> reaction_{0.5};
    Parameter<double> sight_{2.0};
    Parameter<double> spacing_{1.0};
    Parameter<double> separation_{10.0};
    Parameter<double> alignment_;
    Parameter<double> cohesion_;
    Parameter<double> radius_{0.2};
    Parameter<double> margin_{1.0};
    Parameter<double> shyness_{1.5};
    Parameter<double> avoidance_{10.0};
    Parameter<Vector3> low_;
    Parameter<Vector3> high_;
    Output<double> order_;
    Output<double> crowding_;
    Output<double> clearance_{infinity};
    Output<double> distance_{infinity};

    Surroundings surroundings_;
    std::vector<Vector3> places_;
    std::vector<Vector3> velocities_;
    std::vector<Vector3> goals_;
    std::vector<double> paces_;
    std::vector<Vector3> ranked_;  // the velocities before the step
    std::vector<Tally> tallies_;
    Neighbours neighbours_;
    unsigned threads_ = 1;
    std::optional<WorkerPool> pool_;
};

}  // namespace

void addSteering(Plugin& plugin) {
    plugin.add<Steering>("Steering");
}

}  // namespace vtb::agents
