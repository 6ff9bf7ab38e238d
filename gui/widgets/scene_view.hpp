#pragma once

#include "style.hpp"

#include <editing/plant.hpp>

#include <vtb/render/renderer.hpp>

#include <QWidget>

class QAction;

namespace vtb::gui {

/// The looks of the model, or of its run. It draws off screen and shows the picture, so that the rest of the window
/// needs no OpenGL.
class SceneView final : public QWidget {
public:
    explicit SceneView(Session& session);
    ~SceneView() override;
    SceneView(const SceneView&) = delete;
    SceneView& operator=(const SceneView&) = delete;

    const render::OrbitCamera& camera() const { return camera_; }
    const std::vector<Shown>& looks() const { return looks_; }
    const std::vector<scene::ShownCrowd>& crowds() const { return shown_.crowds; }
    void fit();

private:
    struct Canvas;
    /// A part that is being moved or turned.
    struct Grip {
        std::string node;
        scene::Handle handle;
        Vector3 pivot;
        std::vector<Shown> before;
        Vector3 shift;
        Quaternion turn;
        std::optional<Joint> joint;
    };

    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

    void gather();
    std::vector<scene::Item> items() const;
    void markSockets(std::vector<scene::Item>& list) const;
    bool isSelected(const Shown& shown) const;
    QImage picture(const Theme& theme);
    render::Ray rayAt(QPointF point) const;
    const Shown* pick(QPointF point);
    void grip(const Shown& shown);
    void dragPart(QPointF to, bool otherWay);
    void snapPart();
    void commitGrip();
    const Node* partAt(QPointF point);
    void joinParts();

    Session& session_;
    std::unique_ptr<Canvas> canvas_;
    render::OrbitCamera camera_;
    std::vector<Shown> looks_;
    std::vector<scene::Scale> scales_;
    std::optional<scene::Playback> playback_;  // it knows which way entities face, and what they do
    scene::Picture shown_;                     // its items are made from the looks for each picture
    QString trouble_;                          // why there is no picture
    QAction* move_;
    QAction* rotate_;
    QAction* join_;
    QAction* follow_;
    bool outdated_ = true;
    bool fits_ = true;
    bool isJoining_ = false;
    QPointF start_;
    QPointF pointer_;
    std::optional<Grip> grip_;
};

}  // namespace vtb::gui
