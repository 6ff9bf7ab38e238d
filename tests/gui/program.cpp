#include "xvfb.hpp"

#include <support.hpp>

#include <QImage>

using namespace vtb;
using namespace vtb::test;

TEST_CASE_FIXTURE(Scratch, "vtb gui takes screenshots at high DPI, without OpenGL and without a display") {
    const Xvfb server(false);
    const std::string robot = " vtb gui '" + sourceFolder() + "/models/balancing-robot.xml' ";
    const std::string noDisplay = "env -u DISPLAY -u WAYLAND_DISPLAY -u QT_QPA_PLATFORM ";
    CHECK(
        shell(*this, noDisplay + "DISPLAY=" + server.display() + robot + "--until 0.1 --screenshot plain.png").status ==
        0);
    CHECK(shell(*this, noDisplay + "QT_SCALE_FACTOR=2" + robot + "--screenshot large.png").status == 0);
    CHECK(QImage(path("plain.png").c_str()).width() == 1500);
    CHECK(QImage(path("large.png").c_str()).width() == 3000);
    CHECK_CONTAINS(shell(*this, noDisplay + "vtb gui").err, "there is no display");
    const Outcome missing = shell(*this, "vtb gui absent.xml --screenshot x.png");
    CHECK(missing.status == 2);
    CHECK_CONTAINS(missing.err, "absent.xml");
}

TEST_CASE_FIXTURE(Scratch, "the headless program and the renderer link no Qt, and name the packages of a missing GUI") {
    const std::string linked =
        shell(*this, "cd '" + buildFolder() + "' && ldd bin/vtb lib/libvtb.so lib/libvtb-render.so").out;
    CHECK_CONTAINS(linked, "libOpenGL");
    CHECK(linked.find("Qt") == std::string::npos);
    const Outcome outcome = shell(*this, "mkdir bin lib && cp '" + buildFolder() + "'/bin/vtb bin && cp '" +
                                             buildFolder() + "'/lib/libvtb.so.* lib && bin/vtb gui");
    CHECK(outcome.status == 2);
    CHECK_CONTAINS(outcome.err, "install qt6-base-dev");
}

TEST_CASE_FIXTURE(Scratch, "without Qt the build leaves the GUI out, which with CI=true is a failure") {
    const std::string configure =
        " cmake -S '" + sourceFolder() + "' -B out -G Ninja -DVTB_PLUGINS=scene -DCMAKE_DISABLE_FIND_PACKAGE_Qt6=ON";
    const Outcome lenient = shell(*this, "CI=false" + configure);
    CHECK(lenient.status == 0);
    CHECK_CONTAINS(lenient.out, "Leaving out the desktop program; install qt6-base-dev");
    const Outcome strict = shell(*this, "CI=true" + configure);
    CHECK(strict.status != 0);
    CHECK_CONTAINS(strict.err, "qt6-base-dev");
}

TEST_CASE_FIXTURE(Scratch, "a plugin that is built outside adds a panel and a class") {
    const Outcome built =
        shell(*this, "cmake -S '" + sourceFolder() + "/tests/gui/outside_panel' -B out -G Ninja -DCMAKE_PREFIX_PATH='" +
                         buildFolder() + "' && cmake --build out");
    REQUIRE_MESSAGE(built.status == 0, built.out, built.err);
    const std::string show = " QT_QPA_PLATFORM=offscreen vtb gui " + model("m.xml", R"(<clock.Alarm name="alarm"/>)") +
                             " --select alarm --until 0.5 --panel Clock --screenshot s.png";
    CHECK_CONTAINS(shell(*this, show).err, "there is no panel 'Clock'");
    const Outcome shown = shell(*this, "VTB_PLUGIN_PATH=out/plugins" + show);
    CHECK(shown.status == 0);
    CHECK_CONTAINS(shown.out, "alarm at 0.5 s");
}
