#include "rig.hpp"

#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

namespace vtb::test {
namespace {

constexpr std::chrono::minutes patience(2);

}  // namespace

Texts openXrEnvironment(const Xvfb& x) {
    return {"DISPLAY=" + x.display(), "XR_RUNTIME_JSON=" + buildFolder() + "/tests/test_xr_runtime.json",
            "XR_ENABLE_API_LAYERS=XR_APILAYER_LUNARG_core_validation", "XR_CORE_VALIDATION_EXPORT_TYPE=text"};
}

bool hasOpenXrTools() {
    const bool hasAll = !findProgram("Xvfb").empty() && std::filesystem::exists("/usr/share/openxr/1/api_layers");
    if (!hasAll) skip("Xvfb and openxr-layer-corevalidation");
    return hasAll;
}

WatchedRun::WatchedRun(const std::string& model, Texts options) {
    options.emplace_back("--stay");
    start(sourceFolder() + "/" + model, options);
    client.emplace(url, live::Client::Options{.token = std::ranges::count(options, "teach") != 0 ? "teach" : ""});
}

Array WatchedRun::values(const std::string& path) {
    if (std::ranges::count(watched_, path) == 0) {
        watched_.push_back(path);
        client->watch(watched_);
    }
    client->take();
    Value value;
    await([&] { return !(value = client->present().values[path].value).empty(); });
    if (value.kind() == Kind::Boolean) return {value.as<bool>() ? 1.0 : 0.0};
    return value.kind() == Kind::Array ? value.as<Array>() : Array{value.as<double>()};
}

Wearer::Wearer(const Texts& arguments, const Texts& environment) {
    Texts command{buildFolder() + "/bin/vtb"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    Texts all = openXrEnvironment(x);
    all.emplace_back("TEST_XR_SCRIPTED=1");
    all.insert(all.end(), environment.begin(), environment.end());
    process = std::make_unique<ChildProcess>(ChildProcess::Options{
        .command = command, .environment = all, .channel = ChildProcess::Channel::StandardStreams});
}

void Wearer::say(const std::string& command) {
    process->send(command + "\n", patience);
}

void Wearer::frames(int count) {
    say(fmt::format("frames {}", count));
    for (;;) {
        std::string line;
        const std::string error = errorOf([&] { line = process->receiveLine(patience); });
        REQUIRE_MESSAGE(error == "nothing was thrown", process->output());
        REQUIRE_MESSAGE(line.find("VALID_") == std::string::npos, line);
        if (line.starts_with("xr: done ")) {
            std::istringstream(line.substr(9)) >> eyes >> pulses;
            return;
        }
        if (line.empty()) {
            words = std::exchange(coming_, "");
        } else {
            coming_ += line + "\n";
        }
    }
}

void Wearer::until(const std::function<bool()>& holds) {
    INFO(words);
    await([&] {
        frames(1);
        return holds();
    });
}

void Wearer::place(const std::string& what, const Point& from, const Point& towards) {
    const auto inRoom = [](const Point& p) { return Point(p.x, p.z, -p.y); };
    const Point at = inRoom(from - origin);
    const glm::dquat q = glm::quatLookAt(glm::normalize(inRoom(towards - from)), Point(0, 1, 0));
    say(fmt::format("pose /user/{} {} {} {} {} {} {} {}", what, at.x, at.y, at.z, q.w, q.x, q.y, q.z));
    frames(1);
}

void Wearer::press(const std::string& input, double value) {
    say(fmt::format("input /user/hand/right/input/{} {}", input, value));
    frames(1);
}

double Wearer::reads(const std::string& name) const {
    const std::size_t at = words.find("\n" + name + "\t");
    if (at == std::string::npos) return NAN;
    std::string_view rest = std::string_view(words).substr(at + name.size() + 2);
    return takeNumber(rest).value_or(NAN);
}

std::array<int, 2> Wearer::look(const std::string& name, const std::function<bool(int, int, int)>& isWanted) {
    const char* const folder = std::getenv("VTB_SCREENSHOTS");
    const std::string file = (folder != nullptr ? folder : scratch.path()) + "/openxr-" + name + ".ppm";
    say("capture " + file);
    frames(1);
    std::istringstream image(readFile(file));
    std::string word;
    int width = 0;
    int height = 0;
    (image >> word >> width >> height >> word).get();
    std::array<int, 2> counts{};
    meanColumns = {};
    for (int pixel = 0; isWanted && pixel < width * height; ++pixel) {
        const std::array colour{image.get(), image.get(), image.get()};
        if (!isWanted(colour[0], colour[1], colour[2])) continue;
        const int eye = pixel % width / (width / 2);
        meanColumns.at(eye) += (pixel % (width / 2) + 0.5 - meanColumns.at(eye)) / ++counts.at(eye);
    }
    return counts;
}

int Wearer::finish() {
    REQUIRE(process->waitFor(patience));
    std::string output = process->output();
    errorOf([&] {
        for (;;) output += process->receiveLine(patience);
    });
    CHECK_MESSAGE(output.find("VALID_") == std::string::npos, output);
    CHECK_MESSAGE(output.find("XR_VIOLATION") == std::string::npos, output);
    CHECK_CONTAINS(output, "xr: the instance has ended");
    return process->status();
}

}  // namespace vtb::test
