// The vatforge decoder for WGSL. It is the twin of vat.glsl, whose header describes the textures,
// uniforms and entry points. WGSL has no preprocessor, so the host declares, in the same module:
//
//   const VAT_SPLIT: bool = ...;    and VAT_NORMALS, VAT_PACKED_NORMALS, VAT_TANGENTS, VAT_COLORS,
//                                   VAT_BONES and VAT_FLIP_ROWS
//   var<uniform> vat: VatUniforms;
//   var vatClips: texture_2d<f32>;  and vatPositions, vatPositionsLow, vatNormals, vatTangents,
//                                   vatColors, vatInfluences and vatSockets
//
// Bind the textures as unfilterable. Where the package lacks one, bind any other in its place.
//
// All else is an argument, so only a host that plays it declares it. vatVertex is for soft and bone mode without
// VAT_ELEVEN_BITS, VAT_PACKED_JOINTS and VAT_PAIRED_DIRECTIONS, and vatPackedVertex is the same with any or none of
// them. vatAttributesOf is for soft mode.
//
//   let packing = VatPacking(VAT_ELEVEN_BITS, VAT_PACKED_JOINTS, VAT_PAIRED_DIRECTIONS);
//   let moved = vatPackedVertex(packing, playback, indexUv, position, normal, tangent);
//
//   let moved = vatBasisVertex(vatVectors, vatBasis, playback, indexUv, position, normal, tangent);
//
//   let part = vatPart(vatSections, indexUv, mask);
//   let values = vatAttributesOf(vatAttributes, playback, indexUv);
//
//   let texel = vatFluidTexel(vatLookup, vatFluid, playback, indexUv);
//   let moved = vatFluidVertex(vatFluid, playback, texel);
//   let uv = vatFluidUv(vatUvs, vatUvRange, texel);
//   let values = vatFluidAttributes(vatAttributes, texel);
//
//   let axes = vatCardAxes(modelView);    or vatSpriteAxes(vatRotations, playback, indexUv), or the identity
//   let moved = vatSpriteVertex(vatSprite, axes, playback, indexUv, position, normal, tangent);
//   let values = vatSpriteAttributes(vatAttributes, playback, indexUv);

struct VatUniforms {
    vatLayout: vec4f,
    vatBoneLayout: vec4f,
    vatBones: vec4f,
    vatPivotMin: vec4f,
    vatPivotSize: vec4f,
    vatSocketLayout: vec4f,
}

// The two stored frames around one moment of one clip.
struct VatFrames {
    first: i32,
    second: i32,
    blend: f32,
    rangeMin: vec3f,
    rangeSize: vec3f,
}

struct VatPlayback {
    current: VatFrames,
    previous: VatFrames,
    weight: f32, // Of `current`.
}

struct VatVertex {
    position: vec3f,
    normal: vec3f,
    tangent: vec3f,
    color: vec4f, // White unless VAT_COLORS.
}

struct VatPart {
    shown: bool, // If not, put the vertex outside the view. Its whole triangle goes with it.
    tint: f32, // 1 where the instance's colour applies, and 0 where it is spared.
}

// Give it constants, so that the compiler drops what the package does not use.
struct VatPacking {
    elevenBits: bool,
    joints: bool,
    pairedDirections: bool,
}

// Two of a joint's parts, each from -1 to 1.
struct VatPair {
    first: vec4f,
    second: vec4f,
}

// A socket's pose.
struct VatTransform {
    translation: vec3f,
    rotation: vec4f,
    scale: vec3f,
}

fn vatUnit(v: vec3f, fallback: vec3f) -> vec3f {
    let squared = dot(v, v);
    if squared > 1e-30 {
        return v * inverseSqrt(squared);
    }
    return fallback;
}

fn vatHeight(image: texture_2d<f32>) -> i32 {
    return i32(textureDimensions(image).y);
}

