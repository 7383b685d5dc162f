"""Plays root motion and sockets as docs/format.md says, and holds them against the reference poser."""

from pathlib import Path

import numpy as np
from baked import CORPUS, Baked, Scene, cloud_distance, size
from gltf_pose import compose

# The model, its clips, and a socket.
CASES = [
    (Path("testdata/scout.glb"), ["Stride", "Wave"], "hand.R"),
    (CORPUS / "characters/kaykit_knight.glb", ["Dodge_Left", "Death_A", "2H_Melee_Attack_Spin"], "handslot.r"),
    (CORPUS / "characters/quaternius_wolf.glb", ["*Gallop_Jump", "*Death"], "Head"),
    (CORPUS / "khronos/CesiumMan.glb", ["0"], "node5"),
]


def ground_move(x, z, yaw):
    return compose(np.array([x, 0, z]), np.array([0, np.sin(yaw / 2), 0, np.cos(yaw / 2)]), np.ones(3))


def socket_matrix(socket, frame):
    values = np.array(socket["frames"][frame])
    matrix = compose(values[:3], values[3:7], values[7:])
    matrix[:3, 3] -= matrix[:3, :3] @ socket["anchor"]
    return matrix


for path, names, node_name in CASES:
    scene = Scene(path)
    joints = {joint for skin in scene.doc["skins"] for joint in skin["joints"]}
    (node,) = (index for index in joints if scene.nodes[index].get("name", f"node{index}") == node_name)
    # A socket leaves out the scale that its node has at rest.
    unscale = np.diag([*(1 / np.linalg.norm(scene._state(None, 0)[0][node][:3, :3], axis=0)), 1])
    for mode in ("soft", "bone"):
        flags = ["--mode", mode, "--root-motion", "extract", "--socket", node_name]
        baked = Baked(path, *flags, *(f"--clip={name}" for name in names))
        (socket,) = baked.manifest["sockets"]
        for name, clip in baked.clips.items():
            last, animation = clip["frameCount"] - 1, clip["source"]["animation"]
            assert len(clip["track"]) == last + 1 and clip["track"][0] == [0, 0, 0]
            assert np.abs(np.diff(clip["track"], axis=0)[:, 2]).max() < np.pi / 2, "the heading jumps"
            times = np.linspace(0, clip["duration"], last + 1)
            mesh_error = socket_error = 0
            for frame, time in enumerate(times):
                move, source_time = ground_move(*clip["track"][frame]), clip["source"]["start"] + time
                expected = scene._state(animation, source_time)[0][node] @ unscale
                found = move @ socket_matrix(socket, clip["firstFrame"] + frame)
                socket_error = max(socket_error, np.abs(found - expected).max() / np.abs(expected).max())
                if frame in (last // 3, last):
                    expected = scene.pose(animation, source_time).positions.reshape(-1, 3)
                    found = baked.corners(name, time) @ move[:3, :3].T + move[:3, 3]
                    mesh_error = max(mesh_error, cloud_distance(found, expected) / size(expected))
            turn = np.degrees(clip["track"][-1][2])
            print(
                f"{mode} {name:22} {clip['speed']:.3f} m/s {turn:5.0f} deg  mesh {mesh_error:.4%}  socket {socket_error:.1e}"
            )
            assert mesh_error <= 0.0005 and socket_error <= 1e-4
