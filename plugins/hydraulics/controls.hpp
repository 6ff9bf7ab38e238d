#pragma once

#include "links.hpp"
#include "tank.hpp"

namespace vtb::hydraulics {

inline constexpr Duration day{86'400'000'000'000};

/// The base of what acts on a link.
class Acting : public Part {
public:
    static void describe(Class<Acting>& c);
    void validate() override;

    /// Null once it is deleted.
    Link* link() const { return link_.target(); }
    Order order() const { return {*verb_, *setting_}; }

private:
    Reference<Link> link_;
    Parameter<Order::Verb> verb_;
    Parameter<double> setting_;
};

class Control final : public Acting {
public:
    static void describe(Class<Control>& c);
    void validate() override;

    const Point* point() const { return point_.target(); }
    bool isAbove() const { return std::isfinite(*above_); }
    double level() const { return isAbove() ? *above_ : *below_; }
    Time time() const { return *at_; }
    Time clockTime() const { return *clock_; }

    /// By the time, or by a tank's level.
    bool isDue() const;
    bool isDueByPressure(const Solver& solver) const;
    /// The next time at which it would change something, if that is before `limit`; otherwise `limit`.
    Time nextTime(const Solver& solver, Time limit) const;

private:
    Parameter<Time> at_{Time::never()};
    Parameter<Time> clock_{Time::never()};
    Reference<Point> point_;
    Parameter<double> above_{std::numeric_limits<double>::infinity()};
    Parameter<double> below_{-std::numeric_limits<double>::infinity()};

    NodeId tank_;
};

inline constexpr std::array<std::string_view, 11> quantityNames{
    "level", "head", "pressure", "demand", "fillTime", "drainTime", "flow", "setting", "status", "time", "clock"};
inline constexpr std::array<std::string_view, 6> relationNames{"is", "isNot", "below", "atMost", "above", "atLeast"};

class Condition final : public Part {
public:
    enum class Quantity : std::uint8_t {
        Level,
        Head,
        Pressure,
        Demand,
        FillTime,
        DrainTime,
        Flow,
        Setting,
        Status,
        Time,
        Clock
    };
    enum class Relation : std::uint8_t { Is, IsNot, Below, AtMost, Above, AtLeast };
    enum class Status : std::uint8_t { Open, Closed, Active };

    static void describe(Class<Condition>& c);
    void validate() override;

    const Part* subject() const { return subject_.target(); }
    Quantity quantity() const { return *quantity_; }
    Relation relation() const { return *relation_; }
    double value() const { return *value_; }
    Status status() const { return *status_; }
    bool isAlternative() const { return *isAlternative_; }

    /// A time is taken as reached if it lies after `since`.
    bool holds(const Solver& solver, Time since) const;
    /// Until a tank's level comes to it, in seconds.
    double timeToLevel() const;

private:
    double measure(const Solver& solver) const;
    double slack() const;
    Status statusOf(const Solver& solver) const;

    Reference<Part> subject_;
    Parameter<Quantity> quantity_;
    Parameter<Relation> relation_;
    Parameter<double> value_;
    Parameter<Status> status_;
    Parameter<bool> isAlternative_;
};

class Action final : public Acting {
public:
    static void describe(Class<Action>& c);
    void prepare() override;
    void validate() override;

    bool isOtherwise() const { return *otherwise_; }

private:
    Parameter<bool> otherwise_;
};

class Rule final : public Part {
public:
    static void describe(Class<Rule>& c);

    double priority() const { return *priority_; }
    bool holds(const Solver& solver, Time since) const;

    std::vector<const Condition*> conditions;
    std::vector<const Action*> actions;

private:
    Parameter<double> priority_;
};

/// For each link, carries out the action of the rule with the highest priority, or the first of those. True if any
/// acts.
bool applyRules(std::span<Rule* const> rules, const Solver& solver, Time since);

/// The instant at which that many seconds have just passed; `limit` if that is sooner.
Time timeIn(double secondsAhead, Time now, Time limit);

}  // namespace vtb::hydraulics