fn vatFetch(image: texture_2d<f32>, texel: vec2i) -> vec4f {
    if VAT_FLIP_ROWS {
        return textureLoad(image, vec2i(texel.x, vatHeight(image) - 1 - texel.y), 0);
    }
    return textureLoad(image, texel, 0);
}

// Where an entry is in an image that is one block. Dividing integers is slow, so the row is estimated, at most one short.
fn vatEntry(entry: i32, columns: f32) -> vec2i {
    let row = i32(f32(entry) * (0.99999 / columns));
    let column = entry - row * i32(columns);
    return select(vec2i(column - i32(columns), row + 1), vec2i(column, row), column < i32(columns));
}

// Where a cell of a frame's block is in the image.
fn vatTexel(grid: vec4f, cell: vec2i, frame: i32) -> vec2i {
    return cell + vatEntry(frame, grid.z) * vec2i(grid.xy);
}

fn vatPointTexel(grid: vec4f, index: i32, frame: i32) -> vec2i {
    return vatTexel(grid, vatEntry(index, grid.x), frame);
}

fn vatBytes(image: texture_2d<f32>, texel: vec2i) -> vec4i {
    return vec4i(vatFetch(image, texel) * 255.0 + 0.5);
}

// The four whole numbers of 30 bits that a texel's floats carry.
fn vatWords(image: texture_2d<f32>, texel: vec2i) -> vec4i {
    return bitcast<vec4i>(vatFetch(image, texel)) - 8388608;
}

fn vatCell(indexUv: vec2f) -> vec2i {
    return vec2i(floor(indexUv * vat.vatLayout.xy));
}

fn vatBlended(image: texture_2d<f32>, frames: VatFrames, cell: vec2i) -> vec4f {
    return mix(
        vatFetch(image, vatTexel(vat.vatLayout, cell, frames.first)),
        vatFetch(image, vatTexel(vat.vatLayout, cell, frames.second)),
        frames.blend);
}

fn vatPositionTexel(texel: vec2i) -> vec4f {
    if VAT_SPLIT {
        return vec4f(vatBytes(vatPositions, texel) * 256 + vatBytes(vatPositionsLow, texel)) / 65535.0;
    }
    return vatFetch(vatPositions, texel);
}

// Where a jump stands in its clip, counted in regular frames.
fn vatJumpPlace(row: i32, jump: i32) -> f32 {
    let four = vatFetch(vatClips, vec2i(3 + (jump >> 2), row));
    let pair = select(four.zw, four.xy, (jump & 2) == 0);
    return select(pair.y, pair.x, (jump & 1) == 0);
}

// The nearest stored frames on either side of a place that have no jump between them. `xy` is the
// two frames, counted from the clip's first, and `zw` is their places.
fn vatStops(row: i32, place: f32, last: f32, jumps: i32) -> vec4f {
    // The margin keeps a time that lands a rounding error short of a frame or a jump on it.
    let reach = place + 0.001;
    let whole = min(floor(reach), last);
    let next = min(whole + 1.0, last);
    var stops = vec4f(whole, next, whole, next);
    // A binary search ends on the jumps nearest the place, so they are the last to be kept.
    var low = 0;
    var high = jumps;
    while low < high {
        let jump = (low + high) >> 1;
        let jumpPlace = vatJumpPlace(row, jump);
        let frameBefore = last + 1.0 + 2.0 * f32(jump);
        if jumpPlace <= reach {
            low = jump + 1;
            if jumpPlace >= whole - 0.001 {
                stops.x = frameBefore + 1.0;
                stops.z = jumpPlace;
            }
        } else {
            high = jump;
            if jumpPlace <= whole + 1.001 {
                stops.y = frameBefore;
                stops.w = jumpPlace;
            }
        }
    }
    return stops;
}

