#pragma once

#include "component_type.hpp"

#include <vtb/catalog/catalog.hpp>
#include <vtb/expression.hpp>

namespace vtb::catalog {

/// Makes its children from a type of the catalog.
class Instance : public Component {
public:
    static void describe(Class<Instance>& c);
    void validate() override;

    const ComponentType& type() const { return classInfo().shared<ComponentType>(); }
    const std::string& sheet() const { return *sheet_; }
    const std::string& folder() const { return *folder_; }
    const std::vector<Socket>& sockets() const { return sockets_; }
    /// What it has unless it is given.
    Value defaultOf(const Trait& trait);

protected:
    using Variables = std::map<std::string, double, std::less<>>;
    struct Segment {
        Vector3 from;
        Vector3 to;
    };

    /// `pose` is its own, in the world.
    void build(const Pose& pose, const std::vector<Segment>& segments);
    Variables variables_;

private:
    /// A child's member whose formula reads an input or a malfunction.
    struct LiveValue {
        NodeId node;
        std::string member;
        std::string text;
    };
    struct Unfinished {
        Node* node;
        Blueprint blueprint;
        std::vector<std::pair<std::string, std::string>> references;
    };

    static void addTraits(Shape& shape);
    /// Replaces each `$(formula)` with its value.
    std::string expand(std::string_view text, bool* isLive = nullptr);
    void addSocket(const Blueprint& blueprint, const Pose& pose);
    void make(Node& parent, const Blueprint& blueprint);
    void makeAlong(const Blueprint& blueprint, const Segment& segment, std::size_t number);
    void follow();

    Parameter<std::string> type_;
    Parameter<std::string> sheet_;
    Parameter<std::string> folder_;
    State<std::vector<std::string>> followed_;

    std::vector<Socket> sockets_;
    std::vector<LiveValue> liveValues_;
    std::vector<Unfinished> unfinished_;
};

/// One that stands somewhere.
class PlacedInstance final : public Instance {
public:
    static void describe(Class<PlacedInstance>& c);
    void prepare() override;

    Pose localPose() const;

private:
    Parameter<Vector3> at_;
    Parameter<Quaternion> rotation_;
    Parameter<Vector3> rollPitchYaw_;
    State<Vector3> position_;
    State<Quaternion> orientation_;
};

/// One that runs from a socket to another.
class Route final : public Instance {
public:
    struct End {
        const Instance* owner = nullptr;
        Socket socket;
    };

    static void describe(Class<Route>& c);
    void prepare() override;

    End from() const { return endAt(*from_); }
    End to() const { return endAt(*to_); }

private:
    End endAt(const std::string& path) const;

    Parameter<std::string> from_;
    Parameter<std::string> to_;
};

/// The corners of a way along the axes, which leaves and enters the sockets straight.
std::vector<Vector3> routeBetween(const Socket& from, const Socket& to);

}  // namespace vtb::catalog
