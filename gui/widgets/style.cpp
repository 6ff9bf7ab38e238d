#include "style.hpp"

#include <editing/plant.hpp>

#include <QApplication>
#include <QIconEngine>
#include <QMimeData>
#include <QPainter>
#include <QPalette>
#include <QSvgRenderer>
#include <filesystem>
#include <numeric>

namespace vtb::gui {
namespace {

class PathIconEngine final : public QIconEngine {
public:
    PathIconEngine(std::string_view path, QColor colour) : path_(path), colour_(colour) {}

    QIconEngine* clone() const override { return new PathIconEngine(path_, colour_); }
    void paint(QPainter* painter, const QRect& place, QIcon::Mode mode, QIcon::State state) override {
        painter->drawPixmap(place, pixmap(place.size() * painter->device()->devicePixelRatioF(), mode, state));
    }
    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
        const Theme theme = Theme::current();
        const QColor colour = mode == QIcon::Disabled ? theme.outline : colour_.isValid() ? colour_ : theme.text;
        static QHash<QString, QPixmap> drawn;
        QPixmap& picture = drawn[qt(path_) + colour.name() + QString::number(size.width())];
        if (picture.isNull()) {
            picture = QPixmap(size);
            picture.fill(Qt::transparent);
            QPainter painter(&picture);
            drawPath(painter, path_, picture.rect(), colour);
        }
        return picture;
    }

private:
    std::string path_;
    QColor colour_;
};

QString mimeTypeOf(Dragged what) {
    constexpr std::array names{"class", "nodes", "members"};
    return QString("application/x-vtb-") + names.at(static_cast<std::size_t>(what));
}

}  // namespace

QString asMarkup(std::string_view text) {
    return "<qt>" + qt(text).toHtmlEscaped().replace("\n", "<br>") + "</qt>";
}

QString asLabel(std::string_view text) {
    return qt(text).replace("&", "&&");
}

QString secondsText(double seconds) {
    const double size = std::abs(seconds);
    if (size == 0 || size >= 1) return QString::number(seconds, 'g', 9) + " s";
    return size >= 1e-3 ? QString::number(seconds * 1e3, 'g', 9) + " ms"
                        : QString::number(seconds * 1e6, 'g', 9) + " µs";
}

Theme Theme::of(bool dark) {
    if (dark) {
        return {true,     0x1D2025, 0x2A2E35, 0x353B45, 0x626B78, 0x30353D,
                0xE4E7EB, 0x9AA3AF, 0x5AA2F5, 0x4CC274, 0xE3A93C, 0xF2695F};
    }
    return {false,    0xFCFCFD, 0xFFFFFF, 0xE9EEF5, 0x9AA5B3, 0xE4E8ED,
            0x1E252E, 0x66707D, 0x1F6FD1, 0x1E8E48, 0xB06F00, 0xCC3328};
}

Theme Theme::current() {
    return of(QApplication::palette().color(QPalette::Window).lightness() < 128);
}

void Theme::install() const {
    QPalette palette(dark ? header : QColor(0xF4F5F7), dark ? box : QColor(0xF0F2F5));
    palette.setColor(QPalette::Base, dark ? canvas : box);
    palette.setColor(QPalette::AlternateBase, dark ? QColor(0x23272D) : QColor(0xF6F8FA));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, outline);
    }
    palette.setColor(QPalette::ToolTipBase, box);
    palette.setColor(QPalette::PlaceholderText, faint);
    palette.setColor(QPalette::Link, accent);
    palette.setColor(QPalette::Highlight, dark ? QColor(0x2F5587) : QColor(0xC9DEF8));
    palette.setColor(QPalette::HighlightedText, text);
    QApplication::setPalette(palette);
    // The style draws no visible frame on a dark ground, so fields stand out by their colour.
    if (dark) palette.setColor(QPalette::Base, header);
    for (const char* field : {"QLineEdit", "QCheckBox"}) QApplication::setPalette(palette, field);
}