fn vatFrames(state: vec3f, clock: f32) -> VatFrames {
    let row = clamp(i32(state.x + 0.5), 0, vatHeight(vatClips) - 1);
    let timing = vatFetch(vatClips, vec2i(0, row));
    let minAndLoop = vatFetch(vatClips, vec2i(1, row));
    let sizeAndInterpolate = vatFetch(vatClips, vec2i(2, row));
    let duration = timing.z;
    let last = timing.y - 1.0;
    var place = 0.0;
    if duration > 0.0 {
        var time = state.y + state.z * clock;
        if minAndLoop.w > 0.5 && (time < 0.0 || time > duration) {
            time -= duration * floor(time / duration);
        }
        place = clamp(time / duration, 0.0, 1.0) * last;
    }
    let stops = vatStops(row, place, last, i32(timing.w) - 1);
    let span = stops.w - stops.z;
    let blend = select(0.0, clamp((place - stops.z) / span, 0.0, 1.0), span > 0.0);
    return VatFrames(
        i32(timing.x + stops.x),
        i32(timing.x + stops.y),
        blend * sizeAndInterpolate.w,
        minAndLoop.xyz,
        sizeAndInterpolate.xyz);
}

fn vatPlay(state: vec3f, clock: f32) -> VatPlayback {
    let frames = vatFrames(state, clock);
    return VatPlayback(frames, frames, 1.0);
}

fn vatCrossFade(state: vec3f, previous: vec3f, fade: vec2f, clock: f32) -> VatPlayback {
    var playback = vatPlay(state, clock);
    if fade.y > 0.0 && clock < fade.x + fade.y {
        playback.previous = vatFrames(previous, clock);
        playback.weight = clamp((clock - fade.x) / fade.y, 0.0, 1.0);
    }
    return playback;
}

fn vatRotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn vatMixRotations(a: vec4f, b: vec4f, amount: f32) -> vec4f {
    return normalize(mix(a, select(b, -b, dot(a, b) < 0.0), amount));
}

fn vatMixTransforms(a: VatTransform, b: VatTransform, amount: f32) -> VatTransform {
    return VatTransform(
        mix(a.translation, b.translation, amount),
        vatMixRotations(a.rotation, b.rotation, amount),
        mix(a.scale, b.scale, amount));
}

// The cofactor matrix is the inverse transpose times the determinant, and exists for flat scales too.
fn vatCofactorTimes(m: mat3x3f, v: vec3f) -> vec3f {
    let result = v.x * cross(m[1], m[2]) + v.y * cross(m[2], m[0]) + v.z * cross(m[0], m[1]);
    return select(result, -result, determinant(m) < 0.0);
}

fn vatJointPair(isPacked: bool, joint: i32, pair: i32, frame: i32) -> VatPair {
    let start = joint * i32(vat.vatBones.x);
    if isPacked {
        let words = vatWords(vatPositions, vatPointTexel(vat.vatBoneLayout, start + pair, frame));
        return VatPair(
            vec4f((words >> vec4u(15u)) - 16383) * (1.0 / 16383.0),
            vec4f((words & vec4i(32767)) - 16383) * (1.0 / 16383.0));
    }
    return VatPair(
        vatPositionTexel(vatPointTexel(vat.vatBoneLayout, start + 2 * pair, frame)) * 2.0 - 1.0,
        vatPositionTexel(vatPointTexel(vat.vatBoneLayout, start + 2 * pair + 1, frame)) * 2.0 - 1.0);
}

