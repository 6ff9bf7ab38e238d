#pragma once

#include "points.hpp"

namespace vtb::hydraulics {

/// What a control or a rule does to a link.
struct Order {
    enum class Verb : std::uint8_t { Open, Close, Set, Nothing };

    Verb verb = Verb::Open;
    double setting = 0;
};

/// Carries water between two points. A flow from its inlet to its outlet is positive.
class Link : public Part {
public:
    static void describe(Class<Link>& c);
    bool tell(Solver& solver) final;
    void show(const Solver& solver) final;

    /// Null for an end that is not connected.
    const Point* from() const { return pointAt(inlet_); }
    const Point* to() const { return pointAt(outlet_); }
    bool isClosed() const { return *closed_; }
    const Array& vertices() const { return *vertices_; }

    /// The input that `Set` is for, if it has one.
    virtual const Input<double>* setting() const { return nullptr; }
    /// The inputs that it takes to carry out an order, with their values. Throws if it cannot.
    using Inputs = std::array<std::pair<Property*, Value>, 3>;
    virtual Inputs inputsFor(Order order);
    bool wouldChange(Order order);
    void obey(Order order);
    /// False if a fault keeps it as it is, whatever the order.
    virtual bool canObey() const = 0;

    virtual double leakArea() const { return 0; }
    /// What its ends have been given of that.
    double sharedLeakArea = 0;

protected:
    virtual void fill(LinkData& data) = 0;
    virtual void showMore(const Solver& /*solver*/) {}
    Inputs closing(bool closes) { return {{{&closed_, closes}}}; }

private:
    static const Point* pointAt(const MessagePort& end);

    MessagePort inlet_;
    MessagePort outlet_;
    Parameter<Array> vertices_;
    Input<bool> closed_;
    Output<double> flow_;
    Output<double> headLoss_{undefined};
    Output<bool> open_;
};

/// A link with a round bore.
class Conduit : public Link {
public:
    static void describe(Class<Conduit>& c);

    double diameter() const { return *diameter_; }
    /// In velocity heads, with any blockage.
    virtual double minorLoss() const { return *minorLoss_ + blockageLoss(); }
    double blockageLoss() const { return constrictionLoss(openShare()); }
    bool canObey() const override { return openShare() != 0; }
    virtual bool isShutOff() const { return isClosed() || openShare() == 0; }

protected:
    void fill(LinkData& data) override;
    void showMore(const Solver& solver) override;
    double openShare() const { return 1 - bounded(blockage_, 0, 1); }

private:
    Parameter<double> diameter_{0.1};
    Parameter<double> minorLoss_;
    Input<double> blockage_;
    Output<double> velocity_;
};

class Pipe final : public Conduit {
public:
    static void describe(Class<Pipe>& c);
    void validate() override;
    Inputs inputsFor(Order order) override;

    double length() const { return *length_; }
    double roughness() const;
    static double smoothRoughness(Friction law);
    bool hasCheckValve() const { return *checkValve_; }
    double leakArea() const override { return *leakArea_ == 0 ? 0 : bounded(leakArea_, 0); }

private:
    void fill(LinkData& data) override;

    Parameter<double> length_{1.0};
    Parameter<double> roughness_;
    Parameter<bool> checkValve_;
    Input<double> leakArea_;
};

class HandValve final : public Conduit {
public:
    static void describe(Class<HandValve>& c);
    void initialize() override;
    const Input<double>* setting() const override { return &opening_; }
    Inputs inputsFor(Order order) override;
    double minorLoss() const override { return lossAt(position()); }
    double lossAt(double opening) const { return Conduit::minorLoss() + constrictionLoss(opening); }
    bool canObey() const override { return Conduit::canObey() && !*stuck_ && !isClosed(); }
    bool isShutOff() const override { return Conduit::isShutOff() || position() == 0; }

private:
    void fill(LinkData& data) override;
    double position() const { return *stuck_ && isRunning() ? *position_ : bounded(opening_, 0, 1); }

    Input<double> opening_{1.0};
    Input<bool> stuck_;
    Output<double> position_;
};

/// A valve that works by a setting, unless it is bypassed.
class ControlValve : public Conduit {
public:
    static void describe(Class<ControlValve>& c);
    Inputs inputsFor(Order order) override;
    const Input<double>* setting() const override { return &setting_; }

    /// As EPANET calls it.
    virtual std::string_view type() const = 0;
    bool isBypassed() const { return *bypassed_; }
    /// The point whose head it holds, if it is of such a type.
    virtual const Point* heldPoint() const { return nullptr; }
    bool isStuck() const { return *stuck_; }
    /// Notes how far it throttles. True if it has stuck there just now.
    bool observe(Solver& solver);

protected:
    template <class T>
    static void describeSetting(Class<T>& c, std::string_view help, std::string_view unit) {
        c.input("setting", &ControlValve::setting_, help).unit(unit);
        hearInputs(c, {"closed", "blockage", "bypassed", "setting", "stuck"});
    }
    virtual void regulate(LinkData& data, double setting) const = 0;

private:
    void fill(LinkData& data) final;
    void showMore(const Solver& solver) final;

    Input<double> setting_;
    Input<bool> bypassed_;
    Input<bool> stuck_;
    Output<bool> active_;
    State<double> throttling_{-1.0};
    double leastThrottling_ = 0;
};

class CurveValve final : public Conduit {
public:
    static void describe(Class<CurveValve>& c);
    void validate() override;
    Curve curve() const { return curveOf(curveFlow_, curveLoss_); }

private:
    void fill(LinkData& data) override;

    Parameter<Array> curveFlow_;
    Parameter<Array> curveLoss_;
};

void addControlValves(Plugin& plugin);

}  // namespace vtb::hydraulics