QColor Theme::series(std::size_t index) const {
    constexpr std::array<QRgb, 7> colours{0x1F6FD1, 0xD9480F, 0x2B8A3E, 0x9C36B5, 0x0B8599, 0xC77700, 0xC2255C};
    const QColor colour(colours.at(index % colours.size()));
    return dark ? QColor::fromHsl(colour.hslHue(), colour.hslSaturation(), 165) : colour;
}

QColor Theme::wire(const std::string& kind, bool carriesMessages) const {
    if (kind == "reference" || kind == "unknown") return faint;
    if (!carriesMessages) return kind == "real" ? text : series(kind == "boolean" ? 6 : kind == "integer" ? 2 : 0);
    const std::string plugin = kind.substr(0, kind.find('.'));  // so that all kinds of one bus look alike
    return series(std::accumulate(plugin.begin(), plugin.end(), std::size_t{0}));
}

QIcon pathIcon(std::string_view path, QColor colour) {
    return QIcon(new PathIconEngine(path, colour));
}

void drawPath(QPainter& painter, std::string_view path, const QRectF& place, const QColor& colour) {
    static std::map<QString, QSvgRenderer> parsed;
    const QString svg =
        QString(R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path fill="none" )"
                R"(stroke="%1" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round" d="%2"/></svg>)")
            .arg(colour.name(), qt(path).toHtmlEscaped());
    const auto [entry, isNew] = parsed.try_emplace(svg);
    if (isNew) entry->second.load(svg.toUtf8());
    entry->second.render(&painter, place);
}

std::string iconPathOf(Plugins& plugins, const std::string& className) {
    static const std::map<std::string, std::string> ofCore{
        {"Model", "M9 3H15V9H9ZM2 15H8V21H2ZM16 15H22V21H16ZM12 9V12M5 15V12H19V15"},
        {"Node", "M3 5H10L12 8H21V19H3Z"},
        {"Include", "M5 2H14L19 7V22H5ZM14 2V7H19M8 14H16M13 11L16 14 13 17"},
        {"Port", "M3 8H15L21 12 15 16H3Z"},
        {"Connector", "M2 6H12V18H22"},
        {"Recorder", "M3 3V21H21M7 16L11 9 15 14 20 6"}};
    if (const auto found = ofCore.find(className); found != ofCore.end()) return found->second;
    try {
        for (const std::string& key : {className, className.substr(0, className.find('.'))}) {
            if (const auto* icon = plugins.extension<ClassIcon>(key)) return icon->path;
        }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a plugin that does not load is listed as a problem
    }
    return "M6 5H18V19H6ZM2 12H6M18 12H22";
}

QMimeData* packDrag(Dragged what, const std::vector<std::string>& texts) {
    QByteArray bytes;
    for (const std::string& text : texts) bytes.append(text.c_str(), std::ssize(text) + 1);
    auto* const data = new QMimeData;
    data->setData(mimeTypeOf(what), bytes);
    return data;
}

std::vector<std::string> unpackDrag(Dragged what, const QMimeData* data) {
    std::vector<std::string> texts;
    for (const QByteArray& text : data->data(mimeTypeOf(what)).split('\0')) texts.push_back(text.toStdString());
    texts.pop_back();
    return texts;
}

void addDraggedClass(Session& session, const std::vector<std::string>& dragged, const std::string& parent,
                     std::vector<Attribute> attributes, const std::string& inside) {
    if (dragged.size() > 1 && dragged.front() == partClass) {
        session.attemptAndSelect(
            [&] { return std::vector{addPart(session.editor(), parent, dragged[1], attributes)}; });
        return;
    }
    if (dragged.size() > 1)
        attributes.insert(attributes.begin(),
                          {{"name", std::filesystem::path(dragged[1]).stem()}, {"file", dragged[1]}});
    session.attemptAndSelect(
        [&] { return std::vector{session.editor().add(parent, dragged.front(), attributes, inside)}; });
}

}  // namespace vtb::gui
