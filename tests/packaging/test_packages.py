import os
import re
import sys
from pathlib import Path

from isolation import FLIGHT, away_from_checkout, git_url

from harness import BUILD, SOURCE, need, need_flagship, need_programs, need_python_package, run, shell

JOBS = str(len(os.sched_getaffinity(0)))
HAS_GUI = (BUILD / "bin/vtb-gui").exists()


def test_an_installed_tree_can_be_moved():
    need_flagship()
    need_python_package()
    run("cmake", "--install", BUILD, "--prefix", "first")
    Path("first").rename("moved here")
    for folder in ("bin", "lib/vtb", "share/vtb"):
        built = {file.relative_to(BUILD) for file in (BUILD / folder).rglob("*") if file.is_file()}
        assert {file.name for file in built if not ("moved here" / file).exists()} <= {"vtb-bench"}
    for header in SOURCE.glob("core/*/include/vtb/*"):
        assert Path("moved here/include/vtb", header.name).exists()

    outcome = away_from_checkout(
        """
        prefix="$PWD/moved here"
        PATH=$prefix/bin:$PATH
        vtb doctor
        for example in "$prefix"/share/vtb/examples/{spacecraft,heater}.xml; do vtb run "$example"; done
        vtb sweep "$prefix/share/vtb/examples/heater.xml" --samples 2 --out campaign
        PYTHONPATH=$prefix/lib/python3/dist-packages python3 -c 'import vtb; vtb.run(vtb.examples / "heater.xml")'

        vtb new-plugin My-Plugin
        cmake -S My-Plugin -B made -G Ninja
        cmake --build made
        ctest --test-dir made --output-on-failure --no-tests=error
        cmake --install made --prefix "$prefix"
        rm -r made
        mv "$prefix" again
        again/bin/vtb run My-Plugin/example.xml
        read -ra flags < <(PKG_CONFIG_PATH=again/lib/pkgconfig pkg-config --cflags vtb)
        for header in again/include/vtb/{.,*/}/*.hpp; do echo "#include <${header#again/include/}>"; done |
            grep -v /gui/ | c++ "${flags[@]}" -x c++ -M - >/dev/null
        """
    )
    assert FLIGHT in outcome.stderr
    assert "2 of 2 checks passed" in outcome.stderr
    plugins = outcome.stdout.partition("\nPlugins\n")[2].partition("\n\n")[0].splitlines()
    assert sum(line.split()[0] == "ok" for line in plugins) == len(list(BUILD.glob("lib/vtb/plugins/*.so")))


def test_the_debian_packages_install_and_run_the_flagship():
    need_flagship()
    need_python_package()
    need_programs("dpkg-dev file", "dpkg-shlibdeps", "file")
    need(os.geteuid() == 0, "root, to install packages in a namespace")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    packages = {file.name.split("_")[0]: file for file in Path().glob("*.deb")}
    assert set(packages) - {"vtb-sumo"} == {"vtb", "vtb-dev", "python3-vtb"} | ({"vtb-gui"} if HAS_GUI else set())
    needs = {name: run("dpkg-deb", "--field", file, "Depends").stdout for name, file in packages.items()}
    assert "qemu-system-arm" in needs["vtb"]
    assert "libpugixml" in needs["vtb"]
    assert "sumo" not in needs["vtb"]
    assert [name for name in needs if "qt" in needs[name]] == (["vtb-gui"] if HAS_GUI else [])

    script = """
        dpkg --install vtb_*.deb
        cd /
        vtb run /usr/share/vtb/examples/spacecraft.xml
        cd "$HOME"
        for file in $(dpkg --listfiles vtb); do [ ! -f "$file" ] || ldd "$file" 2>/dev/null || true; done >linked
        dpkg --install vtb-*.deb python3-vtb_*.deb
        python3 -c 'import vtb; print(vtb.run(vtb.examples / "heater.xml").checks["safe"].passed, vtb.__file__)'
        vtb new-plugin fresh
        cmake -S fresh -B made -G Ninja && cmake --build made && ctest --test-dir made --no-tests=error
        VTB_PLUGIN_PATH=made/plugins vtb classes fresh.Follower
        """
    if HAS_GUI:
        need_programs("desktop-file-utils", "desktop-file-validate")
        script += """
        desktop-file-validate /usr/share/applications/vtb.desktop
        test -s /usr/share/icons/hicolor/scalable/apps/vtb.svg
        QT_QPA_PLATFORM=offscreen vtb gui /usr/share/vtb/examples/heater.xml --screenshot gui.png
        test -s gui.png
        """
    outcome = away_from_checkout(script, overlaid=("/usr", "/etc", "/var"))
    assert FLIGHT in outcome.stderr
    assert "True /usr/lib/python3/dist-packages/vtb/__init__.py" in outcome.stdout
    assert "Follows its input" in outcome.stdout
    assert "libvtb" in Path("linked").read_text()
    assert not re.search("libQt|not found", Path("linked").read_text())