fn vatSkin(isPacked: bool, frames: VatFrames, joint: i32, rest: VatVertex) -> VatVertex {
    var before = vatJointPair(isPacked, joint, 0, frames.first);
    var after = vatJointPair(isPacked, joint, 0, frames.second);
    let placement = mix(before.first, after.first, frames.blend);
    // With 15 bits, the two have unit length already.
    if !isPacked {
        before.second = normalize(before.second);
        after.second = normalize(after.second);
    }
    let rotation = vatMixRotations(before.second, after.second, frames.blend);
    let pivot = vatJointPair(isPacked, joint, 0, i32(vat.vatBones.w));
    let arm = rest.position - (vat.vatPivotMin.xyz + (pivot.first.xyz * 0.5 + 0.5) * vat.vatPivotSize.xyz);
    let scale = placement.w * vat.vatBones.z;
    var moved = VatVertex(arm * scale, rest.normal * scale, rest.tangent * scale, rest.color);
    if vat.vatBones.x > select(3.0, 1.5, isPacked) {
        before = vatJointPair(isPacked, joint, 1, frames.first);
        after = vatJointPair(isPacked, joint, 1, frames.second);
        let diagonal = mix(before.first.xyz, after.first.xyz, frames.blend) * vat.vatBones.z;
        let shear = mix(before.second.xyz, after.second.xyz, frames.blend) * vat.vatBones.z;
        let stretch = mat3x3f(
            vec3f(diagonal.x, shear.x, shear.z),
            vec3f(shear.x, diagonal.y, shear.y),
            vec3f(shear.z, shear.y, diagonal.z));
        let volume = max(abs(determinant(stretch)), 1e-12);
        moved.position = stretch * arm;
        moved.normal = vatCofactorTimes(stretch, rest.normal) / pow(volume, 1.0 / 3.0);
        moved.tangent = stretch * rest.tangent;
    }
    let translation = frames.rangeMin + (placement.xyz * 0.5 + 0.5) * frames.rangeSize;
    return VatVertex(
        translation + vatRotate(rotation, moved.position),
        vatRotate(rotation, moved.normal),
        vatRotate(rotation, moved.tangent),
        rest.color);
}

fn vatDeformByBones(isPacked: bool, frames: VatFrames, cell: vec2i, rest: VatVertex) -> VatVertex {
    var sum = VatVertex(vec3f(0.0), vec3f(0.0), vec3f(0.0), rest.color);
    var total = 0;
    for (var slot = 0; slot < i32(vat.vatBones.y); slot++) {
        let bytes = vatBytes(vatInfluences, vatTexel(vat.vatLayout, cell, slot));
        let share = bytes.z * 256 + bytes.w;
        let weight = f32(share) * (1.0 / 65535.0);
        let moved = vatSkin(isPacked, frames, bytes.x * 256 + bytes.y, rest);
        sum.position += weight * moved.position;
        sum.normal += weight * moved.normal;
        sum.tangent += weight * moved.tangent;
        total += share;
        // The weights sum to exactly 65535, which shows a list's end without another fetch.
        if total == 0 || total >= 65535 {
            break;
        }
    }
    // An empty list leaves the vertex as the mesh has it.
    sum.position = select(rest.position, sum.position, total > 0);
    sum.normal = vatUnit(sum.normal, rest.normal);
    sum.tangent = vatUnit(sum.tangent, rest.tangent);
    return sum;
}

fn vatOctahedral(bytes: vec2i) -> vec3f {
    let e = vec2f(bytes) / 127.0 - 1.0;
    let z = 1.0 - abs(e.x) - abs(e.y);
    let fold = max(-z, 0.0);
    return normalize(vec3f(select(e + fold, e - fold, e >= vec2f(0.0)), z));
}

// A normal or a tangent, where the mesh has `own`.
fn vatDirection(isPaired: bool, image: texture_2d<f32>, texel: vec2i, own: vec3f) -> vec3f {
    if isPaired {
        let pair = vatBytes(image, vec2i(texel.x >> 1, texel.y));
        let bytes = select(pair.zw, pair.xy, (texel.x & 1) == 0);
        return select(vatOctahedral(bytes), own, (bytes.x & bytes.y) == 255);
    }
    return vatUnit(vatFetch(image, texel).xyz * 2.0 - 1.0, own);
}

fn vatElevenBits(texel: vec2i) -> vec4f {
    let bytes = vatBytes(vatPositions, texel);
    let low = vec3i(bytes.w >> 5, (bytes.w >> 2) & 7, (bytes.w & 3) * 2);
    return vec4f(vec3f(bytes.xyz * 8 + low) / 2048.0, 1.0);
}

