#include "shelf.hpp"

#include "json.hpp"
#include "secrets.hpp"

#include <vtb/files.hpp>
#include <vtb/live/page.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <cstring>
#include <filesystem>

namespace vtb::live {
namespace {

namespace fs = std::filesystem;

std::string mediaTypeOf(const std::string& file) {
    static const std::map<std::string, std::string> types{{".html", "text/html; charset=utf-8"},
                                                          {".js", "text/javascript"},
                                                          {".mjs", "text/javascript"},
                                                          {".css", "text/css"},
                                                          {".json", "application/json"},
                                                          {".map", "application/json"},
                                                          {".svg", "image/svg+xml"},
                                                          {".png", "image/png"},
                                                          {".jpg", "image/jpeg"},
                                                          {".jpeg", "image/jpeg"},
                                                          {".wasm", "application/wasm"},
                                                          {".gltf", "model/gltf+json"},
                                                          {".glb", "model/gltf-binary"}};
    const auto found = types.find(extensionOf(file));
    return found != types.end() ? found->second : "application/octet-stream";
}

std::optional<Response> fileResponse(const std::string& file, const std::string& policy) {
    std::error_code absent;
    if (!fs::is_regular_file(file, absent)) return {};
    return Response{200,
                    {{"content-type", mediaTypeOf(file)},
                     {"cache-control", "no-cache"},
                     {"referrer-policy", "no-referrer"},
                     {"content-security-policy", policy}},
                    readFile(file)};
}

/// Of a file that cannot be read there are none; its reader will say what is wrong with it.
std::set<std::string> sideFilesOf(const std::string& file) {
    constexpr std::size_t binaryHead = 20;
    std::set<std::string> names;
    try {
        std::string text = readFile(file);
        if (text.starts_with("glTF") && text.size() >= binaryHead) {
            std::uint32_t length = 0;
            std::memcpy(&length, &text[12], sizeof length);
            text = text.substr(binaryHead, length);
        }
        const Json gltf = parseJson(text);
        for (const char* const list : {"buffers", "images"}) {
            for (const Json& entry : fieldOf(gltf, list)) {
                const std::string uri = textIn(entry, "uri");
                if (uri.find(':') != std::string::npos) continue;
                const std::string name = fs::path(percentDecode(uri)).lexically_normal();
                if (staysInside(name)) names.insert(name);
            }
        }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
    return names;
}

}  // namespace

bool staysInside(std::string_view name) {
    return !name.empty() && !name.starts_with('/') && !name.starts_with('.') &&
           name.find("/.") == std::string_view::npos && name.find('\0') == std::string_view::npos;
}

Shelf::Shelf(Plugins& plugins) : prefix_("/files/" + randomKey() + "/") {
    for (const PluginManifest::Extension& page : plugins.extensions(Page::point))
        pages_[page.key] = plugins.extension<Page>(page.key)->folder();
}

std::string Shelf::offer(const std::string& file) {
    std::string& url = urls_[file];
    if (!url.empty()) return url;
    const fs::path place = fs::absolute(file);
    url = fmt::format("{}{}/{}", prefix_, assets_.size(), percentEncode(place.filename().string()));
    Asset& asset = assets_.emplace_back(Asset{place.parent_path()});
    if (extensionOf(file) != ".gltf" && extensionOf(file) != ".glb") return url;
    asset.names = sideFilesOf(file);
    asset.names.insert(place.filename());
    return url;
}

std::optional<Response> Shelf::findAsset(std::string_view path) const {
    for (std::size_t i = 0; i < assets_.size(); ++i) {
        const std::string start = std::to_string(i) + "/";
        if (!path.starts_with(start)) continue;
        const std::string name(path.substr(start.size()));
        if (name.empty()) return Response{200, {{"content-type", "application/json"}}, textOf(assets_[i].names)};
        if (assets_[i].names.contains(name)) return fileResponse(assets_[i].folder + "/" + name, "sandbox");
    }
    return {};
}

std::optional<Response> Shelf::find(const std::string& path) const {
    if (isSameSecret(path.substr(0, prefix_.size()), prefix_)) return findAsset(path.substr(prefix_.size()));
    for (const auto& [start, folder] : pages_) {
        if (!path.starts_with(start)) continue;
        const std::string name = path.substr(start.size()) + (path.ends_with('/') ? "index.html" : "");
        if (!staysInside(name)) return {};
        return fileResponse((fs::path(folder) / name).string(),
                            "default-src 'self' 'unsafe-inline' blob: data:; frame-ancestors 'none'");
    }
    return {};
}

}  // namespace vtb::live
