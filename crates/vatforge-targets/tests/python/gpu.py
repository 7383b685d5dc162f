"""Runs a shader function `probe` once for each row of inputs, on Mesa's software drivers."""

import functools
import os
import re
import tempfile
from pathlib import Path

import moderngl
import numpy as np
import wgpu
from baked import run
from wgpu.backends.wgpu_native.extras import set_instance_extras

# The fields of Probe, each of four floats. `moment` is (fade start, fade seconds, clock, socket or -1).
FIELDS = ["position", "normal", "tangent", "uv", "state", "previous", "moment", "axisX", "axisY", "axisZ"]
RESULTS = ["position", "normal", "tangent", "color"]
# In the order of their bindings, from 103 up, and of the fields of VatUniforms.
TEXTURES = ["Clips", "Positions", "PositionsLow", "Normals", "Tangents", "Colors", "Influences", "Sockets", "Sections"]
TEXTURES += ["Lookup", "Uvs", "Rotations", "Attributes", "Vectors"]
VECTORS = ["Layout", "BoneLayout", "Bones", "PivotMin", "PivotSize", "SocketLayout"]


def each_field(template):
    return " ".join(template.format(name) for name in FIELDS)


def pack(probe):
    """One row of float32 for each run. A field that is absent, short or given once is filled out."""
    count = max(len(np.atleast_2d(values)) for values in probe.values())
    rows = np.zeros((count, len(FIELDS), 4), "f4")
    for name, values in probe.items():
        rows[:, FIELDS.index(name), : np.shape(values)[-1]] = values
    return rows


def unpack(data):
    rows = np.frombuffer(data, "f4").reshape(-1, len(RESULTS), 4).astype("f8")
    return {name: rows[:, index, : 4 if name == "color" else 3] for index, name in enumerate(RESULTS)}


@functools.cache
def opengl():
    context = moderngl.create_context(standalone=True, backend="egl")
    context.gc_mode = "auto"
    return context


def transform(source, inputs, outputs, rows, textures, vectors):
    """Runs a GLSL vertex shader. SPIRV-Cross decorates the names of uniforms, so they are matched loosely."""
    context = opengl()
    program = context.program(vertex_shader=source, varyings=outputs)
    bound = []
    for uniform in program:
        name = re.search(r"vat(?:_states|[A-Z][A-Za-z]*?(?=SPIRV|$|_\d))", uniform)
        if name and name[0] in vectors:
            program[uniform].value = tuple(vectors[name[0]])
        elif name and name[0] in textures:
            texels = np.ascontiguousarray(textures[name[0]], "f4")
            bound.append(context.texture(texels.shape[1::-1], 4, texels, dtype="f4"))
            program[uniform].value = len(bound)
    for unit, texture in enumerate(bound, 1):
        texture.use(unit)
    used = [(field, name) for field, name in enumerate(inputs) if program.get(name, None)]
    buffers = [(context.buffer(rows[:, field].copy()), "4f", name) for field, name in used]
    results = context.buffer(reserve=len(rows) * len(RESULTS) * 16)
    # Mesa draws nothing without a framebuffer, even when nothing is rasterised.
    target = context.simple_framebuffer((1, 1))
    target.use()
    context.vertex_array(program, buffers).transform(results, moderngl.POINTS, len(rows))
    return unpack(results.read())


def run_glsl(source, probe, textures, vectors):
    outputs = [f"{name}Out" for name in RESULTS]
    program = f"""#version 300 es
        precision highp float; precision highp int;
        struct Probe {{ {each_field("vec4 {};")} }};
        {source}
        {each_field("in vec4 {}In;")}
        out vec4 {", ".join(outputs)};
        void main() {{
            Probe p; {each_field("p.{0} = {0}In;")}
            VatVertex v = probe(p);
            positionOut = v.position.xyzz; normalOut = v.normal.xyzz; tangentOut = v.tangent.xyzz; colorOut = v.color;
        }}"""
    return transform(program, [f"{name}In" for name in FIELDS], outputs, pack(probe), textures, vectors)


def hlsl_to_glsl(source, stage, includes=(), compiler="glslang"):
    """Through SPIR-V. glslang cannot compile a method that calls another, so Slang stands in where that is needed."""
    with tempfile.TemporaryDirectory() as folder:
        hlsl, spirv = Path(folder, "shader.hlsl"), Path(folder, "shader.spv")
        hlsl.write_text(source)
        paths = [f"-I{path}" for path in includes]
        if compiler == "glslang":
            run("glslangValidator", "-D", "-V", "-S", stage[:4], "-e", "main", *paths, hlsl, "-o", spirv)
        else:
            run(os.environ["SLANGC"], hlsl, "-entry", "main", "-stage", stage, "-target", "spirv", "-O0", "-o", spirv)
        inputs = [("in", index, f"{name}In") for index, name in enumerate(FIELDS)]
        outputs = [("out", index, f"{name}Out") for index, name in enumerate(RESULTS)]
        renames = [word for rename in inputs + outputs for word in ("--rename-interface-variable", *rename)]
        return run("spirv-cross", spirv, "--version", "450", "--glsl-emit-ubo-as-plain-uniforms", *renames)


