#pragma once

#include "autosave.hpp"

#include <QMainWindow>

class QLabel;
class QMenu;
class QSettings;
class QToolBar;

namespace vtb::gui {

class DiagramView;
class MapView;
class PlotPanel;

/// The session must outlive it.
class Window final : public QMainWindow {
public:
    /// Unless it `remembers`, it neither reads nor writes the user's settings.
    Window(Session& session, bool remembers);
    ~Window() override;
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    /// Shows it in place of the present model, without asking.
    void adopt(std::unique_ptr<Editor> editor);
    /// These tell the user why they fail.
    bool openFile(const QString& file, bool asCopy = false);
    bool saveTo(const QString& file);
    /// In the format of its extension, through a plugin.
    bool exportTo(const QString& file);
    /// Asks about the work that a crash has left behind.
    void offerRecovery();
    /// Brings the dock with that title to the front. False if there is none.
    bool showPanel(const QString& title);

private:
    void closeEvent(QCloseEvent* event) override;

    void buildCentre();
    void buildDocks();
    QDockWidget* addDock(const QString& title, QWidget* content, Qt::DockWidgetArea area);
    QAction* addCommand(QMenu* menu, const QString& text, const QList<QKeySequence>& keys,
                        const std::function<void()>& work, const char* icon = nullptr);
    void buildFileMenu();
    void buildEditMenu();
    void buildRunMenu();
    void buildRunFields();
    void buildViewMenu();
    void follow(Changes changes);
    void showPath();
    void showRun();
    void setTheme(bool dark);

    /// A value that is being typed counts as entered.
    void finishTyping();
    bool save();
    bool saveAs();
    /// False if the user wants to keep the present model.
    bool mayDiscard();
    void noteRecent(const QString& file);
    void complain(const QString& title, const std::string& message);
    bool copy();
    void rename();

    Session& session_;
    std::unique_ptr<QSettings> settings_;
    Autosave autosave_;
    DiagramView* diagram_ = nullptr;
    MapView* map_ = nullptr;
    QAction* showMap_ = nullptr;
    PlotPanel* plots_ = nullptr;
    QToolBar* tools_ = nullptr;
    QLabel* path_ = nullptr;
    QLabel* clock_ = nullptr;
    QLabel* status_ = nullptr;
    QMenu* editMenu_ = nullptr;
    QAction* undo_ = nullptr;
    QAction* redo_ = nullptr;
    QAction* run_ = nullptr;
    QAction* pause_ = nullptr;
    QList<QDockWidget*> docks_;
    QByteArray firstLayout_;
};

}  // namespace vtb::gui
