"""Holds `vatforge check` and its reports against programs that share no code with it."""

import json
import os
import re
import shlex
import struct
import subprocess
from pathlib import Path

import check_bake
import cmarkgfm
import cv2
import gltf_pose
import html5lib
import jsonschema
import junitparser
import numpy as np
import pytest
import yaml

TOOLS = Path(os.environ["NODE_TOOLS"])
ROOT = Path(__file__).parents[3]
SCOUT = ROOT / "testdata/scout.glb"
MANUAL = (ROOT / "docs/ci.md").read_text()
HOSTILE = "</pre><script>a</script>|*b*_c_`d`[e](f)![g](h) www.example.com @someone &amp; {0} \x1b[2J\n# i"


def vatforge(*words, cwd=None):
    command = [os.environ["VATFORGE"], *map(str, words)]
    return subprocess.run(command, check=False, capture_output=True, text=True, cwd=cwd)


def asset_of(*words):
    run = vatforge(*words, "--report", "json")
    assert run.returncode < 2, run.stderr
    return json.loads(run.stdout)["assets"][0]


def errors_of(asset):
    return {finding["rule"] for finding in asset["findings"] if finding["severity"] == "error"}


def bake(source, folder, *flags):
    return Path(asset_of("bake", source, "-o", folder, "--name", "model", *flags)["path"])


def models_in(folder: Path) -> list[Path]:
    models = [path for path in sorted(folder.rglob("*")) if path.suffix in (".glb", ".gltf", ".vrm")]
    assert models, f"{folder} has no models"
    return models


@pytest.mark.corpus
@pytest.mark.parametrize("folder", ["khronos", "conformance", "characters"])
def test_public_models_pass_with_the_error_that_their_bake_reported(folder: str, tmp_path: Path) -> None:
    for source in models_in(Path(os.environ["CORPUS"]) / folder):
        print(source)
        assert_check_agrees_with_bake(source, tmp_path / source.name)


@pytest.mark.parametrize("source", models_in(ROOT / "testdata/cases/awkward"), ids=lambda path: path.name)
def test_awkward_models_pass_with_the_error_that_their_bake_reported(source: Path, tmp_path: Path) -> None:
    assert_check_agrees_with_bake(source, tmp_path)


def assert_check_agrees_with_bake(source: Path, tmp_path: Path) -> None:
    baked = vatforge("bake", source, "-o", tmp_path, "--rest-pose", "--fps", 12, "--report", "json")
    if baked.returncode == 2:
        assert "no mesh" in baked.stderr
        return
    baked = json.loads(baked.stdout)["assets"][0]
    checked = asset_of("check", baked["path"], "--source", source)
    assert not errors_of(checked), checked["findings"]
    rounding = 1e-6 * baked["metrics"]["size"]
    assert checked["metrics"]["maxError"] == pytest.approx(baked["metrics"]["maxError"], rel=1e-2, abs=rounding)


def test_the_figures_are_those_of_an_independent_decoder(tmp_path):
    path = bake(SCOUT, tmp_path, "--clip", "Walk", "--fps", 10, "--position-format", "png8")
    package, source = check_bake.Package(path), gltf_pose.Scene(SCOUT)
    clip = package.manifest["clips"][0]
    frames = range(clip["frameCount"])

    def wanted(k):
        time = clip["source"]["start"] + check_bake.clip_time(clip, k)
        return source.pose(clip["source"]["animation"], time).positions.reshape(-1, 3)

    # Corners are paired by how they move, and each texel is counted once.
    _, one_each = np.unique(package.address.astype(int).reshape(-1, 2), axis=0, return_index=True)
    got = np.stack([package.pose(clip, k).positions.reshape(-1, 3)[one_each] for k in frames], 1)
    on_frames = np.stack([wanted(k) for k in frames], 1)
    exact = check_bake.Package(
        bake(SCOUT, tmp_path / "exact", "--clip", "Walk", "--fps", 10, "--position-format", "exr32")
    )
    paths = np.hstack([exact.pose(exact.manifest["clips"][0], k).positions.reshape(-1, 3)[one_each] for k in frames])
    pairs = check_bake.cKDTree(on_frames.reshape(len(on_frames), -1)).query(paths)[1]
    errors = np.linalg.norm(got - on_frames[pairs], axis=-1)

    def missed(share):
        truth = np.stack([wanted(k + share) for k in frames[:-1]], 1)[pairs]
        return np.linalg.norm((1 - share) * got[:, :-1] + share * got[:, 1:] - truth, axis=-1).max()

    # The source's keys fall on the thirds of each gap.
    between = max(missed(share) for share in np.arange(1, 18) / 18)

    asset = asset_of("check", path, "--source", SCOUT)
    metrics = asset["metrics"]
    assert metrics["maxError"] == pytest.approx(errors.max(), rel=1e-3)
    assert metrics["rmsError"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-3)
    assert metrics["p99Error"] == pytest.approx(np.quantile(errors, 0.99), rel=1e-2)
    assert metrics["maxErrorBetweenFrames"] == pytest.approx(between, rel=0.02)
    # The walk's two halves mirror each other, so two frames may be the worst but for the rounding of float32.
    worst_times = [check_bake.clip_time(clip, k) for k in np.flatnonzero(errors.max(0) >= errors.max() - 1e-7)]
    assert any(asset["worst"]["time"] == pytest.approx(time) for time in worst_times)


