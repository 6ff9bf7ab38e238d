#pragma once

#include "plot_view.hpp"

class QSplitter;

namespace vtb::gui {

/// Plots side by side. A model that has just been opened gets some of what its recorders select.
class PlotPanel final : public QWidget {
public:
    explicit PlotPanel(Session& session);

    const std::vector<PlotView*>& plots() const { return plots_; }
    PlotView& addPlot(bool xy);
    /// By default into the plot that was last made or clicked.
    void plot(const std::string& path, PlotView* view = nullptr);

private:
    void follow(Changes changes);
    void plotRecorded();
    void close(PlotView* view);
    void sendTraces();
    void showMenu(PlotView* view, QPoint global);
    void askAndExport(PlotView* view);

    Session& session_;
    QSplitter* row_;
    std::vector<PlotView*> plots_;
    PlotView* current_ = nullptr;
};

}  // namespace vtb::gui
