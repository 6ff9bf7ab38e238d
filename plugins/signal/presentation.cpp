#include "presentation.hpp"

#include <vtb/presentation.hpp>

namespace vtb::signal {

void addPresentation(Plugin& plugin) {
    const auto icon = [&](const char* name, const char* path) { plugin.provide(name, ClassIcon{"Its symbol", path}); };
    icon("signal", "M2 18C9 18 8 6 14 6H22");
    icon("signal.Constant", "M3 3V21H22M3 10H21");
    icon("signal.Step", "M2 19H11V5H22");
    icon("signal.Ramp", "M2 19H8L22 5");
    icon("signal.Sine", "M2 12C5 0 9 0 12 12S19 24 22 12");
    icon("signal.Noise", "M2 13L5 7 7 17 10 4 12 20 15 9 17 15 20 6 22 12");
    icon("signal.Table", "M3 4H21V20H3ZM3 9H21M3 14.5H21M10 4V20");
    icon("signal.Gain", "M4 3L22 12 4 21Z");
    icon("signal.Sum", "M12 2A10 10 0 1 0 12 22A10 10 0 1 0 12 2M7 12H17M12 7V17");
    icon("signal.Limiter", "M2 19H8L16 5H22");
    icon("signal.Switch", "M2 6H7M2 18H7M8 7L16 12H22");
    icon("signal.Comparator", "M6 4L19 10 6 16M6 20H19");
    icon("signal.Join", "M2 6H12M2 12H22M2 18H12M12 3V21");
    icon("signal.Split", "M22 6H12M2 12H22M22 18H12M12 3V21");
    icon("signal.Delay", "M2 19H6V6H9M12 19H16V6H22");
    icon("signal.SampleHold", "M2 19H7V12H12V5H17V10H22");
    icon("signal.Integrator", "M18 4C10 -1 14 25 6 20");
    icon("signal.Pid", "M2 20H5C8 20 8 4 11 4S14 12 17 10 20 9 22 9");
}

}  // namespace vtb::signal