fn vatPointAt(packing: VatPacking, frames: VatFrames, texel: vec2i, rest: VatVertex) -> VatVertex {
    var stored: vec4f;
    if packing.elevenBits {
        stored = vatElevenBits(texel);
    } else {
        stored = vatPositionTexel(texel);
    }
    var moved = rest;
    moved.position += frames.rangeMin + stored.xyz * frames.rangeSize;
    if VAT_NORMALS {
        moved.normal = vatDirection(packing.pairedDirections, vatNormals, texel, rest.normal);
    }
    if VAT_PACKED_NORMALS {
        let code = i32(round(stored.w * 65535.0));
        moved.normal = vatOctahedral(vec2i(code >> 8, code & 255));
    }
    if VAT_TANGENTS {
        moved.tangent = vatDirection(packing.pairedDirections, vatTangents, texel, rest.tangent);
    }
    if VAT_COLORS {
        moved.color = vatFetch(vatColors, texel);
    }
    return moved;
}

fn vatMixVertices(a: VatVertex, b: VatVertex, amount: f32) -> VatVertex {
    return VatVertex(
        mix(a.position, b.position, amount),
        vatUnit(mix(a.normal, b.normal, amount), a.normal),
        vatUnit(mix(a.tangent, b.tangent, amount), a.tangent),
        mix(a.color, b.color, amount));
}

fn vatDeform(packing: VatPacking, frames: VatFrames, cell: vec2i, rest: VatVertex) -> VatVertex {
    if VAT_BONES {
        return vatDeformByBones(packing.joints, frames, cell, rest);
    }
    return vatMixVertices(
        vatPointAt(packing, frames, vatTexel(vat.vatLayout, cell, frames.first), rest),
        vatPointAt(packing, frames, vatTexel(vat.vatLayout, cell, frames.second), rest),
        frames.blend);
}

// `indexUv` has glTF's V, from the top. Pass any tangent if the mesh has none.
fn vatPackedVertex(
    packing: VatPacking, playback: VatPlayback, indexUv: vec2f, position: vec3f, normal: vec3f, tangent: vec3f
) -> VatVertex {
    let cell = vatCell(indexUv);
    let rest = VatVertex(position, normal, tangent, vec4f(1.0));
    // Joints are stored in the model's space, where each would fade along an arc of its own and the
    // body would come apart. So each clip is posed whole, and the vertices are mixed.
    var moved = vatDeform(packing, playback.current, cell, rest);
    if playback.weight < 1.0 {
        moved = vatMixVertices(vatDeform(packing, playback.previous, cell, rest), moved, playback.weight);
    }
    return moved;
}

fn vatVertex(playback: VatPlayback, indexUv: vec2f, position: vec3f, normal: vec3f, tangent: vec3f) -> VatVertex {
    return vatPackedVertex(VatPacking(false, false, false), playback, indexUv, position, normal, tangent);
}

// One of the three numbers of 10 bits in each word, from -1 to 1.
fn vatField(words: vec4i, field: i32) -> vec4f {
    return vec4f(((words >> vec4u(u32(10 * field))) & vec4i(1023)) - 512) * (1.0 / 511.0);
}