def test_the_rate_that_is_named_passes(tmp_path):
    def advice(fps):
        findings = asset_of("bake", SCOUT, "-o", tmp_path, "--fps", fps, "--check")["findings"]
        return "".join(finding["fix"] for finding in findings if finding["rule"] == "between-frames")

    assert advice(re.search(r"--fps (\d+)", advice(4))[1]) == ""


@pytest.mark.parametrize(
    ("tool", "found"),
    [
        (lambda pixels: pixels, set()),
        (lambda pixels: (pixels >> 8).astype("u1"), {"texture"}),
        (lambda pixels: (pixels >> 8) * 257, {"texture", "position-error"}),
        (lambda pixels: cv2.resize(pixels, (512, 64)), {"texture"}),
        (lambda pixels: pixels[::-1], {"position-error"}),
        (lambda pixels: np.roll(pixels, 1, 1), {"position-error"}),
    ],
)
def test_an_image_tool_is_caught(tool, found, tmp_path):
    path = bake(SCOUT, tmp_path, "--clip", "Walk", "--position-format", "png16")
    image = str(tmp_path / "model_pos.png")
    cv2.imwrite(image, tool(cv2.imread(image, cv2.IMREAD_UNCHANGED)))
    assert errors_of(asset_of("check", path, "--source", SCOUT)) - {"bounds"} == found | {"stale"}


@pytest.mark.parametrize(
    ("flags", "found"),
    [("-kv -noq", set()), ("-kv -vpf -vnf -vp 16", {"index-uv"}), ("-noq", {"index-uv"}), ("-kv", {"static-mesh"})],
)
def test_gltfpack_does_harm_only_when_it_quantizes_or_strips(flags, found, tmp_path):
    path, mesh = bake(SCOUT, tmp_path, "--clip", "Walk"), tmp_path / "model_mesh.glb"
    subprocess.run([TOOLS / ".bin/gltfpack", "-i", mesh, "-o", mesh, *flags.split()], check=True)
    errors = errors_of(asset_of("check", path, "--source", SCOUT))
    assert errors >= found | {"stale"} if found else errors == {"stale"}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Gives any kind of report on a package with hostile names, an error, a warning and a waiver."""
    folder, glb = tmp_path_factory.mktemp("reports"), SCOUT.read_bytes()
    end = 20 + struct.unpack_from("<I", glb, 12)[0]
    document = json.loads(glb[20:end])
    for item in document["nodes"] + document["animations"]:
        item["name"] = HOSTILE
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + glb[end:]
    (folder / "model.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
    path = bake(folder / "model.glb", folder / "<b> & é|%", "--fps", 3, "--position-format", "png8")
    flags = ["--source", folder, "--budget", "1kB", "--waive", f"budget={HOSTILE}"]
    return lambda kind: vatforge("check", path, *flags, "--report", kind, cwd=folder).stdout


def test_sarif_meets_its_schema(report):
    log = json.loads(report("sarif"))
    schema = json.loads((TOOLS / "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json").read_text())
    jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())
    results = {result["ruleId"]: result for result in log["runs"][0]["results"]}
    assert set(results) == {"position-error", "between-frames"}, "the waived budget is left out"


def test_junit_counts_what_its_parser_counts(report):
    suites = junitparser.JUnitXml.fromstring(report("junit").encode())
    stated = (suites.tests, suites.failures)
    suites.update_statistics()
    assert stated == (suites.tests, suites.failures) == (4, 1) and suites.skipped == 1


def test_markdown_keeps_names_as_text(report):
    page = cmarkgfm.github_flavored_markdown_to_html(report("markdown"), cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE)
    tree = html5lib.parseFragment(page, namespaceHTMLElements=False)
    ours = {"DOCUMENT_FRAGMENT", "h2", "h3", "table", "thead", "tbody", "tr", "th", "td", "ul", "li", "strong", "code"}
    assert {element.tag for element in tree.iter()} == ours
    assert [len(tree.findall(f".//{tag}")) for tag in ("td", "li", "code")] == [7, 3, 3]
    assert HOSTILE.split("\x1b")[0] in "".join(tree.itertext()).replace("\u2060", "")


def test_html_is_well_formed_and_keeps_names_as_text(report):
    tree = html5lib.HTMLParser(strict=True, namespaceHTMLElements=False).parse(report("html"))
    assert tree.find(".//script") is None
    assert HOSTILE.split("\x1b")[0] in "".join(tree.itertext())
    assert {link.get("href")[1:] for link in tree.iter("a")} <= {element.get("id") for element in tree.iter()}


def test_the_manuals_commands_and_jobs_work(tmp_path):
    for name in ("testdata", "characters"):
        (tmp_path / name).symlink_to(SCOUT.parent)
    (tmp_path / "props").mkdir()
    (tmp_path / "props/flag.glb").symlink_to(SCOUT)
    bake(SCOUT, tmp_path / "baked")
    waivers, github, gitlab = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    (tmp_path / "waivers.yaml").write_text(waivers)
    lines = "".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL)).splitlines()
    lines += [yaml.safe_load(github)["jobs"]["check"]["steps"][2]["run"], yaml.safe_load(gitlab)["vats"]["script"][1]]
    for line in [*lines, "vatforge check baked --waivers waivers.yaml"]:
        run = vatforge(*shlex.split(line)[1:], cwd=tmp_path)
        assert run.returncode == 0, (line, run.stdout, run.stderr)
    for schema, job in (("github-workflows", github), ("gitlab-ci", gitlab)):
        (tmp_path / "job.yml").write_text(job)
        subprocess.run(["check-jsonschema", "--builtin-schema", f"vendor.{schema}", tmp_path / "job.yml"], check=True)