def test_the_wheel_runs_a_model_from_python():
    need_flagship()
    need_python_package()
    need(
        run(sys.executable, "-c", "import ensurepip, wheel", status=None).returncode == 0, "python3-venv python3-wheel"
    )
    run(sys.executable, SOURCE / "packaging/make_wheel.py", BUILD, ".")
    outcome = away_from_checkout(
        f"""
        {sys.executable} -m venv --system-site-packages venv
        venv/bin/pip install --no-index --disable-pip-version-check vtb-*.whl
        venv/bin/python -c 'import vtb
done = vtb.run(vtb.examples / "spacecraft.xml")
print(sum(check.passed for check in done.checks.values()), "passed in", len(done.results.time), "rows")'
        venv/bin/vtb run venv/lib/*/site-packages/vtb/_runtime/share/vtb/examples/heater.xml
        test -s venv/lib/*/site-packages/vtb/classes.pyi
        """
    )
    assert "12 passed in 601 rows" in outcome.stdout
    assert "3 of 3 checks passed" in outcome.stderr


# In build/ of the clone and with the same options, as in the checkout, each file is a hit in the compiler cache.
def test_a_build_from_a_git_url_runs_the_flagship():
    need_flagship()
    run("git", "clone", git_url(), "clone")
    options = ["-DVTB_TESTS=OFF", "-DVTB_GUI=OFF", "-DVTB_PYTHON=OFF"]
    run(
        "cmake",
        "--preset",
        "default",
        *options,
        "-DVTB_PLUGINS=signal;scenario;scene;spacecraft;qemu-adapter;ccsds",
        cwd="clone",
    )
    run("cmake", "--build", "clone/build", "--parallel", JOBS)
    run("cmake", "--install", "clone/build", "--prefix", "installed")
    assert (
        FLIGHT
        in away_from_checkout("rm -rf clone; installed/bin/vtb run installed/share/vtb/examples/spacecraft.xml").stderr
    )


def test_a_plugin_project_gets_vtb_through_fetchcontent():
    manual = (SOURCE / "docs/installing.md").read_text().partition("```cmake\n")[2].partition("```")[0]
    run("vtb", "new-plugin", "user")
    project = Path("user/CMakeLists.txt")
    project.write_text(project.read_text().replace("if(NOT TARGET vtb::vtb)", manual + "if(NOT TARGET vtb::vtb)"))
    options = ["-G", "Ninja", f"-DVTB_URL={git_url()}", "-DVTB_ARM_GCC=OFF", "-DCMAKE_COMPILE_WARNING_AS_ERROR=ON"]
    run("cmake", "-S", "user", "-B", "fetching", *options)
    # It is built inside what it has fetched, since only there the compiler cache knows the files' relative paths.
    fetched = Path("fetching/_deps/vtb-src").resolve()
    run("cmake", "-S", "user", "-B", fetched / "build", *options, f"-DFETCHCONTENT_SOURCE_DIR_VTB={fetched}")
    run("cmake", "--build", fetched / "build", "--parallel", JOBS)
    outcome = away_from_checkout("ctest --test-dir fetching/_deps/vtb-src/build --verbose")
    assert "2 of 2 checks passed; a second run" in outcome.stdout
    assert "0 tests failed out of 1" in outcome.stdout


def test_the_shell_completes_commands_and_options_and_classes():
    def completions(*words):
        script = f"""source {SOURCE}/packaging/completion.bash
            COMP_WORDS=({" ".join(words)}) COMP_CWORD={len(words) - 1}; _vtb; echo "${{COMPREPLY[@]}}" """
        return shell(script).stdout.split()

    assert completions("vtb", "ne") == ["new-plugin"]
    assert {"run", "check", "--version"} <= set(completions("vtb", "''"))
    assert completions("vtb", "run", "m.xml", "--qu") == ["--quiet"]
    assert completions("vtb", "run", "--se")[:2] == ["--seed", "--set"]
    assert completions("vtb", "classes", "Conn") == ["Connector"]
    assert completions("vtb", "run", "mod") == []  # which leaves it to the names of files
