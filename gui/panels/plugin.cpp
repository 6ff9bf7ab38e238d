#include "panels.hpp"

#include <vtb/plugin.hpp>

#include <QAction>
#include <QColorDialog>
#include <QLineEdit>

namespace vtb::panels {
namespace {

gui::PropertyEditor::Made makeColourEditor(const Member& member,
                                           const std::function<void(const std::string&)>& commit) {
    auto* const line = new QLineEdit;
    line->setPlaceholderText(QString::fromStdString(member.format.format(member.defaultValue)));
    QAction* const swatch = line->addAction(QIcon(), QLineEdit::LeadingPosition);
    swatch->setText("Choose a colour");
    QObject::connect(line, &QLineEdit::editingFinished, line, [line, commit] {
        if (line->isModified()) commit(line->text().toStdString());
    });
    QObject::connect(swatch, &QAction::triggered, line, [line, commit] {
        const QColor colour = QColorDialog::getColor(QColor(line->text()), line->window());
        if (colour.isValid()) commit(colour.name().toStdString());
    });
    return {line, [line, swatch](const std::string& text) {
                line->setText(QString::fromStdString(text));
                QPixmap picture(16, 16);
                picture.fill(QColor(text.empty() ? line->placeholderText() : line->text()));
                swatch->setIcon(picture);
            }};
}

}  // namespace
}  // namespace vtb::panels

VTB_PLUGIN(panels, VTB_VERSION, plugin) {
    using namespace vtb::panels;
    plugin.provide("Bus monitor", vtb::gui::Panel{"The decoded traffic of all buses", &makeBusMonitor});
    plugin.provide("Consoles", vtb::gui::Panel{"The lines that firmware prints", &makeConsoles});
    plugin.provide("scene.Look:colour", vtb::gui::PropertyEditor{"A colour, with a picker", &makeColourEditor});
}
