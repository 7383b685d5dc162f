import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import vatforge

SCOUT = Path(__file__).parents[3] / "testdata/scout.glb"
TRIANGLE = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]])


def rising():
    mesh = vatforge.Mesh("flag", TRIANGLE, [[0, 1, 2]], uvs=TRIANGLE[:, :2])
    mesh.add_clip("Rise", [TRIANGLE + (0, height, 0) for height in (0, 2, 4)], fps=2)
    return mesh


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_arrays_go_in_and_come_out(tmp_path):
    baked = vatforge.bake(rising(), tmp_path, fps=np.int64(2), check={"half_uvs": True})
    assert (baked["metrics"]["frames"], baked["metrics"]["maxErrorBetweenFrames"]) == (3, 0)
    decoder = vatforge.Decoder(baked["path"])
    pose = decoder.pose(0, 0.25)
    np.testing.assert_allclose(pose.positions[decoder.triangles[0]], TRIANGLE + (0, 1, 0), atol=1e-6)
    np.testing.assert_allclose(pose.normals, [[0, 0, 1]] * 3, atol=0.01)
    np.testing.assert_array_equal(decoder.root_motion("Rise", 0.5), np.eye(4))


def test_a_fluid_and_particles_go_in_as_arrays(tmp_path):
    drop, sparks = vatforge.Simulation("drop", 2), vatforge.Simulation("sparks", 2)
    drop.add_frame(TRIANGLE, [[0, 1, 2]], velocities=[[0, 4, 0]] * 3, attributes={"foam": [1, 2, 3]})
    drop.add_frame()
    decoder = vatforge.Decoder(vatforge.bake(drop, tmp_path, attributes="foam", check=True)["path"])
    np.testing.assert_allclose(decoder.pose(0, 0.25).positions[decoder.triangles[0]], TRIANGLE + (0, 1, 0), atol=1e-3)
    for x in (0, 2):
        sparks.add_frame([[x, 0, 0]], ids=[7], radii=[0.5])
    corners = vatforge.Decoder(vatforge.bake(sparks, tmp_path, check=True)["path"]).pose(0, 0.25).positions
    np.testing.assert_allclose([corners.min(0), corners.max(0)], [[0.5, -0.5, 0], [1.5, 0.5, 0]], atol=1e-3)


def test_a_socket_is_a_matrix_for_column_vectors(tmp_path):
    node = vatforge.inspect(SCOUT)["parts"][-1]["name"]
    decoder = vatforge.Decoder(vatforge.bake(SCOUT, tmp_path, clips="Walk", sockets=[node])["path"])
    matrix = decoder.socket(decoder.sockets[0], "Walk", 0.3)
    assert matrix[3].tolist() == [0, 0, 0, 1] and matrix[1, 3] > 0.1


def test_the_command_a_folder_and_memory_get_the_same_bytes(tmp_path):
    command = [Path(sys.executable).with_name("vatforge"), "bake", SCOUT, "-o", tmp_path / "command", "--fps", "5"]
    subprocess.run(command, check=True)
    baked = vatforge.bake(SCOUT, tmp_path / "földer", fps=5, max_error=None)
    assert contents(tmp_path / "command") == contents(tmp_path / "földer") == vatforge.bake_to_memory(SCOUT, fps=5)[1]
    findings = vatforge.check(baked["path"], SCOUT, max_error="0.001mm", threads=1)["findings"]
    assert (findings[0]["rule"], findings[0]["severity"]) == ("position-error", "error")


def test_each_fault_has_its_own_exception(tmp_path):
    with pytest.raises(vatforge.InputError) as missing:
        vatforge.bake("gone.glb", tmp_path)
    assert (missing.value.file, missing.value.cause) == ("gone.glb", "the file does not exist")
    with pytest.raises(vatforge.OptionsError, match="max-error"):
        vatforge.bake(SCOUT, tmp_path, max_eror="1mm")
    with pytest.raises(ValueError, match="cannot be used"):
        vatforge.bake(SCOUT, tmp_path, fps=float("nan"))
    with pytest.raises(vatforge.WriteError):
        vatforge.bake(rising(), SCOUT / "under a file")
    with pytest.raises(vatforge.InputError, match="uses point 3"):
        vatforge.bake(vatforge.Mesh("a", TRIANGLE, [[0, 1, 3]]), tmp_path)
    with pytest.raises(vatforge.InputError, match="negative"):
        vatforge.Mesh("a", TRIANGLE, [[0, 1, -1]])
    with pytest.raises(vatforge.InputError, match=r"\(frames, 3, 3\)"):
        rising().add_clip("Short", np.zeros((3, 2, 3)), 30)
    assert not list(tmp_path.iterdir())


def test_progress_comes_on_the_calling_thread_and_may_cancel(tmp_path):
    threads = set()

    def give_up(stage, done, total):
        threads.add(threading.current_thread())
        if stage == "writing":
            raise TimeoutError

    with pytest.raises(TimeoutError):
        vatforge.bake(SCOUT, tmp_path, progress=give_up)
    assert threads == {threading.current_thread()} and not list(tmp_path.iterdir())


def test_another_thread_runs_during_a_bake_and_ctrl_c_stops_it(tmp_path):
    # There is no callback, so the thread can see a half-written package only if the bake has let go of the GIL.
    ended = threading.Event()

    def interrupt():
        while not ended.wait(0.001):
            if any(tmp_path.iterdir()):
                return os.kill(os.getpid(), signal.SIGINT)

    # A background job starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    thread = threading.Thread(target=interrupt)
    thread.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            vatforge.bake(SCOUT, tmp_path, fps=1000, compression="max", threads=1)
    finally:
        ended.set()
        thread.join()
    assert not list(tmp_path.iterdir())
