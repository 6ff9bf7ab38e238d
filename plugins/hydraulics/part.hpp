#pragma once

#include "solver.hpp"

#include <vtb/plugin.hpp>

namespace vtb::hydraulics {

class Network;

inline const double undefined = std::nan("");

/// A node that a Network solves: the one beside it, or else beside its nearest ancestor that has one.
class Part : public Component {
public:
    static void describe(Class<Part>& c);
    void validate() override;
    void initialize() override;
    void finish() override;

    /// Throws if it has none.
    Network& network() const;
    /// Gives the solver its parameters and inputs. False if they are nothing new to it.
    virtual bool tell(Solver& /*solver*/) { return true; }
    /// Writes the outputs that are kept up to date only on demand.
    virtual void show(const Solver& /*solver*/) {}

    static constexpr Index nowhere = ~Index{0};
    /// Its number in the solver; `nowhere` until it has one.
    Index place() const { return place_; }

protected:
    template <class T>
    static void hearInputs(Class<T>& c, const std::vector<std::string>& inputs) {
        c.feedThrough(inputs, {}, &T::noticeChange);
    }
    void noticeChange();
    /// Throws if a connector has brought something that is not a number.
    double bounded(const Input<double>& input, double lowest,
                   double highest = std::numeric_limits<double>::max()) const;
    /// Throws unless they are as long as each other, and `x` rises.
    static Curve curveOf(const Parameter<Array>& x, const Parameter<Array>& y);

private:
    friend class Network;

    void demand(Property& property) final;

    NodeId network_;
    Index place_ = nowhere;
    bool isWatched_ = false;
};

class Pattern final : public Part {
public:
    static void describe(Class<Pattern>& c);
    void validate() override;

    const Array& factors() const { return *factors_; }
    /// 1 for no pattern.
    static double factorOf(const Pattern* pattern, std::int64_t period) {
        return pattern != nullptr ? pattern->factors()[static_cast<std::size_t>(period) % pattern->factors().size()]
                                  : 1;
    }

private:
    Parameter<Array> factors_;
};

/// Names the values of an enumeration.
inline void nameValues(MemberBuilder member, std::span<const std::string_view> names) {
    std::vector<Choice>& choices = member.member().format.choices;
    for (const std::string_view name : names)
        choices.push_back({std::string(name), static_cast<std::int64_t>(choices.size())});
}

PortKind pointKind();
PortKind endKind();

}  // namespace vtb::hydraulics
