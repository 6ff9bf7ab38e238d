"""Each of the core's limits is exceeded with half a gigabyte of memory, which is too little to get near it."""

import resource
import struct
import zipfile
from pathlib import Path

from harness import need_plugins, run, write_model


def refusal(*arguments, command="check", status=2):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))

    return run("vtb", command, *arguments, status=status, preexec_fn=cap).stderr


def nested(depth, inside=""):
    return "<Node>" * depth + inside + "</Node>" * depth


def test_a_file_of_three_gigabytes_is_refused_unread():
    with open("huge.xml", "wb") as file:
        file.truncate(3 << 30)
    assert "limit of 2 GiB" in refusal("huge.xml")


def test_nesting_is_limited_for_elements_includes_and_nodes():
    assert "limit of 500" in refusal(write_model(nested(100_000)))
    for level in range(102):
        write_model(f'<Include file="{level + 1}.xml"/>' if level <= 100 else "", f"{level}.xml")
    assert "limit of 100" in refusal("0.xml")
    for level in range(3):
        write_model(nested(400, f'<Include file="{level + 1}.xml"/>' if level < 2 else ""), f"{level}.xml")
    assert "limit of 1000" in refusal("0.xml")


def test_includes_that_multiply_are_refused_before_they_are_expanded():
    for level in range(10):
        write_model(f'<Include file="{level + 1}.xml"/>' * 10 if level < 9 else "<Node/>", f"{level}.xml")
    assert "limit of 5000000" in refusal("0.xml")


def test_an_archive_that_unpacks_to_too_much_is_refused():
    need_plugins("fmi")
    for name, size, words in (("modelDescription.xml", 600 << 20, "512 MiB"), ("resources/zeros", 5 << 30, "4 GiB")):
        with zipfile.ZipFile("bomb.fmu", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, "0")
            archive.filelist[0].file_size = size  # what the directory claims is all that may be read
        assert words in refusal("bomb.fmu")


def test_an_archive_of_too_many_entries_is_refused():
    need_plugins("fmi")
    entry = struct.pack("<4s24xH16x", b"PK\1\2", 1) + b"a"
    # After a comment, the count is known only once all are read.
    for count, comment in ((3_000_000, b""), (1_000_001, b"remark")):
        size = count * len(entry)
        end = struct.pack("<4sQ12x3Q8x", b"PK\6\6", 44, count, count, size) + struct.pack("<4s4xQL", b"PK\6\7", size, 1)
        end += struct.pack("<4s4x2HL4xH", b"PK\5\6", 0xFFFF, 0xFFFF, size, len(comment)) + comment
        Path("many.fmu").write_bytes(entry * count + end)
        assert "limit of 1000000 entries" in refusal("many.fmu")


def test_errors_are_listed_up_to_a_limit():
    said = refusal(write_model('<Connector from="a:out" to="b:in"/>\n' * 50_000))
    assert 1000 <= len(said.splitlines()) <= 1002


def test_time_has_a_range_and_a_resolution():
    need_plugins("signal")
    assert "292 years" in refusal(write_model(""), "--until", "1e10", command="run")
    assert "below 1 ns" in refusal(write_model('<signal.Ramp period="0.1 ns"/>'))


def test_a_table_is_refused_beyond_its_rows_and_beyond_the_memory():
    assert "at most 100000000" in refusal(write_model('<Table columns="x:real" rows="100000001"/>'))
    assert "not enough memory" in refusal(write_model('<Table columns="x:real" rows="100000000"/>'))


def test_a_chain_of_ports_is_followed_up_to_a_limit():
    need_plugins("signal")
    ports = "".join(f'<Port name="p{number}" of=":p{number + 1}"/>' for number in range(300))
    Path("chain.xml").write_text(
        f'<Model>{ports}<Port name="p300" of="g:in"/><signal.Gain name="g"/><Set path=":p0" value="1"/></Model>'
    )
    assert "limit of 200" in refusal("chain.xml")


def test_a_formula_has_a_length():
    need_plugins("scenario")
    assert "too long" in refusal(write_model(f'<scenario.Check always="{"1 + " * 100_000}1"/>'))