def run_hlsl(source, probe, textures, vectors, **options):
    fields = " ".join(f"float4 {name} : TEXCOORD{index};" for index, name in enumerate(FIELDS))
    results = " ".join(f"float4 {name} : TEXCOORD{index};" for index, name in enumerate(RESULTS))
    program = f"""struct Probe {{ {fields} }};
        struct Result {{ {results} }};
        {source}
        Result main(Probe p) {{
            Result r;
            float3 position, normal, tangent;
            probe(p, position, normal, tangent, r.color);
            r.position = position.xyzz; r.normal = normal.xyzz; r.tangent = tangent.xyzz;
            return r;
        }}"""
    inputs, outputs = [f"{name}In" for name in FIELDS], [f"{name}Out" for name in RESULTS]
    return transform(hlsl_to_glsl(program, "vertex", **options), inputs, outputs, pack(probe), textures, vectors)


def shade_hlsl(source, **options):
    """The colour that a pixel shader gives the first pixel of a quad."""
    context = opengl()
    corners = (
        "#version 450\nvoid main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }"
    )
    program = context.program(vertex_shader=corners, fragment_shader=hlsl_to_glsl(source, "fragment", **options))
    target = context.simple_framebuffer((2, 2), dtype="f4")
    target.use()
    context.vertex_array(program, []).render(vertices=3)
    return np.frombuffer(target.read(dtype="f4"), "f4")[:3]


@functools.cache
def webgpu():
    # Its OpenGL backend would take the thread's context away from moderngl.
    set_instance_extras(backends=["Vulkan"])
    return wgpu.gpu.request_adapter_sync().request_device_sync()


def webgpu_texture(texels):
    size = (texels.shape[1], texels.shape[0], 1)
    texture = webgpu().create_texture(size=size, format="rgba32float", usage="TEXTURE_BINDING|COPY_DST")
    webgpu().queue.write_texture(
        {"texture": texture}, np.ascontiguousarray(texels, "f4"), {"bytes_per_row": size[0] * 16}, size
    )
    return texture.create_view()


def run_wgsl(source, probe, textures, vectors):
    """The source declares `vat` at binding 100 and the textures from 103 up, as the Bevy material does."""
    device, rows = webgpu(), pack(probe)
    code = f"""{source}
        struct Probe {{ {each_field("{}: vec4f,")} }}
        @group(0) @binding(0) var<storage, read> probes: array<Probe>;
        @group(0) @binding(1) var<storage, read_write> results: array<VatVertex>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
            if id.x < arrayLength(&probes) {{ results[id.x] = probe(probes[id.x]); }}
        }}"""
    uniforms = np.array([vectors.get(f"vat{name}", [1] * 4) for name in VECTORS], "f4")
    results = device.create_buffer(size=len(rows) * len(RESULTS) * 16, usage="STORAGE|COPY_SRC")
    bindings = {
        0: ({"buffer": {"type": "read-only-storage"}}, device.create_buffer_with_data(data=rows, usage="STORAGE")),
        1: ({"buffer": {"type": "storage"}}, results),
        100: ({"buffer": {"type": "uniform"}}, device.create_buffer_with_data(data=uniforms, usage="UNIFORM")),
    }
    for binding, name in enumerate(TEXTURES, 103):
        texels = textures.get(f"vat{name}", np.ones((1, 1, 4), "f4"))
        bindings[binding] = ({"texture": {"sample_type": "unfilterable-float"}}, webgpu_texture(texels))
    dispatch(code, bindings, -(-len(rows) // 64))
    return unpack(device.queue.read_buffer(results))


def dispatch(code, bindings, groups):
    device = webgpu()
    layout = device.create_bind_group_layout(
        entries=[{"binding": binding, "visibility": "COMPUTE", **kind} for binding, (kind, _) in bindings.items()]
    )
    resources = [{"binding": binding, "resource": resource} for binding, (_, resource) in bindings.items()]
    pipeline = device.create_compute_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=[layout]),
        compute={"module": device.create_shader_module(code=code), "entry_point": "main"},
    )
    encoder = device.create_command_encoder()
    compute = encoder.begin_compute_pass()
    compute.set_pipeline(pipeline)
    compute.set_bind_group(0, device.create_bind_group(layout=layout, entries=resources))
    compute.dispatch_workgroups(groups)
    compute.end()
    device.queue.submit([encoder.finish()])
