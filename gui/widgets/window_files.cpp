#include "diagram_view.hpp"
#include "window.hpp"

#include <vtb/exporter.hpp>
#include <vtb/files.hpp>
#include <vtb/importer.hpp>
#include <vtb/simulation.hpp>

#include <QCloseEvent>
#include <QCoreApplication>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QPushButton>
#include <QSettings>
#include <QToolBar>

namespace vtb::gui {
namespace {

constexpr int mostRecent = 10;

int ask(QWidget* parent, QMessageBox::Icon icon, const QString& title, const QString& text,
        QMessageBox::StandardButtons buttons) {
    QMessageBox box(icon, title, text, buttons, parent);
    box.setTextFormat(Qt::PlainText);
    return box.exec();
}

}  // namespace

void Window::buildFileMenu() {
    QMenu* const menu = menuBar()->addMenu("&File");
    addCommand(
        menu, "&New", {QKeySequence::New},
        [this] {
            if (mayDiscard()) session_.open(Editor::blank(session_.runtime()));
        },
        "M5 2H14L19 7V22H5ZM14 2V7H19");
    addCommand(
        menu, "&Open…", {QKeySequence::Open},
        [this] {
            QString patterns = "*.xml";
            for (const PluginManifest::Extension& importer : session_.runtime().extensions(Importer::point))
                patterns += importer.key.starts_with('.') ? " *" + qt(importer.key) : "";
            const QString file =
                QFileDialog::getOpenFileName(this, "Open a model", {}, "Models (" + patterns + ");;All files (*)");
            if (!file.isEmpty()) openFile(file);
        },
        "M3 5H10L12 8H21V19H3Z");
    QMenu* const recent = menu->addMenu("&Recent files");
    recent->setObjectName("recent");
    connect(menu, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& file : settings_ ? settings_->value("recent").toStringList() : QStringList())
            recent->addAction(asLabel(file.toStdString()), [this, file] { openFile(file); });
        recent->setEnabled(!recent->isEmpty());
    });
    QMenu* const examples = menu->addMenu("&Examples");
    examples->setObjectName("examples");
    for (const QFileInfo& file :
         QDir(qt(installationFolder()) + "/share/vtb/examples").entryInfoList({"*.xml"}, QDir::Files, QDir::Name))
        examples->addAction(file.completeBaseName(), [this, file] { openFile(file.filePath(), true); });
    menu->addSeparator();
    addCommand(menu, "&Save", {QKeySequence::Save}, [this] { save(); }, "M4 3H17L21 7V21H4ZM8 3V9H15V3M8 21V14H17V21");
    addCommand(menu, "Save &as…", {QKeySequence("Ctrl+Shift+S")}, [this] { saveAs(); });
    addCommand(menu, "Export the &model…", {}, [this] {
        QStringList filters;
        for (const PluginManifest::Extension& exporter : session_.runtime().extensions(Exporter::point))
            filters << qt(exporter.help) + " (*" + qt(exporter.key) + ")";
        QString filter;
        const QString file = QFileDialog::getSaveFileName(this, "Export the model", {}, filters.join(";;"), &filter);
        if (!file.isEmpty())
            exportTo(QFileInfo(file).suffix().isEmpty() ? file + filter.section('*', -1).chopped(1) : file);
    });
    addCommand(menu, "E&xport the diagram…", {}, [this] {
        const QString file = QFileDialog::getSaveFileName(this, "Export the diagram", "diagram.svg", "SVG (*.svg)");
        const QString suffix = QFileInfo(file).suffix().isEmpty() ? ".svg" : "";
        if (!file.isEmpty()) session_.attempt([&] { diagram_->exportSvg((file + suffix).toStdString()); });
    });
    menu->addSeparator();
    addCommand(menu, "&Quit", {QKeySequence("Ctrl+Q")}, [this] { close(); });
    tools_->addSeparator();
}

void Window::complain(const QString& title, const std::string& message) {
    session_.notify(Severity::Error, message);
    ask(this, QMessageBox::Critical, title, qt(message), QMessageBox::Ok);
}

void Window::noteRecent(const QString& file) {
    if (!settings_) return;
    QStringList files = settings_->value("recent").toStringList();
    files.prepend(QFileInfo(file).absoluteFilePath());
    files.removeDuplicates();
    settings_->setValue("recent", files.mid(0, mostRecent));
}

