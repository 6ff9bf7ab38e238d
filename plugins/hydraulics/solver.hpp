#pragma once

#include "elimination.hpp"
#include "head_loss.hpp"

#include <array>
#include <limits>
#include <string>

namespace vtb::hydraulics {

enum class LinkKind : std::uint8_t { Plain, Pump, Prv, Psv, Fcv, Pbv, Gpv };

/// Snapshots hold these numbers, so a new state goes at the end.
enum class LinkState : std::uint8_t {
    Closed,  ///< By command.
    Shut,    ///< By the heads around it, for now.
    Open,
    Active,      ///< A valve that holds its setting.
    Overridden,  ///< A valve that stays open, because what lies behind it takes water whatever the pressure.
};

struct LinkData {
    LinkKind kind = LinkKind::Plain;
    bool isClosed = false;
    bool isOneWay = false;
    double friction = 0;
    double minor = 0;
    double area = 0;
    double relativeRoughness = 0;
    double reynoldsPerFlow = 0;
    /// A pump's speed; the head that a PRV or PSV holds, or that a PBV takes; an FCV's flow.
    double setting = 0;
    double headShare = 1;  ///< What is left of a pump's head.
    PumpLaw pump;
    Curve curve;

    friend bool operator==(const LinkData&, const LinkData&) = default;
};

/// What leaves a node by its pressure: coefficient * (head - base)^exponent, up to `most`.
struct Outlet {
    enum Use : std::uint8_t { Demand, Emitter, Leak, UseCount };

    Index node = 0;
    Use use = Demand;
    bool letsIn = false;
    double coefficient = 0;
    double exponent = 0.5;
    double base = 0;
    double most = std::numeric_limits<double>::infinity();

    double flowAt(double head) const;
    // The solver's own.
    double conductance = 0;
};

/// A node whose head is given.
struct Boundary {
    Index node = 0;
    bool canGive = true;
    bool canTake = true;
    /// In a trial: its head is free, and it takes so much flow for each metre that it rises.
    double storage = 0;
    /// The result, less what its own outlets take.
    double inflow = 0;
};

struct Convergence {
    double error = 0;  ///< The last change of all flows, over their sum.
    int iterations = 0;
    bool isReached = false;
    bool isSwitching = false;  ///< Links were still opening or shutting towards the end.
};

/// Heads and flows at one instant, by the global gradient method: Newton's method on the flows, with a linear system
/// for the change of the heads. It starts from its last solution. solver_status.cpp decides which links are open.
class Solver {
public:
    /// All that one solution hands to the next.
    struct Memory {
        std::vector<double> heads;
        std::vector<double> flows;
        std::vector<std::array<double, Outlet::UseCount>> drawn;
        std::vector<LinkState> states;
    };

    /// A link whose ends are the same node never opens.
    Solver(std::size_t nodes, std::span<const Edge> links, std::span<const Index> boundaryNodes);
    /// Everything else numbers nodes by their places.
    Index placeOf(Index node) const { return system_.placeOf(node); }

    void setFriction(Friction law) { law_ = law; }
    /// False if that is what it was.
    bool setLink(Index link, const LinkData& data);
    void setHead(Index node, double head) { heads_[node] = head; }
    /// To call once `outlets` is filled anew.
    void outletsChanged();

    Convergence solve(double accuracy, int mostIterations);
    /// Gives the boundaries' inflows with their storage, and with no link opening or closing. `read` sees that
    /// solution, which is then dropped.
    template <class Read>
    bool trial(double accuracy, int mostIterations, Read read) {
        remember(beforeTrial_);
        const bool isReached = iterate(accuracy, mostIterations, true).isReached;
        if (isReached) read();
        recall(beforeTrial_);
        return isReached;
    }

    double head(Index node) const { return heads_[node]; }
    bool isCutOff(Index node) const { return reach_[node] != Reach::Supplied; }
    const std::vector<Index>& cutOffNodes() const { return cutOff_; }
    double drawn(Index node, Outlet::Use use) const { return drawn_[node][use]; }
    /// What all nodes take for each use.
    std::array<double, Outlet::UseCount> totalDrawn() const;
    double flow(Index link) const { return pipes_.flow[link]; }
    LinkState state(Index link) const { return states_[link]; }
    Edge ends(Index link) const { return {wiring_[link].from, wiring_[link].to}; }
    /// Whether water could come to a link's inlet by another way.
    bool isFed(Index link) const;
    /// Those that are furthest from their laws, or that keep opening and closing.
    std::vector<Index> worstLinks(std::size_t count);

    void remember(Memory& memory) const;
    void recall(const Memory& memory);

    std::vector<Boundary> boundaries;
    std::vector<double> demands;  ///< That are met whatever the pressure.
    std::vector<Outlet> outlets;

private:
    enum class Reach : std::uint8_t { Supplied, Drained, Flooded };
    struct Wiring {
        Index from = 0;
        Index to = 0;
        Index slot = 0;
    };
    struct Incidence {
        Index link = 0;
        Index other = 0;
    };
    struct Change {
        double moved = 0;
        double total = 0;
        bool isBalanced = true;
    };

    Convergence iterate(double accuracy, int mostIterations, bool isTrial);
    void linearise();
    void lineariseSpecial(Index link);
    void assemble(bool isTrial);
    void assembleOutlet(Outlet& outlet);
    Change correct(double accuracy);
    void balanceValves(Change& change, double accuracy);
    double surplusAt(Index node) const;
    std::span<const Incidence> linksAt(Index node) const {
        return {&incidences_[firstIncidence_[node]], &incidences_[firstIncidence_[node + 1]]};
    }
    Index heldNode(Index link) const {
        return data_[link].kind == LinkKind::Prv ? wiring_[link].to : wiring_[link].from;
    }

    void sortLinks();
    void findReach();
    double drivingHead(Index node) const;
    bool allows(Index from, Index to) const;
    bool reviewAfter(const Convergence& progress);
    bool overrideFlowValves();
    bool reviewLinks(const std::vector<Index>& links, double backflow, bool takesOne);
    LinkState reviewed(Index link, double backflow) const;
    LinkState reviewedPressureValve(Index link) const;
    void setState(Index link, LinkState state);
    double likelyFlow(Index link) const;

    Elimination system_;
    Friction law_ = Friction::HazenWilliams;
    std::vector<Wiring> wiring_;
    std::vector<Index> firstIncidence_;
    std::vector<Incidence> incidences_;
    std::vector<int> boundaryAt_;
    std::vector<LinkData> data_;

    PipeColumns pipes_;
    std::vector<double> heads_;
    std::vector<std::array<double, Outlet::UseCount>> drawn_;
    std::vector<LinkState> states_;

    bool isSorted_ = false;
    std::vector<Index> special_;         // those with a law of their own
    std::vector<Index> guarded_;         // those that can shut by themselves
    std::vector<Index> pressureValves_;  // among them
    bool knowsReach_ = false;
    std::vector<Reach> reach_;
    std::vector<Index> cutOff_;
    std::vector<Index> queue_;
    std::vector<double> predicted_;
    std::vector<double> restingHeads_;
    std::vector<Index> switched_;
    Memory beforeTrial_;
};

}  // namespace vtb::hydraulics
