#pragma once

#include <vtb/component.hpp>

#include <optional>

namespace vtb {

/// What has become of one check.
struct Verdict {
    std::string name;
    std::string claim;           ///< What it checks, in words.
    std::optional<bool> passed;  ///< Nothing while it is undecided.
    Time time;                   ///< When it was decided.
    std::string reason;          ///< With the values that decided it.
};

/// The base of checks: an observer whose verdict goes into the summary, the reports and the exit status. It looks at
/// the model in `sample`.
class Judge : public Component {
public:
    enum class Outcome : std::uint8_t { Undecided, Passed, Failed };

    static void describe(Class<Judge>& c);

    Verdict verdict() const;
    virtual std::string claim() const = 0;
    /// The run has reached its stop, and the last sample is taken. `cutShort` says that the model file would go on.
    virtual void conclude(bool /*cutShort*/) {}

protected:
    bool isDecided() const { return *outcome_ != Outcome::Undecided; }
    /// The first decision stands. A failure does not stop the run.
    void decide(bool passed, const std::string& reason = {});

private:
    State<Outcome> outcome_;
    State<Time> decided_{Time::never()};
    State<std::string> reason_;
};

}  // namespace vtb