void Window::adopt(std::unique_ptr<Editor> editor) {
    if (!editor->file().empty()) noteRecent(qt(editor->file()));
    session_.open(std::move(editor));
}

bool Window::openFile(const QString& file, bool asCopy) {
    if (!mayDiscard()) return false;
    try {
        Runtime& runtime = session_.runtime();
        adopt(asCopy ? std::make_unique<Editor>(runtime, Document::read(file.toStdString()), "")
                     : Editor::open(runtime, file.toStdString()));
    } catch (const std::exception& error) {
        complain("Cannot open the file", error.what());
        return false;
    }
    return true;
}

bool Window::saveTo(const QString& file) {
    finishTyping();
    std::string failure;
    session_.attempt([&] {
        try {
            session_.editor().save(file.toStdString());
        } catch (const std::exception& error) {
            failure = error.what();
        }
    });
    if (!failure.empty()) {
        complain("Cannot save the model", failure);
        return false;
    }
    autosave_.clear();
    noteRecent(file);
    return true;
}

bool Window::exportTo(const QString& file) {
    finishTyping();
    const std::string target = file.toStdString();
    try {
        Runtime& runtime = session_.runtime();
        const Exporter* const exporter = runtime.extension<Exporter>(extensionOf(target));
        if (exporter == nullptr) throw Error({target}, "no installed plugin writes this kind of file");
        const Document& document = session_.editor().document();
        const BuiltModel model = buildModel(runtime, document);
        if (hasErrors(model.diagnostics)) throw ModelError(model.diagnostics);
        for (const Diagnostic& each : exporter->write({runtime, document, *model.database, target}))
            session_.notify(each.severity, each.message);
    } catch (const std::exception& error) {
        complain("Cannot export the model", error.what());
        return false;
    }
    return true;
}

bool Window::save() {
    if (session_.editor().hasChangedOnDisk()) {
        const int answer = ask(this, QMessageBox::Warning, "The file has changed",
                               qt(session_.editor().file()) +
                                   " has been changed outside this window. Overwrite those "
                                   "changes? No saves under another name.",
                               QMessageBox::Yes | QMessageBox::No | QMessageBox::Cancel);
        if (answer != QMessageBox::Yes) return answer == QMessageBox::No && saveAs();
    }
    return session_.editor().file().empty() ? saveAs() : saveTo(qt(session_.editor().file()));
}

bool Window::saveAs() {
    const std::string& present = session_.editor().file();
    QFileDialog dialog(this, "Save the model", qt(present.empty() ? session_.model().root().name() + ".xml" : present),
                       "Models (*.xml)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("xml");
    return dialog.exec() == QDialog::Accepted && saveTo(dialog.selectedFiles().front());
}

void Window::finishTyping() {
    diagram_->setFocus();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::MetaCall);
}

bool Window::mayDiscard() {
    finishTyping();
    if (!session_.editor().isModified()) return true;
    const int answer = ask(this, QMessageBox::Warning, "Unsaved changes",
                           "Save the changes to " + qt(session_.model().root().name()) + "?",
                           QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

void Window::closeEvent(QCloseEvent* event) {
    event->setAccepted(mayDiscard());
    if (!event->isAccepted() || !settings_) return;
    settings_->setValue("geometry", saveGeometry());
    settings_->setValue("layout", saveState());
}

void Window::offerRecovery() {
    for (const Autosave::Orphan& orphan : Autosave::orphans()) {
        const QString what = orphan.file.empty() ? "a new model" : qt(orphan.file);
        const int answer =
            ask(this, QMessageBox::Question, "Unsaved work",
                "The program ended with unsaved changes to " + what + ". Open them? Cancel keeps them for next time.",
                QMessageBox::Open | QMessageBox::Discard | QMessageBox::Cancel);
        if (answer == QMessageBox::Discard) Autosave::discard(orphan.stem);
        if (answer != QMessageBox::Open) continue;
        try {
            session_.open(Autosave::recover(session_.runtime(), orphan));
            autosave_.update(session_.editor());
            Autosave::discard(orphan.stem);
            return;
        } catch (const Error& error) {
            complain("Cannot recover the work", error.what());
        }
    }
}

}  // namespace vtb::gui
