#include <vtb/plugin.hpp>

namespace {

/// Follows its input no faster than `rate`.
class Follower : public vtb::TaskStep {
public:
    static void describe(vtb::Class<Follower>& c) {
        c.help("Follows its input at a limited rate.");
        c.parameter("rate", &Follower::rate_, "The fastest change of the output").unit("m/s").above(0);
        c.input("in", &Follower::in_, "Where to go").unit("m");
        c.output("out", &Follower::out_, "Where it is").unit("m");
        c.state("travelled", &Follower::travelled_, "Distance so far").unit("m");
    }

    void calculate(vtb::Duration step) override {
        const double reach = *rate_ * vtb::seconds(step);
        const double move = std::fmin(std::fmax(*in_ - *out_, -reach), reach);
        out_ = *out_ + move;
        travelled_ = *travelled_ + std::abs(move);
    }

private:
    // Snapshots hold what is in described fields. The test fails if the class remembers anything elsewhere.
    vtb::Parameter<double> rate_{1.0};
    vtb::Input<double> in_;
    vtb::Output<double> out_;
    vtb::State<double> travelled_;
};

}  // namespace

VTB_PLUGIN(myplugin, "0.1", plugin) {
    plugin.add<Follower>("Follower");
}