fn vatDeformByBasis(vectors: texture_2d<f32>, basis: vec4f, frames: VatFrames, cell: vec2i, rest: VatVertex) -> VatVertex {
    let header = vatFetch(vectors, vatEntry(cell.y, basis.w));
    let counts = i32(header.z);
    let firstNormal = counts & 255;
    let firstTangent = firstNormal + ((counts >> 8) & 255);
    let groups = firstTangent + (counts >> 16);
    let start = i32(header.x) + cell.x * groups;
    var place = vatEntry(i32(header.y), 3.0);
    var moved = rest;
    var group = 0;
    // A texel of weights serves three groups. `place` is a group's field, and its texel.
    while group < groups {
        let before = vatWords(vatPositions, vatPointTexel(basis, place.y, frames.first));
        let after = vatWords(vatPositions, vatPointTexel(basis, place.y, frames.second));
        loop {
            let rootBefore = vatField(before, place.x);
            let rootAfter = vatField(after, place.x);
            let weights = mix(rootBefore * abs(rootBefore), rootAfter * abs(rootAfter), frames.blend);
            let words = vatWords(vectors, vatEntry(start + group, basis.w));
            let term = vec3f(
                dot(weights, vatField(words, 0)), dot(weights, vatField(words, 1)), dot(weights, vatField(words, 2)));
            moved.position += term * select(0.0, header.w, group < firstNormal);
            moved.normal += term * select(0.0, 2.0, group >= firstNormal && group < firstTangent);
            moved.tangent += term * select(0.0, 2.0, group >= firstTangent);
            place.x += 1;
            group++;
            if place.x == 3 || group == groups {
                break;
            }
        }
        place = vec2i(0, place.y + 1);
    }
    moved.normal = vatUnit(moved.normal, rest.normal);
    moved.tangent = vatUnit(moved.tangent, rest.tangent);
    return moved;
}

fn vatBasisVertex(
    vectors: texture_2d<f32>, basis: vec4f, playback: VatPlayback, indexUv: vec2f, position: vec3f, normal: vec3f, tangent: vec3f
) -> VatVertex {
    let cell = vatCell(indexUv);
    let rest = VatVertex(position, normal, tangent, vec4f(1.0));
    var moved = vatDeformByBasis(vectors, basis, playback.current, cell, rest);
    if playback.weight < 1.0 {
        moved = vatMixVertices(vatDeformByBasis(vectors, basis, playback.previous, cell, rest), moved, playback.weight);
    }
    return moved;
}

fn vatLookupBytes(lookup: texture_2d<f32>, fluid: vec4f, entry: i32) -> vec4i {
    return vatBytes(lookup, vatEntry(entry, fluid.x));
}

fn vatLookupWord(lookup: texture_2d<f32>, fluid: vec4f, entry: i32) -> i32 {
    let bytes = vatLookupBytes(lookup, fluid, entry);
    return ((bytes.x * 256 + bytes.y) * 256 + bytes.z) * 256 + bytes.w;
}

// The texel of the point that a corner is on. Corners that a frame does not use meet on its first point.
fn vatFluidTexel(lookup: texture_2d<f32>, fluid: vec4f, playback: VatPlayback, indexUv: vec2f) -> vec2i {
    let cell = vatCell(indexUv);
    let corner = cell.y * i32(vat.vatLayout.x) + cell.x;
    let head = 3 * playback.current.first;
    var index = 0;
    if corner < vatLookupWord(lookup, fluid, head + 1) {
        let start = vatLookupWord(lookup, fluid, head);
        if fluid.z > 3.0 {
            index = vatLookupWord(lookup, fluid, start + corner);
        } else {
            let bytes = vatLookupBytes(lookup, fluid, start + (corner >> 1));
            index = select(bytes.z * 256 + bytes.w, bytes.x * 256 + bytes.y, (corner & 1) == 0);
        }
    }
    return vatEntry(vatLookupWord(lookup, fluid, head + 2) + index, fluid.y);
}

fn vatFluidVertex(fluid: vec4f, playback: VatPlayback, texel: vec2i) -> VatVertex {
    let frames = playback.current;
    let rest = VatVertex(vec3f(0.0), vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), vec4f(1.0));
    var moved = vatPointAt(VatPacking(false, false, false), frames, texel, rest);
    if fluid.w > 0.0 {
        let carried = frames.rangeMin + vatPositionTexel(texel + vec2i(i32(fluid.y), 0)).xyz * frames.rangeSize;
        moved.position = mix(moved.position, carried, frames.blend);
    }
    return moved;
}

fn vatFluidUv(uvs: texture_2d<f32>, uvRange: vec4f, texel: vec2i) -> vec2f {
    let bytes = round(vatFetch(uvs, texel) * 255.0);
    return uvRange.xy + (bytes.xz * 256.0 + bytes.yw) / 65535.0 * uvRange.zw;
}

