#include "desk.hpp"

#include <vtb/files.hpp>
#include <vtb/render/renderer.hpp>

#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLFramebufferObject>

using namespace vtb;
using namespace vtb::test;

namespace {

constexpr int side = 100;

/// Looks along y at x and z from -1 to 1, with a pixel for each 2 cm. Depth is from y = -8.
struct Studio : Desk {
    Studio() {
        open("");
        surface.create();
        REQUIRE((context.create() && context.makeCurrent(&surface)));
        framebuffer.emplace(side, side, QOpenGLFramebufferObject::Depth);
        renderer.emplace();
    }

    QImage shoot(const scene::Picture& picture) {
        calls = renderer->draw({.framebuffer = framebuffer->handle(),
                                .width = side,
                                .height = side,
                                .view = {1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, -8, 1},
                                .projection = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -0.01F, 0, 0, 0, 0, 1},
                                .background = {0, 0, 1}},
                               picture);
        return framebuffer->toImage();
    }

    /// The middle of all that is not background, in x and z.
    QPointF middleOf(const scene::Crowd& looks, const scene::Gesture& gesture, double seconds) {
        const scene::Placement place{{0, 0, 0}, {1, 0, 0}, 1};
        const QImage image = shoot({.seconds = seconds, .crowds = {{&looks, {}, {&place, 1}, {&gesture, 1}}}});
        QPointF sum;
        int count = 0;
        for (int i = 0; i < side * side; ++i) {
            const QPoint pixel(i % side, i / side);
            if (image.pixelColor(pixel) == Qt::blue) continue;
            sum += QPointF(pixel.x() + 0.5, side - pixel.y() - 0.5);
            ++count;
        }
        return sum / count * 2 / side - QPointF(1, 1);
    }

    QOffscreenSurface surface;
    QOpenGLContext context;
    std::optional<QOpenGLFramebufferObject> framebuffer;
    std::optional<render::Renderer> renderer;
    int calls = 0;
};

/// A triangle round the origin, skinned to one joint. In a second, "right" moves that by 0.8 along x and "up" along y.
std::string puppet() {
    const std::vector<float> numbers{-0.1F, -0.1F, 0, 0.2F, -0.1F, 0, -0.1F, 0.2F, 0,    0, 1, 0, 0,
                                     0,     0.8F,  0, 0,    0,     0, 0,     0,    0.8F, 0, 1, 0, 0,
                                     0,     1,     0, 0,    0,     1, 0,     0,    0,    0, 0, 0};
    const QByteArray bytes(reinterpret_cast<const char*>(numbers.data()), std::ssize(numbers) * 4);
    return R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}], "nodes": [{"mesh": 0, "skin": 0}, {}],
        "skins": [{"joints": [1]}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "WEIGHTS_0": 4, "JOINTS_0": 5}}]}],
        "animations": [
          {"name": "right", "samplers": [{"input": 1, "output": 2}], "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}]},
          {"name": "up", "samplers": [{"input": 1, "output": 3}], "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
          {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR"},
          {"bufferView": 0, "byteOffset": 44, "componentType": 5126, "count": 2, "type": "VEC3"},
          {"bufferView": 0, "byteOffset": 68, "componentType": 5126, "count": 2, "type": "VEC3"},
          {"bufferView": 0, "byteOffset": 92, "componentType": 5126, "count": 3, "type": "VEC4"},
          {"bufferView": 0, "byteOffset": 140, "componentType": 5121, "count": 3, "type": "VEC4"}],
        "bufferViews": [{"buffer": 0, "byteLength": 152}],
        "buffers": [{"byteLength": 152, "uri": "data:application/octet-stream;base64,)" +
           bytes.toBase64().toStdString() + R"("}]})";
}

}  // namespace

TEST_CASE_FIXTURE(Studio, "a crowd plays its clips, and fades from one to the next") {
    scene::Crowd looks{.file = write("puppet.gltf", puppet()), .clips = {"right", "up"}};
    const auto checkAt = [&](const scene::Gesture& gesture, double seconds, QPointF expected) {
        CHECK((middleOf(looks, gesture, seconds) - expected).manhattanLength() < 0.03);
    };
    checkAt({0, 10, 0, 10}, 10.5, {0.4, 0});
    checkAt({0, 10, 0, 10}, 11.75, {0.6, 0});
    checkAt({1, 10, 0, 9.5}, 10.5, {0, 0.4});
    checkAt({1, 10, 0, 9.5}, 10.15, {0.65 * 0.8 / 2, 0.15 * 0.8 / 2});
    CHECK(renderer->takeProblems().empty());

    looks.clips[1] = "upp";
    checkAt({0, 10, 0, 10}, 10.5, {0, 0});
    CHECK_CONTAINS(renderer->takeProblems().at(0), "it has no animation 'upp', only right, up");
}

