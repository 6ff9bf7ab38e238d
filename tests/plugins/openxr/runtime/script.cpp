// With TEST_XR_SCRIPTED set, the runtime reads commands from standard input, one to a line:
//
//   pose PATH X Y Z W I J K   Places /user/head, /user/hand/left or /user/hand/right in the room
//   lose PATH                 Stops tracking it
//   input PATH VALUE          Such as /user/hand/right/input/trigger/value 1
//   focus 0|1                 Another program takes the hands, or gives them back
//   doff                      The session stops, and is then ready again
//   quit, unplug              The user ends the session; it is lost
//   capture FILE              Writes the last frame as a PPM image, with the eyes side by side
//   frames N                  Lets N frames pass, and then prints "xr: done EYES PULSES"

#include <fstream>
#include <iostream>
#include <sstream>

#include "runtime.hpp"

namespace testxr {
namespace {

void capture(const std::string& file) {
    constexpr std::size_t rowBytes = std::size_t{3} * eyeSize.width;
    std::vector<std::string> eyes;
    for (const GLuint image : theSession().shown) {
        glBindTexture(GL_TEXTURE_2D, image);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGB, GL_UNSIGNED_BYTE,
                      eyes.emplace_back(rowBytes * eyeSize.height, 0).data());
    }
    std::ofstream out(file, std::ios::binary);
    out << "P6\n" << eyes.size() * eyeSize.width << ' ' << eyeSize.height << "\n255\n";
    for (std::size_t row = eyeSize.height; row-- > 0;) {
        for (const std::string& eye : eyes) out << eye.substr(row * rowBytes, rowBytes);
    }
}

void obey(const std::string& line) {
    Instance& instance = theInstance();
    std::istringstream words(line);
    std::string verb;
    std::string operand;
    words >> verb >> operand;
    if (verb == "pose") {
        auto& [p, q] = instance.tracked[operand];
        words >> p.x >> p.y >> p.z >> q.w >> q.x >> q.y >> q.z;
    } else if (verb == "lose") {
        instance.tracked.erase(operand);
    } else if (verb == "input") {
        words >> instance.inputs[operand];
    } else if (verb == "focus") {
        moveTo(operand == "1" ? XR_SESSION_STATE_FOCUSED : XR_SESSION_STATE_VISIBLE);
    } else if (verb == "doff" || verb == "quit") {
        theSession().isExiting = verb == "quit";
        moveTo(XR_SESSION_STATE_STOPPING);
    } else if (verb == "unplug") {
        moveTo(XR_SESSION_STATE_LOSS_PENDING);
    } else if (verb == "capture") {
        capture(line.substr(verb.size() + 1));
    } else {
        require(verb == "frames", XR_ERROR_RUNTIME_FAILURE, "the script has no command '" + verb + "'");
        instance.framesLeft = std::stol(operand);
        instance.owesAnswer = true;
    }
}

}  // namespace

void followScript() {
    Instance& instance = theInstance();
    if (setting("TEST_XR_SCRIPTED").empty() || !theSession().isRunning || theSession().isExiting) return;
    while (instance.framesLeft <= 0 && instance.events.empty()) {
        if (std::exchange(instance.owesAnswer, false))
            std::cout << "xr: done " << theSession().shown.size() << ' ' << instance.pulses << '\n' << std::flush;
        std::string line;
        obey(std::getline(std::cin, line) ? line : "quit");
    }
}

}  // namespace testxr
