#pragma once

#include "plugins/openxr/space.hpp"
#include "support.hpp"
#include "tests/gui/xvfb.hpp"

#include <vtb/live/client.hpp>

namespace vtb::test {

using openxr::Point;

/// "NAME=value": the test runtime, under the validation layer.
Texts openXrEnvironment(const Xvfb& x);
/// False, after `skip`, if the X server or the validation layer is absent.
bool hasOpenXrTools();
/// Fails after two minutes.
void awaitTrue(const std::function<bool()>& holds);

/// A served run, with a client of its own.
class ServedRun {
public:
    ServedRun(const std::string& model, const Texts& options);

    /// The value of a member, once it has come. A Boolean is 0 or 1.
    Array values(const std::string& path);
    double value(const std::string& path) { return values(path).at(0); }
    void runTo(double seconds);

    std::unique_ptr<ChildProcess> process;
    std::string address;
    std::unique_ptr<live::Client> client;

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
