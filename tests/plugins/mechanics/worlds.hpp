#pragma once

#include <simulate.hpp>

#include <vtb/geometry.hpp>

#include <numbers>

namespace vtb::mechanics {

using namespace vtb::test;
using std::numbers::pi;

inline constexpr double g = 9.80665;

/// A world `w`. Tags inside it are written "<.Body", without the plugin's name.
inline Document world(std::string inside, const std::string& attributes = "period='1 ms'",
                      const std::string& beside = "") {
    for (const std::string opening : {"<.", "</."}) {
        for (std::size_t at = inside.find(opening); at != std::string::npos; at = inside.find(opening))
            inside.insert(at + opening.size() - 1, "mechanics");
    }
    return modelOf("<mechanics.World name='w' " + attributes + ">" + inside + "</mechanics.World>" + beside);
}

inline Document space(const std::string& inside, const std::string& beside = "") {
    return world(inside, "period='1 ms' gravity='0 0 0'", beside);
}

/// Paths start in the world.
struct Trial : Simulation {
    explicit Trial(const Document& model) : Simulation(test::runtime(), model) { start(); }

    Trial& until(double time) {
        runUntil(Time() + fromSeconds(time));
        return *this;
    }
    template <class T>
    T read(const std::string& path) const {
        const Value value = database().property((path[0] == ':' ? "w" : "w/") + path).get();
        return value.as<T>();
    }
    double real(const std::string& path) const { return read<double>(path); }
    Vector3 vector(const std::string& path) const { return read<Vector3>(path); }
    double miss(const std::string& path, Vector3 expected) const { return norm(vector(path) - expected); }
    Pose pose(const std::string& body) const {
        return {vector(body + ":position"), read<Quaternion>(body + ":orientation")};
    }
};

}  // namespace vtb::mechanics
