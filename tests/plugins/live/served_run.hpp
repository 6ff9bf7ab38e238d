#pragma once

#include <support.hpp>

#include <vtb/child_process.hpp>
#include <vtb/live/client.hpp>

#include <optional>

namespace vtb::test {

/// out = k * value, and its integral, which a step of 1 s makes exact.
inline constexpr const char* rampModel = R"(<Model name="ramp" stop="1000 s">
  <signal.Constant name="c" value="2" unit="m"/><signal.Gain name="g" k="3" unit="m"/>
  <signal.Integrator name="i" period="1 s"/>
  <Connector name="first" from="c:out" to="g:in"/><Connector from="g:out" to="i:in"/>
  <scenario.Check name="low" always="{i:out} &lt; 100"/></Model>)";

/// Fails the test if it does not come true within a minute.
void await(const std::function<bool()>& condition);

/// `vtb run --serve` on loopback.
class ServedRun : public Scratch {
public:
    ServedRun() = default;
    /// `model` is a file's name or text.
    explicit ServedRun(const std::string& model, const Texts& options = {"--paused", "--stay"}) {
        start(model, options);
    }

    void start(const std::string& model, const Texts& options, const std::string& address = "127.0.0.1:0");
    /// Waits for its end, and returns the exit status.
    int finish();
    /// Of a run that was given `--summary summary.json`.
    std::string hashInSummary() const;

    std::optional<ChildProcess> program;
    std::string url;  ///< With no slash at its end.
};

/// A client that waits for its replies, and keeps all that it hears.
class Visitor : public live::Client {
public:
    explicit Visitor(const std::string& url, const Options& options = {}) : Client(url, options) {}

    live::Reply answer(std::uint64_t id);
    /// The request must not be refused.
    live::Reply done(std::uint64_t id);
    void hearUntil(const std::function<bool()>& condition);
    /// At full speed.
    void runTo(Duration time);
    double number(const std::string& path) const { return present().values.at(path).value.as<double>(); }

    live::News heard;
};

}  // namespace vtb::test