fn vatFluidAttributes(attributes: texture_2d<f32>, texel: vec2i) -> vec4f {
    return vatFetch(attributes, texel);
}

fn vatSpriteAxes(rotations: texture_2d<f32>, playback: VatPlayback, indexUv: vec2f) -> mat3x3f {
    let cell = vatCell(indexUv);
    let frames = playback.current;
    let turn = vatMixRotations(
        normalize(vatFetch(rotations, vatTexel(vat.vatLayout, cell, frames.first)) * 2.0 - 1.0),
        normalize(vatFetch(rotations, vatTexel(vat.vatLayout, cell, frames.second)) * 2.0 - 1.0),
        frames.blend);
    let right = vatRotate(turn, vec3f(1.0, 0.0, 0.0));
    let up = vatRotate(turn, vec3f(0.0, 1.0, 0.0));
    return mat3x3f(right, up, cross(right, up));
}

// `modelView` takes the mesh's space to one whose X, Y and Z are the view's right, up and back.
fn vatCardAxes(modelView: mat3x3f) -> mat3x3f {
    // These are the inverse's first two columns. A mirror turns the first round, so that the card keeps its front.
    let rows = transpose(modelView);
    let right = vatUnit(cross(rows[1], rows[2]), vec3f(1.0, 0.0, 0.0));
    let up = vatUnit(cross(rows[2], rows[0]) * select(1.0, -1.0, determinant(rows) < 0.0), vec3f(0.0, 1.0, 0.0));
    return mat3x3f(right, up, vatUnit(cross(right, up), vec3f(0.0, 0.0, 1.0)));
}

fn vatSpriteVertex(
    sprite: vec4f, axes: mat3x3f, playback: VatPlayback, indexUv: vec2f, position: vec3f, normal: vec3f, tangent: vec3f
) -> VatVertex {
    let cell = vatCell(indexUv);
    let frames = playback.current;
    let stored = mix(
        vatPositionTexel(vatTexel(vat.vatLayout, cell, frames.first)),
        vatPositionTexel(vatTexel(vat.vatLayout, cell, frames.second)),
        frames.blend);
    let shape = (position - sprite.y * vec3f(vec2f(cell), 0.0)) * (stored.w * sprite.x);
    let centre = frames.rangeMin + stored.xyz * frames.rangeSize;
    var moved = VatVertex(centre + axes * shape, axes * normal, axes * tangent, vec4f(1.0));
    if VAT_COLORS {
        moved.color = vatBlended(vatColors, frames, cell);
    }
    return moved;
}

fn vatSpriteAttributes(attributes: texture_2d<f32>, playback: VatPlayback, indexUv: vec2f) -> vec4f {
    return vatBlended(attributes, playback.current, vatCell(indexUv));
}

fn vatAttributesOf(attributes: texture_2d<f32>, playback: VatPlayback, indexUv: vec2f) -> vec4f {
    let cell = vatCell(indexUv);
    var values = vatBlended(attributes, playback.current, cell);
    if playback.weight < 1.0 {
        values = mix(vatBlended(attributes, playback.previous, cell), values, playback.weight);
    }
    return values;
}

fn vatInMask(mask: vec4f, bit: i32) -> bool {
    let pair = select(mask.zw, mask.xy, bit < 48);
    return ((i32(select(pair.y, pair.x, bit % 48 < 24)) >> u32(bit % 24)) & 1) == 1;
}

