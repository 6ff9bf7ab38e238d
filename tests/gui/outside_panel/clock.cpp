#include <vtb/gui/host.hpp>
#include <vtb/plugin.hpp>

#include <QLabel>

namespace {

class Alarm : public vtb::Node {
public:
    static void describe(vtb::Class<Alarm>& c) { c.parameter("at", &Alarm::at_, "When it rings"); }

private:
    vtb::Parameter<vtb::Time> at_;
};

QWidget* makeClock(vtb::gui::Host& host) {
    auto* const label = new QLabel;
    host.listen([label, &host](vtb::gui::Changes changes) {
        if (!changes.run || host.selection().empty()) return;
        const std::string text = host.selection().front() + " at " + vtb::toString(host.now());
        label->setText(QString::fromStdString(text));
        std::puts(text.c_str());
    });
    return label;
}

}  // namespace

VTB_PLUGIN(clock, "1.0", plugin) {
    plugin.add<Alarm>("Alarm");
    plugin.provide("Clock", vtb::gui::Panel{"The run's time", &makeClock});
}