TEST_CASE_FIXTURE(Studio, "a crowd of any size takes one call") {
    const scene::Crowd looks{.file = installationFolder() + "/share/vtb/figures/bird.glb", .clips = {"fly"}};
    for (const std::size_t count : {1, 100'000}) {
        const std::vector<scene::Placement> places(count, {{0, 0, 0}, {1, 0, 0}, count == 1 ? 2.0F : 0.01F});
        const std::vector<scene::Gesture> gestures(count);
        const QImage image = shoot({.crowds = {{&looks, {}, places, gestures}}});
        CHECK(calls == 1);
        if (count == 1) CHECK(image.pixelColor(side / 2, (side / 2) + 2) != Qt::blue);
    }
    CHECK(renderer->takeProblems().empty());
}

TEST_CASE_FIXTURE(Studio, "fog, night and an alarm change the light") {
    const auto seenIn = [&](scene::Ambience ambience) {
        return shoot({.items = {{.form = scene::Form::Box, .size = {1, 2, 1}}}, .ambience = ambience})
            .pixelColor(side / 2, side / 2);
    };
    const QColor clear = seenIn({});
    CHECK(seenIn({.fog = 0.1}).redF() == doctest::Approx(clear.redF() * std::exp(-0.1 * 7)).epsilon(0.01));
    CHECK(seenIn({.daylight = 0}).lightness() < clear.lightness() / 3);
    CHECK(seenIn({.alarm = 1}).red() > 2 * seenIn({.alarm = 1}).green());
}

TEST_CASE("a glTF file of too many triangles is refused before they are read") {
    const Scratch scratch;
    scratch.write("zeros.bin", std::string(36, '\0'));
    const scene::Item item{.file = scratch.write("huge.gltf", R"({"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],
        "nodes":[{"mesh":0}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
        "bufferViews":[{"buffer":0,"byteLength":36}],"buffers":[{"byteLength":36,"uri":"zeros.bin"}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":30000003,"type":"VEC3"}]})")};
    render::Renderer renderer;
    renderer.bounds({&item, 1});
    CHECK_CONTAINS(renderer.takeProblems().at(0), "more than 10 million triangles");
}

TEST_CASE("glTF files are read under the names that people give them") {
    const Scratch scratch;
    const std::array<float, 9> corners{-3, 0, 0, 3, 0, 0, 0, 3, 0};
    const auto problemsWith = [&](const std::string& name, const std::string& side, const std::string& uri,
                                  const std::string& start = "", const std::string& children = "") {
        scratch.write(side, std::string(reinterpret_cast<const char*>(corners.data()), sizeof corners));
        scratch.write(name, start + R"({"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0)" +
                                children + R"(}],
            "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"bufferViews":[{"buffer":0,"byteLength":36}],
            "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}],
            "buffers":[{"byteLength":36,"uri":")" +
                                uri + "\"}]}");
        render::Renderer renderer;
        const scene::Item item{.file = scratch.path(name), .size = {1, 1, 1}};
        const double radius = renderer.bounds({&item, 1}).radius;
        const Texts problems = renderer.takeProblems();
        CHECK((!problems.empty() || radius >= 3));
        return problems.empty() ? "" : problems.front();
    };
    CHECK(problemsWith("PUMP.GLTF", "a.bin", "./a.bin") == "");
    CHECK(problemsWith("my pump.gltf", "my pump.bin", "my%20pump.bin") == "");
    CHECK(problemsWith("gr\u00fcn.gltf", "gr\u00fcn 2.bin", "gr\u00fcn 2.bin") == "");
    CHECK(problemsWith("marked.gltf", "b.bin", "b.bin", "\xEF\xBB\xBF") == "");
    CHECK_CONTAINS(problemsWith("lost.gltf", "c.bin", "absent.bin"), "absent.bin");
    CHECK_CONTAINS(problemsWith("ring.gltf", "d.bin", "d.bin", "", R"(,"children":[0])"), "more than 100 deep");
}
