#include <vtb/judge.hpp>

namespace vtb {

void Judge::describe(Class<Judge>& c) {
    c.help("A check, whose verdict goes into the summary, the reports and the exit status.");
    c.observer();
    c.state("verdict", &Judge::outcome_, "What has become of it").choices({"undecided", "passed", "failed"});
    c.state("decided", &Judge::decided_, "When it was decided");
    c.state("reason", &Judge::reason_, "Why, with the values at that time");
}

Verdict Judge::verdict() const {
    return {path(), claim(), isDecided() ? std::optional(*outcome_ == Outcome::Passed) : std::nullopt, *decided_,
            *reason_};
}

void Judge::decide(bool passed, const std::string& reason) {
    if (isDecided()) return;
    reason_ = reason;
    decided_ = now();
    outcome_ = passed ? Outcome::Passed : Outcome::Failed;
}

}  // namespace vtb
