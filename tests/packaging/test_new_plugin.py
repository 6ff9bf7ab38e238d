import re
from pathlib import Path

from harness import BUILD, SOURCE, need_plugins, run


def build_and_test(status=0):
    run("cmake", "--build", "kitchen/build")
    return run("ctest", "--test-dir", "kitchen/build", "--verbose", status=status).stdout


def test_the_guide_leads_from_a_new_project_to_an_adapter():
    need_plugins("signal", "scenario")
    assert f'-DCMAKE_PREFIX_PATH="{BUILD}"' in run("vtb", "new-plugin", "kitchen/").stdout
    run(
        "cmake",
        "-S",
        "kitchen",
        "-B",
        "kitchen/build",
        "-G",
        "Ninja",
        "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror",
        "-DCMAKE_BUILD_TYPE=Debug",
        f"-DCMAKE_PREFIX_PATH={BUILD}",
    )
    files = re.findall(r"`([\w.]+)`:\n\n```\w+\n(.*?)```", (SOURCE / "docs/adapter-guide.md").read_text(), re.DOTALL)
    assert [name for name, _ in files] == ["kettle.hpp", "plugin.cpp", "example.xml"]
    for name, text in files:
        Path("kitchen", name).write_text(text)
    assert "4 of 4 checks passed; a second run" in build_and_test()

    Path("kitchen/plugin.cpp").write_text(
        re.sub(r"if \(!simulator_->undump.*", "(void)state;", dict(files)["plugin.cpp"])
    )
    assert re.search("'--verify' failed.*kettle", build_and_test(status=8))


def test_new_plugin_overwrites_nothing_and_refuses_bad_names():
    need_plugins("signal")
    Path("mine").mkdir()
    Path("mine/plugin.cpp").write_text("my work")
    assert "mine/plugin.cpp: is there already" in run("vtb", "new-plugin", "mine", status=2).stderr
    assert "cannot name a plugin" in run("vtb", "new-plugin", "3d", status=2).stderr
    assert "cannot name a plugin" in run("vtb", "new-plugin", "x", "--name", "a) b", status=2).stderr
    assert "a plugin 'signal' already" in run("vtb", "new-plugin", "signal", status=2).stderr
    assert {str(file): file.is_dir() or file.read_text() for file in Path().rglob("*")} == {
        "mine": True,
        "mine/plugin.cpp": "my work",
    }
    run("vtb", "new-plugin", "3d", "--name", "solid")
    assert "<solid.Follower" in Path("3d/example.xml").read_text()