fn vatPart(sections: texture_2d<f32>, indexUv: vec2f, mask: vec4f) -> VatPart {
    let cell = floor(indexUv * vat.vatLayout.xy);
    // A binary search finds the last section that starts at or before the vertex's texel.
    var section = vatFetch(sections, vec2i(0, 0));
    var low = 1;
    var high = i32(textureDimensions(sections).x);
    while low < high {
        let middle = (low + high) >> 1;
        let other = vatFetch(sections, vec2i(middle, 0));
        if other.y < cell.y || (other.y == cell.y && other.x <= cell.x) {
            section = other;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return VatPart(section.z < 0.0 || vatInMask(mask, i32(section.z)), section.w);
}

fn vatSocketTexel(socket: i32, part: i32, frame: i32) -> vec4f {
    return vatFetch(vatSockets, vatPointTexel(vat.vatSocketLayout, socket * 4 + part, frame));
}

fn vatSocketAt(socket: i32, frame: i32) -> VatTransform {
    return VatTransform(
        vatSocketTexel(socket, 0, frame).xyz,
        vatSocketTexel(socket, 1, frame),
        vatSocketTexel(socket, 2, frame).xyz);
}

// Between frames a socket swings about its anchor. The translation that comes back is that of its
// origin, which in a cross-fade goes in a straight line, as the vertices around it do.
fn vatSocketIn(frames: VatFrames, socket: i32) -> VatTransform {
    var pose = vatMixTransforms(
        vatSocketAt(socket, frames.first), vatSocketAt(socket, frames.second), frames.blend);
    let anchor = vatSocketTexel(socket, 3, frames.first).xyz;
    pose.translation -= vatRotate(pose.rotation, pose.scale * anchor);
    return pose;
}

fn vatSocket(playback: VatPlayback, socket: i32) -> mat4x4f {
    var pose = vatSocketIn(playback.current, socket);
    if playback.weight < 1.0 {
        pose = vatMixTransforms(vatSocketIn(playback.previous, socket), pose, playback.weight);
    }
    return mat4x4f(
        vec4f(vatRotate(pose.rotation, vec3f(pose.scale.x, 0.0, 0.0)), 0.0),
        vec4f(vatRotate(pose.rotation, vec3f(0.0, pose.scale.y, 0.0)), 0.0),
        vec4f(vatRotate(pose.rotation, vec3f(0.0, 0.0, pose.scale.z)), 0.0),
        vec4f(pose.translation, 1.0));
}

fn vatAttach(playback: VatPlayback, socket: i32, position: vec3f, normal: vec3f, tangent: vec3f) -> VatVertex {
    let placement = vatSocket(playback, socket);
    let basis = mat3x3f(placement[0].xyz, placement[1].xyz, placement[2].xyz);
    return VatVertex(
        (placement * vec4f(position, 1.0)).xyz,
        vatUnit(vatCofactorTimes(basis, normal), normal),
        vatUnit(basis * tangent, tangent),
        vec4f(1.0));
}

// Tangents need no such function: they are `model * tangent`.
fn vatTransformNormal(model: mat3x3f, normal: vec3f) -> vec3f {
    return vatUnit(vatCofactorTimes(model, normal), normal);
}

// Multiply a glTF normal map's (2 * texel - 1) by the result. `handedness` is the mesh's TANGENT.w,
// negated if the instance is mirrored.
fn vatTangentFrame(normal: vec3f, tangent: vec3f, handedness: f32) -> mat3x3f {
    let n = normalize(normal);
    let t = vatUnit(tangent - n * dot(n, tangent), vec3f(0.0));
    return mat3x3f(t, cross(n, t) * handedness, n);
}

// The position is the animated one, in the normal's space; the UV is the normal map's, with glTF's V.
// Mirrored UVs, mirrored instances and the direction of the screen's Y need no correction.
fn vatDerivativeFrame(normal: vec3f, positionDx: vec3f, positionDy: vec3f, uvDx: vec2f, uvDy: vec2f) -> mat3x3f {
    let winding = sign(uvDx.x * uvDy.y - uvDx.y * uvDy.x);
    let right = (positionDx * uvDy.y - positionDy * uvDx.y) * winding;
    let up = (positionDx * uvDy.x - positionDy * uvDx.x) * winding;
    return vatTangentFrame(normal, right, select(1.0, -1.0, dot(cross(normal, right), up) < 0.0));
}
