#pragma once

#include "library.hpp"

#include <vtb/mechanics/part.hpp>

#include <unordered_map>

namespace vtb::mechanics {

/// One mechanism in MuJoCo. All that it shows follows from what `save` returns, so looking changes nothing.
class Engine final : public Physics {
public:
    /// Of the bodies that can move.
    struct Totals {
        Vector3 momentum;
        Vector3 angularMomentum;  ///< About their common centre of mass.
        double energy = 0;
    };

    Engine(const std::string& mjcf, const std::vector<Part*>& parts);

    bool contains(const Node& part) const { return ids_.contains(&part); }
    /// Forgets what the parts did in the last step.
    void release(Vector3 gravity);
    /// Throws, naming the body, if the motion diverges.
    void step(double length);
    Totals totals();
    std::string save() const;
    void restore(std::string_view bytes);

    Motion motion(const Body* body) const override;
    Travel travel(const Node& joint) const override;
    Vector3 specificForce(const Body* body, Vector3 point) override;
    double contactForce(const Body* body) override;
    double castRay(Vector3 origin, Vector3 unitDirection, const Body* carrier) const override;
    void push(const Body& body, Vector3 point, Vector3 force, Vector3 torque, Axes axes) override;
    void drive(const Node& joint, double effort) override;
    void hold(const Body* first, const Body* second, const Pose& relative) override;

private:
    struct Push {
        int body = 0;
        bool inBodyAxes = false;
        Vector3 point, force, torque;

        static void describe(Record<Push>& r);
    };
    struct Hold {
        int first = 0;
        int second = 0;
        Vector3 offset;
        Quaternion turn;

        static void describe(Record<Hold>& r);
    };
    struct Saved;

    int idOf(const Node* part) const { return part != nullptr ? ids_.at(part) : 0; }
    void setStart(const Part& part);
    void applyPushes();
    void applyHolds();
    bool keepsApart(int firstShape, int secondShape) const;
    void checkHealth() const;
    void locate();
    void solveForces();

    ModelPointer model_;
    DataPointer data_;
    std::unordered_map<const Node*, int> ids_;
    std::vector<Push> pushes_;
    std::vector<Hold> holds_;
    Array keptPositions_;
    Array keptGuess_;
    bool forcesSolved_ = false;
};

}  // namespace vtb::mechanics
