#pragma once

#include "plugins/openxr/space.hpp"
#include "tests/gui/xvfb.hpp"
#include "tests/plugins/live/served_run.hpp"

namespace vtb::test {

using openxr::Point;

/// "NAME=value": the test runtime, under the validation layer.
Texts openXrEnvironment(const Xvfb& x);
/// False, after `skip`, if the X server or the validation layer is absent.
bool hasOpenXrTools();

/// A served run of one of the project's models, with a client of its own.
class WatchedRun : public ServedRun {
public:
    WatchedRun(const std::string& model, Texts options);

    /// The value of a member, once it has come. A Boolean is 0 or 1.
    Array values(const std::string& path);
    double value(const std::string& path) { return values(path).at(0); }

    std::optional<Visitor> client;

private:
    Texts watched_;
};

/// vtb in the scripted headset.
class Wearer {
public:
    explicit Wearer(const Texts& arguments, const Texts& environment = {});

    /// A line of runtime/script.cpp.
    void say(const std::string& command);
    void frames(int count = 2);
    void until(const std::function<bool()>& holds);
    /// `origin` is where the middle of the room's floor is in the world.
    void place(const std::string& what, const Point& from, const Point& towards);
    void press(const std::string& input, double value);
    /// The number after that name on a card; NaN if there is none.
    double reads(const std::string& name) const;
    /// How many pixels of each eye pass the test. VTB_SCREENSHOTS names a folder for the image.
    std::array<int, 2> look(const std::string& name, const std::function<bool(int, int, int)>& isWanted = {});
    /// Waits for its end, and checks that neither the runtime nor the validation layer has complained.
    int finish();

    Xvfb x;
    Scratch scratch;
    std::unique_ptr<ChildProcess> process;
    Point origin{0};
    std::string words;  ///< On the cards.
    int eyes = 0;
    int pulses = 0;
    std::array<double, 2> meanColumns{};  ///< Of the pixels that the last `look` has counted.

private:
    std::string coming_;
};

}  // namespace vtb::test
